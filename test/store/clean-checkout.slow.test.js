import assert from 'node:assert/strict';
import { closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';

describe('An uncommitted ticket', () => {
  afterEach(closeProjects);

  it('is finished although git clean -fd deletes it while the agent works', async () => {
    const project = await makeProject({
      files: { 'tickets/1-sums.md': null },
      script: [{ role: 'developer', holds: true }],
    });
    project.write({ 'tickets/1-sums.md': ticketFile() });
    const running = project.run('start');
    await project.called('developer');
    assert.match(git(project.dir, 'clean', '-fd'), /tickets/);
    project.release();
    const { code, all } = await running;
    assert.equal(code, 0, all);
    assert.match(project.read('tickets/1-sums.md'), /status: In Review/);
  });
});
