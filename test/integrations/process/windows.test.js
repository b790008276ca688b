// Windows' rules, against a file system in memory. Nothing here starts a process.
import assert from 'node:assert/strict';
import { win32 } from 'node:path';
import { claudeArguments, claudeInput } from '../../../src/integrations/agents/claude/launch.ts';
import { permissionArguments } from '../../../src/integrations/agents/claude/launch.ts';
import { tokenVariables } from '../../../src/integrations/providers.ts';
import { withoutSecrets } from '../../../src/support/secrets.ts';
import { withVariables } from '../../../src/support/variables.ts';
import { isStoreAlias } from '../../../src/integrations/process/machine.ts';
import { planLaunch } from '../../../src/integrations/process/launch.ts';
import { locate } from '../../../src/integrations/process/locate.ts';
import { stopWindowsTree } from '../../../src/integrations/process/stop.ts';
import { diskFix, retryIfBusy } from '../../../src/support/files.ts';
import { createAliveCheck } from '../../../src/support/process-identity.ts';

const home = 'C:\\Users\\Two Words';
const npm = `${home}\\AppData\\Roaming\\npm`;
const node = 'C:\\Program Files\\nodejs\\node.exe';
const editor = 'C:\\Editor\\Code.exe';
const cwd = 'C:\\work';
const env = {
  Path: 'C:\\Windows;"C:\\Program Files\\nodejs";',
  PathExt: '.COM;.EXE;.BAT;.CMD',
  UserProfile: home,
  ProgramFiles: 'C:\\Program Files',
  AppData: `${home}\\AppData\\Roaming`,
  COMSPEC: 'C:\\Windows\\cmd.exe',
};

function windowsWith(files) {
  const contents = new Map(Object.entries(files).map(([name, text]) => [name.toLowerCase(), text]));
  const isFolder = (name) =>
    name === cwd || [...contents.keys()].some((file) => file.startsWith(`${name.toLowerCase()}\\`));
  return {
    platform: 'win32',
    path: win32,
    runtime: { file: editor, isElectron: true },
    kindOf: async (name) =>
      contents.has(name.toLowerCase()) ? 'program' : isFolder(name) ? 'folder' : undefined,
    list: async () => [],
    readStart: async (name) => contents.get(name.toLowerCase()) ?? '',
  };
}

// The lines of npm's shims that say what they start.
const exeShim = 'CALL :find_dp0\r\n"%dp0%\\node_modules\\agent\\bin\\claude.exe"   %*\r\n';
const scriptShim = (options = '') =>
  `CALL :find_dp0\r\n  SET "_prog=node"\r\ntitle %COMSPEC% & "%_prog%" ${options} "%dp0%\\node_modules\\agent\\cli.js" %*\r\n`;

const plan = (command, files) => planLaunch({ command, cwd }, env, windowsWith(files));

describe('on Windows', () => {
  for (const [program, files, expected] of [
    ['claude', [`${npm}\\claude`, `${npm}\\claude.ps1`, `${npm}\\claude.cmd`], `${npm}\\claude.cmd`],
    ['claude', [`${npm}\\claude.cmd`, `${npm}\\claude.exe`], `${npm}\\claude.exe`],
    ['claude', [`${home}\\.local\\bin\\claude.exe`], `${home}\\.local\\bin\\claude.exe`],
    ['claude.CMD', [`${npm}\\claude.cmd`], `${npm}\\claude.CMD`],
    ['node', [node], node],
    ['git', ['C:\\Program Files\\Git\\cmd\\git.exe'], 'C:\\Program Files\\Git\\cmd\\git.exe'],
    ['tools/run', [`${cwd}\\tools\\run.bat`], `${cwd}\\tools\\run.bat`],
    ['claude', [`${cwd}\\claude.exe`], undefined],
  ]) {
    it(`${program} is ${expected}`, async () => {
      const host = windowsWith(Object.fromEntries(files.map((file) => [file, ''])));
      assert.equal(await locate(program, cwd, env, host), expected);
    });
  }

  it('claude.cmd in a path with spaces starts without cmd.exe, and a 40 KB ticket is no argument', async () => {
    const schema = { description: `100% "plain" & ^${'x'.repeat(9000)}` };
    const prompt = 'A long ticket. '.repeat(3000);
    const args = claudeArguments({ prompt, schema, writes: true, deny: ['git push'] }, 'opus');
    const launch = await plan(['claude', ...args], { [`${npm}\\claude.cmd`]: exeShim });
    assert.deepEqual([launch.file, launch.args], [`${npm}\\node_modules\\agent\\bin\\claude.exe`, args]);
    assert.doesNotMatch(args.join(), /A long ticket/);
    assert.equal(JSON.parse(claudeInput(prompt)).message.content, prompt);
  });

  for (const [name, files, expected, asNode] of [
    ['the Node beside it', { [`${npm}\\node.exe`]: '', [node]: '' }, `${npm}\\node.exe`],
    ['the Node on PATH', { [node]: '' }, node],
    ['the editor, where there is no Node', {}, editor, '1'],
  ]) {
    it(`a shim's script runs on ${name}`, async () => {
      const launch = await plan(['claude', '-p'], { [`${npm}\\claude.cmd`]: scriptShim(), ...files });
      assert.deepEqual(
        [launch.file, ...launch.args],
        [expected, `${npm}\\node_modules\\agent\\cli.js`, '-p'],
      );
      assert.equal(launch.env.ELECTRON_RUN_AS_NODE, asNode);
    });
  }

  for (const [name, text] of [
    ['a person’s own wrapper', 'set KEY=1\r\n"%~dp0\\real.exe" %*'],
    ['a shim that passes options', scriptShim('--no-warnings')],
    ['a shim that sets variables', `@SET NODE_PATH=x\r\n${scriptShim()}`],
  ]) {
    it(`${name} is run as it is`, async () => {
      const { file } = await plan(['claude', '{"a":"b"}'], { [`${npm}\\claude.cmd`]: text });
      assert.equal(file, `${npm}\\claude.cmd`);
    });
  }

  for (const [name, argument, problem] of [
    ['a line break', 'a\nb', /line break/],
    ['too many characters', 'x'.repeat(8200), /8,191/],
    ['too many once quotes are escaped', '"'.repeat(4100), /8,191/],
    ['too many once percent signs are escaped', '%'.repeat(1100), /8,191/],
  ]) {
    it(`a batch file is not given ${name}`, async () => {
      assert.match((await plan(['claude', argument], { [`${npm}\\claude.cmd`]: '' })).problem, problem);
    });
  }

  it('a command from the settings goes to ComSpec, with the usual folders on the one Path', async () => {
    assert.deepEqual(await plan('npm test', { [`${npm}\\npm.cmd`]: '' }), {
      file: 'npm test',
      args: [],
      shell: env.COMSPEC,
      env: { ...env, Path: `${env.Path};${npm}` },
    });
  });

  it('a program from the Store counts, though `stat` fails on it', () => {
    const alias = `${home}\\AppData\\Local\\Microsoft\\WindowsApps\\python.exe`;
    assert.deepEqual(
      [isStoreAlias(alias, 'EACCES'), isStoreAlias(alias, 'ENOENT'), isStoreAlias(node, 'EACCES')],
      [true, false, false],
    );
  });

  it('Claude Code’s PowerShell gets every rule that its Bash does', () => {
    for (const task of [{ writes: true }, { writes: true, allow: ['npm test'] }, { allow: ['ls'] }]) {
      const rules = (platform, shell) =>
        permissionArguments({ cwd, readable: [], deny: ['git push', 'gh'], ...task }, platform)
          .flatMap((word) => word.split(','))
          .flatMap((word) => (word.startsWith(shell) ? [word.slice(shell.length)] : []));
      assert.ok(rules('linux', 'Bash').includes('(git push:*)'));
      assert.deepEqual(rules('win32', 'PowerShell'), rules('linux', 'Bash'));
      assert.deepEqual(rules('win32', 'Bash'), rules('linux', 'Bash'));
    }
  });

  const refusal = (code) => Object.assign(new Error(code), { code });

  for (const [name, platform, code, refusals, expected] of [
    ['a file that was open is replaced', 'win32', 'EPERM', 3, { tries: 4, waitedMs: 70 }],
    ['a folder that stays in use fails', 'win32', 'EBUSY', 99, { tries: 10, waitedMs: 5110, code: 'EBUSY' }],
    ['a missing file fails at once', 'win32', 'ENOENT', 1, { tries: 1, waitedMs: 0, code: 'ENOENT' }],
    [
      'and nowhere else is a refusal waited out',
      'darwin',
      'EPERM',
      1,
      { tries: 1, waitedMs: 0, code: 'EPERM' },
    ],
  ]) {
    it(name, async () => {
      const seen = { tries: 0, waitedMs: 0 };
      const change = async () => {
        if (seen.tries++ < refusals) throw refusal(code);
      };
      await retryIfBusy(change, platform, async (ms) => (seen.waitedMs += ms)).catch(
        (error) => (seen.code = error.code),
      );
      assert.deepEqual(seen, expected);
    });
  }

  it('the fix for a file in use is to close it', () => {
    assert.match(diskFix(refusal('EBUSY'), 'win32'), /^Close any terminal/);
    assert.match(diskFix(refusal('EPERM'), 'linux'), /^Check that the path/);
  });

  it('a lock’s owner is looked up once for many polls, and its death is seen at once', async () => {
    const machine = { started: 'first', nowMs: 0, lookups: 0 };
    const isAlive = createAliveCheck(30_000, {
      isTaken: () => machine.started !== undefined,
      identify: async (pid) => (machine.lookups++, { pid, started: machine.started }),
      now: () => machine.nowMs,
    });
    const pid = process.pid + 1;
    for (const [change, started, expected, lookups] of [
      [{}, 'first', true, 1],
      [{ nowMs: 20_000 }, 'first', true, 1],
      [{ started: undefined }, 'first', false, 1],
      [{ started: 'second' }, 'second', true, 2],
      [{ nowMs: 30_000 }, 'first', false, 3],
    ]) {
      Object.assign(machine, change);
      const answers = await Promise.all([isAlive({ pid, started }), isAlive({ pid, started })]);
      assert.deepEqual([answers, machine.lookups], [[expected, expected], lookups]);
    }
  });

  it('a variable replaces one whose name differs only in case', () => {
    const base = { Path: 'a', Temp: 'b', Github_Token: 'made-up-windows-token' };
    const env = withoutSecrets(base, tokenVariables);
    assert.deepEqual(withVariables(env, { PATH: 'c', TEMP: undefined }, 'win32'), { Path: 'c' });
  });

  for (const [name, endsAfter, expected] of [
    ['a tree that has gone is left alone', 0, []],
    ['a tree that closes when asked is not forced', 1, ['/PID 40 /T']],
    ['a console program is forced', 2, ['/PID 40 /T', '/PID 40 /T /F']],
  ]) {
    it(name, async () => {
      const calls = [];
      const taskkill = async (args) => calls.push(args.join(' ')) >= endsAfter;
      await stopWindowsTree(40, () => calls.length < endsAfter, taskkill);
      assert.deepEqual(calls, expected);
    });
  }
});
