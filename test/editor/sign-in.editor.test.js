import assert from 'node:assert/strict';
import { packageDouble } from '../helpers/editor/package.js';
import { waitForWorkbench, workbench } from '../helpers/editor/workbench.js';
import { assertPublishedOnce, closeProjects, makeProject } from '../helpers/project.js';
import { eventually } from '../helpers/scratch.js';
import { keepEvidence, openWindow, shows } from './support/window.js';

describe("a person with only the editor's GitHub sign-in", function () {
  this.timeout(300_000);
  let project;
  let window;

  before(async () => {
    project = await makeProject({ online: 'github', script: [{ role: 'developer', holds: true }] });
    const { GITHUB_TOKEN: STAND_IN_TOKEN, GITHUB_API_URL: STAND_IN_URL, ...bare } = project.env;
    window = await openWindow({
      folder: project.dir,
      env: { ...bare, STAND_IN_TOKEN, STAND_IN_URL },
      others: [await packageDouble('github-sign-in')],
    });
    await window.openActivity('tflo');
  });
  after(async () => {
    await window?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('is asked for it in Set Up, and not before', async () => {
    const { quickInput } = window;
    await window.boardShows(/token/);
    assert.deepEqual(project.github.requests, []);
    await window.runCommand('tflo: Set Up');
    await quickInput.pick('GitHub Issues');
    await quickInput.pick('Sign in to GitHub');
    const dialog = window.page.locator('.monaco-dialog-box');
    // The editor's own sign-in would go to github.com.
    await shows(dialog, /sign in using Stand-in/);
    await window.clickIn(dialog, 'Allow');
    await quickInput.pick('Keep "command"');
    await quickInput.pick('No conductor');
    await window.clickIn(window.notification('tflo is set up'), 'Start');
    await project.called('developer');
  });

  it("opens a ticket's worktree in a new window, while the ticket goes on", async () => {
    const pages = () => window.page.context().pages();
    await window.runCommand('tflo: Open Worktree');
    const other = await eventually('a second window', () => pages().find((page) => page !== window.page));
    const name = project.calls('developer')[0].cwd.split('/').at(-1);
    await eventually(name, async () => (await other.title().catch(() => '')).includes(name));
    await waitForWorkbench(other);
    // Its last commit is not the checkout's.
    await workbench(other).runCommand('tflo: Prove This Branch');
    await workbench(other)
      .notification(/HEAD would be taken from the checkout/)
      .waitFor();
    await other.close();
    await shows(window.statusBar, /#1 implementing/);
  });

  it('gets a pull request, and no agent gets the token', async () => {
    project.release();
    await window.ticketRow(/#1 .*pull request #/).waitFor({ timeout: 180_000 });
    await eventually('the last effect', () => project.journal().at(-1).state.pending.length === 0);
    assertPublishedOnce(project);
    assert.equal(JSON.stringify(project.calls()).includes(project.github.token), false);
  });
});
