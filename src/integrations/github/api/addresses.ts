// Works out GitHub's addresses: the repository in a git remote, and the web and GraphQL addresses of an API.
import { parseUrl, splitHostAndPath } from '../../git-addresses.ts';

export const defaultApiUrl = 'https://api.github.com';

/** Returns the host, without a port, and the `owner/name` in a git remote's address. */
export function parseRemote(url: string): { host: string; repo: string } | undefined {
  const [host, pathname] = splitHostAndPath(url.trim()) ?? [];
  const segments = pathname?.split('/').filter(Boolean) ?? [];
  const repo = segments.join('/').replace(/\.git$/i, '');
  if (!host || !isRepoName(repo)) return undefined;
  return { host: host.toLowerCase().replace(/^(?:ssh|www)\.(?=github\.com$)/, ''), repo };
}

/** Returns the `owner/name` in the first of the addresses that is on `host`. */
export function repoOnHost(urls: readonly string[], host: string): string | undefined {
  return urls.map(parseRemote).find((remote) => remote?.host === host)?.repo;
}

export function isRepoName(repo: string): boolean {
  return /^\w[\w.-]*\/(?!\.\.?$)[\w.-]+$/.test(repo);
}

export function webHostOf(apiUrl: string | undefined): string {
  return new URL(webUrlOf(apiUrl)).hostname;
}

/** Returns the address of the server's web pages. An API address of unknown form counts as a proxy of github.com. */
export function webUrlOf(apiUrl: string | undefined): string {
  const api = parseUrl(apiUrl ?? '');
  if (api && /^api\..+\.ghe\.com$/.test(api.hostname)) return api.origin.replace('//api.', '//');
  return api && isWebUrl(api.href) && /^\/api\/v3\/*$/.test(api.pathname) ? api.origin : 'https://github.com';
}

/** Whether the address is GitHub's own API. A login that was made for GitHub must not be sent to a proxy. */
export function isRunByGitHub(apiUrl: string | undefined): boolean {
  return isGitHubComApi(apiUrl) || webHostOf(apiUrl) !== 'github.com';
}

export function isGitHubComApi(apiUrl: string | undefined): boolean {
  return !apiUrl || apiUrl.toLowerCase().replace(/\/$/, '') === defaultApiUrl;
}

export function isWebUrl(url: string): boolean {
  return /^https?:$/.test(parseUrl(url)?.protocol ?? '');
}

/** On Enterprise Server the GraphQL API is beside the REST API, not under it. */
export function graphQlUrlOf(apiUrl: string): string {
  return `${apiUrl.replace(/(?<=\/api)\/v3$/, '')}/graphql`;
}
