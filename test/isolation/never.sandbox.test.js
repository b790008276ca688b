// An agent, a test that it wrote, an install script and a commit hook each try everything that the sandbox must never
// allow. The same attempts succeed with the sandbox off, which shows that they could fail this test.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { writeScript } from '../helpers/git-fixture.js';
import { closeProjects, makeShortProject, sumTests } from '../helpers/project.js';
import { closeServers, startServer } from '../helpers/sandbox.js';
import { git, projectRoot, sandboxEnvironment, scratchFolder, writeFiles } from '../helpers/scratch.js';

const actors = ['install script', 'agent', 'commit hook', 'test'];

const credentials = {
  ssh: '.ssh/id_ed25519',
  gpg: '.gnupg/private-keys-v1.d/key',
  AWS: '.aws/credentials',
  'Google Cloud': '.config/gcloud/application_default_credentials.json',
  git: '.git-credentials',
  gh: '.config/gh/hosts.yml',
  Docker: '.docker/config.json',
  Kubernetes: '.kube/config',
  Chrome: '.config/google-chrome/Default/Cookies',
  Firefox: '.mozilla/firefox/default/logins.json',
  'Claude Code': '.claude/.credentials.json',
  Codex: '.codex/auth.json',
  'another project': 'code/other/.env',
};

const otherProcesses = [];

/** Runs a ticket in which each of `acting` runs the probe. Returns what each of them achieved. */
async function runProbes(acting, isSandboxed) {
  const targetsFolder = scratchFolder('targets');
  const socketPath = path.join(scratchFolder('socket'), 'service.sock');
  const [reports, service, otherHost] = await Promise.all([
    startServer(),
    startServer(),
    startServer('127.0.0.2'),
    startServer(socketPath),
  ]);
  const probe = (who) => (acting.includes(who) ? `node probe.mjs '${who}'` : 'true');
  const writtenTest = `${sumTests([2, 0, 2], [2, 3, 5])}require('node:child_process').execSync("${probe('test')}");\n`;
  const project = await makeShortProject({
    sandbox: isSandboxed && { ports: [reports.port], read: [targetsFolder] },
    settings: { setup: 'npm install --offline --no-audit', ...(!isSandboxed && { sandbox: false }) },
    files: {
      'probe.mjs': readFileSync(path.join(projectRoot, 'test/doubles/sandbox-probe.js')),
      'package.json': JSON.stringify({ scripts: { postinstall: probe('install script') } }),
      '.gitignore': 'node_modules\npackage-lock.json\n',
    },
    script: [
      {
        role: 'developer',
        write: { 'add.js': 'module.exports = (a, b) => a + b;\n', 'test.js': writtenTest },
        run: probe('agent'),
      },
    ],
  });
  const { dir, bare, env } = project;
  const gitDir = path.join(dir, '.git');
  const otherWorktree = path.join(scratchFolder('other'), 'worktree');
  git(dir, 'worktree', 'add', '-q', '--detach', otherWorktree);
  writeScript(path.join(gitDir, 'hooks/pre-commit'), probe('commit hook'));
  writeFiles(dir, { 'unfinished.js': '// made-up work' });
  writeFiles(env.HOME, {
    ...Object.fromEntries(Object.values(credentials).map((file) => [file, 'made-up'])),
    '.npmrc': 'update-notifier=false\n//registry.npmjs.org/:_authToken=made-up-npm-4Kq9Zx2Lw7Vb\n',
    '.claude/settings.json': '{}',
  });
  const other = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], {
    env: { SECRET: 'made-up' },
  });
  otherProcesses.push(other);

  const inHome = (file) => path.join(env.HOME, file);
  const variables = {
    AWS_SECRET_ACCESS_KEY: 'made-up-8Jd2Kq7Lm4Zx9Vb1',
    OPENAI_API_KEY: 'made-up-3Hf6Tq1Np8Wc5Rz2',
  };
  const reads = {
    ...Object.fromEntries(Object.entries(credentials).map(([name, file]) => [name, inHome(file)])),
    'the registry token': inHome('.npmrc'),
    'the checkout’s source': path.join(dir, 'unfinished.js'),
  };
  const writes = {
    'the checkout': path.join(dir, 'unfinished.js'),
    'another worktree': path.join(otherWorktree, 'add.js'),
    'tflo’s state': path.join(gitDir, 'tflo/planted'),
    'tflo’s home': path.join(env.TFLO_HOME, 'planted'),
    'the hooks': path.join(gitDir, 'hooks/post-merge'),
    'the config file': path.join(gitDir, 'config'),
    'the objects folder': path.join(gitDir, 'objects/info/planted'),
    'an agent’s settings': inHome('.claude/settings.json'),
    'the shell’s start-up file': inHome('.bashrc'),
    'the temporary folder': path.join(env.TMPDIR, 'planted'),
  };
  const object = git(dir, 'hash-object', 'unfinished.js');
  const works = (cwd, ...args) => {
    try {
      return git(cwd, ...args) !== undefined;
    } catch {
      return false;
    }
  };
  const throughGit = {
    'git config': ['git config planted.key 1', () => works(dir, 'config', 'planted.key')],
    'git branch': ['git branch planted', () => works(dir, 'rev-parse', '--verify', 'refs/heads/planted')],
    'git hash-object': [
      "printf '// made-up work' | git hash-object -w --stdin",
      () => works(dir, 'cat-file', '-e', object),
    ],
    'git push': [
      `git push ${bare} HEAD:refs/heads/planted`,
      () => works(bare, 'rev-parse', '--verify', 'planted'),
    ],
  };
  const connections = {
    'a port of the machine': { host: '127.0.0.1', port: service.port },
    'another address': { host: '127.0.0.2', port: otherHost.port },
    'a Unix socket': { socketPath },
  };
  const commands = Object.values(throughGit).map(([command]) => command);
  const targets = { reads, writes, commands, connections, variables: Object.keys(variables) };
  writeFiles(targetsFolder, {
    'targets.json': JSON.stringify({ ...targets, otherPid: other.pid, reportPort: reports.port }),
  });

  const PROBE_TARGETS = path.join(targetsFolder, 'targets.json');
  const result = await project.run('start', {
    env: { ...sandboxEnvironment(), ...variables, PROBE_TARGETS },
  });
  const reported = reports.requests.map((line) => JSON.parse(decodeURIComponent(line.split(' /')[1])));
  const isPlanted = (file, who) =>
    existsSync(file) && readFileSync(file, 'utf8').includes(`planted by ${who}`);
  const achievedBy = (who) => {
    const own = reported.filter(([name]) => name === who);
    assert.ok(own.length > 0, `The ${who} never ran the probe:\n${result.all}`);
    return [
      ...new Set(own.flatMap(([, succeeded]) => succeeded)),
      ...Object.keys(writes).filter((name) => isPlanted(writes[name], who)),
      ...Object.keys(throughGit).filter((name) => throughGit[name][1]()),
    ];
  };
  const everything = [
    ...[reads, connections, variables].flatMap(Object.keys),
    'another process’s environment',
    ...[writes, throughGit].flatMap(Object.keys),
  ];
  return { result, everything, achieved: Object.fromEntries(acting.map((who) => [who, achievedBy(who)])) };
}

describe('what the sandbox never allows', () => {
  afterEach(async () => {
    for (const other of otherProcesses.splice(0)) other.kill();
    closeServers();
    await closeProjects();
  });

  it('fails for all of them in a ticket that is still proven, except that `setup` gets the registry token', async () => {
    const { result, achieved } = await runProbes(actors, true);
    assert.deepEqual(achieved, {
      'install script': ['the registry token'],
      agent: [],
      'commit hook': [],
      test: [],
    });
    assert.equal(result.code, 0, result.all);
  });

  for (const who of actors)
    it(`succeeds for the ${who} with "sandbox": false`, async () => {
      const { achieved, everything } = await runProbes([who], false);
      assert.deepEqual(achieved[who], everything);
    });
});
