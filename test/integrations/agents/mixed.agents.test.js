// The built CLI with three real agents on one ticket, against a scripted model.
import assert from 'node:assert/strict';
import { fixWithTest } from '../../helpers/playbooks.js';
import { startModel } from '../../doubles/model.js';
import { acpEnvironment, programOf } from '../../helpers/acp-agents.js';
import { claudeEnvironment } from '../../helpers/agents.js';
import { codexEnvironment, codexPath } from '../../helpers/codex.js';
import { branch, closeProjects, makeProject } from '../../helpers/project.js';
import { eventually, git } from '../../helpers/scratch.js';

const done = { status: 'done', summary: 'make add() add' };
const criteria = [{ number: 1, met: true, file: 'add.js', line: 1, quote: 'a + b' }];

describe('a ticket that Claude Code begins', () => {
  let model;
  afterEach(async () => {
    await closeProjects();
    await model.close();
  });

  it('is finished by Codex from the handoff, and reviewed by Gemini CLI', async function () {
    this.timeout(300_000);
    model = await startModel(({ prompt }) => {
      if (prompt.includes('# You are the reviewer')) return { answer: { ...done, findings: [], criteria } };
      if (prompt.includes('name="handoff"'))
        return { write: { 'add.js': fixWithTest['add.js'] }, answer: done };
      return { write: { 'test.js': fixWithTest['test.js'] }, run: ['node -e "setInterval(() => {}, 1000)"'] };
    });
    const playbooks = { code: { steps: [{ role: 'developer' }] } };
    const project = await makeProject({ sandbox: true, settings: { agent: { kind: 'claude' }, playbooks } });
    const running = project.spawn('start', { env: claudeEnvironment(model) });
    await eventually('the edit', () => model.requests.some(({ toolResults }) => toolResults.length === 2));
    running.child.kill('SIGKILL');
    await running;

    project.setSettings({
      agent: { kind: 'codex', command: [codexPath()] },
      roles: {
        reviewer: {
          agent: { kind: 'gemini', command: [programOf('gemini')], models: { standard: 'gemini-2.5-pro' } },
        },
      },
    });
    await project.expect(0, 'resume', {
      env: { ...codexEnvironment(model), ...acpEnvironment('gemini', model) },
    });
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js\ntest.js');
    assert.match(
      model.requests.find(({ prompt }) => prompt.includes('name="handoff"')).prompt,
      /Files to Review[^]*test\.js/,
    );
    assert.equal(model.requests.at(-1).model, 'gemini-2.5-pro');
  });
});
