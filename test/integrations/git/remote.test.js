import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { createServer as createTcpServer } from 'node:net';
import path from 'node:path';
import { gitEnvironment } from '../../../src/integrations/git/environment.ts';
import { createGit } from '../../../src/integrations/git/git.ts';
import { runRemotely } from '../../../src/integrations/git/network.ts';
import { createProcesses } from '../../../src/api/wiring/processes.ts';
import { redact } from '../../../src/support/secrets.ts';
import { bareEnvironment, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import {
  assertFails,
  commitFiles,
  newScope,
  ok,
  open,
  project,
  read,
  writeScript,
} from '../../helpers/git-fixture.js';

/** A commit that the remote has on `branch` and the checkout lacks. */
function advance(bare, branch, from = branch) {
  const commit = git(bare, 'commit-tree', '-p', from, '-m', `More on ${branch}`, `${from}^{tree}`);
  git(bare, 'update-ref', `refs/heads/${branch}`, commit);
  return commit;
}

function selfSignedCertificate() {
  const der = (tag, ...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const length =
      body.length < 128
        ? [body.length]
        : body.length < 256
          ? [0x81, body.length]
          : [0x82, body.length >> 8, body.length & 255];
    return Buffer.concat([Buffer.from([tag, ...length]), body]);
  };
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const algorithm = der(0x30, der(6, Buffer.from('2a8648ce3d040302', 'hex')));
  const name = der(0x30, der(0x31, der(0x30, der(6, [0x55, 4, 3]), der(12, '127.0.0.1'))));
  const validity = der(0x30, der(0x17, '200101000000Z'), der(0x17, '490101000000Z'));
  const body = der(
    0x30,
    der(2, [1]),
    algorithm,
    name,
    validity,
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
  );
  const whole = der(0x30, body, algorithm, der(3, [0], sign('sha256', body, privateKey)));
  const cert = `-----BEGIN CERTIFICATE-----\n${whole.toString('base64').replace(/.{64}(?!$)/g, '$&\n')}\n-----END CERTIFICATE-----\n`;
  return { cert, key: privateKey.export({ type: 'pkcs8', format: 'pem' }) };
}

/** Git's own HTTP backend behind a password. */
function gitServer(bare, password, offered) {
  const env = { ...bareEnvironment(), GIT_PROJECT_ROOT: bare, GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'me' };
  return createServer(selfSignedCertificate(), async (request, response) => {
    const given = atob(request.headers.authorization?.split(' ')[1] ?? '').split(':')[1];
    if (given) offered.add(given);
    if (given !== password) return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    const [PATH_INFO, QUERY_STRING = ''] = request.url.split('?');
    const cgi = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const backend = spawn('git', ['http-backend'], { env: { ...env, ...cgi } });
    request.pipe(backend.stdin).on('error', () => undefined);
    const reply = Buffer.concat(await backend.stdout.toArray());
    const end = reply.indexOf('\r\n\r\n');
    const type = /Content-Type: (.*)/.exec(reply.subarray(0, end).toString())[1];
    response.writeHead(200, { 'content-type': type }).end(reply.subarray(end + 4));
  });
}

describe('the base', () => {
  it('is what the remote calls its default now, though main exists and origin/HEAD is stale', async () => {
    const { repository, dir, bare } = await project(undefined, { remote: true });
    git(dir, 'remote', 'set-head', 'origin', 'main');
    git(dir, 'branch', 'mine');
    writeFiles(dir, { '.git/FETCH_HEAD': 'the person’s\n' });
    const commit = advance(bare, 'dev', 'main');
    git(bare, 'symbolic-ref', 'HEAD', 'refs/heads/dev');
    git(bare, 'tag', 'v1', commit);
    const expected = { branch: 'dev', commit, branches: ['main', 'mine', 'dev'] };
    assert.deepEqual(await repository.freshBase(undefined), expected);
    assert.deepEqual(await repository.freshBase('dev'), expected);
    assert.deepEqual([git(dir, 'rev-parse', 'origin/dev'), git(dir, 'tag')], [commit, '']);
    assert.equal(read(dir, '.git/FETCH_HEAD'), 'the person’s\n');
    assertFails(await repository.freshBase('dve'), 'settings', /no branch "dve".*\n.*such as "dev"/);
    assertFails(await repository.freshBase('--upload-pack=false'), 'settings', /no branch/);
  });

  it('is fetched though a killed fetch left the tracking branch locked', async () => {
    const { repository, dir, bare } = await project(undefined, { remote: true });
    writeFiles(dir, { '.git/refs/remotes/origin/main.lock': '' });
    const commit = advance(bare, 'main');
    assert.equal(ok(await repository.freshBase(undefined)).commit, commit);
    assert.equal(git(dir, 'cat-file', '-t', commit), 'commit');
  });

  it('copes with a remote whose HEAD leads nowhere, and with an empty one', async () => {
    const { repository, bare } = await project(undefined, { remote: true, branch: 'trunk' });
    git(bare, 'symbolic-ref', 'HEAD', 'refs/heads/master');
    assert.equal(ok(await repository.freshBase(undefined)).branch, 'trunk');
    git(bare, 'update-ref', '-d', 'refs/heads/trunk');
    assertFails(await repository.freshBase(undefined), 'settings', /git push -u origin HEAD/);
  });

  it('is main, master or the current branch where there is no remote', async () => {
    const { repository, dir, base } = await project(undefined, { branch: 'current' });
    const chosen = [];
    for (const name of ['another', 'master', 'main']) {
      git(dir, 'branch', name);
      chosen.push(ok(await repository.freshBase(undefined)).branch);
    }
    assert.deepEqual(chosen, ['current', 'master', 'main']);
    assertFails(await repository.freshBase('dev'), 'settings', /no branch "dev"/);
    assertFails(await repository.push(base, 'one', newScope()), 'settings', /git remote add/);
  });

  it('works, and is pushed from, in a shallow clone of another branch', async () => {
    const p = await project(undefined, { remote: true });
    advance(p.bare, 'side', 'main');
    const commit = advance(p.bare, 'main');
    const clone = scratchFolder('clone');
    git(clone, 'clone', '-q', '--depth=1', '--branch=side', `file://${p.bare}`, '.');
    const { repository, worktrees } = ok(await open(clone));
    assert.deepEqual(await repository.freshBase(undefined), {
      branch: 'main',
      commit,
      branches: ['side', 'main'],
    });
    const { worktree } = ok(await worktrees.acquire(p.request('one', { commit })));
    const work = commitFiles(worktree.root, { 'b.txt': 'b\n' });
    ok(await repository.push(work, 'one', newScope()));
    assert.equal(git(p.bare, 'rev-parse', 'one'), work);
  });
});

describe('a push', () => {
  it('sends exactly the commit, twice if asked, without tags or force', async () => {
    const { repository, dir, bare } = await project(undefined, { remote: true });
    const proven = commitFiles(dir, { 'b.txt': 'b\n' });
    git(dir, 'tag', '-a', '-m', 'A tag', 'v1');
    const later = commitFiles(dir, { 'c.txt': 'c\n' });
    git(dir, 'config', 'push.followTags', 'true');
    git(dir, 'config', 'remote.origin.mirror', 'true');
    ok(await repository.push(proven, 'one', newScope()));
    ok(await repository.push(proven, 'one', newScope()));
    assert.deepEqual([git(bare, 'rev-parse', 'one'), git(bare, 'tag')], [proven, '']);
    const theirs = advance(bare, 'one');
    assertFails(await repository.push(later, 'one', newScope()), 'refused', /never forces/);
    assertFails(await repository.push('', 'one', newScope()), 'missing', /no commit/);
    assert.equal(git(bare, 'rev-parse', 'one'), theirs);
  });

  it('rewrites a branch only from the head that it expects', async () => {
    const { repository, dir, bare, base } = await project(undefined, { remote: true });
    const first = commitFiles(dir, { 'b.txt': 'b' });
    ok(await repository.push(first, 'one', newScope()));
    const rewrite = (commit, expected, branch = 'one') =>
      repository.push(commit, branch, newScope(), { expected });
    ok(await rewrite(base, first));
    ok(await rewrite(base, first));
    const theirs = advance(bare, 'one');
    assertFails(await rewrite(first, base), 'busy', /has pushed to the branch one/);
    assertFails(await rewrite(first, base, 'gone'), 'busy', /has deleted the branch gone/);
    assert.deepEqual([git(bare, 'rev-parse', 'one'), git(bare, 'branch', '--list', 'gone')], [theirs, '']);
  });

  it('passes on why the remote declined it', async () => {
    const { repository, bare, base } = await project(undefined, { remote: true });
    writeScript(
      path.join(bare, 'hooks/pre-receive'),
      'echo "Access denied: names must begin with a team"; exit 1',
    );
    assertFails(await repository.push(base, 'one', newScope()), 'refused', /names must begin with a team/);
  });
});

describe('reaching the remote', () => {
  for (const key of ['remote.origin.pushurl', 'core.sshCommand', 'credential.helper', 'http.sslVerify']) {
    it(`stops once ${key} has changed under an agent`, async () => {
      const p = await project(undefined, { remote: true });
      const { dir } = await p.acquire('one');
      git(dir, 'remote', 'add', 'another', p.bare);
      git(dir, 'config', 'http.postBuffer', '1000000');
      ok(await p.repository.freshBase(undefined));
      git(dir, 'config', key, 'false');
      const refs = await p.repository.refs();
      for (const result of [await refs.list(), await p.repository.push(p.base, 'one', newScope())])
        assertFails(result, 'settings', new RegExp(`${key} has changed`, 'i'));
      assert.equal(git(p.bare, 'branch', '--list', 'one'), '');
    });
  }

  it("redacts a token wherever git's settings hold one, and no person's name", async () => {
    const p = await project();
    const [asUser, asPassword, inHeader] = ['a', 'b', 'c'].map(
      (letter) => `made_up_${`${letter}1`.repeat(10)}`,
    );
    const name = 'a-person-with-a-long-name';
    git(p.dir, 'remote', 'add', 'origin', `https://${asUser}@example.invalid/a/b`);
    git(p.dir, 'remote', 'add', 'other', `https://${name}:${asPassword}@example.invalid/a/b`);
    git(p.dir, 'config', 'http.https://example.invalid/.extraheader', `AUTHORIZATION: basic ${inHeader}`);
    const others = ['made-up-organisation-2030', 'made-up-proxy-password'];
    git(p.dir, 'remote', 'add', 'third', `https://${others[0]}@example.invalid/${others[0]}/b`);
    git(p.dir, 'config', 'http.proxy', `http://me:${others[1]}@example.invalid`);
    await p.reopen();
    assert.equal(redact(others.join()), others.join());
    assert.equal(redact([asUser, asPassword, inHeader, name].join()), '[redacted],'.repeat(3) + name);
  });

  const servers = [];
  afterEach(() => {
    for (const server of servers.splice(0)) server.close().closeAllConnections?.();
  });

  async function listen(server) {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${server.address().port}`;
  }

  async function overHttps(password, { token, host, env, config = '', login = '' } = {}) {
    const p = await project(undefined, { remote: true, env: bareEnvironment(env) });
    const offered = new Set();
    const address = await listen(gitServer(p.bare, password, offered));
    git(p.dir, 'remote', 'set-url', 'origin', `https://${login}${address}/`);
    p.globalConfig(`[http]\nsslVerify = false\n${config}\n`);
    await p.reopen({ credential: async () => token && { host: host ?? address, token } });
    return { ...p, offered };
  }

  it('fetches and pushes with the token, which the user’s helper never gets to store', async () => {
    const token = 'made-up-token-one';
    const p = await overHttps(token, { token, config: '[credential]\nhelper = store' });
    const commit = advance(p.bare, 'main');
    assert.equal(ok(await p.repository.freshBase(undefined)).commit, commit);
    ok(await p.repository.push(commit, 'one', newScope()));
    assert.equal(git(p.bare, 'rev-parse', 'one'), commit);
    assert.equal(read(p.settings.env.HOME, '.git-credentials'), undefined);
  });

  const helper = (password) =>
    `[credential]\nhelper = "!f() { echo username=me; echo password=${password}; }; f"`;
  const ownLogins = {
    'a helper': () => ({ config: helper('the-persons-own') }),
    'a helper that reads GH_TOKEN': () => ({
      config: helper('$GH_TOKEN'),
      env: { GH_TOKEN: 'the-persons-own' },
    }),
    askpass: () => ({
      env: { GIT_ASKPASS: writeScript(path.join(scratchFolder(), 'ask'), 'echo the-persons-own') },
    }),
  };
  for (const [name, login] of Object.entries(ownLogins)) {
    it(`falls back on ${name} when the token is turned down`, async () => {
      const p = await overHttps('the-persons-own', { token: 'made-up-stale-token', ...login() });
      ok(await p.repository.push(p.base, 'one', newScope()));
      assert.deepEqual([...p.offered], ['made-up-stale-token', 'the-persons-own']);
    });
  }

  it('offers the token to no other host, and asks for a login without a prompt', async () => {
    const p = await overHttps('right', { token: 'made-up-token-two', host: '127.0.0.1' });
    assertFails(await p.repository.freshBase(undefined), 'login', /could not log in/);
    assert.deepEqual([...p.offered], []);
  });

  it('shows no password or token in a failure', async () => {
    const p = await overHttps('right', { token: 'made-up-token-three', login: 'me:wrong@' });
    const result = await p.repository.push(p.base, 'one', newScope());
    assertFails(result, 'login', /Authentication failed/);
    assert.doesNotMatch(JSON.stringify(result), /wrong|made-up/);
  });

  it('asks for no token where the remote is not https, and gives it no forge token', async () => {
    const env = bareEnvironment({ GH_TOKEN: 'made-up-token-four' });
    const p = await project(undefined, { remote: true, env, credential: () => assert.fail('It was asked.') });
    writeScript(path.join(p.bare, 'hooks/pre-receive'), 'env > seen');
    const scope = newScope();
    ok(await p.repository.push(p.base, 'one', scope));
    assert.match(read(p.bare, 'seen'), new RegExp(`TFLO_MARKERS=${scope.processTag}`));
    assert.doesNotMatch(read(p.bare, 'seen'), /made-up/);
  });

  it('tells a key that ssh cannot unlock from a lost network', async () => {
    const script = `test "$SSH_ASKPASS_REQUIRE" = force && echo 'git@host: Permission denied (publickey).' >&2; exit 255`;
    const env = bareEnvironment({ GIT_SSH: writeScript(path.join(scratchFolder(), 'ssh'), script) });
    const p = await project(undefined, { remote: true, env });
    git(p.dir, 'remote', 'set-url', 'origin', 'git@127.0.0.1:o/r.git');
    assertFails(await p.repository.freshBase(undefined), 'login', /ssh-add/);
    const address = await listen(createTcpServer((socket) => socket.destroy()));
    git(p.dir, 'remote', 'set-url', 'origin', `https://${address}/r.git`);
    assertFails(await p.repository.freshBase(undefined), 'network', /could not reach/);
    assertFails(await p.repository.push(p.base, 'one', newScope()), 'network', /could not reach/);
  });

  it('gives up on a silent server at the time limit, or on the signal, and hangs up', async () => {
    const p = await project(undefined, { remote: true });
    const hangUps = [];
    const server = createTcpServer((socket) =>
      hangUps.push(new Promise((done) => socket.resume().on('error', done).on('close', done))),
    );
    git(p.dir, 'remote', 'set-url', 'origin', `http://${await listen(server)}/r.git`);
    const { env } = p.settings;
    const processes = createProcesses({ env, recordsDir: scratchFolder() });
    const direct = createGit({ binary: 'git', cwd: p.dir, baseEnv: gitEnvironment(env), processes });
    assertFails(
      await runRemotely(direct, 'origin', ['ls-remote', 'origin'], 300),
      'network',
      /did not finish/,
    );
    const controller = new AbortController();
    server.once('connection', () => controller.abort());
    assertFails(await p.repository.push(p.base, 'one', newScope(controller.signal)), 'cancelled', /stopped/);
    await Promise.all(hangUps);
  });
});
