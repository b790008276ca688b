// The Board, the Tickets view and Problems on the packaged extension, with cards and an agent that write markup.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeProject } from '../helpers/project.js';
import { eventually, git } from '../helpers/scratch.js';
import { ownPrograms } from './support/programs.js';
import { appears, keepEvidence, openWindow, shows } from './support/window.js';

const markup = '[a](command:x) $(zap) <img src=x> \u001b[31m**b**';
/** As a person reads it: without the terminal escape, and with nothing taken for markup. */
const asText = /\[a\]\u200b?\(command:x\) \$\u200b?\(zap\) <img src=x> \*\*b\*\*/;

const cards = [
  { id: '1', title: markup, labels: [markup], criteria: ['2 + 3 gives 5'] },
  ...['Two', 'Three', 'Four'].map((title, index) => ({ id: String(index + 2), title })),
];

const fix = (mark) => ({ 'add.js': `// Try ${mark}\nmodule.exports = (a, b) => a + b;\n` });
const finding = { severity: 'high', file: 'add.js', line: 2, problem: markup };
const script = [1, 2, 3].flatMap((call) => [
  { role: 'developer', ticket: '1', call, write: fix(call), holds: true, answer: { summary: markup } },
  { role: 'reviewer', ticket: '1', call, answer: { findings: [finding] } },
]);

/** For what takes a whole cycle or more. */
const patiently = { timeout: 200_000 };

describe('the views', function () {
  this.timeout(240_000);
  let project;
  let programs;
  let window;
  const card = (id) => window.boardRow(new RegExp(`#${id} `));
  const problems = () => window.page.locator('.markers-panel');

  async function showsAsText(locator) {
    await shows(locator, asText);
    const made = locator.locator('img, strong, .codicon-zap, [href="command:x"], [data-href="command:x"]');
    assert.equal(await made.count(), 0);
  }

  /** A repaint closes a tooltip. */
  async function tooltipShowsAsText(locator) {
    const tooltip = window.page.locator('.monaco-hover:visible');
    await eventually('a tooltip', async () => {
      await window.page.mouse.move(700, 20);
      await locator.hover({ position: { x: 60, y: 10 } });
      return tooltip
        .filter({ hasText: asText })
        .waitFor({ timeout: 3000 })
        .then(
          () => true,
          () => false,
        );
    });
    await showsAsText(tooltip);
    await window.page.mouse.move(700, 20);
  }

  before(async () => {
    const lists = ['To-Do', 'In-Progress', 'In Review', markup];
    project = await makeProject({ online: true, cards, lists, script });
    // code-server keeps GITHUB_TOKEN from its extensions.
    programs = ownPrograms({ ...project.env, GH_TOKEN: project.github.token });
    // Without the editor's own git extension, any run of git is tflo's.
    const settings = { 'git.enabled': false, 'remote.autoForwardPorts': false };
    window = await openWindow({ folder: project.dir, env: programs.env, settings });
  });
  after(async () => {
    await window?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('run no git and make no request until one is shown', async () => {
    await window.statusBar.getByText('tflo idle').waitFor(patiently);
    await window.runCommand('tflo: Show Output');
    await window.page.locator('.output-view').waitFor();
    const { trello, github, dir } = project;
    assert.deepEqual([programs.gitRunsIn(dir), trello.requests, github.requests], [[], [], []]);
    await window.openActivity('tflo');
    await shows(window.view('Tickets'), /No ticket has been started/);
    await window.toggleView('Pull requests');
    await card(4).waitFor();
  });

  it("show a ticket's title and labels, and a list's name, as text", async () => {
    await showsAsText(card(1).locator('.label-name'));
    await showsAsText(card(1).locator('.label-description'));
    await showsAsText(window.boardRow(/^\[a\]/));
    await tooltipShowsAsText(card(1));
  });

  it('reorder and move the tickets that are dragged', async () => {
    await window.drag(card(4), card(2));
    await window.boardShows(/1\. #1 .* 2\. #4 .* 3\. #2 .* 4\. #3 /);
    await window.drag(card(4), window.boardRow(/^In Review/));
    await window.boardShows(/3\. #3 .*In Review ?1 #4 /);
    assert.equal(project.trello.card('4').list, 'In Review');
  });

  it('move the selected ticket from the palette, and offer what applies to it then', async () => {
    await card(4).click();
    await window.runCommand('tflo: Move to List');
    await showsAsText(window.quickInput.rows);
    await window.quickInput.pick('To-Do');
    await window.boardShows(/To-Do ?4 /);
    await window.runCommand('tflo: Move to Top');
    await window.boardShows(/1\. #4 .* 2\. #1 /);
    assert.ok((await window.listCommands('tflo: Run')).includes('tflo: Run Selected Tickets as a Loop'));
  });

  it('keep the board in sight while the tracker cannot be reached', async () => {
    project.trello.fault({ answer: 'drop', times: Infinity });
    await window.runCommand('tflo: Refresh');
    await window.boardShows(/Offline: this is the board as it was at .*1\. #4 /);
    project.trello.clearFaults();
    await window.runCommand('tflo: Refresh');
    await window.view('Board').getByText('Offline').waitFor({ state: 'hidden' });
    await window.toggleView('Board');
  });

  it("list the files that the CLI's agent is changing, and open one's diff against the base", async () => {
    project.run('start --pick 1');
    await project.called('developer');
    await window.ticketRow('Build, running').waitFor();
    await showsAsText(window.ticketRow(/^#1 /));
    await tooltipShowsAsText(window.statusBar);
    await window.ticketRow('Changed files').click();
    await window.ticketRow('add.js, +2 −1').click();
    await shows(window.page.locator('.tab.active'), /add\.js \(#1, modified\)/);
    await shows(window.page.locator('.monaco-diff-editor'), /a - b.*Try 1.*a \+ b/);
  });

  it("go on showing the CLI's ticket, and open its artifacts, after git clean", async () => {
    git(project.dir, 'clean', '-fdxq');
    await window.ticketRow(/^Brief/).click();
    await shows(window.page.locator('.editor-instance .view-lines'), /add\(\) adds/);
    await window.ticketRow('Build, running').waitFor();
    // The next test shows that the views still follow the journal, with nothing to restore the folder first.
    git(project.dir, 'clean', '-fdxq');
  });

  it("put the gate's findings in Problems, at their lines and as text", async () => {
    await window.ticketRow('Changed files').click();
    project.release();
    await window.notification('#1 needs an answer').waitFor(patiently);
    await shows(window.activity('tflo').locator('.badge'), /^1$/);
    await showsAsText(window.ticketRow(/^Gate 3, failed/));
    await window.ticketRow(/^Implement/).click();
    await tooltipShowsAsText(window.ticketRow(/^Build/));
    await window.runCommand('View: Focus Problems (Errors, Warnings, Infos)');
    await showsAsText(problems());
    await shows(problems(), /add\.js.* high: .*tflo #1.*review.*Ln 2,/);
    assert.equal(
      await problems()
        .getByRole('treeitem', { name: /high: / })
        .count(),
      1,
    );
  });

  it("take the answer to the CLI's question, and clear the findings once they no longer hold", async () => {
    const { token } = project.trello;
    project.setScript([{ role: 'developer', write: fix(4), answer: { summary: `${markup} ${token}` } }]);
    await window.clickInline(window.ticketRow(/^#1 /), 'Answer');
    await window.quickInput.pick('Try again');
    await window.quickInput.answer('It may be empty', '');
    await window.notification('Opened pull request').waitFor(patiently);
    await showsAsText(window.notification('Opened pull request'));
    await shows(problems(), /No problems/);
    await window.activity('tflo').locator('.badge').waitFor({ state: 'hidden' });
  });

  it("write the agent's words to the output channel, without a token or an escape", async () => {
    const scratch = path.dirname(project.env.HOME);
    const logs = () =>
      readdirSync(scratch)
        .filter((name) => name.startsWith('u-'))
        .flatMap((name) => readdirSync(path.join(scratch, name), { recursive: true, withFileTypes: true }))
        .filter(({ name }) => name === 'tflo.log')
        .map(({ parentPath, name }) => readFileSync(path.join(parentPath, name), 'utf8'));
    const log = await eventually('the log', () => logs().find((text) => text.includes('**b** [redacted]')));
    assert.match(log, asText);
    assert.ok(!log.includes(project.trello.token) && !log.includes('\u001b'));
  });

  it('run the selected tickets as a loop, and announce when it has finished', async () => {
    project.setScript([]);
    await window.clearNotifications();
    await window.toggleView('Board');
    // The view reads the board again when it is opened, and the editor drops a click on a row that it is replacing.
    await window.boardShows(/In Review ?1 /);
    const board = window.view('Board');
    const loop = board
      .locator('.pane-header')
      .getByRole('button', { name: 'Run Selected Tickets as a Loop' });
    await eventually('two selected cards', async () => {
      await card(3).click();
      await card(2).click({ modifiers: ['ControlOrMeta'] });
      return (await appears(loop)) && (await board.getByRole('treeitem', { selected: true }).count()) === 2;
    });
    await loop.click();
    await window.notification('The loop has stopped, with 2 pull requests').waitFor(patiently);
    await window.boardShows(/To-Do ?1 1\. #4 .*In Review ?3 /);
    assert.deepEqual(
      project.github.pulls.slice(1).map(({ head }) => head),
      ['2-two', '3-three'],
    );
  });
});
