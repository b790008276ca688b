import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { makeSandbox } from '../helpers/sandbox.js';

describe('processes in the sandbox', () => {
  it('passes on input, output and the exit code, and no other descriptor or privilege', async () => {
    const { run } = makeSandbox();
    for (const kind of ['check', 'agent']) {
      // Descriptor 3 is the one with which `ls` reads the folder.
      const command =
        'cat; ls /proc/self/fd/ | grep -x .; grep -E "CapEff|NoNewPrivs|Seccomp:" /proc/self/status; exit 7';
      const { exitCode, output } = await run(command, { kind, input: 'given\n' });
      assert.equal(exitCode, 7);
      assert.equal(output, 'given\n0\n1\n2\n3\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2\n');
    }
  });

  it('withholds the variables that hold credentials, unless they are opened for this kind of process', async () => {
    const env = {
      NODE_ENV: 'test',
      USE_TOKEN: 'true',
      STRIPE_SECRET_KEY: 'made-up-4f9Qx7Lm2Zr8',
      DATABASE_URL: 'postgres://shop:Xk29fjQ1zzP@localhost/shop',
      MODEL_API_KEY: 'made-up-7Hq2Vb9Nc4Lw',
    };
    const { run } = makeSandbox({
      env,
      setting: { env: ['DATABASE_URL'], agent: { env: ['MODEL_API_KEY'] } },
    });
    const seenBy = async (kind) => {
      const { output } = await run('env | cut -d= -f1', { kind });
      return Object.keys(env).filter((name) => output.split('\n').includes(name));
    };
    assert.deepEqual(await seenBy('check'), ['NODE_ENV', 'USE_TOKEN', 'DATABASE_URL']);
    assert.deepEqual(await seenBy('agent'), ['NODE_ENV', 'USE_TOKEN', 'DATABASE_URL', 'MODEL_API_KEY']);
    assert.equal((await run('grep -l STRIPE_SECRET /proc/[0-9]*/environ')).stdout, '');
    const { denials } = await run(': ${STRIPE_SECRET_KEY:?}');
    assert.deepEqual(denials, [{ setting: 'env', target: 'STRIPE_SECRET_KEY', isCredential: true }]);
  });

  it('waits for a check’s children, and counts those that do not end', async () => {
    const { run, worktree } = makeSandbox();
    const quick = await run('(sleep 0.2; touch late) &');
    assert.equal(quick.leftRunning, undefined);
    assert.ok(existsSync(path.join(worktree, 'late')));
    assert.equal((await run('sleep 600 & sleep 600 &')).leftRunning, 2);
  });

  it('lets a process clean up when it is stopped', async () => {
    const { node, worktree } = makeSandbox();
    for (const kind of ['agent', 'check']) {
      const stopping = new AbortController();
      const script = `import fs from 'node:fs'; setInterval(() => {}, 1000);
        process.on('SIGTERM', () => setTimeout(() => process.exit(fs.writeFileSync('${kind}', '')), 100)); console.log('up')`;
      const scope = { processTag: `stopped-${kind}-${process.pid}`, signal: stopping.signal };
      assert.equal((await node(script, { kind, scope, onLine: () => stopping.abort() })).ended, 'cancelled');
      assert.ok(existsSync(path.join(worktree, kind)), kind);
    }
  });

  it('runs nothing without bubblewrap, and says how to get it', async () => {
    const { run, worktree } = makeSandbox({ env: { TFLO_SEARCH_PATH: '' } });
    const { ended, output } = await run('touch ran');
    assert.equal(ended, 'not-started');
    assert.match(output, /needs bubblewrap, which is not installed.*bubblewrap.*"sandbox": false/);
    assert.ok(!existsSync(path.join(worktree, 'ran')));
  });
});
