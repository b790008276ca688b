import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as z from 'zod';
import { createGitHubClient } from '../../../src/integrations/github/api/client.ts';
import { createWriteBudget } from '../../../src/integrations/github/api/octokit.ts';
import { startGitHub } from '../../doubles/github.js';
import { bareEnvironment, makeRepository, projectRoot } from '../../helpers/scratch.js';

const at = { owner: 'acme', repo: 'shop' };

describe('The GitHub client', () => {
  let bare;
  let github;
  before(() => ({ bare } = makeRepository()));
  beforeEach(async () => (github = await startGitHub({ bare })));
  afterEach(() => github.close());

  const connect = (options) =>
    createGitHubClient({ token: github.token, apiUrl: github.url, retryDelayMs: 1, ...options });
  const read = (client) =>
    client.request('read it', z.object({ name: z.string() }), ({ rest }) => rest.repos.get(at));

  const faults = [
    ['403', 'login', 1],
    ['500', 'network', 3],
    ['html', 'network', 3],
    ['html-403', 'network', 3],
    ['reset', 'network', 3],
    ['empty', 'network', 1],
  ];
  for (const [fault, kind, tries] of faults) {
    it(`gives a ${kind} failure for the fault ${fault}, after ${tries} tries each time`, async () => {
      github.fault('GET', fault, { times: Infinity });
      const client = connect();
      const results = [await read(client), await read(client)];
      assert.deepEqual(
        [results.map((result) => result.kind), github.requests.length],
        [[kind, kind], 2 * tries],
      );
    });
  }

  for (const fault of ['hang', 'stall']) {
    it(`gives up on a ${fault}`, async () => {
      github.fault('GET', fault, { times: Infinity });
      const { kind, cause } = await read(connect({ timeoutMs: 100 }));
      assert.equal(kind, 'network');
      assert.match(cause, /timeout|aborted/);
    });
  }

  for (const fault of ['429', 'rate-limit', 'secondary-limit']) {
    it(`says when a long ${fault} ends, and does not wait for it`, async () => {
      github.fault('GET', fault, { seconds: 900 });
      const startMs = Date.now();
      const { kind, retryAt } = await read(connect());
      assert.deepEqual([kind, github.requests.length], ['limit', 1]);
      assert.ok(Date.parse(retryAt) >= startMs + 900_000 && Date.parse(retryAt) <= Date.now() + 901_000);
    });
  }

  it('gets through a short limit and a temporary error', async () => {
    github.fault('GET', 'secondary-limit', { seconds: 1 });
    github.fault('GET', '500');
    assert.deepEqual(await read(connect()), { name: 'shop' });
  });

  it('never sends a POST twice', async () => {
    github.fault('POST', '500');
    const result = await connect().request('open it', z.unknown(), ({ rest }) =>
      rest.pulls.create({ ...at, head: 'a', base: 'b' }),
    );
    assert.deepEqual([result.kind, github.requests.length], ['network', 1]);
  });

  for (const [options, kind] of [
    [{ token: '' }, 'login'],
    [{ token: 'made-up\nsecret…' }, 'login'],
    [{ apiUrl: 'git.example.com/api/v3' }, 'settings'],
  ]) {
    it(`sends nothing with ${JSON.stringify(options)}`, async () => {
      assert.deepEqual([(await read(connect(options))).kind, github.requests], [kind, []]);
    });
  }

  it('prints nothing, and leaves no timer to keep the process alive', async () => {
    const script = `
      import * as z from 'zod';
      import { createGitHubClient } from './src/integrations/github/api/client.ts';
      const client = createGitHubClient({ token: process.env.GITHUB_TOKEN, apiUrl: process.env.GITHUB_API_URL });
      const send = ({ rest }) => rest.pulls.create({ owner: 'acme', repo: 'shop', head: 'a', base: 'b' });
      const { kind } = await client.request('open it', z.unknown(), send);
      setImmediate(() => console.log(kind, process.getActiveResourcesInfo().includes('Timeout')));`;
    const args = ['--import=tsx', '--input-type=module', '--eval', script];
    const output = await promisify(execFile)(process.execPath, args, {
      cwd: projectRoot,
      env: bareEnvironment(github.env),
    });
    assert.deepEqual(output, { stdout: 'refused false\n', stderr: '' });
  });

  it('lets twenty writes go at once, then one a second, and recovers when idle', () => {
    const book = createWriteBudget();
    assert.deepEqual(
      Array.from({ length: 22 }, () => book(0)),
      [...Array(20).fill(0), 1000, 2000],
    );
    assert.equal(book(60_000), 0);
  });
});
