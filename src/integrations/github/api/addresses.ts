export const defaultApiUrl = 'https://api.github.com';

const remoteProtocols = ['https:', 'http:', 'ssh:', 'git:', 'git+ssh:', 'ssh+git:'];

/** Git reads `[user@]host:path` as SSH when no slash comes before the colon. One letter is a drive. */
const scpLike = /^(?:[^@/\\]+@)?([^@/\\:]{2,}):(?!\/\/)(.+)$/;

/** The host, without a port, and the `owner/name` that a git remote's address names. */
export function parseRemote(url: string): { host: string; repo: string } | undefined {
  const [host, pathname] = hostAndPath(url.trim()) ?? [];
  const segments = pathname?.split('/').filter(Boolean) ?? [];
  const repo = segments.join('/').replace(/\.git$/i, '');
  if (!host || !isRepoName(repo)) return undefined;
  return { host: host.toLowerCase().replace(/^(?:ssh|www)\.(?=github\.com$)/, ''), repo };
}

/** The `owner/name` in the first of the addresses that is on `host`. */
export function repoOnHost(urls: readonly string[], host: string): string | undefined {
  return urls.map(parseRemote).find((named) => named?.host === host)?.repo;
}

/** The host in any git address. Undefined for a folder on this machine. */
export function hostOf(url: string): string | undefined {
  const address = url.replace(/^[\w+.-]+::/, '');
  return (address.includes('://') ? parseUrl(address)?.hostname : scpLike.exec(address)?.[1]) || undefined;
}

function hostAndPath(url: string): string[] | undefined {
  if (!url.includes('://')) return scpLike.exec(url)?.slice(1);
  const parsed = parseUrl(url);
  return parsed && remoteProtocols.includes(parsed.protocol) ? [parsed.hostname, parsed.pathname] : undefined;
}

export function isRepoName(repo: string): boolean {
  return /^\w[\w.-]*\/(?!\.\.?$)[\w.-]+$/.test(repo);
}

/** The host, without a port, in the remotes of the GitHub whose API is at `apiUrl`. */
export function webHostOf(apiUrl: string | undefined): string {
  return new URL(webUrlOf(apiUrl)).hostname;
}

/** Where that GitHub's pages are. An address of no known form is taken for a proxy of github.com. */
export function webUrlOf(apiUrl: string | undefined): string {
  const api = parseUrl(apiUrl ?? '');
  if (api && /^api\..+\.ghe\.com$/.test(api.hostname)) return api.origin.replace('//api.', '//');
  return api && isWebUrl(api.href) && /^\/api\/v3\/*$/.test(api.pathname) ? api.origin : 'https://github.com';
}

/** Whether a login that was made for that GitHub's host may be sent to this address. A proxy's gets none. */
export function isOwnApi(apiUrl: string | undefined): boolean {
  return (
    !apiUrl || apiUrl.toLowerCase().replace(/\/$/, '') === defaultApiUrl || webHostOf(apiUrl) !== 'github.com'
  );
}

export function isWebUrl(url: string): boolean {
  return /^https?:$/.test(parseUrl(url)?.protocol ?? '');
}

function parseUrl(url: string): URL | undefined {
  return URL.canParse(url) ? new URL(url) : undefined;
}

/** On Enterprise Server it is beside the REST API, not under it. */
export function graphQlUrlOf(apiUrl: string): string {
  return `${apiUrl.replace(/(?<=\/api)\/v3$/, '')}/graphql`;
}
