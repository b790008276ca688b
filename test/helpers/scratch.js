// Makes scratch folders, git repositories and bare environments, so that no test sees the machine's own
// logins, keys or agents. The folders are deleted when the process exits, unless TFLO_TEST_KEEP is set.
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const projectRoot = path.resolve(import.meta.dirname, '../..');

const top = realpathSync(mkdtempSync(path.join(tmpdir(), 'tflo-test-')));
process.on('exit', () => {
  if (!process.env.TFLO_TEST_KEEP) rmSync(top, { recursive: true, force: true, maxRetries: 3 });
});

export function scratchFolder(name = 'scratch') {
  return mkdtempSync(path.join(top, `${name}-`));
}

/** Writes `{ 'relative/path': content }` below a folder. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
}

const ordinaryTools =
  'git npm sh bash env cat cp chmod cut basename dirname expr grep head ln ls mkdir mkfifo mount mv ps readlink rm sed sleep sort sync tail touch tr uname unshare wc ssh-keygen';

/** Makes a folder of links to Node, git and a few ordinary tools. It is the only folder on a test's `PATH`. */
function makeBarePath() {
  const bin = scratchFolder('bin');
  symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const tool of ordinaryTools.split(' ')) {
    const folder = process.env.PATH.split(path.delimiter).find((dir) => existsSync(path.join(dir, tool)));
    if (folder) symlinkSync(realpathSync(path.join(folder, tool)), path.join(bin, tool));
  }
  return bin;
}

export const barePath = makeBarePath();

/** Builds an environment from nothing, with a new `HOME` that holds only git's and npm's test settings. */
export function bareEnvironment(extra = {}) {
  const home = scratchFolder('home');
  writeFiles(home, {
    '.gitconfig': '[user]\nname = tflo test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    '.npmrc': 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n',
  });
  return {
    HOME: home,
    PATH: barePath,
    TMPDIR: scratchFolder('tmp'),
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    TFLO_HOME: path.join(home, 'tflo'),
    // This keeps tflo from looking for programs in the machine's usual places.
    TFLO_SEARCH_PATH: '',
    // Most tests must also run without bubblewrap. Those that use `sandboxEnvironment` turn the sandbox on.
    TFLO_SANDBOX: 'off',
    ...extra,
  };
}

/** The variables to add to a bare environment so that tflo uses its sandbox, as it does by default. */
export function sandboxEnvironment() {
  const folder = process.env.PATH.split(path.delimiter).find((dir) => existsSync(path.join(dir, 'bwrap')));
  if (!folder && process.platform === 'linux') throw new Error('This test needs bubblewrap. Install it.');
  const bin = scratchFolder('bin');
  if (folder) symlinkSync(path.join(folder, 'bwrap'), path.join(bin, 'bwrap'));
  return { TFLO_SANDBOX: '', TFLO_SEARCH_PATH: bin };
}

const compiled = scratchFolder('compiled');

/** Lets all projects share the compile cache that the built CLI uses on Node 22 and later. Returns `env`. */
export function withSharedCompileCache(env) {
  mkdirSync(env.TFLO_HOME);
  symlinkSync(compiled, path.join(env.TFLO_HOME, 'compiled'));
  return env;
}

export const gitEnvironment = bareEnvironment();

export function git(cwd, ...args) {
  return execFileSync('git', args, { cwd, env: gitEnvironment, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** Makes a checkout with one commit of `files`, and pushes it to a bare `origin` unless `remote` is false. */
export function makeRepository(
  files = { 'README.md': '# Sample\n' },
  { branch = 'main', remote = true } = {},
) {
  const folder = scratchFolder('repo');
  const dir = path.join(folder, 'checkout');
  const bare = path.join(folder, 'origin.git');
  writeFiles(dir, files);
  git(dir, 'init', '-q', '-b', branch);
  git(dir, 'add', '-A');
  git(dir, 'commit', '-q', '-m', 'Start the project');
  if (!remote) return { dir };
  git(folder, 'init', '-q', '--bare', '-b', branch, bare);
  git(dir, 'remote', 'add', 'origin', bare);
  git(dir, 'push', '-q', '-u', 'origin', branch);
  return { dir, bare };
}

/** Polls until `probe` returns something truthy. The time limit only turns a hang into a failure. */
export async function eventually(what, probe, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(25);
  }
}
