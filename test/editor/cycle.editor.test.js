// The main job, on the packaged extension: a Trello card becomes a GitHub pull request.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists } from '../../src/support/files.ts';
import { eventually, git, writeFiles } from '../helpers/scratch.js';
import { openShop, rightFix } from './support/shop.js';
import { keepEvidence, openWindow, shows } from './support/window.js';

const note = 'It is a percentage, not an amount.';
const hostileTitle = '[Go](command:workbench.action.showCommands) $(zap) <img src=x> \u001b[31m**red**';
/** As a person reads it: without the terminal escape, and with nothing taken for markup. */
const hostileText =
  /\[Go\]\u200b?\(command:workbench.action.showCommands\) \$\u200b?\(zap\) <img src=x> \*\*red\*\*/;

const cards = [
  { id: '41', title: 'Totals ignore the discount', labels: ['bug'], criteria: ['10% off 200 gives 180'] },
  { id: '42', title: 'Coupons take off too little', labels: ['bug', 'checkout'] },
  { id: '43', title: hostileTitle },
  { id: '44', title: 'Add gift wrapping', labels: ['blocked'] },
];

async function filesHolding(folders, secrets) {
  const entries = folders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }));
  const found = [];
  for (const { parentPath, name } of entries.filter((entry) => entry.isFile())) {
    // A lock or a temporary file may go between the listing and the reading.
    const content = await ifExists(readFile(path.join(parentPath, name)));
    if (secrets.some((secret) => content?.includes(secret))) found.push(path.join(parentPath, name));
  }
  return found;
}

/** A browser asks its server for a key as it saves secrets. Of three saves in a row, the second now lands last. */
function reorderSecretSaves(page) {
  let asked = 0;
  return page.route('**/mint-key', async (route) => {
    await sleep(++asked === 2 ? 1500 : 500);
    await route.continue();
  });
}

describe('a ticket in VS Code', function () {
  this.timeout(240_000);
  let shop;
  let window;
  const panel = () => window.webview();
  const backgroundOf = (locator) =>
    locator.evaluate((node) => node.ownerDocument.defaultView.getComputedStyle(node).backgroundColor);
  const journal = (id) =>
    readFileSync(path.join(shop.dir, `_bmad/memory/tflo/tickets/${id}/transitions.jsonl`), 'utf8')
      .trim()
      .split('\n')
      .map(JSON.parse);

  before(async () => {
    shop = await openShop({
      cards,
      isRight: (prompt) => !prompt.includes('Title: Coupons') || prompt.includes(note),
    });
    window = await openWindow({ folder: shop.dir, env: shop.env });
    await reorderSecretSaves(window.page);
  });
  after(async () => {
    await window?.close();
    await shop?.close();
  });
  keepEvidence(() => window);

  it('is set up beside the settings and comments that are there', async () => {
    const { quickInput } = window;
    await window.openActivity('tflo');
    // A bare folder as the remote does not say that the forge is GitHub.
    writeFiles(shop.dir, {
      'tflo.json': '{\n  // Ours.\n  "forge": { "kind": "github", "repo": "acme/shop" }\n}\n',
    });
    await window.runCommand('tflo: Set Up');
    await quickInput.pick('Trello');
    await quickInput.answer('Paste your Trello API key', shop.trello.key);
    await quickInput.answer('paste the token', shop.trello.token);
    await quickInput.pick('Sample shop');
    await quickInput.pick('Use these lists');
    await quickInput.pick('Paste a token');
    await quickInput.answer('Paste a token that may write', shop.github.token);
    await quickInput.pick('Claude Code');
    await quickInput.item('npm test').waitFor();
    await window.clickIn(quickInput.widget, 'OK');
    await quickInput.pick('No conductor');
    await window.notification('tflo is set up').waitFor();

    const written = readFileSync(path.join(shop.dir, 'tflo.json'), 'utf8');
    assert.deepEqual(JSON.parse(written.replace('// Ours.', '')), {
      forge: { kind: 'github', repo: 'acme/shop' },
      tracker: { kind: 'trello', board: shop.trello.shortLink },
      agent: { kind: 'claude' },
      checks: { test: 'npm test -- --test-reporter=tap' },
    });
    await window.clearNotifications();
  });

  it('shows the ranked board, and only the commands that apply', async () => {
    await window.boardRow('2. #42 Coupons take off too little, bug · checkout').waitFor();
    await window.boardRow(/#44 .*skipped/).hover();
    await shows(window.page.locator('.monaco-hover'), /Skipped: .*blocked/);
    await window.boardRow(/#41/).hover();
    await shows(window.page.locator('.monaco-hover'), /Rank 1.*\+\d for its place in the list/);
    await window.screenshot('board');
    await shows(window.statusBar, /^tflo idle$/);
    const offered = await window.listCommands('tflo: ');
    assert.ok(offered.includes('tflo: Start'));
    assert.deepEqual(
      offered.filter((title) => /Pause|Abort|Resume|Answer|Verify/.test(title)),
      [],
    );
  });

  it('takes the top card to a pull request, and the views follow each phase', async () => {
    const [goOnBuilding, goOnPushing] = ['developer', 'push'].map(shop.hold);
    await window.runCommand('tflo: Start');
    await window.ticketRow('Build, running').waitFor();
    // Not sooner: the build waits until the checks have run on the base.
    const goOnChecking = shop.hold('check');
    await shows(window.statusBar, /^#41 implementing 1\/3$/);
    await window.ticketRow(/#41 .*implementing 1\/3/).waitFor();
    await window.boardShows(/In-Progress ?1 #41/);
    await window.statusBar.click();
    await shows(panel().locator('[aria-current=step]'), /Implement ?Build, attempt 1 of 3/);
    await window.screenshot('running');

    goOnBuilding();
    await shows(window.statusBar, /^#41 verifying 1\/3$/);
    await window.ticketRow('Gate 1, running').waitFor();
    await shows(panel().locator('[aria-current=step]'), /Verify/);

    goOnChecking();
    await shows(window.statusBar, /^#41 pr-ready$/);
    await window.ticketRow('Gate 1, passed').waitFor();
    await shows(panel().locator('[aria-current=step]'), /Pull request/);
    assert.deepEqual(shop.github.pulls, []);

    goOnPushing();
    await window.notification('Opened pull request #1 for ticket #41').waitFor();
    await shows(window.statusBar, /^tflo idle$/);
    await window.ticketRow('Open pull request #1').waitFor();
    await window.boardShows(/In Review ?1 #41/);
    await shows(
      panel().locator('.timeline .line'),
      /Opened pull request https:\/\/github.com\/acme\/shop\/pull\/1/,
    );
    await window.screenshot('done');

    const [pull, ...others] = shop.github.pulls;
    assert.deepEqual([pull.head, others], ['41-totals-ignore-the-discount', []]);
    assert.ok(git(shop.bare, 'show', `${pull.sha}:src/cart.js`).includes(rightFix));
    await eventually('the card to move', () => shop.trello.card('41').list === 'In Review');
    await window.runCommand('View: Close All Editors');
    await window.clearNotifications();
  });

  it('escalates after three failures', async () => {
    const usualBackground = await backgroundOf(window.statusBar);
    await window.clickInline(window.boardRow(/#42/), 'Start This Ticket');
    const notification = window.notification('#42 needs an answer');
    await shows(notification, /failed the gate 3 times.*Recommended: Try again/);
    await notification.getByRole('button', { name: 'Retry' }).waitFor();
    await window.clickIn(notification, 'Details');
    await shows(window.statusBar, /^#42 escalated$/);
    await eventually('a warning', async () => (await backgroundOf(window.statusBar)) !== usualBackground);
    await shows(window.activity('tflo').locator('.badge'), /^1$/);
    await window.ticketRow(/Gate 3, failed/).waitFor();
    await shows(
      panel().locator('.question'),
      /What should the next attempt do differently.*medium confidence/,
    );
    assert.ok(
      await panel()
        .getByRole('radio', { name: /Try again/ })
        .isChecked(),
    );
    await window.screenshot('escalated');
  });

  it('takes the answer from the panel, and the note reaches the agent', async () => {
    await window.clearNotifications();
    await panel().locator('textarea').fill(note);
    await window.clickIn(panel(), 'Send Answer');

    await window.notification('Opened pull request #2 for ticket #42').waitFor();
    await shows(window.statusBar, /^tflo idle$/);
    await panel().locator('.question').waitFor({ state: 'detached' });
    // The editor shows a badge of its own while a view repaints.
    await window.activity('tflo').locator('.badge').waitFor({ state: 'hidden' });
    assert.ok(
      shop.model.requests
        .findLast(({ prompt }) => prompt.includes('You are the developer'))
        .prompt.includes(note),
    );
    assert.ok(git(shop.bare, 'show', `${shop.github.pulls[1].sha}:src/cart.js`).includes(rightFix));
    await window.clearNotifications();
  });

  it('keeps a ticket over a reload, and shows its hostile title as plain text', async () => {
    const goOnBuilding = shop.hold('developer');
    await window.runCommand('tflo: Start');
    await window.ticketRow('Build, running').waitFor();
    await window.statusBar.click();
    await shows(panel().locator('h1'), hostileText);

    await window.reload();
    const offer = window.notification('#43 was interrupted');
    await shows(offer, hostileText);
    await offer.getByRole('button', { name: 'Resume' }).waitFor();
    assert.equal(
      await offer.locator('.notification-list-item-message').locator('a, img, .codicon').count(),
      0,
    );
    await shows(window.statusBar, /^#43 implementing 1\/3, (paused|interrupted)$/);
    for (const row of [window.ticketRow(/#43/), window.boardRow(/#43/)]) {
      await shows(row, hostileText);
      assert.equal(await row.locator('.codicon-zap, img').count(), 0);
    }
    await shows(panel().locator('h1'), hostileText);
    assert.equal(await panel().locator('a, img').count(), 0);
    await window.screenshot('reloaded');

    goOnBuilding();
    await window.clickIn(panel(), 'Resume');
    await shows(window.notification('Opened pull request #3'), hostileText);
    await shows(window.statusBar, /^tflo idle$/);
    const events = journal('43').map(({ event, step }) => `${event} ${step}`);
    assert.ok(
      events.some((event) => event.startsWith('pause')),
      'closing the window pauses the ticket',
    );
    assert.equal(events.filter((event) => event === 'step-done clarifier').length, 1);
    assert.equal(shop.github.pulls.length, 3);
  });

  it('has put no token in a file or a prompt', async () => {
    await eventually(
      'the last ticket to be tidied up',
      () => journal('43').at(-1).state.pending.length === 0,
    );
    const secrets = [shop.trello.key, shop.trello.token, shop.github.token];
    const said = JSON.stringify(shop.model.requests);
    assert.deepEqual(await filesHolding([shop.dir, shop.env.HOME], secrets), []);
    assert.ok(!secrets.some((secret) => said.includes(secret)));
    assert.deepEqual(shop.model.refusedHosts, []);
  });

  it('forgets its tokens, and then shows the saved board as stale', async () => {
    await window.clearNotifications();
    await window.runCommand('tflo: Forget Stored Tokens');
    await window.boardShows(/Stale: .*Trello needs a key and a token.*#44/);
    await window.screenshot('stale-board');
    await window.runCommand('tflo: Dry Run');
    await shows(window.notification('Trello needs a key'), /Get a key at .*Set Up/);
  });
});
