// The conductor on the packaged extension: from Set Up and a labelled issue to a merge.
import assert from 'node:assert/strict';
import { startWebhook } from '../doubles/webhook.js';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects } from '../helpers/project.js';
import { eventually } from '../helpers/scratch.js';
import { keepEvidence, openWindow, shows } from './support/window.js';

const hostile = '[Go](command:workbench.action.showCommands) $(zap) <img src=x>';
const asText = /\[Go\]\u200b?\(command:.*\$\u200b?\(zap\) <img src=x>/;

describe('the conductor in VS Code', function () {
  this.timeout(240_000);
  let project;
  let webhook;
  let window;
  const panel = () => window.webview();
  const pulls = () => window.view('Pull requests');
  const mentions = (pattern) => shows(window.page.locator('.part.statusbar'), pattern);
  const isInert = async (locator) =>
    assert.equal(
      await locator
        .locator('a[href^="command:work"], a[data-href^="command:work"], img, .codicon-zap')
        .count(),
      0,
    );

  async function setUpQuestion(question, answer) {
    await window.quickInput.widget.getByPlaceholder(question).waitFor();
    await shows(window.quickInput.rows.first(), /^No/);
    await window.quickInput.pick(answer);
  }

  before(async () => {
    project = await makeConductorProject({
      issues: [{ title: `A name ${hostile}` }],
      script: [writesName(1, 'one', { call: 2, holds: true }), writesName(1)],
    });
    project.github.ci(() => ({ conclusion: 'success' }));
    const { playbooks } = JSON.parse(project.read('tflo.json'));
    project.setSettings({ playbooks, tracker: { kind: 'local' }, conductor: undefined });
    webhook = await startWebhook();
    // The token comes in through Set Up. GITHUB_API_URL stays, so only the double is ever asked.
    const env = { ...project.env };
    delete env.GITHUB_TOKEN;
    window = await openWindow({ folder: project.dir, env });
    await window.openActivity('tflo');
  });
  after(async () => {
    await window?.close();
    await webhook?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('is set up on GitHub Issues, with one question for each switch', async () => {
    const { quickInput } = window;
    await pulls().waitFor();
    // A view draws only the rows that it has room for.
    await window.toggleView('Board');
    await shows(pulls(), /no pass here yet/);
    await window.screenshot('conductor-welcome');
    await window.runCommand('tflo: Set Up');
    await quickInput.pick('GitHub Issues');
    await quickInput.pick('Paste a token');
    await quickInput.answer('Paste a token that may write', project.github.token);
    await quickInput.pick('Keep "command"');
    await setUpQuestion('Set up the conductor', 'creates its labels');
    await setUpQuestion('start work on new issues', /^No/);
    await setUpQuestion('merge pull requests', /^Yes/);
    await window.notification('tflo is set up').waitFor();
    const { tracker, conductor } = JSON.parse(project.read('tflo.json'));
    assert.deepEqual(
      [tracker, conductor],
      [{ kind: 'github' }, { dispatch: false, merge: true, triageFrom: 2 }],
    );
    assert.match(JSON.stringify([...project.github.labels]), /merge-ready/);
    await window.clearNotifications();

    await window.runCommand('tflo: Store a Webhook Address');
    await quickInput.pick('engineering');
    await quickInput.answer("webhook's address", 'not an address');
    await quickInput.answer('Give an https address', webhook.url);
    await mentions(/engineering webhook is stored/);
  });

  it('previews a pass, and then takes a labelled issue to a pull request', async () => {
    project.github.label(1, 'agent');
    const writes = project.writes().length;
    await window.runCommand('tflo: Preview a Sync');
    await shows(
      window.page.locator('.editor-instance .view-lines'),
      /Nothing was changed.*Issue #1, A name.*agent/,
    );
    await shows(pulls(), /(just now|min ago).*No pull request is open/);
    await window.screenshot('conductor-preview');
    assert.deepEqual([project.writes().length, project.calls()], [writes, []]);

    await window.runCommand('tflo: Sync');
    await window.notification('Opened pull request #2').waitFor();
    await mentions(/Sync: \d+ decisions/);
    await shows(pulls(), /Read (just now|\d+ min ago).*#2 .*Review ?no approval yet.*Checks ?passed/);
    await shows(window.ticketRow(/^#1/), asText);
    await isInert(window.page.locator('.part.sidebar, .notifications-toasts'));
    await window.screenshot('conductor-pull');
    await window.clearNotifications();
  });

  it('follows a pass of the CLI, and shows its review as work that ends in a comment', async () => {
    await project.settle();
    await window.ticketRow(/^review-pr-2: .*, commented$/).click();
    await shows(panel().locator('.stages'), /^Read Review Comment Posted$/);
    await window.screenshot('conductor-dispatch');
  });

  it("reworks from the pull request's row", async () => {
    project.github.review(2, { state: 'CHANGES_REQUESTED', body: 'Spell the number out.' });
    await window.runCommand('tflo: Refresh Pull Requests');
    await window.pullRow('Review, changes requested').waitFor();
    await window.clickInline(window.pullRow(/^#2/), 'Rework');
    await shows(window.statusBar, /^#1 rework 1, implementing 1\/3$/);
    assert.match((await project.called('developer', 2)).prompt, /Spell the number out/);
    await window.screenshot('conductor-rework');
    project.release();
    await window.ticketRow(/^#1 .*pull request #2, rework 1 pushed$/).waitFor();
    await window.pullRow('Reworks, 1 of 3').waitFor();
    assert.equal(await window.notification('Opened pull request').count(), 0);
  });

  it('conducts from the status bar, and announces an escalation', async () => {
    project.setConductor({ merge: true, triageFrom: 2, passMinutes: 0.02 });
    await window.runCommand('tflo: Conduct');
    await shows(window.conductorBar, /^conducting$/);
    await shows(pulls(), /Conducting here/);
    // The item moves when one beside it comes or goes, so a click can miss it.
    await eventually('the channels', async () => {
      await window.conductorBar.click();
      return window.page.getByRole('tab', { name: /tflo channels/ }).isVisible();
    });
    await shows(panel().locator('.facts'), /conducting.*It merges what is approved and green/);

    const files = { 'names/9.txt': 'first\n' };
    const clash = project.openByHand('clash', files, { title: hostile });
    project.github.label(clash, 'merge-ready');
    const told = window.notification('The conductor needs you');
    await shows(told, asText);
    await isInert(told);
    await shows(panel().locator('.feed .escalation'), asText);
    await isInert(panel());
    await window.pullRow(/^It is held by needs-human/).waitFor();
    await shows(window.pullRow(/^#3/), asText);
    await isInert(pulls());
    await window.screenshot('conductor-escalation');
    await eventually('the webhook', () => webhook.messages.some(({ text }) => text.includes(`#${clash}`)));
    await window.clearNotifications();
  });

  it('merges what is approved, and is offered again after a reload', async () => {
    project.approve(2);
    await window.ticketRow(/^#1 .*pull request #2 merged$/).waitFor();
    assert.equal(project.onBase('names/1.txt'), 'one');
    await shows(panel().locator('.feed li'), /Pull request #2, .*merged\./);
    await window.pullRow(/^#2/).waitFor({ state: 'detached' });
    await panel()
      .getByRole('button', { name: /^Operations/ })
      .click();
    await panel()
      .getByRole('list', { name: /^Operations/ })
      .waitFor();
    await window.screenshot('conductor-operations');

    await window.reload();
    await panel()
      .getByRole('list', { name: /^Operations/ })
      .waitFor();
    await window.clickIn(window.notification('stopped when the window closed'), 'Conduct');
    await shows(window.conductorBar, /^conducting$/);
    await window.clickIn(panel(), 'Stop Conducting');
    await window.conductorBar.waitFor({ state: 'hidden' });
    assert.equal(await window.notification('conductor has stopped').count(), 0);
  });

  it('shows a conductor that the CLI runs, until its process dies', async () => {
    const conducting = project.spawn('conduct');
    await shows(window.conductorBar, /^conducting elsewhere$/);
    await shows(pulls(), /The CLI or another window is conducting/);
    await shows(panel().locator('.facts'), /^conducting elsewhere/);
    assert.equal(await panel().locator('vscode-button').count(), 0);
    conducting.child.kill('SIGKILL');
    await window.conductorBar.waitFor({ state: 'hidden' });
  });
});
