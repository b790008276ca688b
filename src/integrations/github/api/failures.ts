// Turns GitHub's statuses and error messages into failures. Callers test a failure's tag, never its text.
import * as z from 'zod';
import { failure, tagged, type Failure, type FailureTag } from '../../../model/failure.ts';
import { redact } from '../../../support/secrets.ts';
import { oneLine } from '../../../support/text.ts';

/** What Octokit throws. Without a reply, its status is 500. */
export interface HttpError extends Error {
  status: number;
  response?: { headers: Record<string, string | undefined>; data: unknown };
}

const errorDetail = z.union([
  z.string(),
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ field: z.string(), code: z.string() }).transform(({ field, code }) => `${field} is ${code}`),
]);
const errorBody = z.object({ message: z.string(), errors: z.array(errorDetail).catch([]) });

/** GitHub has no error codes for these refusals, so they are recognised by their text. */
const refusalTags: [RegExp, FailureTag][] = [
  [/head is invalid|head sha can't be blank|no commits between/i, 'unseen-push'],
  [/pull request already exists/i, 'pull-exists'],
  [/draft pull requests are not supported/i, 'no-drafts'],
];

const mergeRefusalTags = [
  [/base branch was modified|merge already in progress/i, 'lost-race'],
  [/not mergeable/i, 'not-mergeable'],
  [/merge queue/i, 'needs-queue'],
] as const;

/** GitHub's refusal of a merge. It is an expected outcome, not a failure. */
export interface MergeRefusal {
  kind: 'refused';
  reason: string;
  tag?: (typeof mergeRefusalTags)[number][1] | 'head-moved';
}

const defaultLimitWaitMs = 60_000;
const maxLimitWaitMs = 24 * 3_600_000;

export const newTokenFix =
  'Sign in to GitHub again, with `gh auth login` or in VS Code, or set GITHUB_TOKEN to a valid token.';
export const permissionFix =
  'Use an account with write access, and a token that may write to the repository: the "repo" scope, or ' +
  'write permission on its contents, issues and pull requests. An organisation may also have to approve the token.';
export const networkFix =
  'Check the network, and GITHUB_API_URL if it is set (on Enterprise Server it ends in /api/v3), then try again.';

export function isHttpError(error: unknown): error is HttpError {
  return error instanceof Error && error.name === 'HttpError' && 'status' in error;
}

/** `goal` completes "tflo could not …". */
export function toFailure(error: HttpError, goal: string): Failure {
  const { status, response } = error;
  const detail = oneLine(redact(errorText(error)), 400).replace(/\.$/, '') || `status ${status}`;
  const cause = (why: string) => `tflo could not ${goal}: ${why} (${detail}).`;
  if (!response) return failure('network', cause('GitHub gave no usable reply'), networkFix);
  if (isRateLimit(error)) {
    const fix = 'Wait for the limit to end, then try again.';
    return failure('limit', cause("GitHub's rate limit is used up"), fix, rateLimitEndTime(response.headers));
  }
  if (status >= 500 || status === 408)
    return failure('network', cause(`GitHub answered ${status}`), networkFix);
  if (status === 401) return failure('login', cause('GitHub does not accept the token'), newTokenFix);
  if (status === 403)
    return tagged(failure('login', cause('the token is not allowed to'), permissionFix), 'forbidden');
  if (status === 404) {
    const fix =
      'Check "forge.repo" in tflo.json, or the origin remote, and that the token may see that repository.';
    return failure('settings', cause('the repository does not exist, or the token cannot see it'), fix);
  }
  const refused = failure('refused', cause('GitHub refused'), 'Fix what GitHub reports, then try again.');
  return tagged(refused, findTag(errorText(error), refusalTags));
}

export function toMergeRefusal(text: string, status?: number): MergeRefusal {
  const tag = status === 409 ? 'head-moved' : findTag(text, mergeRefusalTags);
  return { kind: 'refused', reason: oneLine(redact(text), 400), tag };
}

function findTag<Tag>(text: string, tags: readonly (readonly [RegExp, Tag])[]): Tag | undefined {
  return tags.find(([pattern]) => pattern.test(text))?.[1];
}

/** Returns the reply instead of throwing, if its status is one of `statuses`. */
export async function acceptStatuses(
  statuses: readonly number[],
  request: Promise<{ status: number; data: unknown }>,
): Promise<{ data: { status: number; data: unknown } }> {
  const { status, data } = await request.catch((error: unknown) => {
    if (!isHttpError(error) || !statuses.includes(error.status)) throw error;
    return { status: error.status, data: error.response?.data };
  });
  return { data: { status, data } };
}

function errorText(error: HttpError): string {
  const body = errorBody.safeParse(error.response?.data).data;
  return body ? [body.message, ...body.errors].join(': ') : error.message;
}

function isRateLimit({ status, response, message }: HttpError): boolean {
  // GitHub reports one of its limits on creating content as a validation error.
  if (status === 422) return message.includes('was submitted too quickly');
  if (status !== 403) return status === 429;
  const headers = response?.headers ?? {};
  return 'retry-after' in headers || headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(message);
}

function rateLimitEndTime(headers: Record<string, string | undefined>): string {
  const nowMs = Date.now();
  const retryAfterMs = Number(headers['retry-after']) * 1000;
  // Every reply names the hourly reset, but it only matters once the hourly quota is gone.
  const resetMs = headers['x-ratelimit-remaining'] === '0' ? Number(headers['x-ratelimit-reset']) * 1000 : 0;
  const waitMs = [retryAfterMs, resetMs - nowMs].find((ms) => ms > 0) ?? defaultLimitWaitMs;
  return new Date(nowMs + Math.min(waitMs, maxLimitWaitMs)).toISOString();
}

export function missingIssue(repo: string, number: number | string): Failure {
  const cause = `There is no #${oneLine(String(number), 40)} in ${repo}, or it was deleted or moved.`;
  return failure('missing', cause, 'Check the number on GitHub.');
}
