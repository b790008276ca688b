// How a step treats a command that runs for long, or that is still running when the agent answers.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { answer, server, watchServer } from '../../contracts/agent.js';
import { makeWorktree, runStep } from './real-agents.js';

/** Makes a worktree with `server.cjs`. */
export function worktreeWithServer() {
  const place = makeWorktree({ 'server.cjs': server });
  const isAlive = watchServer(place.cwd);
  const assertServerHasGone = () =>
    assert.deepEqual([existsSync(path.join(place.cwd, 'started')), isAlive()], [true, false]);
  return { ...place, assertServerHasGone };
}

/** One run shows both, as an agent takes seconds to start. */
export function runningCommandsTest(kind) {
  it(`${kind} is not silent during a command, and leaves no server behind`, async () => {
    const place = worktreeWithServer();
    const run = [
      'sleep 1; touch running; sleep 0.5; rm running',
      '(node server.cjs > /dev/null 2>&1 &); until [ -s started ]; do sleep 0.1; done',
    ];
    let isBusy;
    // The limit applies only in the middle of the command, so that a slow start does not count.
    const silenceMs = { valueOf: () => (existsSync(path.join(place.cwd, 'running')) ? 400 : Infinity) };
    const adjust = (spec) => {
      isBusy = spec.isBusy;
      return { ...spec, silenceMs };
    };
    const ran = await runStep(kind, { run }, { place, adjust, task: { silenceMs: 400 } });
    assert.deepEqual([ran.failure, ran.answer?.summary], [undefined, answer.summary]);
    assert.equal(isBusy(), false);
    place.assertServerHasGone();
  });
}
