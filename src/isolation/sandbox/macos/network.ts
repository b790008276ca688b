// macOS has one loopback for all processes. So the gateway asks for a password, and the ports on which the machine's
// own programs listen are found, to be closed in the profile.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { ProcessRunner } from '../../../model/ports/processes.ts';
import { proxyVariablesFor, type Gateway } from '../network/gateway.ts';

const maxHeadBytes = 64 * 1024;
const maxConnections = 1000;
const askForPassword =
  'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="tflo"\r\n' +
  'Content-Length: 0\r\nConnection: close\r\n\r\n';

export async function listenOnLoopback(accept: (client: Socket) => void) {
  const clients = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    clients.add(client);
    accept(client.on('error', () => client.destroy()).on('close', () => clients.delete(client)));
  });
  server.maxConnections = maxConnections;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.on('error', () => undefined);
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}

/** A connection reaches the gateway only if its first request has the password. */
export async function startProxy(gateway: Gateway) {
  const login = `tflo:${randomBytes(16).toString('hex')}`;
  const expected = Buffer.from(btoa(login));
  const proxy = await listenOnLoopback((client) => {
    let received = Buffer.alloc(0);
    const hangUp = () => client.end();
    client.on('end', hangUp).on('data', function readHead(chunk: Buffer) {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf('\r\n\r\n');
      if (end < 0 && received.length < maxHeadBytes) return;
      client.off('data', readHead);
      const head = received.toString('latin1', 0, Math.max(end, 0));
      const given = Buffer.from(/^proxy-authorization: *basic +(\S+)/im.exec(head)?.[1] ?? '');
      if (given.length !== expected.length || !timingSafeEqual(given, expected))
        return void client.end(askForPassword);
      client.off('end', hangUp).pause().unshift(received);
      gateway.acceptHttp(client);
      client.resume();
    });
  });
  return { ...proxy, env: proxyVariablesFor(`http://${login}@127.0.0.1:${proxy.port}`) };
}

/** Since macOS 27, `netstat` may print no sockets at all. `nettop` does, but is slower. */
const listCommands = [
  ['/usr/sbin/netstat', '-an', '-p', 'tcp'],
  ['/usr/bin/nettop', '-n', '-x', '-L', '1', '-m', 'tcp', '-J', 'state'],
];

const listeningRow = /^tcp\d* .*?[.:](\d+)(?: +\*\.\* +LISTEN|<->\*[.:]\*,Listen)/;

/** A list counts only if it has `knownPort`, on which tflo itself listens. Returns undefined if none does. */
export async function listPorts(runner: ProcessRunner, knownPort?: number): Promise<number[] | undefined> {
  for (const command of listCommands) {
    const ports = new Set<number>();
    const { exitCode } = await runner.run({
      ...{ command, cwd: '/', env: {}, timeoutMs: 60_000 },
      scope: { processTag: 'sandbox-ports', signal: new AbortController().signal },
      onLine(line) {
        const port = listeningRow.exec(line)?.[1];
        if (port) ports.add(Number(port));
      },
    });
    if (exitCode === 0 && (knownPort === undefined ? ports.size > 0 : ports.has(knownPort)))
      return [...ports];
  }
  return undefined;
}
