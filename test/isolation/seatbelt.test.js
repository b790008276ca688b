// The sandbox for macOS, with a stand-in for `sandbox-exec` that saves its profile, enforces nothing and runs the command.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { listPorts } from '../../src/isolation/sandbox/macos/network.ts';
import { checkThatItHolds } from '../../src/isolation/sandbox/macos/open.ts';
import { seatbeltBackend } from '../../src/isolation/sandbox/macos/seatbelt.ts';
import { open, project as gitProject } from '../helpers/git-fixture.js';
import { runInProcess } from '../helpers/in-process.js';
import { branch, closeProjects, makeShortProject } from '../helpers/project.js';
import { closeServers, makeSandbox, startServer } from '../helpers/sandbox.js';
import { bareEnvironment, git, makeRepository, scratchFolder, writeFiles } from '../helpers/scratch.js';

let systems;

const standIn = `#!/bin/sh
cp "$2" "$0.profile"; shift 2; : >"$0.parameters"
while [ "$1" = -D ]; do printf '%s\\0' "$2" >>"$0.parameters"; shift 2; done
exec "$@"`;

/** Returns the variables that turn the sandbox on, and the last profile's rules with their paths filled in. */
function useStandIn({ script = standIn, listening = [], selfTest = false } = {}) {
  const [bin, runFolders] = [scratchFolder('bin'), scratchFolder('runs')];
  const program = path.join(bin, 'sandbox-exec');
  writeFiles(bin, { 'sandbox-exec': script });
  chmodSync(program, 0o755);
  systems[process.platform] = async (runner, tryBackend) => {
    const listPorts = async (own) => listening && [...listening, ...(own ? [own] : [])];
    const backend = seatbeltBackend({ program, runner, runFolders, listPorts });
    return (selfTest && (await checkThatItHolds(backend, tryBackend, runFolders))) || backend;
  };
  const text = () => readFileSync(`${program}.profile`, 'utf8');
  function rules() {
    const parameters = readFileSync(`${program}.parameters`, 'utf8').split('\0');
    const valueOf = (name) => parameters.find((each) => each.startsWith(`${name}=`)).slice(name.length + 1);
    return text()
      .split('\n')
      .map((line) => line.replace(/\(param "(\w+)"\)/, (_, name) => valueOf(name)));
  }
  /** What the last rule that covers the file says. */
  const allows = (operation, file) =>
    rules()
      .map((line) => /^\((allow|deny) ([^(]+) \(subpath (\/.*)\)\)$/.exec(line) ?? [])
      .findLast(
        ([, , names, folder]) => names?.includes(operation) && `${file}/`.startsWith(`${folder}/`),
      )?.[1] === 'allow';
  const access = (file) => (allows('file-read*', file) ? 'r' : '') + (allows('file-write*', file) ? 'w' : '');
  return { env: { TFLO_SANDBOX: '', TFLO_SEARCH_PATH: bin }, runFolders, text, rules, access };
}

function inSeatbelt(options) {
  const seatbelt = useStandIn(options);
  return { ...seatbelt, ...makeSandbox({ system: seatbelt.env }) };
}

describe('the sandbox for macOS', () => {
  let real;
  before(async () => {
    // tflo loads this module with `import()`, and under tsx a static import would get another copy.
    ({ systems } = await import('../../src/isolation/sandbox/sandbox.ts'));
    real = systems[process.platform];
  });
  afterEach(async () => {
    systems[process.platform] = real;
    closeServers();
    await closeProjects();
  });

  describe('its profile', () => {
    it('opens the worktree, the system and the openings, and nothing else', async () => {
      const { run, rules, text, access, home, checkout, worktree } = inSeatbelt();
      const odd = path.join(home, 'a") (allow default) ("\\');
      writeFiles(home, { '.ssh/key': '', 'notes/a': '', 'data/set/a': '', [`${path.basename(odd)}/a`]: '' });
      symlinkSync('data', path.join(home, 'linked'));
      const { stdout: tmp } = await run('printf %s "$TMPDIR"', { setting: { read: ['~/linked/set', odd] } });
      const expected = {
        ...{ [`${worktree}/a`]: 'rw', [tmp]: 'rw', [`${worktree}/.git`]: 'r', '/usr/bin/env': 'r' },
        ...{
          [`${home}/data/set/a`]: 'r',
          [`${odd}/a`]: 'r',
          [`${home}/notes/a`]: '',
          [`${home}/.ssh/key`]: '',
        },
        ...{ [`${checkout}/.git/config`]: '', [path.join(worktree, '../ticket-2')]: '' },
        ...{ '/tmp/a': '', [path.join(tmp, '../../profile.sb')]: '' },
      };
      assert.deepEqual(
        Object.fromEntries(Object.keys(expected).map((file) => [file, access(file)])),
        expected,
      );
      assert.deepEqual(rules().slice(0, 2), ['(version 1)', '(deny default)']);
      assert.ok(!text().includes(home));
      assert.ok(rules().includes(`(allow file-read-metadata (literal ${home}/linked))`));
      assert.ok(rules().includes(`(deny file-write-unlink (literal ${worktree}))`));
      for (const line of text().split('\n'))
        assert.equal(line.split('(').length, line.split(')').length, line);
      await run(':', { isReadOnly: true });
      assert.equal(access(`${worktree}/a`), 'r');
    });

    it('keeps every folder above a closed file from being renamed', async () => {
      const { run, rules, access, home } = inSeatbelt();
      writeFiles(home, { 'work/deep/secret': '' });
      const mounts = [
        { kind: 'write', path: `${home}/work` },
        { kind: 'hidden', path: `${home}/work/deep/secret` },
      ];
      await run(':', { access: { mounts } });
      assert.equal(access(`${home}/work/deep/secret`), '');
      for (const folder of ['work', 'work/deep'])
        assert.ok(rules().includes(`(deny file-write-unlink (literal ${home}/${folder}))`), folder);
    });

    it('closes listening ports, sockets and the Keychain unless they are opened', async () => {
      const { run, rules, text, home, worktree } = inSeatbelt({ listening: [5432, 6379] });
      const named = (pattern) => rules().flatMap((line) => pattern.exec(line)?.[1] ?? []);
      const ports = () => named(/^\(deny network-outbound \(remote ip "\*:(\d+)/);
      const sockets = () => named(/remote unix-socket \(subpath (.*)\)\)\)/).slice(1);
      writeFiles(home, { 'Library/Keychains/login.keychain-db': '' });
      await startServer(`${home}/db.sock`);
      await run(':');
      assert.deepEqual([ports(), sockets()], [['5432', '6379'], [worktree]]);
      assert.doesNotMatch(text(), /SecurityServer|securityd|launchservices|mDNS|dnssd|pasteboard|cfprefs/);
      await run(':', { setting: { ports: [5432], sockets: ['~/db.sock'], write: ['~/Library/Keychains'] } });
      assert.deepEqual([ports(), sockets()], [['6379'], [worktree, `${home}/db.sock`]]);
      assert.match(text(), /com\.apple\.SecurityServer/);
    });
  });

  it('imitates mounts, changes no real file for that, and leaves nothing behind', async () => {
    const { run, access, home, runFolders } = inSeatbelt();
    const source = scratchFolder('source');
    writeFiles(home, { 'shown/kept': 'kept\n', 'shown/settings': 'real\n', unshown: '' });
    writeFiles(runFolders, {
      [`${spawnSync('/bin/sh', ['-c', ':']).pid}-killed/a`]: '',
      [`${process.ppid}-live/a`]: '',
    });
    const mounts = [
      { kind: 'read', path: `${home}/shown` },
      { kind: 'file', path: `${home}/shown/settings`, content: 'cleaned\n' },
      { kind: 'write', path: `${home}/.tool/login`, source },
      { kind: 'link', path: `${home}/.tool/auth`, target: 'login/auth' },
    ];
    const script = `set -e; cat ~/shown/kept ~/shown/settings "$1"; echo "$2"; test ! -e ~/unshown
      echo token >"$TOOL/auth"; mkdir -p ~/new/locked; chmod 500 ~/new; case $(mktemp -d) in "$TMPDIR"/*) ;; *) exit 1; esac`;
    const command = ['sh', '-c', script, 'sh', `${home}/shown/settings`, `Read ${home}/a`];
    const result = await run(command, { access: { mounts }, env: { TOOL: `${home}/.tool` } });
    assert.deepEqual([result.output, result.exitCode], [`kept\ncleaned\ncleaned\nRead ${home}/a\n`, 0]);
    assert.equal(readFileSync(`${source}/auth`, 'utf8'), 'token\n');
    assert.equal(readFileSync(`${home}/shown/settings`, 'utf8'), 'real\n');
    assert.deepEqual([access(source), access(`${home}/shown/settings`)], ['rw', '']);
    assert.ok(!existsSync(`${home}/new`) && !existsSync(`${home}/.tool`));
    assert.deepEqual(readdirSync(runFolders), [`${process.ppid}-live`]);
  });

  it('points git at the private folder in the worktree only, also from a hook', async () => {
    const p = await gitProject(
      { 'app/a.txt': 'a\n' },
      { sandbox: true, env: bareEnvironment(useStandIn().env) },
    );
    const worktree = await p.acquire('one');
    writeFiles(p.dir, {
      '.git/hooks/pre-commit': '#!/bin/sh\nunset GIT_DIR GIT_WORK_TREE\ngit tag from-hook\n',
    });
    chmodSync(path.join(p.dir, '.git/hooks/pre-commit'), 0o755);
    await p.sh(
      worktree,
      `git init -q "$TMPDIR/own"; git -C "$TMPDIR/own" commit -q --allow-empty -m Own
      git init -q nested; (cd nested; git commit -q --allow-empty -m Nested); rm -rf nested
      cd app; echo b >a.txt; git commit -qam Edit; git submodule status; top=$PWD
      cd /; git -C "$top" config user.name changed; test "$(git -C "$top" tag)" = from-hook`,
    );
    assert.equal(git(p.dir, 'log', '--format=%s', 'one'), 'Edit\nStart the project');
    assert.deepEqual([git(p.dir, 'tag'), git(p.dir, 'config', 'user.name')], ['', 'tflo test']);
  });

  it('keeps git from following a submodule to its closed folder', async () => {
    const p = await gitProject(undefined, { sandbox: true, env: bareEnvironment(useStandIn().env) });
    p.globalConfig('[protocol "file"]\nallow = always\n');
    git(p.dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', makeRepository().dir, 'lib');
    git(p.dir, 'commit', '-qm', 'Add a library');
    const worktree = await p.acquire('one', { commit: git(p.dir, 'rev-parse', 'HEAD') });
    const script = 'echo "gitdir: closed" >lib/.git; echo b >a.txt; git add -A; git status --short';
    assert.equal(await p.sh(worktree, script, { kind: 'check' }), 'M  a.txt\n');
  });

  it('takes a ticket to a commit that a hook has seen', async () => {
    const { env: sandboxOn, runFolders } = useStandIn();
    const run = 'echo note >note.md && git add note.md && git commit -qm Note && git tag from-agent';
    const project = await makeShortProject({ script: [{ role: 'developer', run }] });
    const hook = '#!/bin/sh\ngit tag from-hook; echo "Seen-in: $HOME" >>"$1"\n';
    writeFiles(project.dir, { '.git/hooks/commit-msg': hook });
    chmodSync(path.join(project.dir, '.git/hooks/commit-msg'), 0o755);
    // The command is a bundle with its own table of backends, so it is handed these processes.
    const env = { ...project.env, ...sandboxOn };
    const [, program, agentFolder] = JSON.parse(project.read('tflo.json')).agent.command;
    const agent = {
      read: [path.dirname(program), path.join(program, '../../../package.json')],
      write: [agentFolder],
    };
    const { processes } = await open(project.dir, { sandbox: { agent }, env });
    let output = '';
    const options = {
      cwd: project.dir,
      env,
      signal: new AbortController().signal,
      wrapProcesses: () => processes,
    };
    assert.equal(
      await runInProcess(['start'], { ...options, onOutput: (_, text) => (output += text) }),
      0,
      output,
    );
    assert.ok(git(project.dir, 'log', '-1', branch).includes(`Seen-in: ${runFolders}/`));
    assert.match(git(project.dir, 'log', '--format=%s', branch), /^Note /m);
    assert.deepEqual([git(project.dir, 'tag'), readdirSync(runFolders)], ['', []]);
  });

  it('lets only a client with the password use the gateway, and only for allowed hosts', async () => {
    const { node } = inSeatbelt();
    const [allowed, other] = [await startServer(), await startServer()];
    const script = `import { request } from 'node:http';
      const { port, username, password } = new URL(process.env.HTTPS_PROXY);
      const ask = (method, path, login) => new Promise((done) => {
        const headers = login ? { 'Proxy-Authorization': 'Basic ' + btoa(login) } : {};
        const onReply = (reply) => done(reply.statusCode);
        request({ host: '127.0.0.1', port, method, path, headers, agent: false }, onReply).on('connect', onReply).end();
      });
      for (const login of ['', 'tflo:' + '0'.repeat(32), username + ':' + password])
        console.log(await ask('GET', 'http://localhost:${allowed.port}/', login),
          await ask('CONNECT', 'localhost:${allowed.port}', login), await ask('CONNECT', 'localhost:${other.port}', login));
      process.exit();`;
    const result = await node(script, { setting: { ports: [allowed.port] } });
    assert.equal(result.output, '407 407 407\n407 407 407\n200 200 403\n');
    assert.equal(allowed.requests.length, 1);
    assert.deepEqual(result.denials, [{ setting: 'ports', target: String(other.port), isCredential: false }]);
  });

  it('names a file that is missing from the private home, and a port that Seatbelt refused', async () => {
    const { run, home } = inSeatbelt({ listening: [4321] });
    writeFiles(home, { 'data.csv': '' });
    const { denials } = await run('echo "Error: connect EPERM 127.0.0.1:4321"; cat ~/data.csv');
    assert.deepEqual(
      denials.map(({ target }) => target),
      ['~/data.csv', '4321'],
    );
  });

  it('reads the listening ports from the first program whose list has its own', async () => {
    const printed = {
      netstat: [
        'tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN     ',
        'tcp46      0      0  *.8809                 *.*                    LISTEN',
        'tcp4       0      0  127.0.0.1.52044        127.0.0.1.5432         ESTABLISHED',
      ],
      nettop: [
        'launchd.1,,',
        'tcp4 127.0.0.1:8021<->*:*,Listen,',
        'tcp6 ::1.22<->*.*,Listen,',
        'udp4 *:53<->*:*,,',
      ],
    };
    const run = async ({ command, onLine }) => (
      printed[path.basename(command[0])].forEach(onLine),
      { exitCode: 0 }
    );
    assert.deepEqual(await listPorts({ run }, 5432), [5432, 8809]);
    assert.deepEqual(await listPorts({ run }, 22), [8021, 22]);
    assert.equal(await listPorts({ run }, 1), undefined);
  });

  const refusal = '#!/bin/sh\necho "sandbox-exec: sandbox_apply: Operation not permitted" >&2; exit 71';
  const faults = [
    [
      'a sandbox that does not hold',
      { selfTest: true },
      /read a hidden file, wrote outside its folder, changed a read-only file, reached a closed port.*"sandbox": false/,
    ],
    ['a failed trial', { selfTest: true, script: refusal }, /sandbox_apply.*"sandbox": false/],
    ['a refused profile', { script: refusal }, /could not start: sandbox-exec/],
    ['ports that cannot be listed', { listening: null }, /cannot close this machine's ports/],
  ];
  for (const [name, options, message] of faults)
    it(`runs nothing after ${name}`, async () => {
      const { run, worktree, runFolders } = inSeatbelt(options);
      const { ended, output } = await run('touch ran');
      assert.match(output, message);
      assert.deepEqual(
        [ended, existsSync(`${worktree}/ran`), readdirSync(runFolders)],
        ['not-started', false, []],
      );
    });
});
