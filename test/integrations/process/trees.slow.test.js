import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isRunning, lingerSeconds, runNode, setUp, until } from '../agents/process-fixture.js';
import { eventually, projectRoot, writeFiles } from '../../helpers/scratch.js';

describe('ending a tree of processes', () => {
  const servers = ['plain', 'daemon', 'cleared'];
  const startServers = [
    'node server.cjs plain &',
    'node daemon.cjs daemon;',
    `env -i '${process.execPath}' server.cjs cleared &`,
    servers.map(until).join('; '),
  ].join(' ');

  for (const [ended, rest] of [
    ['exited', 'exit 0'],
    ['cancelled', 'wait'],
  ]) {
    it(`leaves no server when the run has ${ended}, having sent each SIGTERM`, async () => {
      const { run, pidIn, controller, cwd } = setUp();
      const running = run(`${startServers}; ${rest}`);
      const pids = await Promise.all(servers.map(pidIn));
      if (ended === 'cancelled') controller.abort();
      assert.equal((await running).ended, ended);
      assert.deepEqual(await Promise.all(pids.map(isRunning)), [false, false, false]);
      for (const name of servers) assert.ok(existsSync(path.join(cwd, `${name}.asked`)), name);
    });
  }

  for (const [ended, limits] of [
    ['timeout', { timeoutMs: 500 }],
    ['silent', { silenceMs: 500 }],
  ]) {
    it(`leaves no child when the run ends as ${ended}`, async () => {
      const result = await setUp().run(`sleep ${lingerSeconds} & echo $!; wait`, limits);
      assert.deepEqual([result.ended, result.exitCode], [ended, undefined]);
      assert.equal(await isRunning(Number(result.stdout)), false);
    });
  }

  it('does not take a child that prints on standard error for silent', async () => {
    const limits = { silenceMs: 1000, timeoutMs: 1300 };
    assert.equal((await setUp().run('while :; do printf . >&2; sleep 0.02; done', limits)).ended, 'timeout');
  });

  it('uses force on a server that ignores the request, though its parent has gone', async () => {
    const { run, pidIn, controller } = setUp();
    const parent = `require('child_process').spawn(process.execPath, ['server.cjs', 'pid', 'stubborn'], { detached: true, env: {} })`;
    const running = run(['node', '-e', parent]);
    const pid = await pidIn('pid');
    controller.abort();
    await running;
    assert.equal(await isRunning(pid), false);
  });

  it('lets a child start a program to tidy up with', async () => {
    const { run, pidIn, controller, read } = setUp();
    const running = run(`trap 'sleep 0.1 && echo yes > tidied; exit' TERM; node server.cjs pid & wait`);
    await pidIn('pid');
    controller.abort();
    await running;
    assert.equal(read('tidied'), 'yes\n');
  });

  it('leaves another run of the same scope alone', async () => {
    const { run, pidIn, controller } = setUp();
    const sibling = run(['node', 'server.cjs', 'pid']);
    const pid = await pidIn('pid');
    await run('true');
    assert.ok(await isRunning(pid));
    controller.abort();
    assert.equal((await sibling).ended, 'cancelled');
  });

  it('sends its children SIGTERM when tflo exits in mid-run', async () => {
    const { otherTflo, env, pidIn } = setUp();
    const command = JSON.stringify(`node server.cjs pid & ${until('pid')}; echo up; wait`);
    await runNode(
      otherTflo(
        `await processes.runUntrusted({ ...spec, command: ${command}, onLine: () => process.exit() });`,
      ),
      env,
    );
    const pid = await pidIn('pid');
    assert.ok(await eventually('the server to end', async () => !(await isRunning(pid))));
  });

  describe('by a sweep', () => {
    const startStranger = (cwd, env, name) => spawn(process.execPath, ['server.cjs', name], { cwd, env });

    it('ends everything that a killed tflo left, by tag and by record', async () => {
      const { otherTflo, env, pidIn, processes, marker, records } = setUp();
      const commands = [`${startServers}; wait`, ['env', '-i', process.execPath, 'server.cjs', 'recorded']];
      const code = `for (const command of ${JSON.stringify(commands)}) processes.runUntrusted({ ...spec, command });`;
      const tflo = spawn(process.execPath, otherTflo(code), { cwd: projectRoot, env });
      const pids = await Promise.all([...servers, 'recorded'].map(pidIn));
      await eventually('the records', () => records().length === 2);
      tflo.kill('SIGKILL');
      await once(tflo, 'exit');

      assert.deepEqual(await processes.sweep(`${marker}/12`), { stopped: 0 });
      assert.deepEqual(await Promise.all(pids.map(isRunning)), [true, true, true, true]);
      assert.ok((await processes.sweep(marker)).stopped >= pids.length);
      assert.deepEqual(await Promise.all(pids.map(isRunning)), [false, false, false, false]);
      assert.deepEqual(records(), []);
    });

    it('ends a tagged child that has no record, and not the rest of its group', async () => {
      const { cwd, env, pidIn, processes, marker } = setUp();
      startStranger(cwd, { ...env, TFLO_MARKERS: `outer ${marker}/git` }, 'marked');
      const stranger = startStranger(cwd, env, 'stranger');
      const pids = await Promise.all(['marked', 'stranger'].map(pidIn));
      assert.deepEqual(await processes.sweep(marker), { stopped: 1 });
      assert.deepEqual(await Promise.all(pids.map(isRunning)), [false, true]);
      stranger.kill();
    });

    it('spares a process that has reused a recorded id', async () => {
      const { cwd, env, pidIn, processes, marker, recordsDir, records } = setUp();
      const stranger = startStranger(cwd, env, 'pid');
      const pid = await pidIn('pid');
      writeFiles(recordsDir, { [`${pid}-0123456789.child`]: marker, 'notes.txt': marker });
      assert.deepEqual(await processes.sweep(marker), { stopped: 0 });
      assert.deepEqual([await isRunning(pid), records()], [true, []]);
      stranger.kill();
    });

    it('spares itself and its ancestors, though they carry the tag', async () => {
      const { otherTflo, run, marker } = setUp();
      const sweeper = otherTflo(`console.log((await processes.sweep('${marker}')).stopped);`);
      const { stdout } = await run(['sh', '-c', 'node "$@"; echo alive', 'sh', ...sweeper], {
        cwd: projectRoot,
      });
      assert.match(stdout, /^\d+\nalive\n$/);
    });
  });
});
