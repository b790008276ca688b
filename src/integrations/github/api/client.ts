// The client for all requests to GitHub. It validates replies, follows pages, and turns errors into failures.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Octokit } from '@octokit/rest';
import * as z from 'zod';
import { failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import { ProxyError } from '../../../support/proxy.ts';
import { registerSecret } from '../../../support/secrets.ts';
import { defaultApiUrl, graphQlUrlOf, isWebUrl } from './addresses.ts';
import { cacheFor, getConditionally, type Cache, type Parameters, type Route } from './cache.ts';
import { isHttpError, networkFix, newTokenFix, toFailure } from './failures.ts';
import { createOctokit, defaultRetryDelayMs, maxRetries, type GitHubOptions } from './octokit.ts';

/** Makes one request with Octokit. */
export type Send = (octokit: Octokit) => Promise<{ data: unknown }>;

/** A cached GET. The parsed reply is stored and later parsed again, so `shape` must not transform it. */
export type Get<Missing, Path = Route> = <T>(
  goal: string,
  shape: z.ZodType<T>,
  route: Path,
  parameters?: Parameters,
) => Promise<Result<T | Missing>>;

/** `page` is the shape of one page, and `itemsOf` finds its items. */
export type Pages<Page, T> = { page: z.ZodType<Page>; itemsOf: (page: Page) => T[]; maxPages?: number };

/** Reads every page with a cached GET. A list over its page limit is a failure, and is never cut short. */
export type GetPages<Missing, Path = Route> = <Page, T>(
  goal: string,
  pages: Pages<Page, T>,
  route: Path,
  parameters?: Parameters,
) => Promise<Result<T[] | Missing>>;

/** Describes a list whose pages are plain arrays. */
export function arrayOf<T>(item: z.ZodType<T>, maxPages?: number) {
  return { page: z.array(item), itemsOf: (page: T[]) => page, maxPages };
}

/** `goal` completes "tflo could not …". The methods named `…IfAny` return undefined for a 404 or a 410. */
export interface GitHubClient {
  options: Omit<GitHubOptions, 'token'> & { apiUrl: string };
  /** Whether the token's prefix shows that it is a GitHub App's. */
  isApp: boolean;
  cache: Cache;
  get: Get<never>;
  getIfAny: Get<undefined>;
  list: GetPages<never>;
  listIfAny: GetPages<undefined>;
  /** Sends a request without the cache, and reads its reply as `shape`. */
  request<T>(goal: string, shape: z.ZodType<T>, send: Send): Promise<Result<T>>;
  requestIfAny<T>(goal: string, shape: z.ZodType<T>, send: Send): Promise<Result<T | undefined>>;
  /** Waits before retry number `retry`, counted from 0. Returns false if no retries are left. */
  backOff(retry: number): Promise<boolean>;
}

const pageSize = 100;
const defaultMaxPages = 30;

export function createGitHubClient({ token: givenToken, ...options }: GitHubOptions): GitHubClient {
  const token = givenToken.trim();
  const apiUrl = options.apiUrl?.trim().replace(/\/+$/, '') || defaultApiUrl;
  registerSecret(token);
  const optionsFailure = checkOptions(token, apiUrl);
  const octokit = createOctokit({ ...options, token, apiUrl });
  const cache = cacheFor(options.cacheFile);

  /** Creates the request functions. `onMissing` decides what a 404 or a 410 becomes. */
  function createRequests<Missing>(onMissing: (missing: Failure) => Result<Missing>) {
    async function call<R>(goal: string, read: () => Promise<R | undefined>) {
      if (optionsFailure) return optionsFailure;
      try {
        const cause = `tflo could not ${goal}: the reply is not one that GitHub gives.`;
        return (await read()) ?? failure('network', cause, networkFix);
      } catch (error) {
        if (!isHttpError(error)) throw error;
        if (error.cause instanceof ProxyError) return error.cause.failure;
        const problem = toFailure(error, goal);
        return error.status === 404 || error.status === 410
          ? { data: onMissing(problem), isMissing: true as const }
          : problem;
      }
    }

    async function request<T>(goal: string, shape: z.ZodType<T>, send: Send) {
      const reply = await call(goal, async () => {
        const parsed = shape.safeParse((await send(octokit)).data);
        return parsed.success ? { data: parsed.data } : undefined;
      });
      return failed(reply) ? reply : reply.data;
    }

    const get: Get<Missing> = async (goal, shape, route, parameters = {}) => {
      const reply = await call(goal, () => getConditionally({ octokit, cache }, shape, route, parameters));
      return failed(reply) ? reply : reply.data;
    };

    const list: GetPages<Missing> = async (goal, pages, route, parameters) => {
      const { page, itemsOf, maxPages = defaultMaxPages } = pages;
      const items: ReturnType<typeof itemsOf> = [];
      let paging: Parameters = {};
      for (let pageNumber = 1; pageNumber <= maxPages + 1; pageNumber++) {
        const query = { ...parameters, per_page: pageSize, ...paging };
        const reply = await call(goal, () => getConditionally({ octokit, cache }, page, route, query));
        if (failed(reply)) return reply;
        if ('isMissing' in reply) return reply.data;
        const pageItems = itemsOf(reply.data);
        if (pageNumber > maxPages && pageItems.length > 0) break;
        items.push(...pageItems);
        // A full last page keeps its ETag when a new page begins after it, so a missing link proves nothing. The
        // exception is a page reached by cursor: it is never cached, and GitHub refuses a page number after it.
        if (!reply.next && (pageItems.length < pageSize || 'after' in paging)) return items;
        paging = reply.next ?? { page: pageNumber + 1 };
      }
      const cause = `tflo could not ${goal}: there are more than ${maxPages * pageSize}.`;
      return failure('refused', cause, 'Close or remove some, or carry on in a new issue or pull request.');
    };

    return { request, get, list };
  }

  const [required, optional] = [createRequests<never>((missing) => missing), createRequests(() => undefined)];
  return {
    ...required,
    requestIfAny: optional.request,
    getIfAny: optional.get,
    listIfAny: optional.list,
    options: { ...options, apiUrl },
    isApp: token.startsWith('ghs_'),
    cache,
    async backOff(retry) {
      if (retry >= maxRetries) return false;
      await sleep((options.retryDelayMs ?? defaultRetryDelayMs) * (retry + 1) ** 2);
      return true;
    },
  };
}

/** `fetch` would reject these values with what looks like a network error, which tflo would retry for ever. */
function checkOptions(token: string, apiUrl: string): Failure | undefined {
  if (!/^[!-~]+$/.test(token)) {
    return failure('login', 'The GitHub token is empty, or has a character that no token has.', newTokenFix);
  }
  if (isWebUrl(apiUrl)) return undefined;
  const fix = 'Set GITHUB_API_URL to an address such as https://HOST/api/v3, or unset it for github.com.';
  return failure('settings', "The address of GitHub's API is not a web address.", fix);
}

/** GraphQL reports errors with status 200, so `shape` must accept them. */
export function requestGraphQl<T>(
  client: GitHubClient,
  goal: string,
  shape: z.ZodType<T>,
  query: string,
  variables: Record<string, string | number> = {},
): Promise<Result<T>> {
  const url = graphQlUrlOf(client.options.apiUrl);
  return client.request(goal, shape, ({ request }) => request({ method: 'POST', url, query, variables }));
}
