// The names here are made up. They lead to the test's own servers through a proxy that the test runs as the user's.
import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { closeServers, makeCertificate, makeSandbox, startServer } from '../helpers/sandbox.js';

const get = (url) => `process.stdout.write(await (await fetch('${url}')).text())`;

/** Starts a proxy that sends every tunnel to `port`, and answers plain requests itself. */
async function startUserProxy(port) {
  const { server, requests, port: own } = await startServer();
  server.on('connect', (request, client) => {
    requests.push(`CONNECT ${request.url} ${request.headers['proxy-authorization']}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client
      .on('error', () => {})
      .pipe(connect(port, '127.0.0.1').on('error', () => {}))
      .pipe(client);
  });
  return { requests, env: { HTTP_PROXY: `http://me:pw@127.0.0.1:${own}` } };
}

describe('the network in the sandbox', () => {
  afterEach(closeServers);

  it('has a loopback of its own, on which even a port that the machine uses is free', async () => {
    const { port, requests } = await startServer();
    const serve = `(await import('node:http')).createServer((_, reply) => reply.end('inside')).listen(${port}).unref();`;
    assert.equal((await makeSandbox().node(serve + get(`http://localhost:${port}`))).output, 'inside');
    assert.deepEqual(requests, []);
  });

  it('names the machine’s port that a process was refused, and reaches it once it is open', async () => {
    const { port, requests } = await startServer();
    const { node } = makeSandbox();
    const { denials } = await node(get(`http://127.0.0.1:${port}`));
    assert.deepEqual(
      [denials, requests],
      [[{ setting: 'ports', target: `${port}`, isCredential: false }], []],
    );
    for (const host of ['localhost', '127.0.0.1'])
      assert.equal(
        (await node(get(`http://${host}:${port}`), { setting: { ports: [port] } })).output,
        'hello',
      );
  });

  it('opens a port such as "5432+slot" only to the worktree that it belongs to', async () => {
    const { port } = await startServer();
    const { node } = makeSandbox({ setting: { ports: [`${port - 2}+slot`] } });
    const exitCodeWith = async (env) => (await node(get(`http://127.0.0.1:${port}`), { env })).exitCode;
    assert.equal(await exitCodeWith({ TFLO_SLOT: '2' }), 0);
    assert.equal(await exitCodeWith({ TFLO_SLOT: '1' }), 1);
    assert.equal(await exitCodeWith({}), 1);
  });

  it('reaches an allowed host from a program that knows nothing of proxies, and no other host', async () => {
    const certificate = makeCertificate('api.shop.test');
    const { port } = await startServer('127.0.0.1', certificate);
    const proxy = await startUserProxy(port);
    const env = { ...proxy.env, NODE_EXTRA_CA_CERTS: certificate.file };
    const { node } = makeSandbox({ env, setting: { hosts: ['*.shop.test'] } });
    assert.equal((await node(get('https://api.shop.test/'))).output, 'hello');
    assert.equal((await node(get('http://api.shop.test/plain'))).output, 'hello');
    for (const host of ['shop.test', 'api.shop.test.other.test', 'othershop.test']) {
      const { exitCode, denials } = await node(get(`https://${host}/`));
      assert.deepEqual([exitCode, denials], [1, [{ setting: 'hosts', target: host, isCredential: false }]]);
    }
    assert.deepEqual(proxy.requests, [
      'CONNECT api.shop.test:443 Basic bWU6cHc=',
      'api.shop.test http://api.shop.test/plain',
    ]);
  });

  it('reaches a database on a host that is opened without a port, and names an unusual port', async () => {
    const { port } = await startServer();
    const { env } = await startUserProxy(port);
    const { node } = makeSandbox({ env, setting: { hosts: ['db.shop.test', '*.other.test'] } });
    assert.equal((await node(get('http://db.shop.test:5432/'))).output, 'hello');
    for (const target of ['db.shop.test:6543', 'db.other.test:5432']) {
      const { denials } = await node(get(`http://${target}/`));
      assert.deepEqual(
        denials.filter(({ isGuess }) => !isGuess),
        [{ setting: 'hosts', target, isCredential: false }],
      );
    }
  });

  it('finds its own server under a name such as app.localhost', async () => {
    const serve = `(await import('node:http')).createServer((_, reply) => reply.end('inside')).listen(4567).unref();`;
    assert.equal((await makeSandbox().node(serve + get('http://app.localhost:4567'))).output, 'inside');
  });

  it('carries any protocol to a host that is allowed with its port', async () => {
    const { port } = await startServer();
    const { env, requests } = await startUserProxy(port);
    const { node, run } = makeSandbox({ env, setting: { hosts: ['db.shop.test:5432'] } });
    assert.equal((await node(get('http://db.shop.test:5432/'))).output, 'hello');
    assert.match(requests.join(), /^CONNECT db.shop.test:5432/);
    assert.equal((await run('env | grep -i proxy')).output, '');
  });

  it('does not let its proxy lead to the machine’s own ports, even for a role with the web', async () => {
    const { port, requests } = await startServer();
    const script = `import http from 'node:http';
      for (const host of ['localhost', '127.0.0.1', '127.1', '2130706433', '0.0.0.0', '[::ffff:127.0.0.1]', 'app.localhost'])
        for (const options of [{ method: 'CONNECT', path: host + ':${port}' }, { path: 'http://' + host + ':${port}/' }])
          console.log((await new Promise((done) => http.request(process.env.HTTP_PROXY, options, done).on('connect', done).end())).statusCode);
      process.exit();`;
    const { output } = await makeSandbox().node(script, { access: { web: true } });
    assert.deepEqual([output, requests], ['403\n'.repeat(14), []]);
  });
});
