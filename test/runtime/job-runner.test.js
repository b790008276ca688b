import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { runJobs } from '../../src/runtime/job-runner.ts';

/** Starts one job in each turn. It sleeps for an hour when idle, so only the end of a job can wake it. */
function scheduleOf(jobs, overrides) {
  const waiting = Object.entries(jobs);
  const ended = [];
  return {
    ended,
    limit: 2,
    startNext: async () => waiting.splice(0, 1).map(([id, start]) => ({ id, done: start() })),
    onEnd: (id, end) => ended.push(`${id} ${end}`),
    whyStop: (running) => (running.size + waiting.length === 0 ? 'empty' : undefined),
    idleMs: () => 3_600_000,
    ...overrides,
  };
}

describe('the job runner', () => {
  it('keeps to the limit, and starts the next job as soon as one ends', async () => {
    const finish = {};
    const job = (id) => () => new Promise((resolve) => (finish[id] = resolve));
    const schedule = scheduleOf({ a: job('a'), b: job('b'), c: job('c') });
    const run = runJobs(schedule);
    await nextTurn();
    assert.deepEqual(Object.keys(finish), ['a', 'b']);
    finish.b('first');
    await nextTurn();
    finish.c('second');
    finish.a('third');
    assert.equal(await run, 'empty');
    assert.deepEqual(schedule.ended, ['b first', 'c second', 'a third']);
  });

  it('waits for the running jobs when it is told to stop', async () => {
    const schedule = scheduleOf({ a: () => nextTurn('late') }, { whyStop: () => 'paused' });
    assert.equal(await runJobs(schedule), 'paused');
    assert.deepEqual(schedule.ended, ['a late']);
  });

  it("throws a job's error once the others have ended, and starts no more", async () => {
    const schedule = scheduleOf({
      a: () => nextTurn('late'),
      b: () => Promise.reject(new Error('bug')),
      c: () => nextTurn('never'),
    });
    await assert.rejects(runJobs(schedule), /bug/);
    assert.deepEqual(schedule.ended, ['a late']);
  });
});
