// Seatbelt does not run on Linux, so bubblewrap shows that its trial can be passed.
import assert from 'node:assert/strict';
import { checkThatItHolds } from '../../src/isolation/sandbox/macos/open.ts';
import { makeSandbox } from '../helpers/sandbox.js';
import { scratchFolder } from '../helpers/scratch.js';

describe('the trial of the sandbox for macOS', () => {
  it('is passed by a sandbox that holds', async () => {
    const { run } = makeSandbox();
    const tryBackend = (_backend, { command, worktree, ports }) =>
      run(command, { worktree, cwd: worktree, setting: { ports } });
    assert.equal(await checkThatItHolds(undefined, tryBackend, scratchFolder('runs')), undefined);
  });
});
