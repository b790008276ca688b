// Unsaved edits in a ticket's worktree, in this window and in the one that Open Worktree opens, and the diff afterwards.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { waitForWorkbench, workbench } from '../helpers/editor/workbench.js';
import { startTimeoutMs } from '../helpers/editor/profile.js';
import { branch, closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { eventually, git, writeFiles } from '../helpers/scratch.js';
import { clickUntil, keepEvidence, openWindow, shows } from './support/window.js';

describe('unsaved edits in a worktree', function () {
  this.timeout(240_000);
  let project;
  let window;
  const patiently = { timeout: 120_000 };

  async function editInWorktree(id, file, text) {
    await window.ticketRow(new RegExp(`^#${id} `)).waitFor();
    await window.page.keyboard.press('ControlOrMeta+P');
    await window.quickInput.input.fill(path.join((await project.status(id)).worktree, file));
    await window.quickInput.pick(file);
    await window.appendToEditor(text);
  }

  before(async () => {
    project = await makeProject({ files: { 'tickets/2-more.md': ticketFile({ title: 'More' }) } });
    project.setSettings({ agent: { kind: 'manual' } });
    await project.expect(0, 'start --pick 1');
    writeFiles((await project.status()).worktree, { 'add.js': 'module.exports = (a, b) => a + b;\n' });
    window = await openWindow({
      folder: project.dir,
      env: project.env,
      settings: { 'files.autoSave': 'off' },
    });
    await window.openActivity('tflo');
    await window.toggleView('Board');
    await window.toggleView('Pull requests');
  });
  after(async () => {
    await window?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('stop Verify, Handoff and Abort with an offer, and Cancel does nothing', async () => {
    await editInWorktree('1', 'add.js', '// Typed here.');
    const before = project.journal().length;
    for (const command of ['Verify', 'Write a Handoff', 'Abort']) {
      await window.runCommand(`tflo: ${command}`);
      if (command === 'Abort') await window.clickIn(window.dialog(), 'Abort');
      await shows(window.dialog(), /Save your edits to add\.js\?/);
      await window.screenshot('unsaved-edits');
      await window.clickIn(window.dialog(), 'Cancel');
    }
    const { worktree } = await project.status();
    assert.equal(project.journal().length, before);
    assert.doesNotMatch(readFileSync(path.join(worktree, 'add.js'), 'utf8'), /Typed/);
  });

  it('are saved and proven from the palette', async () => {
    await window.runCommand('tflo: Verify');
    await window.clickIn(window.dialog(), 'Save and Go On');
    await window.statusBar.getByText('pr-ready, stopped').waitFor(patiently);
    assert.match(git(project.dir, 'show', `${branch}:add.js`), /Typed here/);
  });

  it("are saved, proven again and published from the panel's button", async () => {
    await window.appendToEditor(' And later.');
    await window.statusBar.click();
    await clickUntil(window.webview().getByRole('button', { name: 'Create Pull Request' }), window.dialog());
    await window.clickIn(window.dialog(), 'Save and Go On');
    const offer = window.notification('#1 has changed since it was proven');
    await offer.waitFor();
    // A notification moves when another one closes, and a click can then miss its button.
    await eventually('the offer to be taken', async () => {
      if (await offer.isHidden()) return true;
      await window.clickIn(offer, 'Verify and Publish');
      return offer.waitFor({ state: 'hidden', timeout: 3000 }).then(
        () => true,
        () => false,
      );
    });
    await window.statusBar.getByText('tflo idle').waitFor(patiently);
    assert.match(git(project.bare, 'show', `${branch}:add.js`), /And later/);
    await window.runCommand('View: Close All Editors');
  });

  it("are saved in the worktree's own window when the ticket is aborted in this one", async () => {
    await project.expect(0, 'triage --yes --pick 2');
    await window.ticketRow(/^#2 .*implementing/).waitFor();
    const opened = window.page.context().waitForEvent('page');
    await window.runCommand('tflo: Open Worktree');
    const page = await opened;
    await waitForWorkbench(page);
    const other = workbench(page);
    await other.statusBarItem('tflo.tflo.phase').waitFor({ timeout: startTimeoutMs });
    await other.treeItem('add.js').click();
    await page.locator('.editor-instance .view-lines').click();
    await page.keyboard.insertText('// Typed there.');
    await page.locator('.tabs-container .tab.dirty').waitFor();

    await window.page.bringToFront();
    await window.clearNotifications();
    await window.runCommand('tflo: Abort');
    await window.clickIn(window.dialog(), 'Abort');
    await window.clickIn(window.dialog(), 'Save and Go On');
    await window.ticketRow(/^#2 .*aborted/).waitFor(patiently);
    await eventually('the kept branch', async () => (await project.status('2')).branchKept);
    assert.match(git(project.dir, 'show', '2-more:add.js'), /Typed there/);
    await page.close();
  });

  it('are in the diff of each ended ticket, after its branch is deleted and the window reloaded', async () => {
    git(project.dir, 'merge', '-q', '--ff-only', branch);
    git(project.dir, 'branch', '-q', '-D', branch, '2-more');
    await window.reload();
    for (const [id, typed] of [
      ['2', /Typed there/],
      ['1', /a - b.*a \+ b.*And later/],
    ]) {
      const twistie = window.ticketRow(new RegExp(`^#${id} `)).locator('.monaco-tl-twistie');
      await twistie.click();
      await window.ticketRow('Changed files').click();
      await window.ticketRow(/^add\.js, /).click();
      await shows(window.page.locator('.tab.active'), new RegExp(`add\\.js \\(#${id}, modified\\)`));
      await shows(window.page.locator('.monaco-diff-editor'), typed);
      await window.screenshot(`ended-diff-${id}`);
      await twistie.click();
    }
  });
});
