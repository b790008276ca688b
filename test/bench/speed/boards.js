// Measures how `status` and `dry-run` scale with the history and the board.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { writeFiles } from '../../helpers/scratch.js';
import { makeShop } from './shop.js';
import { runTicket } from './tickets.js';
import { inTurns, medianOf, settle, timeNode } from './timing.js';

/** One ticket is really run, and the others get its journal under their own ids. */
function withFinished(count) {
  const shop = makeShop(200);
  runTicket(shop);
  const memory = path.join(shop.dir, '_bmad/memory/tflo');
  const journal = readFileSync(path.join(memory, 'tickets/1/transitions.jsonl'), 'utf8');
  for (let made = 1; made < count; made++) {
    const id = shop.addTicket({ front: 'status: Done' });
    writeFiles(memory, {
      [`tickets/${id}/transitions.jsonl`]: journal.replaceAll('"id":"1"', `"id":"${id}"`),
    });
  }
  // So that `status` has something to show.
  shop.addTicket();
  shop.tflo('triage', '--yes');
  assert.match(shop.tflo('status').stdout, /Sums are wrong/);
  return shop;
}

export async function measureStatus() {
  const [some, many] = [1000, 10_000].map(withFinished);
  settle();
  const runs = await inTurns(31, {
    node: () => timeNode(['-e', '0'], { cwd: some.dir, env: some.env, isShort: true }),
    some: () => some.tflo('status'),
    many: () => many.tflo('status'),
  });
  const ms = (name) => medianOf(runs[name], 'ms');
  return [
    ['`status`, 1,000 finished tickets', ms('some'), '`node -e 0`', ms('node'), 5],
    ['`status`, 10,000 finished tickets', ms('many'), '1,000', ms('some'), 1.2],
  ].map(([measure, value, rival, rivalValue, limit]) => ({
    measure,
    value,
    rival,
    rivalValue,
    unit: 'ms',
    limit,
  }));
}

function withWaiting(count) {
  const shop = makeShop(200);
  for (let made = 0; made < count; made++)
    shop.addTicket({ front: `status: To-Do\nlabels: [${['bug', 'high', 'low'][made % 3]}]` });
  return shop;
}

export async function measureDryRun() {
  const [some, many] = [500, 5000].map(withWaiting);
  settle();
  const runs = await inTurns(5, { some: () => some.tflo('dry-run'), many: () => many.tflo('dry-run') });
  return Object.entries({ ms: 'ms', mib: 'MiB' }).map(([field, unit]) => ({
    measure: '`dry-run`, 5,000 tickets',
    value: medianOf(runs.many, field),
    rival: '500',
    rivalValue: medianOf(runs.some, field),
    unit,
    limit: 10,
  }));
}
