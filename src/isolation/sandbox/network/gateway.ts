// A sandboxed process has no network of its own. Its connections arrive here, in tflo's process, and are passed on
// or refused. Nothing is decrypted: the gateway sees only the name and the port of an encrypted connection.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Environment } from '../../../model/ports/processes.ts';
import { findRoute, forwardRequest, openTunnel, type Route } from './connect.ts';
import { hasWholeTlsRecord, readServerName } from './packets.ts';
import { findEntry, normalHost, parseHost, type Endpoint, type NetworkRules } from './rules.ts';

export interface Gateway {
  /** Takes a connection that speaks HTTP, either to a proxy or straight to a host's port 80. */
  acceptHttp(client: Duplex): void;
  /** Takes a connection that was meant for some host's port 443. */
  acceptTls(client: Duplex): void;
  /** Takes a connection of any protocol whose destination is known. */
  acceptFor(client: Duplex, endpoint: Endpoint): void;
  /** Whether the process may look this name up. */
  allowsName(name: string): boolean;
  /** Records a refusal that happened without the gateway. */
  refuse(endpoint: Partial<Endpoint>): void;
  /** What has been refused so far. A refused lookup has no port. */
  refused(): Partial<Endpoint>[];
  /** Ends every connection. */
  close(): void;
}

/** These bound what a process can make tflo hold. */
const maxConnections = 1000;
const maxRefusals = 100;

const isHostName = (host: string) => /^[\w.:-]{1,253}$/.test(host);
const refusalText = (host: string) => `tflo's sandbox does not allow connections to ${host}.\n`;

export function createGateway(rules: NetworkRules, userEnv: Environment): Gateway {
  const refused = new Map<string, Partial<Endpoint>>();
  const sockets = new Set<Duplex>();

  function refuse(endpoint: Partial<Endpoint>): void {
    if (refused.size < maxRefusals) refused.set(JSON.stringify(endpoint), endpoint);
  }

  /** Returns a signal that aborts when the socket closes. */
  function track(socket: Duplex): AbortSignal {
    const closing = new AbortController();
    sockets.add(socket);
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      sockets.delete(socket);
      closing.abort();
    });
    if (sockets.size > maxConnections) socket.destroy();
    return closing.signal;
  }

  async function routeTo(endpoint: Endpoint): Promise<Route | undefined> {
    if (!isHostName(endpoint.host)) return undefined;
    const route = await findRoute(rules, endpoint, userEnv);
    if (!route) refuse(endpoint);
    return route;
  }

  /** `reply` is for a client that waits to be told whether its tunnel is open. */
  async function tunnel(client: Duplex, endpoint: Endpoint, reply?: (status: string, text?: string) => void) {
    try {
      const signal = track(client);
      const route = await routeTo(endpoint);
      if (!route) return reply ? reply('403 Forbidden', refusalText(endpoint.host)) : void client.destroy();
      const server = await openTunnel(route, endpoint, signal);
      track(server);
      reply?.('200 Connection established');
      client.pipe(server).pipe(client);
      server.on('error', () => client.destroy());
      client.on('close', () => server.end());
    } catch {
      if (reply) reply('502 Bad Gateway', '');
      else client.destroy();
    }
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const fail = () => (response.headersSent ? response.destroy() : response.writeHead(502).end());
    try {
      const url = new URL(request.url ?? '', `http://${request.headers.host ?? ''}`);
      const route = await routeTo({ host: normalHost(url.hostname), port: Number(url.port || 80) });
      if (!route) return void response.writeHead(403).end(refusalText(url.hostname));
      const closing = new AbortController();
      response.on('close', () => closing.abort());
      const outgoing = forwardRequest(route, url, request, closing.signal).on('error', fail);
      outgoing.on('response', (reply) => {
        try {
          reply.on('error', fail).pipe(response.writeHead(reply.statusCode ?? 502, reply.rawHeaders));
        } catch {
          fail();
        }
      });
      request.pipe(outgoing);
    } catch {
      fail();
    }
  }

  const httpServer = createServer(
    { requestTimeout: 0 },
    (request, response) => void forward(request, response),
  );
  httpServer.on('connect', (request, client, head) => {
    const { host, port = 443 } = parseHost(request.url ?? '');
    client.unshift(head);
    void tunnel(client, { host, port }, (status, text) => {
      client.write(`HTTP/1.1 ${status}\r\n\r\n`);
      if (text !== undefined) client.end(text);
    });
  });

  return {
    acceptHttp(client) {
      track(client);
      httpServer.emit('connection', client);
    },
    acceptTls(client) {
      track(client);
      let hello = Buffer.alloc(0);
      client.on('end', () => hasWholeTlsRecord(hello) || client.destroy());
      client.on('data', function readHello(chunk: Buffer) {
        hello = Buffer.concat([hello, chunk]);
        if (!hasWholeTlsRecord(hello)) return;
        client.off('data', readHello).pause().unshift(hello);
        void tunnel(client, { host: normalHost(readServerName(hello) ?? ''), port: 443 });
      });
    },
    acceptFor: (client, endpoint) => void tunnel(client, endpoint),
    allowsName(name) {
      const host = normalHost(name);
      const isAllowed = rules.web || findEntry(rules.hosts, host) !== undefined;
      if (!isAllowed && isHostName(host)) refuse({ host });
      return isAllowed;
    },
    refuse,
    refused: () => [...refused.values()],
    close: () => sockets.forEach((socket) => socket.destroy()),
  };
}

/** The variables that send a program's connections to the gateway, except those to its own loopback. */
export function proxyVariablesFor(address: string): Record<string, string> {
  const upperCase = {
    HTTP_PROXY: address,
    HTTPS_PROXY: address,
    NO_PROXY: 'localhost,.localhost,127.0.0.1,::1',
  };
  const lowerCase = Object.entries(upperCase).map(([name, value]) => [name.toLowerCase(), value] as const);
  return { ...upperCase, ...Object.fromEntries(lowerCase) };
}
