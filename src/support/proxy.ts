// Sends a request through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for it.
import { BlockList, isIP } from 'node:net';
import type { ProxyAgent } from 'undici';
import { failure, messageOf, type Failure } from '../model/failure.ts';
import type { Environment } from '../model/ports/processes.ts';
import { percentDecoded } from './credentials/values.ts';
import { errorCode } from './files.ts';

/** Its message names the proxy's variable and never the address, which may hold a password. */
export class ProxyError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.cause);
  }
}

const dispatchers = new Map<string, ProxyAgent>();

/** Returns the first variable that is set. As in curl, the lower-case name wins over the upper-case one. */
function firstSet(env: Environment, ...names: string[]): { name: string; value: string } | undefined {
  return names
    .flatMap((name) => [name.toLowerCase(), name])
    .map((name) => ({ name, value: env[name]?.trim() ?? '' }))
    .find(({ value }) => value !== '');
}

function isInNetwork(host: string, address: string, bits: number): boolean {
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  if (isIP(host) === 0 || isIP(host) !== isIP(address) || bits > (family === 'ipv6' ? 128 : 32)) return false;
  const network = new BlockList();
  network.addSubnet(address, bits, family);
  return network.check(host, family);
}

/**
 * A name in NO_PROXY covers its subdomains, as it does for curl and git. undici's `EnvHttpProxyAgent` reads
 * it otherwise, and prints a warning on every run, in the versions that support Node 20.10.
 */
function isExempt(url: URL, noProxy: string): boolean {
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return (noProxy.toLowerCase().match(/[^\s,]+/g) ?? []).some((entry) => {
    const [, address, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
    if (address) return isInNetwork(host, address, Number(bits));
    const [, name = entry, onlyPort = port] = isIP(entry) ? [] : (/^(.+):(\d+)$/.exec(entry) ?? []);
    const domain = name.replace(/^\*?\.|^\[|\]$/g, '');
    return entry === '*' || (onlyPort === port && (host === domain || host.endsWith(`.${domain}`)));
  });
}

export function proxyFor(url: URL, env: Environment): { name: string; value: string } | undefined {
  const proxy = firstSet(env, ...(url.protocol === 'https:' ? ['HTTPS_PROXY'] : []), 'HTTP_PROXY');
  return proxy && !isExempt(url, firstSet(env, 'NO_PROXY')?.value ?? '') ? proxy : undefined;
}

/** Returns undefined unless the text names an HTTP proxy. `token` is the value for `Proxy-Authorization`. */
export function readProxyAddress(value: string): { address: URL; token?: string } | undefined {
  const written = value.includes('://') ? value : `http://${value}`;
  const address = URL.canParse(written) ? new URL(written) : undefined;
  // A `/`, `?` or `#` in a password ends the host early, and leaves the `@` in what follows.
  if (!address || !/^https?:$/.test(address.protocol) || /[/?#].*@/.test(written.replace('://', '')))
    return undefined;
  const login = `${percentDecoded(address.username)}:${percentDecoded(address.password)}`;
  return { address, token: login === ':' ? undefined : `Basic ${Buffer.from(login).toString('base64')}` };
}

export async function fetchByProxy(url: URL, init: RequestInit, env: Environment): Promise<Response> {
  const proxy = proxyFor(url, env);
  if (!proxy) return fetch(url, init);
  const { name, value } = proxy;
  const { address, token } = readProxyAddress(value) ?? {};
  if (!address) {
    const fix = `Set it to an address such as http://USER:PASSWORD@HOST:PORT, with any / ? or # in the password percent-encoded. SOCKS is not supported.`;
    throw new ProxyError(failure('settings', `${name} is not the address of an HTTP proxy.`, fix));
  }
  const undici = await import('./undici.ts');
  const dispatcher = dispatchers.get(value) ?? new undici.ProxyAgent({ uri: address.origin, token });
  dispatchers.set(value, dispatcher);
  try {
    // Node's own `fetch` is another version of undici's, which need not accept this dispatcher.
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- no caller uses `instanceof`
    return await undici.fetch(url, { ...(init as object), dispatcher });
  } catch (error) {
    throw init.signal?.aborted ? error : new ProxyError(proxyFailure(error, name, url));
  }
}

function proxyFailure(error: unknown, name: string, { host }: URL): Failure {
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  const status = /^Proxy response \((\d+)\)/.exec(messageOf(cause))?.[1];
  if (status === '407') {
    const fix = `Put the right user name and password in it: http://USER:PASSWORD@HOST:PORT.`;
    return failure('settings', `The proxy in ${name} asks for a login (407).`, fix);
  }
  if (status === '403') {
    const fix = `Have the proxy allow that host, or add the host to NO_PROXY.`;
    return failure('settings', `The proxy in ${name} does not allow connections to ${host} (403).`, fix);
  }
  const reason = status ?? errorCode(cause) ?? 'no reason given';
  return failure(
    'network',
    `${host} could not be reached through the proxy in ${name} (${reason}).`,
    reason.includes('CERT')
      ? "If the proxy has a certificate of its own, set NODE_EXTRA_CA_CERTS to that certificate's file."
      : `Check the network, ${name} and NO_PROXY, then try again.`,
  );
}

/**
 * The environment in which `send` looks for proxy variables. Only the CLI sets it: the extension must use the
 * global `fetch`, which VS Code replaces with one that follows its own proxy settings and certificates.
 */
export const proxyVariables: { env: Environment } = { env: {} };
