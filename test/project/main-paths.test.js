// One scenario for each main path whose other scenarios are too slow for `npm test`. Those are in the slow
// tier, in the feature's own folder.
import assert from 'node:assert/strict';
import { killAtPoint } from '../crash/kills.js';
import { stories } from '../crash/stories.js';
import { stuckDeveloper, twoClones } from '../helpers/clones.js';
import { branch, closeProjects, makeShortProject, ticketFile } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';

describe('the main paths', () => {
  afterEach(closeProjects);

  // These use the built CLI, because a fault in the bundle does not show when the source runs in this process.
  const titles = {
    retried: 'tries again after the gate fails, and publishes the second attempt',
    aborted: 'aborts a ticket, returns it to the board, and keeps its work on a branch',
    reworked: 'reworks a pull request after a review, and replies to the review',
    merged: 'merges an approved pull request, and closes its ticket',
  };
  for (const [name, title] of Object.entries(titles)) {
    it(title, async () => {
      const { prepare, command, check } = stories[name];
      const project = await prepare();
      const { code, all } = await project.spawn(command);
      assert.equal(code, 0, all);
      check(project);
    });
  }

  it('resumes a ticket after kill -9, and publishes it once', async () => {
    const wasKilled = await killAtPoint(stories.passing, 'after-effect:push#1');
    assert.equal(wasKilled, true);
  });

  it('loops over as many tickets as it was asked to, two at a time', async () => {
    const files = Object.fromEntries(
      [2, 3].map((id) => [`tickets/${id}-sums.md`, ticketFile({ title: `Sum ${id}`, body: '' })]),
    );
    const project = await makeShortProject({ files });
    const { loop } = (await project.expect(0, 'loop 2 --parallel 2 --json')).json;
    const results = Object.fromEntries(loop.tickets.map(({ id, result }) => [id, result]));
    assert.deepEqual(results, { 1: 'pull request', 2: 'pull request' });
    assert.deepEqual(project.branches(project.bare), [branch, '2-sum-2', 'main']);
  });

  it('finishes a shared ticket in another clone, with the work that the first clone did', async () => {
    const { project, first, second } = await twoClones({ script: [stuckDeveloper] });
    await first.expect(3, 'start');
    await second.expect(0, 'answer retry 1');
    assert.equal(git(project.bare, 'show', `${branch}:half.txt`), 'Begun.');
    assert.equal((await second.status()).outcome.kind, 'pull-request');
  });
});
