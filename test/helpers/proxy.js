// An HTTP proxy for tests. It connects only to loopback, and treats every name that ends in .test as
// loopback, so such a host can be reached only through it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';

/** `login` is the `user:password` that it demands, if any. `tunnels` lists each `host:port` that it connected to. */
export async function startProxy({ login } = {}) {
  const tunnels = [];
  const sockets = [];
  const server = createServer().on('connect', ({ url, headers }, client) => {
    const [host, port] = url.split(':');
    sockets.push(client.on('error', () => undefined));
    if (login && headers['proxy-authorization'] !== `Basic ${Buffer.from(login).toString('base64')}`)
      return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    if (!/\.test$|^127\.0\.0\.1$/.test(host)) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    tunnels.push(url);
    const target = connect(Number(port), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      client.pipe(target).pipe(client);
    });
    sockets.push(target.on('error', () => client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${server.address().port}`,
    tunnels,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
