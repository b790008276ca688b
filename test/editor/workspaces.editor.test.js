// Windows other than one trusted folder, and tickets that another process drives.
import assert from 'node:assert/strict';
import path from 'node:path';
import { closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';
import { keepEvidence, openWindow, shows } from './support/window.js';

describe('a workspace with several folders', function () {
  this.timeout(240_000);
  let window;
  let first;
  let second;

  before(async () => {
    const script = [{ role: 'developer', holds: true }];
    [first, second] = [await makeProject({ script }), await makeProject({ script })];
    const place = scratchFolder('workspace');
    const folders = [
      { name: 'first', path: first.dir },
      { name: 'second', path: second.dir },
      { name: 'unrelated', path: scratchFolder('unrelated') },
    ];
    writeFiles(place, { 'all.code-workspace': JSON.stringify({ folders }) });
    window = await openWindow({ folder: path.join(place, 'all.code-workspace'), env: first.env });
  });
  after(async () => {
    await window?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('shows each folder that uses tflo, and follows its ticket files', async () => {
    await shows(window.statusBar, /^tflo idle$/);
    await window.openActivity('tflo');
    await window.boardShows(/first .*#1 Sums.* second .*#1 Sums/);
    assert.equal(await window.boardRow('unrelated').count(), 0);
    first.write({ 'tickets/2-more.md': ticketFile({ title: 'Products are wrong' }) });
    await window.boardRow('2. #2 Products are wrong').waitFor();
  });

  it('shows a ticket that the CLI drives, and offers to resume it when that process dies', async () => {
    const running = second.spawn('start', { env: first.env });
    await shows(window.statusBar, /^#1 implementing 1\/3$/);
    await second.called('developer');
    await window.ticketRow('Build, running').waitFor();
    running.child.kill('SIGKILL');
    await shows(window.statusBar, /^#1 implementing 1\/3, interrupted$/);
    await window.clickIn(window.notification('#1 was interrupted'), 'Resume');
    await second.called('developer', 2);
  });

  it('pauses a ticket whose progress is cancelled', async () => {
    await window.clickIn(window.notification('tflo: #1'), 'Cancel');
    await shows(window.statusBar, /^#1 implementing 1\/3, paused$/);
    assert.equal((await second.status()).condition, 'paused');
  });

  it('asks which folder, confirms a claim once, and counts the tickets', async () => {
    await window.runCommand('tflo: Triage');
    await window.quickInput.pick(/^first/);
    await shows(window.dialog(), /Claim #1 Sums are wrong\?.*Branch: 1-sums-are-wrong, from main/);
    await window.clickIn(window.dialog(), 'Claim');
    await shows(window.statusBar, /^2 tickets$/);
    await window.ticketRow(/#1 .*stopped/).waitFor();
    await window.screenshot('several-folders');
  });

  it('asks which ticket, and aborts only that one', async () => {
    await window.runCommand('tflo: Abort');
    await window.quickInput.pick('second');
    await window.clickIn(window.dialog(), 'Abort');
    await window.ticketRow(/^Aborted; branch KEPT/).waitFor();
    const conditions = [(await first.status()).condition, (await second.status()).condition];
    assert.deepEqual(conditions, ['stopped', 'ended']);
  });

  it('reports a mistake in tflo.json, and completes its keys', async () => {
    first.write({ 'tflo.json': '{\n  // A comment is allowed.\n  "chekcs": {}\n}\n' });
    await window.boardShows(/first: tflo.json, line 3: .*checks/);
    await window.ticketRow(/#1 .*stopped/).waitFor();
    await window.runCommand('Go to File...');
    await window.quickInput.input.fill(`${path.join(first.dir, 'tflo.json')}:3:4`);
    await window.quickInput.pick('tflo.json');
    // The only complaint is the schema's: none is about the comment.
    await window.page.locator('.squiggly-warning').waitFor();
    assert.equal(await window.page.locator('.squiggly-error').count(), 0);
    await window.runCommand('Trigger Suggest');
    await shows(window.page.locator('.suggest-widget'), /checks/);
  });
});
