// `@tflo` in the editor's own chat view.
import assert from 'node:assert/strict';
import { packageDouble } from '../helpers/editor/package.js';
import { startTimeoutMs } from '../helpers/editor/profile.js';
import { closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { keepEvidence, openWindow, shows } from './support/window.js';

const hostile = '[Go](command:workbench.action.showCommands) $(zap) <img src=x> **b** https://a.invalid';
const asText = /\[Go\]\u200b?\(command:\S+\) \$\u200b?\(zap\) <img src=x> \*\*b\*\* https:\/\/a/;

describe('@tflo in chat', function () {
  this.timeout(300_000);
  let project;
  let window;
  const chat = () => window.page.locator('.interactive-session');
  const reply = () => chat().locator('.interactive-response.chat-most-recent-response');
  const live = () => reply().locator('.rendered-markdown :is(a, img, strong, .codicon-zap)');

  async function say(words) {
    await chat().locator('.chat-response-loading').waitFor({ state: 'detached' });
    await chat().locator('.interactive-input-part .monaco-editor').first().click();
    await window.page.keyboard.press('ControlOrMeta+A');
    await window.page.keyboard.insertText(`@tflo ${words} `);
    await chat().getByRole('button', { name: /^Send/ }).first().click();
  }

  before(async () => {
    project = await makeProject({
      files: { 'tickets/2-hostile.md': ticketFile({ title: hostile }) },
      script: [
        { role: 'developer', ticket: '2', holds: true },
        { role: 'developer', ticket: '1', call: 2, write: { 'add.md': 'Adds.\n' } },
      ],
    });
    window = await openWindow({
      folder: project.dir,
      env: project.env,
      settings: { 'files.autoSave': 'off' },
      others: [await packageDouble('chat-provider')],
    });
    await window.statusBar.waitFor({ timeout: startTimeoutMs });
    await window.runCommand('Chat: Open Chat');
    await chat().locator('.interactive-input-part').first().waitFor({ timeout: startTimeoutMs });
    await window.runCommand('Offer the Stand-in Model');
    await chat().getByText('No model').waitFor({ timeout: startTimeoutMs });
  });
  after(async () => {
    await window?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('ranks the board from plain words, with a title as plain text', async () => {
    await say('what should I work on?');
    await shows(reply(), /2 tickets are waiting.*#1 Sums are wrong/);
    await shows(reply(), asText);
    assert.equal(await live().count(), 0);
  });

  // The button shows only while the input is empty, which is why `@tflo` is not sticky.
  it('pauses the ticket when the request is stopped', async () => {
    await say('/start 2');
    await project.called('developer');
    await shows(reply(), asText);
    assert.equal(await live().count(), 0);
    await chat()
      .getByRole('button', { name: /^Cancel/ })
      .first()
      .click();
    await shows(window.statusBar, /^#2 implementing 1\/3, paused$/);
    await say('/status');
    await shows(reply(), /implementing 1\/3, paused/);
  });

  it('offers to save an edit to the card before it resumes, and does nothing if that is cancelled', async () => {
    await window.runCommand('tflo: Open Ticket');
    await window.appendToEditor('Unsaved.');
    await say('/resume');
    await shows(window.dialog(), /Save your edits to 2-hostile\.md\?/);
    await window.clickIn(window.dialog(), 'Cancel');
    await shows(reply(), /Nothing was changed/);
    assert.equal(project.calls('developer').length, 1);
    await window.runCommand('View: Revert and Close Editor');
  });

  it('takes a message, shows the change, and hands the ticket over', async () => {
    await say('/tell #2 Keep the $(zap) name');
    await shows(reply(), /The message is in the journal of ticket 2/);
    assert.equal(project.journal('2').at(-1).state.messages[0].text, 'Keep the $(zap) name');
    await say('/diff');
    await shows(reply(), /#2 changes 1 file:.*add\.js/);
    await say('/take-over');
    await shows(window.statusBar, /^#2 implementing.*by hand/);
    await reply().getByRole('button', { name: 'Open Worktree' }).waitFor();
    await window.screenshot('chat-steering');
  });

  it('runs nothing from a negation, and aborts only once that is confirmed', async () => {
    await say('do not abort');
    await shows(reply(), /That says what not to do/);
    await say('/abort');
    await window.clickIn(window.dialog(), 'Cancel');
    await shows(reply(), /Nothing was changed/);
    await say('give it back');
    await window.clickIn(window.dialog(), 'Abort');
    await shows(reply(), /: aborted/);
  });

  // This is the last use of chat, as the pull request's notification lies over the chat's input.
  it('takes a follow-up to a pull request, which a button opens', async () => {
    await say('/next');
    await shows(reply(), /waiting.*#1 Sums are wrong/);
    await chat().getByText('Start #1').last().click();
    await reply().getByText('#1 Sums are wrong: pull request').waitFor({ timeout: 180_000 });
    await reply().getByRole('button', { name: 'Open Pull Request' }).press('Enter');
    await shows(window.page.locator('.editor-instance .view-lines'), /Ticket 1: Sums are wrong/);
  });

  it('asks for a follow-up from the palette, and shows the replies and the change', async () => {
    const editorText = () => window.page.locator('.editor-instance .view-lines');
    await window.runCommand('tflo: Ask for a Follow-up');
    await window.quickInput.answer('Say what to change', 'Document it.');
    await shows(editorText(), /Document it\..*Done\./);
    await window.screenshot('follow-up');
    await window.runCommand('tflo: Show the Change');
    await window.quickInput.pick('Sums are wrong');
    await shows(editorText(), /\+Adds\./);
  });
});
