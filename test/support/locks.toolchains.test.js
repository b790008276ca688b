// Locks and children's records that are shared with another PID namespace, or with another kernel.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { sweep } from '../../src/integrations/process/sweep.ts';
import { lockOwner, tryLock } from '../../src/support/lock.ts';
import { identify } from '../../src/support/process-identity.ts';
import { bareEnvironment, eventually, projectRoot, scratchFolder, writeFiles } from '../helpers/scratch.js';

const container = ['--user', '--map-root-user', '--pid', '--fork', '--kill-child', '--mount-proc'];

/** Tries the lock in a new PID namespace, says whether it got it, and stays alive. */
async function contendInContainer(folder) {
  const script = `import { tryLock } from './src/support/lock.ts';
    process.stdout.write('release' in (await tryLock(process.argv[1])) ? 'held' : 'busy');
    setTimeout(() => {}, 60000);`;
  const node = [process.execPath, '--import=tsx', '--input-type=module', '-e', script, folder];
  const env = bareEnvironment({ PATH: process.env.PATH });
  const child = spawn('unshare', [...container, ...node], {
    cwd: projectRoot,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [answer] = await once(child.stdout, 'data');
  const pid = Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'));
  return { answer: String(answer), pid, ended: once(child, 'exit') };
}

describe('a lock that a host and a container share', () => {
  before(() => {
    const { status } = spawnSync('unshare', [...container, 'true']);
    assert.equal(status, 0, "These tests need Linux's `unshare`, and user namespaces.");
  });
  // Longer than a socket's path may be.
  const newFolder = () => path.join(scratchFolder(), 'x'.repeat(120));

  it('is refused to the container while the host has it', async () => {
    const folder = newFolder();
    const lock = await tryLock(folder);
    const { answer, pid } = await contendInContainer(folder);
    process.kill(pid, 'SIGKILL');
    assert.equal(answer, 'busy');
    assert.equal(await lock.isStillHeld(), true);
    await lock.release();
    assert.deepEqual(readdirSync(folder), []);
  });

  it('stays with a container that is stopped, and is taken at once from one that has died', async () => {
    const folder = newFolder();
    const { answer, pid, ended } = await contendInContainer(folder);
    try {
      process.kill(pid, 'SIGSTOP');
      for (const name of readdirSync(folder)) utimesSync(path.join(folder, name), 0, 0);
      assert.deepEqual([answer, await tryLock(folder)], ['held', { ownerPid: 1 }]);
    } finally {
      process.kill(pid, 'SIGKILL');
    }
    await ended;
    await (await tryLock(folder)).release();
    assert.deepEqual(readdirSync(folder), []);
  });
});

describe('what a process under another kernel has left', () => {
  const space = '00000000_00000000';

  it('holds a lock for as long as it touches its file', async () => {
    const folder = scratchFolder();
    const stem = `4194000-0123456789-aa_${space}`;
    writeFiles(folder, { [`${stem}.wanted`]: '', [`${stem}.held`]: '' });
    assert.deepEqual(await tryLock(folder), { ownerPid: 4194000 });
    utimesSync(path.join(folder, `${stem}.wanted`), 0, 0);
    assert.equal(await lockOwner(folder), undefined);
    const lock = await tryLock(folder);
    const own = path.join(
      folder,
      readdirSync(folder).find((name) => name.endsWith('.wanted')),
    );
    utimesSync(own, 0, 0);
    await eventually('a heartbeat', () => statSync(own).mtimeMs > 0);
    await lock.release();
  });

  it("stops no process here that has a child's id", async () => {
    const child = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)'], { detached: true, env: {} });
    try {
      const folder = scratchFolder();
      const name = `${child.pid}-${(await identify(child.pid)).started}-${space}.child`;
      writeFiles(folder, { [name]: 'marker' });
      assert.deepEqual(
        [await sweep('marker', { recordsDir: folder, env: {} }), readdirSync(folder)],
        [{ stopped: 0 }, [name]],
      );
    } finally {
      child.kill('SIGKILL');
    }
  });
});
