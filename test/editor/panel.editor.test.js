// The panel, on the packaged extension. The CLI drives the tickets, one into each state.
import assert from 'node:assert/strict';
import path from 'node:path';
import { closeProjects, makeProject, sumTests, wrongFix } from '../helpers/project.js';
import { addFinished, appendToJournal, lengthenJournal } from '../helpers/journals.js';
import { eventually, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { panelOf, themes } from './support/panel.js';
import { keepEvidence, openWindow, shows } from './support/window.js';

const hostile = '[Go](command:workbench.action.showCommands) $(zap) <img src=x> \u001b[31m**red**';
const asText = /\[Go\]\(command:workbench.action.showCommands\) \$\(zap\) <img src=x> \*\*red\*\*/;
/** For a wait that spans several of a ticket's steps. */
const workMs = 240_000;
const note = 'Add them, do not multiply.';

const [done, escalated, failed, running, offline] = ['1', '2', '3', '4', '5'];
const titles = ['Sums are wrong', 'Totals are multiplied', 'Sums of nothing', hostile, 'Sums of cents'];
const cards = titles.map((title, index) => ({
  id: `${index + 1}`,
  title,
  list: 'To-Do',
  criteria: ['2 + 3 gives 5'],
}));
const wrong = [1, 2, 3].map((call) => ({
  ticket: escalated,
  role: 'developer',
  call,
  write: wrongFix(call),
}));
const script = [
  ...wrong,
  {
    ticket: done,
    role: 'developer',
    write: { 'add.js': 'module.exports = (a, b) => a + b;\n', 'test.js': sumTests([2, 0, 2], [2, 3, 5]) },
  },
  { ticket: running, role: 'clarifier', answer: { objective: hostile } },
  { ticket: running, role: 'developer', call: 1, write: wrongFix(), answer: { summary: hostile } },
];
/** Goes before the agent. In place of one ticket's second build, it says what the test puts in `said`, and never ends. */
const relay = `const { existsSync, readFileSync, rmSync } = require('node:fs');
const { TFLO_TICKET, TFLO_ROLE, TFLO_ATTEMPT } = process.env;
const file = require('node:path').join(__dirname, 'said');
if ([TFLO_TICKET, TFLO_ROLE, TFLO_ATTEMPT].join() === '${running},developer,2') {
  const timer = setInterval(() => {
    if (!existsSync(__filename)) clearInterval(timer);
    const said = existsSync(file) ? readFileSync(file, 'utf8') : '';
    if (!said.endsWith('\\n')) return;
    rmSync(file);
    process.stdout.write(said);
  }, 100);
} else {
  process.argv.splice(1, 1);
  import(require('node:url').pathToFileURL(process.argv[1]));
}
`;

describe('the panel in VS Code', function () {
  this.timeout(2 * workMs);
  let project;
  let window;
  let panel;
  let driver;
  let waiter;
  let lift;
  let relayFolder;
  const lines = () => panel.locator('.timeline .line');
  const filter = () => panel.locator('.filters input');
  const hasFocus = (locator) =>
    locator.evaluate((node) => node.ownerDocument.hasFocus() && node.matches(':focus-within'));

  /** What axe finds and what is too wide, in each theme, wide and at 400 pixels. It leaves a picture of each. */
  async function faultsIn(states) {
    const { page } = window;
    const size = await page.evaluate('({ width: innerWidth, height: innerHeight })');
    const found = [];
    const widthOf = (key) => panel.evaluate((body, name) => body.parentElement[name], key);
    async function inspect(setting) {
      for (const [state, show] of Object.entries(states)) {
        await show();
        found.push(...(await panel.violations()).map((line) => `${state}, ${setting}: ${line}`));
        if ((await widthOf('scrollWidth')) > (await widthOf('clientWidth')))
          found.push(`${state}, ${setting}: too wide`);
        await window.screenshot(`panel ${setting} ${state}`);
      }
    }
    for (const theme of Object.keys(themes)) {
      await panel.useTheme(theme);
      await inspect(`${theme} wide`);
      await page.setViewportSize({ ...size, width: 448 });
      await eventually('a narrow panel', async () => (await widthOf('clientWidth')) <= 400);
      await inspect(`${theme} narrow`);
      await page.setViewportSize(size);
      await eventually('a wide panel', async () => (await widthOf('clientWidth')) > 400);
    }
    return found;
  }

  const ticketWith =
    (id, ...selectors) =>
    async () => {
      await panel.showTicket(id);
      for (const selector of [...selectors, '.line']) await panel.locator(selector).first().waitFor();
    };
  const pageWith = (name, selector) => async () => {
    await panel.showPage(name);
    await panel.locator(selector).first().waitFor();
  };
  const sent = (message, selector) => async () => {
    await panel.receive(message);
    await panel.locator(selector).waitFor();
  };

  before(async () => {
    project = await makeProject({ online: true, cards, script });
    relayFolder = scratchFolder('relay');
    writeFiles(relayFolder, { 'relay.cjs': relay });
    const { agent } = JSON.parse(project.read('tflo.json'));
    const command = agent.command.toSpliced(1, 0, path.join(relayFolder, 'relay.cjs'));
    project.setSettings({ agent: { ...agent, command } });
    window = await openWindow({ folder: project.dir, env: project.env });
    panel = panelOf(window);
    // A notification would lie over the page.
    await window.runCommand('Notifications: Toggle Do Not Disturb Mode');
  });
  after(async () => {
    // The relay ends with its ticket's pause.
    driver?.child.kill('SIGINT');
    await driver;
    await window?.close();
    await closeProjects();
  });
  keepEvidence(() => window);

  it('says what to do before there is a ticket', async () => {
    await window.runCommand('tflo: Show Overview');
    await shows(panel.locator('h1'), /^No ticket has been started here yet$/);
    await panel.showPage('Tickets');
    await shows(panel.locator('.blank'), /No ticket has been started .* Start a Ticket Try the Demo$/);
    await window.runCommand('View: Toggle Primary Side Bar Visibility');
  });

  it('shows the activity of a ticket that the CLI drives, with hostile text as text and no token', async () => {
    await project.expect(0, `start --pick ${done}`);
    await project.expect(0, `triage --yes --pick ${failed}`);
    await project.expect(0, `abort --yes ${failed}`);
    driver = project.spawn(`start --pick ${running}`);
    await eventually('the second build', () => driver.printed().includes('attempt 2 of 3'), workMs);
    await panel.showTicket(running);
    await shows(panel.locator('.retry.live'), /Retry 1 of 2/);
    await shows(panel.locator('[aria-current=step]'), /Implement ?Build, attempt 2 of 3/);
    for (const [said, shown] of [
      ['Reading add.js', /Reading add\.js$/],
      [`The token is ${project.github.token}`, /The token is \[redacted\]$/],
      [hostile, asText],
    ]) {
      writeFiles(relayFolder, { said: `${said}\n` });
      await shows(panel.locator('.activity .live li:last-child'), shown);
    }
    assert.ok(!project.stored(`tickets/${running}/logs/activity.json`).includes(project.github.token));
    await filter().fill('zap');
    for (const part of ['h1', '.steps li', '.line']) await shows(panel.locator(part), asText);
    assert.equal(await panel.locator('a, img, .codicon-zap').count(), 0);
    await filter().fill('');
  });

  it('charts finished and unfinished tickets, and never shows an unknown cost as zero', async () => {
    const model = project.journal(done).at(-1);
    addFinished(project, model, '11', { usage: { usd: 1.5 }, activeMs: 240_000, fate: 'merged' });
    addFinished(project, model, '12', { usage: { usd: 0.5 }, activeMs: 90_000, unreported: ['usd'] });
    addFinished(project, model, '13', {
      usage: { usd: 2 },
      activeMs: 600_000,
      judgedAttempts: 2,
      work: { title: hostile },
    });
    await panel.showPage('Overview');
    await shows(panel.locator('.figures'), /Delivered 80% 4 of 5 .*Cost ≥ \$4\.00 unknown for 3 of 6/);
    await shows(panel.locator('tbody tr'), /^#4 .* Unfinished 1 /);
    await shows(panel.locator('.bars'), /^Merged 1 Pull request 3 Aborted 1$/);
    await shows(panel.locator('.bars'), /^1 attempt 3 2 attempts 1 3 attempts 0/);
    assert.deepEqual(await panel.locator('td:last-child').allInnerTexts(), [
      'unknown',
      'unknown',
      'unknown',
      '$2.00',
      '≥ $0.50',
      '$1.50',
    ]);
    assert.equal(await panel.locator('[aria-label=Cost] .plot rect').count(), 3);
    await shows(panel.locator('tbody th'), asText);
  });

  it('says that a service is out of reach, and leads from any page to a question', async () => {
    lift = project.github.fault('POST .*/pulls', '500', { times: Infinity });
    waiter = project.run(`start --pick ${offline}`);
    await eventually('the wait', () => waiter.printed().includes('Waiting until'), workMs);
    await panel.showTicket(offline);
    await shows(panel.locator('.advice.offline'), /try again by itself.*GitHub answered 500/);
    // Last, as nothing is claimed while a question is open.
    await project.expect(3, `start --pick ${escalated}`);
    await window.clickIn(panel.locator('.elsewhere'), `Go to #${escalated}`);
    await shows(panel.locator('.question'), /failed the gate 3 times/);
    await panel.locator('.elsewhere').waitFor({ state: 'detached' });
    await shows(panel.locator('.by-tflo'), /in a clean worktree checks 0 of 1 check passed/);
    await shows(panel.locator('.unshown li'), /^tests-kept, .*review Not reached/);
  });

  it('shows the screenshots that differ side by side', async () => {
    const stored = `tickets/${done}/gate/1`;
    const proof = JSON.parse(project.stored(`${stored}/proof.json`));
    const pair = { page: '/cart', width: 'desktop', before: 'gate/1/a.png', after: 'gate/1/b.png' };
    const screenshots = [
      { ...pair, differs: true },
      { ...pair, page: '/about', differs: false },
    ];
    const picture = await window.page.screenshot();
    writeFiles(path.join(project.memory, stored), {
      'a.png': picture,
      'b.png': picture,
      'proof.json': JSON.stringify({ ...proof, screenshots }),
    });
    await panel.showTicket(done);
    await shows(
      panel.locator('.screenshots'),
      /^Screenshots Before: \/cart, desktop After: \/cart, desktop$/,
    );
    const pictures = await panel.locator('.screenshots img').evaluateAll(async (images) => {
      await Promise.all(images.map((image) => image.decode()));
      return images.map((image) => image.getBoundingClientRect().toJSON());
    });
    assert.equal(pictures[0].top, pictures[1].top);
    assert.ok(pictures[0].right <= pictures[1].left);
    await panel.locator('.screenshots').scrollIntoViewIfNeeded();
    await window.screenshot('panel screenshots');
  });

  it('passes axe on each page and in each state, in every theme, and fits into 400 pixels', async () => {
    const message = { key: 'k', channel: 'engineering', at: new Date(), text: hostile, isEscalation: true };
    writeFiles(project.memory, {
      'conductor/channels/engineering.jsonl': `${JSON.stringify({ ...message, url: 'https://example.com/1' })}\n`,
    });
    const blank = { type: 'nothing', title: 'No ticket', message: 'None yet.', offers: ['start', 'demo'] };
    const faults = await faultsIn({
      offline: ticketWith(offline, '.advice.offline'),
      running: ticketWith(running, '.activity .live', '.proof'),
      escalated: ticketWith(escalated, '.question', '.leg.middle.live', '.verdict.failed'),
      failed: ticketWith(failed, '.state.failed'),
      done: ticketWith(done, '.verdict.done'),
      overview: pageWith('Overview', '.plot'),
      channels: pageWith('Channels', '.feed .escalation'),
      empty: sent(blank, '.blank .buttons'),
      loading: sent({ type: 'loading' }, '.loading'),
    });
    assert.deepEqual(faults, []);
    await project.expect(0, `pause ${offline}`);
    await waiter;
    lift();
  });

  it('keeps what tflo ran apart from what a model judged, and a link opens the code', async () => {
    await panel.showTicket(done);
    await panel.locator('.commands summary').click();
    await shows(
      panel.locator('.by-tflo'),
      /checks 1 of 1 .*node test\.js on the commit: exit 0.*passes with it 2 \+ 3/,
    );
    await shows(panel.locator('.by-model'), /review .*Acceptance criteria .*2 \+ 3 gives 5/);
    const [{ file, line }] = JSON.parse(project.stored(`tickets/${done}/proof.json`)).criteria;
    const link = panel.locator('.by-model .place').first();
    await shows(link, new RegExp(`^${file}:${line}$`));
    await link.click();
    await window.page.locator('.tab.active', { hasText: file }).waitFor();
    await shows(window.statusBarItem('status.editor.selection'), new RegExp(`^Ln ${line},`));
    await window.runCommand('View: Close Editor');
  });

  it('has a content security policy that denies by default, and each side ignores a message that is not its own', async () => {
    const blocked = await panel.evaluate(async (body) => {
      const page = body.ownerDocument;
      const directives = new Set();
      const all = new Promise((resolve) =>
        page.addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
          if (directives.add(effectiveDirective).size === 3) resolve([...directives].sort());
        }),
      );
      page.head.append(Object.assign(page.createElement('script'), { text: 'document.title = "ran"' }));
      page.createElement('img').src = URL.createObjectURL(new Blob());
      await fetch('data:,').catch(() => undefined);
      return all;
    });
    assert.deepEqual(blocked, ['connect-src', 'img-src', 'script-src-elem']);

    const target = { folder: project.dir, id: done };
    await panel.receive({ type: 'ticket', ticket: { target, title: 'Not a ticket' } });
    await panel.receive({ type: 'activity', target, activity: [{ at: '', text: 'A sound message' }] });
    await shows(panel.locator('.activity'), /A sound message/);
    await shows(panel.locator('h1'), /^#1 Sums are wrong$/);

    // The page sends whatever it is made to show, so a made-up proof gives a link that the real one lacks.
    const proof = {
      pass: true,
      isPast: false,
      verdict: '',
      about: '',
      ran: [],
      judged: [],
      unshown: [],
      criteria: [],
      redToGreen: [],
      challenges: [],
      pointers: [],
    };
    const exceptions = [{ status: 'noted', text: 'Made up', place: { file: 'tflo.json', line: 1 } }];
    const words = { tag: '#1', title: '', type: '', branch: '', base: '', state: '', mood: 'done' };
    const lists = { stages: [], steps: [], actions: [], artifacts: [] };
    const question = { key: '', question: '', why: '', confidence: 'low', options: [] };
    await panel.receive({
      type: 'ticket',
      ticket: { target, ...words, ...lists, question, proof: { ...proof, exceptions } },
    });
    await panel.locator('.place', { hasText: 'tflo.json' }).click();
    await panel.locator('vscode-textarea').evaluate((node) => {
      node.value = 'x'.repeat(10_001);
      node.dispatchEvent(new Event('input'));
    });
    await window.clickIn(window.webview(), 'Send Answer');
    await window.runCommand('tflo: Show Output');
    const output = window.page.locator('.part.panel .view-lines');
    await shows(output, /a place that the proof does not name.*not one of its own/);
    assert.equal(await window.page.locator('.tab', { hasText: 'tflo.json' }).count(), 0);
    await window.runCommand('View: Toggle Panel Visibility');
  });

  it('keeps its page, its filter and a half-written answer over a reload', async () => {
    await panel.showTicket(escalated);
    await panel.locator('.filters select').selectOption('problem');
    await filter().fill('GATE');
    await shows(panel.locator('#log'), /^Log 3 of \d+ lines$/);
    await panel.locator('textarea').fill('Add them');
    await panel.showPage('Overview');
    await panel.locator('.plot').first().waitFor();
    await window.reload();
    await shows(panel.locator('h1'), /^Overview/);
    await panel.showPage('Tickets');
    await shows(panel.locator('#log'), /^Log 3 of \d+ lines$/);
    assert.deepEqual(
      [await filter().inputValue(), await panel.locator('textarea').inputValue()],
      ['GATE', 'Add them'],
    );
  });

  it('takes an answer by keyboard alone', async () => {
    const { keyboard } = window.page;
    const tabTo = (what, locator) =>
      eventually(`the focus on ${what}`, async () => (await hasFocus(locator)) || keyboard.press('Tab'));
    await eventually('the focus in the panel', async () => {
      const isInside = await panel.evaluate((body) => body.ownerDocument.hasFocus());
      return isInside || keyboard.press('ControlOrMeta+1');
    });
    await tabTo('the options', panel.locator('[role=radiogroup]'));
    await keyboard.press('ArrowDown');
    await shows(panel.locator('.option:has(:checked)'), /Plan again/);
    await keyboard.press('ArrowUp');
    await tabTo('the note', panel.locator('vscode-textarea'));
    await keyboard.press('ControlOrMeta+A');
    await eventually('the old note to be selected', () =>
      panel.locator('textarea').evaluate((node) => node.selectionEnd > node.selectionStart),
    );
    await keyboard.type(note);
    await tabTo('the button', panel.locator('.question vscode-button'));
    await keyboard.press('Enter');
    await panel.locator('.question').waitFor({ state: 'detached' });
    const builds = () => project.calls('developer').filter(({ ticket }) => ticket === escalated);
    const { prompt } = await eventually('the next build', () => builds()[3], workMs);
    assert.ok(prompt.includes(note));
  });

  it('renders only the visible rows of 100,000, and follows new ones only from the end', async () => {
    lengthenJournal(project, done, 100_000);
    await panel.showTicket(done);
    await panel.rowInSight('Note 100000');
    appendToJournal(project, done, 'A new line');
    await panel.rowInSight('A new line');

    await panel.scrollLogTo(50_001);
    await panel.rowInSight('Note 50001');
    assert.ok((await lines().count()) <= 22);
    appendToJournal(project, done, `A long line ${'and more '.repeat(200)}to its end`);
    await shows(panel.locator('#log'), /100,002 lines/);
    await panel.rowInSight('Note 50001');

    await panel.locator('.timeline').press('Home');
    await shows(panel.locator('.whole-line'), /^Line 1 /);
    await panel.locator('.timeline').press('End');
    await shows(panel.locator('.whole-line'), /and more to its end$/);
    assert.deepEqual(await panel.violations(), []);
  });

  it('filters the whole journal by text, kind and phase', async () => {
    await filter().fill('note 4321');
    await shows(panel.locator('#log'), /^Log 20 of 100,002 lines$/);
    await filter().fill('note 7000');
    await panel.locator('.filters select').selectOption('problem');
    await shows(panel.locator('#log'), /^Log 11 of/);
    await panel.locator('.filters select').selectOption('verifying');
    await shows(panel.locator('.log'), /No line passes the filter/);
    await filter().fill('');
    await shows(lines(), /passed/);
  });
});
