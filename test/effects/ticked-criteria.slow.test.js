import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { createTrelloTracker } from '../../src/integrations/trello/tracker.ts';
import { closeProjects, makeProject, ticketFile, title } from '../helpers/project.js';

const body = '- [x] Reproduced on main\n- [ ] 2 + 3 gives 5';
const projects = {
  'the local board': { files: { 'tickets/1-sums.md': ticketFile({ body }) } },
  'GitHub Issues': { online: 'github', issues: [{ title, labels: ['To-Do'], body }] },
  Trello: {
    online: true,
    cards: [{ id: '1', title, list: 'To-Do', criteria: ['Reproduced on main', '2 + 3 gives 5'] }],
  },
};

describe("a ticket that is started again without tflo's files", () => {
  afterEach(closeProjects);

  function forget(project) {
    for (const folder of [path.join(project.dir, '.git/tflo'), project.memory])
      rmSync(folder, { recursive: true });
  }
  async function tickFirstBox({ key, token, url: apiUrl, boardId: board, card }) {
    const tracker = createTrelloTracker({ key, token, apiUrl, board });
    assert.equal(await tracker.tick(card('1').key, ['Reproduced on main']), undefined);
  }
  const criteriaIn = (project) =>
    /Acceptance criteria:\n((?:\d.*\n)*)/.exec(project.calls('clarifier').at(-1).prompt)?.[1];

  for (const [name, options] of Object.entries(projects))
    it(`keeps the criteria that tflo ticked, and only those, on ${name}`, async () => {
      const project = await makeProject(options);
      if (project.trello) await tickFirstBox(project.trello);
      await project.expect(0, 'start');
      // A claim rewrites the status comment, so the record must outlive an aborted one too.
      forget(project);
      await project.expect(0, 'triage --yes --pick 1');
      await project.expect(0, 'abort --yes');
      forget(project);
      await project.expect(0, 'start --pick 1');
      assert.deepEqual([project.calls('clarifier').length, criteriaIn(project)], [2, '1. 2 + 3 gives 5\n']);
    });

  it('keeps the criteria that release 0.1.0 ticked', async () => {
    const project = await makeProject({
      online: 'github',
      issues: [{ title, labels: ['To-Do'], body: '- [x] 2 + 3 gives 5' }],
    });
    const status =
      '**tflo:** ready for review.\n\nCommit `0123456789` passed the gate.\n\n<!-- tflo:status -->';
    project.github.comment(1, status, project.github.login);
    await project.expect(0, 'start');
    assert.equal(criteriaIn(project), '1. 2 + 3 gives 5\n');
  });
});
