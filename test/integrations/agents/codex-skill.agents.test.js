// The built CLI with the real Codex as a skill's author, against a scripted model.
import assert from 'node:assert/strict';
import path from 'node:path';
import { skillFiles, skillFolder, usualWork } from '../../doubles/agent-roles.js';
import { startModel } from '../../doubles/model.js';
import { codexEnvironment } from '../../helpers/codex.js';
import { closeProjects, makeProject } from '../../helpers/project.js';
import { git, projectRoot } from '../../helpers/scratch.js';

describe('`tflo skill` with Codex', () => {
  let model;
  afterEach(async () => {
    await closeProjects();
    await model.close();
  });

  it('writes the skill into .agents, and passes its tests', async () => {
    const { write, answer } = usualWork('skill-author');
    model = await startModel(() => ({ write, answer: { status: 'done', ...answer } }));
    const project = await makeProject({ sandbox: true });
    const double = [process.execPath, path.join(projectRoot, 'test/doubles/agent.js'), project.agentFolder];
    project.setSettings({
      checks: {},
      agent: { kind: 'command', command: double, web: true },
      roles: { 'skill-author': { agent: { kind: 'codex' } } },
    });
    const env = codexEnvironment(model);
    await project.expect(3, ['skill', 'Check sums'], { env });
    await project.expect(0, 'answer approve', { env });
    assert.deepEqual(git(project.dir, 'diff', '--name-only', 'main', 'skill-1-check-sums').split('\n'), [
      `${skillFolder}/README.md`,
      ...Object.keys(skillFiles),
    ]);
  });
});
