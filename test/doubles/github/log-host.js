// The separate host to which GitHub redirects for a job's log. Its addresses need no token, and a request
// that sends one is a violation.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

export async function startLogHost() {
  const logs = new Map();
  const violations = [];
  const server = createServer(({ url, headers }, response) => {
    if (headers.authorization) violations.push('The host of the logs was sent a token');
    const log = logs.get(url);
    if (typeof log === 'function') log(response);
    else response.writeHead(log === undefined ? 404 : 200, { 'content-type': 'text/plain' }).end(log);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    violations,
    /** Returns an address for `log`, which is text, or a function that answers the request itself. */
    offer(log) {
      const path = `/job-logs.txt?sig=${randomUUID()}`;
      logs.set(path, log);
      return `http://127.0.0.1:${server.address().port}${path}`;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
