// Measures a ticket's start, its whole time and its memory, against the peer, bare git and bare Node.
import assert from 'node:assert/strict';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { git, sandboxEnvironment, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { openPeer } from './peer.js';
import { makeShop } from './shop.js';
import { inTurns, median, medianOf, settle, timeNode } from './timing.js';

const rounds = 5;

export function runTicket(shop) {
  shop.addTicket();
  settle();
  const run = shop.tflo('start', '--json');
  assert.equal(JSON.parse(run.stdout).ticket.outcome.kind, 'pull-request');
  const promptedAt = statSync(path.join(shop.agentFolder, 'clarifier.prompt')).mtimeMs;
  // tflo passes the prompt as it starts the agent, so this is the time of both.
  return { ...run, startMs: promptedAt - run.beganAt };
}

function runColdTicket(shop) {
  rmSync(shop.env.TFLO_HOME, { recursive: true, force: true });
  rmSync(path.join(shop.dir, '_bmad/memory/tflo/.state/gate-cache'), { recursive: true, force: true });
  git(shop.dir, 'worktree', 'prune');
  return runTicket(shop);
}

/** The other measures have the sandbox off, as their rivals have none. */
function runSandboxedTicket(shop, env) {
  const before = { ...shop.env };
  Object.assign(shop.env, env);
  const run = runTicket(shop);
  Object.assign(shop.env, before);
  return run;
}

function bareGitMs({ dir }) {
  const folder = scratchFolder('bare');
  const branch = path.basename(folder);
  settle();
  const start = performance.now();
  git(dir, 'fetch', '-q', 'origin');
  git(dir, 'worktree', 'add', '-q', '-b', branch, folder, 'origin/main');
  writeFiles(folder, { 'add.sh': 'echo $(($1 + $2))\n', 'test/sum.test.sh': 'true\n' });
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '-m', 'Make add add');
  git(folder, 'push', '-q', 'origin', branch);
  const ms = performance.now() - start;
  git(dir, 'worktree', 'remove', '--force', folder);
  return ms;
}

export async function measureTickets(fileCount, limits) {
  const shop = makeShop(fileCount);
  const { cold } = await inTurns(3, { cold: () => runColdTicket(shop) });
  // Another search path in each round would make tflo check again that the tests load the worktree.
  const sandbox = sandboxEnvironment();
  runSandboxedTicket(shop, sandbox);
  const { warm, sandboxed, peer, bare } = await inTurns(rounds, {
    warm: () => runTicket(shop),
    sandboxed: () => runSandboxedTicket(shop, sandbox),
    peer: openPeer(shop),
    bare: () => bareGitMs(shop),
  });
  const size = `${fileCount.toLocaleString('en')} files`;
  const rowsFor = (pool, runs, { start, whole }) =>
    [
      [`Start, ${size}, ${pool}`, medianOf(runs, 'startMs'), 'the peer', medianOf(peer, 'startMs'), start],
      [
        `Until the agent has its prompt, ${size}, ${pool}`,
        medianOf(runs, 'startMs'),
        'the peer',
        medianOf(peer, 'promptMs'),
      ],
      [`Whole ticket, ${size}, ${pool}`, medianOf(runs, 'ms'), 'bare git', median(bare), whole],
    ].map(([measure, value, rival, rivalValue, limit]) => {
      return { measure, value, rival, rivalValue, unit: 'ms', limit };
    });
  return [
    ...rowsFor('warm', warm, limits),
    ...rowsFor('cold', cold, {}),
    {
      measure: `Whole ticket in the sandbox, ${size}, warm`,
      value: medianOf(sandboxed, 'ms'),
      rival: 'without it',
      rivalValue: medianOf(warm, 'ms'),
      unit: 'ms',
      limit: limits.sandboxed,
    },
    {
      measure: `Start in the sandbox, ${size}, warm`,
      value: medianOf(sandboxed, 'startMs'),
      rival: 'the peer',
      rivalValue: medianOf(peer, 'startMs'),
      unit: 'ms',
    },
    memoryRow(`Memory, ${size}`, warm, shop, 2.5),
  ];
}

export async function measureFlood() {
  const shop = makeShop(200);
  runTicket(shop);
  writeFileSync(path.join(shop.agentFolder, 'flood'), String(2 ** 30));
  const { runs } = await inTurns(3, { runs: () => runTicket(shop) });
  return [memoryRow('Memory, an agent that prints 1 GB', runs, shop, 4)];
}

function memoryRow(measure, runs, { dir, env }, limit) {
  const rivalValue = timeNode(['-e', '0'], { cwd: dir, env }).mib;
  return { measure, value: medianOf(runs, 'mib'), rival: 'bare Node', rivalValue, unit: 'MiB', limit };
}
