// Opens a connection on behalf of a sandboxed process, if its rules allow it. The connection goes through the user's
// own proxy if their variables name one.
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import type { Environment } from '../../../model/ports/processes.ts';
import { proxyFor, readProxyAddress } from '../../../support/proxy.ts';
import { allowsAddress, findEntry, type Endpoint, type NetworkRules } from './rules.ts';

/** How to reach an allowed endpoint: directly at addresses that have been checked, or through a proxy. */
export type Route = { lookup: LookupFunction } | { proxy: URL; headers: Record<string, string> };

/** Returns undefined if the endpoint is denied. It rejects if an allowed name has no address. */
export async function findRoute(
  rules: NetworkRules,
  endpoint: Endpoint,
  userEnv: Environment,
): Promise<Route | undefined> {
  const { host, port } = endpoint;
  // A denied name is not even looked up, because the query itself could carry data out.
  if (!rules.web && findEntry(rules.hosts, host, port) === undefined) return undefined;
  const url = new URL(`${port === 80 ? 'http' : 'https'}://${authorityOf(endpoint)}`);
  const proxy = host === 'localhost' ? undefined : readProxyAddress(proxyFor(url, userEnv)?.value ?? '');
  const finding = host === 'localhost' ? Promise.resolve(loopback) : lookup(host, { all: true });
  // Behind a proxy, this machine may be unable to look up any outside name.
  const found = await (proxy ? finding.catch(() => []) : finding);
  const [first, ...others] = found.filter(({ address }) => allowsAddress(rules, endpoint, address));
  if (proxy && (first || found.length === 0))
    return { proxy: proxy.address, headers: proxy.token ? { 'proxy-authorization': proxy.token } : {} };
  if (!first) return undefined;
  return {
    lookup: (_name, { all }, done) =>
      all ? done(null, [first, ...others]) : done(null, first.address, first.family),
  };
}

const loopback = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];

export function authorityOf({ host, port }: Endpoint): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

export async function openTunnel(route: Route, endpoint: Endpoint, signal: AbortSignal): Promise<Socket> {
  if ('lookup' in route) {
    const socket = connect({
      ...endpoint,
      ...route,
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
    });
    await once(socket, 'connect', { signal }).catch((error: unknown) => {
      socket.destroy();
      throw error;
    });
    return socket;
  }
  const authority = authorityOf(endpoint);
  const request = requestToProxy(route, { method: 'CONNECT', path: authority, signal }, { host: authority });
  const [reply, socket, head] = (await once(request.end(), 'connect')) as [
    http.IncomingMessage,
    Socket,
    Buffer,
  ];
  if (reply.statusCode === 200) {
    socket.unshift(head);
    return socket;
  }
  socket.destroy();
  throw new Error(`The proxy answered ${reply.statusCode ?? 'nothing'}.`);
}

/** Starts a plain HTTP request. Many proxies refuse a tunnel to port 80, so they get the request itself. */
export function forwardRequest(
  route: Route,
  url: URL,
  { method, headers }: http.IncomingMessage,
  signal: AbortSignal,
): http.ClientRequest {
  const { 'proxy-authorization': _login, 'proxy-connection': _connection, ...others } = headers;
  const sent = { ...others, host: url.host };
  return 'lookup' in route
    ? http.request(url, { method, headers: sent, signal, agent: false, ...route })
    : requestToProxy(route, { method, path: url.href, signal }, sent);
}

function requestToProxy(
  { proxy, headers: login }: Extract<Route, { proxy: URL }>,
  options: http.RequestOptions,
  headers: http.OutgoingHttpHeaders,
): http.ClientRequest {
  const all = { ...options, headers: { ...headers, ...login }, agent: false, servername: proxy.hostname };
  return (proxy.protocol === 'https:' ? https : http).request(proxy.origin, all);
}
