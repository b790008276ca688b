import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import path from 'node:path';
import {
  maxLogBytes,
  maxLineLength,
  maxOutputLength,
  maxStdoutLength,
} from '../../../src/integrations/process/capture.ts';
import { isRunning, lingerSeconds, runNode, setUp, until } from '../agents/process-fixture.js';
import { eventually, scratchFolder, writeFiles } from '../../helpers/scratch.js';

describe('running a process', () => {
  it('gives the exit code, each stream, the lines and a log', async () => {
    const { run, read, logFile, records } = setUp();
    const lines = [];
    const { durationMs, output, ...result } = await run("cat; echo oops >&2; printf 'last'; exit 3", {
      input: 'one\r\n\n二\n',
      onLine: (line) => lines.push(line),
    });
    assert.deepEqual(result, { ended: 'exited', exitCode: 3, stdout: 'one\r\n\n二\nlast' });
    assert.deepEqual(lines, ['one', '', '二', 'last']);
    assert.equal(output.replace('oops\n', ''), result.stdout);
    assert.match(output, /oops/);
    assert.equal(read(logFile), output);
    assert.equal(typeof durationMs, 'number');
    assert.deepEqual(records(), []);
  });

  it('passes a list to no shell', async () => {
    const words = ['$(touch x)', '; exit 1', '*', '', '"a b"'];
    const { stdout } = await setUp().run(['node', '-p', 'JSON.stringify(process.argv.slice(1))', ...words]);
    assert.deepEqual(JSON.parse(stdout), words);
  });

  it('gives the child its variables and process tags, no token, and nothing from the real environment', async () => {
    const { run, env, marker } = setUp({ GH_TOKEN: 'made-up-gh-token', TFLO_MARKERS: 'outer', GONE: '1' });
    const { stdout } = await run(['env'], { env: { ADDED: '1', GONE: undefined } });
    const seen = Object.fromEntries(
      stdout
        .trim()
        .split('\n')
        .map((line) => line.split('=')),
    );
    const expected = [...Object.keys(env), 'ADDED'].filter((name) => name !== 'GH_TOKEN' && name !== 'GONE');
    assert.deepEqual(Object.keys(seen).sort(), expected.sort());
    assert.match(seen.TFLO_MARKERS, new RegExp(`^outer ${marker}/[\\w-]+$`));
  });

  it('hides a secret that arrives in pieces', async () => {
    const { run, read, logFile } = setUp({ TRELLO_TOKEN: 'made-up-trello-token' });
    const lines = [];
    const { stdout, output } = await run("printf 'a made-up-tr'; sleep 0.2; printf 'ello-token b'", {
      onLine: (line) => lines.push(line),
    });
    assert.deepEqual([stdout, output, read(logFile), ...lines], Array(4).fill('a [redacted] b'));
  });

  it('appends to a log that can be read while the child runs', async () => {
    const { run, read, logFile, cwd } = setUp();
    await run('echo first');
    const running = run(`echo second; ${until('go')}`);
    await eventually('the log', () => read(logFile) === 'first\nsecond\n');
    writeFiles(cwd, { go: 'now' });
    assert.equal((await running).exitCode, 0);
  });

  it('carries on when the log and the record cannot be written', async () => {
    const { run, cwd, recordsDir } = setUp();
    writeFiles(path.dirname(recordsDir), { records: 'a file' });
    const { stdout } = await run('sleep 0.1; echo fine', { logFile: path.join(cwd, 'server.cjs/log') });
    assert.equal(stdout, 'fine\n');
  });

  it('does not wait for a child to read its input', async () => {
    const { ended, exitCode } = await setUp().run('exit 0', { input: 'x'.repeat(5_000_000) });
    assert.deepEqual([ended, exitCode], ['exited', 0]);
  });

  it('does not wait for a grandchild that it cannot find to close the pipes', async () => {
    const { run, pidIn } = setUp();
    const { stdout } = await run(`env -i '${process.execPath}' daemon.cjs pid; ${until('pid')}; echo done`);
    const pid = await pidIn('pid');
    assert.ok(await isRunning(pid));
    process.kill(pid);
    assert.equal(stdout, 'done\n');
  });

  it('stops the child, and rejects, when the caller’s onLine throws', async () => {
    let pid;
    const onLine = (line) => {
      pid = Number(line);
      throw new Error('A bug');
    };
    await assert.rejects(setUp().run(`echo $$; sleep ${lingerSeconds}`, { onLine }), /A bug/);
    assert.equal(await isRunning(pid), false);
  });

  for (const [name, command, reason, changes] of [
    ['an unknown program', ['no-such-program'], /no-such-program is not on PATH/],
    ['a missing file', ['./gone.sh'], /gone\.sh does not exist/],
    ['a file that is not executable', ['./server.cjs'], /server\.cjs is not executable/],
    ['an empty command', [], /empty/],
    ['a null byte', ['env', 'a\0'], /null bytes/],
    ['an argument that is too long', ['env', 'x'.repeat(3_000_000)], /E2BIG/],
    ['a missing folder', 'true', /folder .*gone does not exist/, { cwd: path.join(scratchFolder(), 'gone') }],
  ]) {
    it(`says why it cannot start with ${name}`, async () => {
      const { run, read, logFile } = setUp();
      const { ended, exitCode, output } = await run(command, changes);
      assert.deepEqual([ended, exitCode], ['not-started', undefined]);
      assert.match(output, reason);
      assert.match(read(logFile), reason);
    });
  }

  it('starts nothing once it is cancelled', async () => {
    const { run, controller, read } = setUp();
    controller.abort();
    assert.deepEqual([(await run('echo x > ran')).ended, read('ran')], ['cancelled', '']);
  });

  for (const [name, unitEnd] of [
    ['in lines', '\\n'],
    ['with no line end', 'x'],
  ]) {
    it(`keeps memory flat and the log capped through a gigabyte ${name}`, async () => {
      const { otherTflo, env, cwd, logFile, read } = setUp();
      writeFiles(cwd, {
        'flood.cjs': `(async () => {
          const out = process.stdout, block = Buffer.from(('x'.repeat(255) + '${unitEnd}').repeat(4096));
          out.write('START');
          for (let i = 0; i < 1024; i++) await new Promise((resolve) => out.write(block, resolve));
          out.write('END');
        })();`,
      });
      const code = `
        const beforeKb = process.resourceUsage().maxRSS;
        let longest = 0;
        const onLine = (line) => (longest = Math.max(longest, line.length));
        const { stdout, output } = await processes.runUntrusted({ ...spec, command: ['node', 'flood.cjs'], onLine });
        const grownMb = (process.resourceUsage().maxRSS - beforeKb) / 1024;
        console.log(JSON.stringify({ kept: [stdout.length, output.length], end: stdout.slice(-3), longest, grownMb }));`;
      const seen = JSON.parse((await runNode(['--max-old-space-size=64', ...otherTflo(code)], env)).stdout);
      assert.deepEqual([seen.kept, seen.end], [[maxStdoutLength, maxOutputLength], 'END']);
      assert.ok(seen.longest <= maxLineLength);
      assert.ok(seen.grownMb < 200, `Memory grew by ${seen.grownMb} MB`);
      assert.ok(statSync(logFile).size <= maxLogBytes);
      assert.equal(read(logFile).replace(/[x\n]+/g, ''), 'START[… the middle of this log is left out …]END');
    });
  }
});
