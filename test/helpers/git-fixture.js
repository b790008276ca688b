// Shared by the tests of the git integration: opens a scratch repository through tflo's own git code, and
// checks results and failures.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { openGit } from '../../src/integrations/git/open.ts';
import { gitInSandbox } from '../../src/api/wiring/git.ts';
import { createProcesses } from '../../src/api/wiring/processes.ts';
import { failed } from '../../src/model/failure.ts';
import { sandboxSetting } from '../../src/model/sandbox.ts';
import {
  bareEnvironment,
  git,
  makeRepository,
  projectRoot,
  sandboxEnvironment,
  scratchFolder,
  writeFiles,
} from './scratch.js';

export function ok(result) {
  assert.ok(!failed(result), result?.cause);
  return result;
}

export function assertFails(result, kind, pattern) {
  assert.equal(result?.kind, kind, result?.cause);
  assert.match(`${result.cause}\n${result.fix}`, pattern);
}

export function newScope(signal = new AbortController().signal) {
  return { processTag: randomUUID(), signal };
}

export function read(folder, file) {
  return existsSync(path.join(folder, file)) ? readFileSync(path.join(folder, file), 'utf8') : undefined;
}

export function writeScript(file, script) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return file;
}

export function commitFiles(dir, files, message = 'Change some files') {
  writeFiles(dir, files);
  git(dir, 'add', '-A');
  git(dir, 'commit', '-q', '-m', message);
  return git(dir, 'rev-parse', 'HEAD');
}

/** Sets a repository to sign its commits with a new ssh key, and to trust that key. Returns the key's path. */
export function signWithSsh(dir) {
  const folder = scratchFolder('key');
  const key = path.join(folder, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFiles(folder, { signers: `test@example.com ${read(folder, 'key.pub')}` });
  git(dir, 'config', 'commit.gpgSign', 'true');
  git(dir, 'config', 'gpg.format', 'ssh');
  git(dir, 'config', 'user.signingKey', key);
  git(dir, 'config', 'gpg.ssh.allowedSignersFile', path.join(folder, 'signers'));
  return key;
}

function settingsFor(folder, { sandbox, env = bareEnvironment(sandbox && sandboxEnvironment()), ...more }) {
  return {
    folder,
    env,
    sandbox,
    home: env.TFLO_HOME,
    setup: '',
    setupTimeoutMs: 60_000,
    copy: [],
    neverCommit: [],
    ...more,
  };
}

/** `options.sandbox` is the `sandbox` setting, which is off by default. */
export async function open(folder, options = {}) {
  const settings = settingsFor(folder, options);
  const findPath = (option) => git(folder, 'rev-parse', '--path-format=absolute', option);
  const sandbox = settings.sandbox
    ? {
        ...{ folder, root: findPath('--show-toplevel'), commonDir: findPath('--git-common-dir') },
        setting: sandboxSetting.parse(settings.sandbox),
        git: gitInSandbox(() => ({ ...settings, processes })),
      }
    : undefined;
  const processes = createProcesses({ env: settings.env, recordsDir: scratchFolder('records'), sandbox });
  const opened = await openGit({ ...settings, processes });
  return failed(opened) ? opened : { ...opened, processes };
}

/** Makes a repository of `files` and opens it. It has a bare remote only if `remote` is true. */
export async function project(
  files = { 'a.txt': 'a\n' },
  { remote = false, branch, subfolder = '', ...options } = {},
) {
  const { dir, bare } = makeRepository(files, { remote, branch });
  const notices = [];
  const notify = (text) => notices.push(text);
  const settings = settingsFor(path.join(dir, subfolder), { notify, ...options });
  const base = git(dir, 'rev-parse', 'HEAD');
  const logFile = path.join(scratchFolder('log'), 'setup.log');
  const request = (holder, more) => {
    const branchName = more?.pool === 'gate' ? undefined : holder;
    return { pool: 'work', holder, branch: branchName, commit: base, scope: newScope(), logFile, ...more };
  };
  const self = {
    dir,
    bare,
    base,
    settings,
    /** The commands that were passed to `onSetup`. */
    setups: [],
    notices,
    request,
    /** Opens the repository again, as tflo does after a restart. `more` changes its settings. */
    reopen: async (more) =>
      Object.assign(self, ok(await open(settings.folder, Object.assign(settings, more)))),
    ask: (holder, more) =>
      self.worktrees.acquire(
        request(holder, { onSetup: (command) => void self.setups.push(command), ...more }),
      ),
    async acquire(holder, more) {
      const { worktree, setupFailure } = ok(await self.ask(holder, more));
      assert.equal(setupFailure, undefined, setupFailure?.output);
      return worktree;
    },
    /** Runs a shell script as an agent, or as `spec` says, and returns its output. It must succeed. */
    async sh({ root, dir: cwd }, script, spec) {
      const usual = { kind: 'agent', worktree: root, cwd, scope: newScope(), timeoutMs: 60_000 };
      const result = await self.processes.runUntrusted({ ...usual, command: ['sh', '-ec', script], ...spec });
      assert.equal(result.exitCode, 0, result.output);
      return result.stdout;
    },
    release: async (holder, pool = 'work') => ok(await self.worktrees.release(pool, holder)),
    hook: (name, script) => writeScript(path.join(dir, '.git/hooks', name), script),
    globalConfig: (text) => appendFileSync(path.join(settings.env.HOME, '.gitconfig'), text),
    filesOf: (commit) => git(dir, 'ls-tree', '-r', '--name-only', commit).split('\n'),
  };
  return self.reopen();
}

export async function commitAll(worktree, message = 'Do the work', options = {}) {
  return ok(await worktree.commit(message, { scope: newScope(), ...options })).commit;
}

const childSource = `
  import { openGit } from './src/integrations/git/open.ts';
  import { createProcesses } from './src/api/wiring/processes.ts';
  const { settings, request, steps } = JSON.parse(process.argv[2]);
  const scope = { processTag: request.scope.processTag, signal: new AbortController().signal };
  const processes = createProcesses({ env: settings.env, recordsDir: settings.env.TMPDIR });
  const { repository, worktrees } = await openGit({ ...settings, processes });
  const results = {};
  const actions = {
    base: () => repository.freshBase(undefined),
    acquire: () => worktrees.acquire({ ...request, commit: results.base?.commit ?? request.commit, scope }),
    edit: async () => (await import('node:fs')).writeFileSync(results.acquire.worktree.dir + '/work.txt', request.holder),
    commit: () => results.acquire.worktree.commit('Do the work', { scope }),
    push: () => repository.push(results.commit.commit, request.branch, scope),
    combine: () => worktrees.combine({ ...request, scope }),
    release: () => worktrees.release(request.pool, request.holder),
  };
  for (const step of steps) results[step] = await actions[step]();
  console.log(JSON.stringify(results));
`;
let childFile;

/** Runs `steps` in another process, which kills itself at the fault point `fault`. */
export function inAnotherProcess({ settings }, request, steps, fault) {
  if (!childFile) {
    childFile = path.join(scratchFolder('child'), 'child.mjs');
    const from = pathToFileURL(childFile).href;
    const js = `import { createRequire as make } from 'node:module'; const require = make(${JSON.stringify(from)});`;
    const stdin = { contents: childSource, resolveDir: projectRoot };
    buildSync({ stdin, outfile: childFile, bundle: true, platform: 'node', format: 'esm', banner: { js } });
  }
  const env = { ...settings.env, ...(fault && { TFLO_FAULT: fault }) };
  return new Promise((resolve, reject) => {
    execFile(
      process.execPath,
      [childFile, JSON.stringify({ settings, request, steps })],
      { env },
      (error, stdout) => {
        if (error?.signal === 'SIGKILL') resolve('killed');
        else if (error) reject(error);
        else resolve(JSON.parse(stdout));
      },
    );
  });
}
