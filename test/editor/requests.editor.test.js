// Work without a ticket, on the packaged extension: a flow and a skill, each from the palette.
import assert from 'node:assert/strict';
import { skillFolder } from '../doubles/agent-roles.js';
import { closeProjects, makeProject } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';
import { clickUntil, keepEvidence, openWindow, shows } from './support/window.js';

const hostile = '[Go](command:workbench.action.showCommands) $(zap) <img src=x>';
const persona = '.bmad-core/agents/architect.md';
const unclear = { status: 'ambiguous', summary: 'It names no function.' };

describe('work without a ticket in VS Code', function () {
  this.timeout(240_000);
  let project;
  let window;
  const panel = () => window.webview();
  const editorText = () => window.page.locator('.editor-instance .view-lines');

  before(async () => {
    project = await makeProject({
      files: { 'tickets/1-sums.md': null, [persona]: 'You are Winston.\n' },
      script: [
        { role: 'clarifier', call: 1, answer: unclear },
        { role: 'clarifier', answer: { complexity: 'standard', areas: ['The code', 'Its tests'] } },
        { role: 'skill-ideator', answer: { users: hostile } },
        { role: 'skill-planner', call: 1, print: 'Out of credit', exit: 7 },
        { role: 'skill-planner', call: 2, print: 'Out of credit', exit: 7 },
      ],
    });
    project.setSettings({ agent: { ...JSON.parse(project.read('tflo.json')).agent, web: true } });
    window = await openWindow({
      folder: project.dir,
      env: project.env,
      settings: { 'files.autoSave': 'off' },
    });
    await window.openActivity('tflo');
  });
  after(async () => {
    await window?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('offers a first ticket in Set Up, and a persona, unticked', async () => {
    const { quickInput } = window;
    await window.runCommand('tflo: Set Up');
    await quickInput.pick('Local board');
    await quickInput.answer('What should the first ticket', 'Add a --version flag');
    await quickInput.pick('Keep "command"');
    await quickInput.item(persona).waitFor();
    await shows(quickInput.widget, /0 Selected/);
    await quickInput.pick(persona);
    await window.clickIn(quickInput.widget, 'OK');
    await quickInput.pick('No conductor');
    await window.notification('tflo is set up').waitFor();
    assert.deepEqual(JSON.parse(project.read('tflo.json')).roles, { architect: { instructions: persona } });
    await shows(editorText(), /# Add a --version flag/);
    await window.boardRow(/#1 Add a --version flag/).waitFor();
    await window.runCommand('View: Close All Editors');
    await shows(window.view('Pull requests'), /This project has no forge/);
    await window.clearNotifications();
  });

  it('takes a flow, through its one question, to its branch and summary', async () => {
    const { quickInput } = window;
    await window.runCommand('tflo: Start a Flow');
    await quickInput.answer('What should be done', 'Mend the sums');
    await quickInput.pick('On a branch');
    await window.clickIn(window.notification('flow-1 needs an answer'), 'Explain');
    await quickInput.answer('It names no function', ' ');
    await quickInput.answer('This answer needs a note', 'I mean add().');

    const done = window.notification('flow-1 is proven, on the branch');
    await window.clickIn(done, 'Open Summary');
    await shows(editorText(), /# Mend the sums.*add\(\) adds/);
    assert.match(project.calls('clarifier')[1].prompt, /I mean add\(\)\./);
    const { branch } = await project.status('flow-1');
    assert.equal(git(project.dir, 'show', `${branch}:add.js`), 'module.exports = (a, b) => a + b;');
    assert.deepEqual(project.branches(project.bare), ['main']);

    // This row pushes the others down when it appears.
    await window.ticketRow('Open the summary').waitFor();
    await window.ticketRow(/^Implement/).click();
    await window.ticketRow(/^Research 2\/2.*\.md/).click();
    await shows(editorText(), /add\.js:1 subtracts/);
    await window.ticketRow('flow-1: Mend the sums, proven').click();
    await shows(panel().locator('.stages .done'), /Branch/);
    await shows(panel().locator('.document'), /Objective add\(\) adds/);
    await window.screenshot('flow-done');
    await window.runCommand('View: Close All Editors');
  });

  it("has a skill's brief edited and approved in the panel", async () => {
    await window.runCommand('tflo: Build a Skill');
    await window.quickInput.answer('What should the skill do', 'Check sums');
    await window.clickIn(window.notification('skill-1 needs your approval'), 'Read and Edit');
    await shows(editorText(), /# Idea brief/);
    await window.ticketRow('Approval, waits for you').waitFor();
    await shows(window.statusBar, /^skill-1 awaiting approval$/);
    await shows(panel().locator('.document'), /\[Go\]\(command:.*\$\(zap\) <img/);
    assert.equal(await panel().locator('a, img, .codicon-zap').count(), 0);

    const choose = (name) =>
      clickUntil(panel().getByRole('radio', { name }), panel().getByRole('radio', { name, checked: true }));
    const button = (name) => panel().getByRole('button', { name });
    const send = () => clickUntil(button('Send Answer'), button('Sending…'));
    await choose(/rewritten/);
    await panel().locator('vscode-button[disabled]', { hasText: 'Send Answer' }).waitFor();
    await choose(/Reject/);
    await send();
    await shows(window.dialog(), /Reject skill-1: Check sums\?.*cannot be resumed/);
    await window.clickIn(window.dialog(), 'Cancel');

    await window.appendToEditor('Negative numbers count too.');
    await choose(/Approve/);
    await window.screenshot('skill-editing');
    await send();
    await window.clickIn(window.dialog(), 'Save and Go On');
    assert.match((await project.called('skill-researcher')).prompt, /Negative numbers count too\./);
  });

  it('shows the command that failed, and then finishes the skill', async () => {
    await shows(panel().locator('.ran'), /agent\.js.* exited with 7\. Out of credit/);
    await window.clearNotifications();
    await window.clickIn(panel(), 'research-brief.md');
    await shows(editorText(), /Use arithmetic expansion/);
    await window.screenshot('skill-failed-command');
    await window.clickIn(panel(), 'Send Answer');
    await window.notification('skill-1 is proven').waitFor();
    await shows(panel().locator('.document'), /Goal Check sums\./);
    await window.screenshot('skill-done');
    const { branch } = await project.status('skill-1');
    assert.match(git(project.dir, 'show', `${branch}:${skillFolder}/SKILL.md`), /name: sum-checker/);
  });
});
