import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects } from '../helpers/project.js';

describe('comments that do not fit in a prompt', () => {
  afterEach(closeProjects);

  it('are given to the agent whole, in a file', async () => {
    const project = await makeConductorProject({
      issues: [{ title: 'A name', labels: ['To-Do'] }],
      script: [writesName(1)],
    });
    const log = 'A line of a log.\n'.repeat(1000);
    function wholeText(role) {
      const [, file] = /Read all of it in `(.+?)`/.exec(project.calls(role).at(-1).prompt) ?? [];
      assert.ok(file, `The ${role} was given no file.`);
      return readFileSync(file, 'utf8');
    }
    for (const text of [log, 'Keep the old name. <!-- Hidden. -->', log]) project.github.comment(1, text);
    await project.expect(0, 'start');
    for (const role of ['developer', 'reviewer']) assert.match(wholeText(role), /Keep the old name\./);
    assert.doesNotMatch(wholeText('developer'), /Hidden/);

    project.github.comment(2, `${log}Sort the names.\n${log}`);
    await project.expect(0, 'rework');
    assert.match(wholeText('developer'), /Sort the names\./);
  });
});
