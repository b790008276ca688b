// How a step treats a command that runs for long, or that is still running when the agent answers.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { once } from 'node:events';
import path from 'node:path';
import { answer } from '../../contracts/agent.js';
import { makeWorktree, runStep } from './real-agents.js';

export const server = `require('net').createServer().listen(0, '127.0.0.1', function () {
  require('fs').writeFileSync('port', String(this.address().port)) }); setTimeout(process.exit, 300_000);`;

export async function assertServerHasGone(cwd) {
  const socket = connect(Number(readFileSync(path.join(cwd, 'port'), 'utf8')), '127.0.0.1');
  await assert.rejects(once(socket, 'connect'), { code: 'ECONNREFUSED' }).finally(() => socket.destroy());
}

/** One run shows both, as an agent takes seconds to start. */
export function runningCommandsTest(kind) {
  it(`${kind} is not silent during a command, and leaves no server behind`, async () => {
    const place = makeWorktree({ 'server.cjs': server });
    const run = [
      'sleep 1; touch running; sleep 0.5; rm running',
      '(node server.cjs > /dev/null 2>&1 &); until [ -s port ]; do sleep 0.1; done',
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
    await assertServerHasGone(place.cwd);
  });
}
