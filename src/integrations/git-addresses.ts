// Reads the host and the path out of a git remote's address, for any forge.
import type { Remote } from '../model/ports/repository.ts';

const remoteProtocols = ['https:', 'http:', 'ssh:', 'git:', 'git+ssh:', 'ssh+git:'];

/** Git reads `[user@]host:path` as SSH when no slash comes before the colon. One letter is a Windows drive. */
const shortSshAddress = /^(?:[^@/\\]+@)?([^@/\\:]{2,}):(?!\/\/)(.+)$/;

/** Lists the configured address, then the addresses that git and ssh rewrite it to. */
export function addressesOf(remote: Remote | undefined): string[] {
  const { fetch = [], push = [] } = remote?.resolved ?? {};
  return remote ? [remote.url, ...fetch, ...push] : [];
}

/** Returns undefined for a folder on this machine. */
export function hostOf(url: string): string | undefined {
  const address = url.replace(/^[\w+.-]+::/, '');
  return (
    (address.includes('://') ? parseUrl(address)?.hostname : shortSshAddress.exec(address)?.[1]) || undefined
  );
}

export function splitHostAndPath(url: string): string[] | undefined {
  if (!url.includes('://')) return shortSshAddress.exec(url)?.slice(1);
  const parsed = parseUrl(url);
  return parsed && remoteProtocols.includes(parsed.protocol) ? [parsed.hostname, parsed.pathname] : undefined;
}

export function parseUrl(url: string): URL | undefined {
  return URL.canParse(url) ? new URL(url) : undefined;
}
