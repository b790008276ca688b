import assert from 'node:assert/strict';
import { chmodSync, existsSync } from 'node:fs';
import path from 'node:path';
import { branch, closeProjects, makeProject } from '../helpers/project.js';
import { eventually, scratchFolder } from '../helpers/scratch.js';

describe('The trial of a commit hook on the base', () => {
  afterEach(closeProjects);

  it('leaves no branch after a kill and an abort', async () => {
    const project = await makeProject();
    const started = path.join(scratchFolder(), 'started');
    const hook = `#!/bin/sh\nif [ -f tflo-trial.txt ]; then touch '${started}'; sleep 60; fi\nexit 1\n`;
    project.write({ '.git/hooks/pre-commit': hook });
    chmodSync(path.join(project.dir, '.git/hooks/pre-commit'), 0o755);
    const running = project.spawn('start');
    await eventually('the trial', () => existsSync(started));
    running.child.kill('SIGKILL');
    await running;
    assert.match(project.branches().join(), /-hook-/);
    await project.expect(0, 'abort --yes');
    assert.deepEqual(project.branches(), [branch, 'main']);
  });
});
