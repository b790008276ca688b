// A person's first minutes, through the interface alone: from an empty window to a pull request.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { eventually, git, writeFiles } from '../helpers/scratch.js';
import { ownPrograms } from './support/programs.js';
import { openShop, rightFix } from './support/shop.js';
import { keepEvidence, openWindow, shows } from './support/window.js';

const hostile = '[Go](command:workbench.action.showCommands) $(zap) <img src=x> **b** https://a.invalid';
const asText = /\[Go\]\u200b?\(command:\S+\) \$\u200b?\(zap\) <img src=x> \*\*b\*\* https:/;
const cards = [
  { id: '41', title: 'Totals ignore the discount', labels: ['bug'], criteria: ['10% off 200 gives 180'] },
  { id: '42', title: hostile },
].map((card) => ({ ...card, list: 'Backlog' }));

describe('the first run', function () {
  this.timeout(300_000);
  let shop;
  let programs;
  let window;
  const box = () => window.quickInput.widget;
  const settingsFile = () => path.join(shop.dir, 'tflo.json');
  const attention = () => window.view('Needs attention');
  const tourStep = (title) => window.page.locator('.getting-started-step', { hasText: title });
  const goBack = () => box().getByRole('button', { name: /^Back/ }).click();

  before(async () => {
    const lists = ['Backlog', 'Doing', 'Review', 'Code Review', hostile];
    shop = await openShop({ cards, lists, isRight: () => true });
    programs = ownPrograms(shop.env);
    programs.remove('node');
    window = await openWindow({ env: programs.env, trusted: false });
  });
  after(async () => {
    await window?.close();
    await shop?.close();
  });
  keepEvidence(() => window);

  it('leads from the tour to the demo, with no folder open and no Node installed', async () => {
    await window.openActivity('tflo');
    await window.boardShows(/no folder is open/);
    await window.view('Board').getByText('Take the tour').click();
    await tourStep('Open your project').waitFor();
    await window.webview().locator('svg', { hasText: 'The gate sends it back' }).waitFor();
    await window.clickIn(tourStep('Try the demo'), 'Try the Demo');
    await window.notification("the demo's pull request").waitFor({ timeout: 180_000 });
    await window.page.getByRole('tab', { name: /pull-request\.md/ }).waitFor();
    // The tour's picture is a webview too, and may not have gone yet.
    const preview = window.page.locator('iframe.webview[src*="markdown-language-features"]').contentFrame();
    await preview
      .frameLocator('#active-frame')
      .getByRole('heading', { name: /apply the discount/ })
      .waitFor();
    programs.restore('node');
  });

  it('opens a folder, and runs nothing there until it is trusted', async () => {
    await window.clickIn(window.view('Board'), 'Open Folder');
    await window.chooseFolder(shop.dir);
    await window.openActivity('tflo');
    await window.boardShows(/does nothing until you trust the workspace/);
    const offered = await window.listCommands('tflo: ');
    assert.deepEqual(
      offered.filter((title) => !/Focus on/.test(title)),
      [],
    );
    // The tour has its buttons whether or not there is trust.
    await window.runCommand('Welcome: Open Walkthrough...');
    await window.quickInput.pick('Get Started with tflo');
    await tourStep('Set up your project').locator('.step-title').click();
    await window.clickIn(tourStep('Set up your project'), 'Set Up');
    await window.notification('not trusted').waitFor();
    assert.deepEqual(
      [programs.gitRunsIn(shop.dir), shop.trello.requests, shop.github.requests],
      [[], [], []],
    );

    await window.clickIn(window.view('Board'), 'Manage Workspace Trust');
    await window.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await window.boardShows(/not set up in this folder/);
    // Newer editors put the page for trust over the views.
    await window.runCommand('View: Close All Editors');
    await window.page.locator('.workspace-trust-editor').waitFor({ state: 'hidden' });
  });

  it('says why a tracker will not do, and lets another be picked', async () => {
    await window.clickIn(window.view('Board'), 'Set Up');
    await window.quickInput.pick('GitHub Issues');
    await shows(window.quickInput.item('GitHub Issues'), /remote names no repository/);
    await window.quickInput.input.press('Escape');
    await box().waitFor({ state: 'hidden' });
    // From here the remote's address names the double, and git takes it to the bare folder.
    const address = `${new URL(shop.github.url).origin}/acme/shop.git`;
    git(shop.dir, 'remote', 'set-url', 'origin', address);
    git(shop.dir, 'config', `url.${shop.bare}.insteadOf`, address);
  });

  it('checks the token where it is typed, and goes back without losing an answer', async () => {
    const { quickInput } = window;
    await window.clickIn(window.view('Board'), 'Set Up');
    await quickInput.pick('Trello');
    await quickInput.answer('Paste your Trello API key', 'two words');
    await quickInput.answer('A key is one word', shop.trello.key);
    await shows(box(), /Trello token \(3\/9\)/);
    const link = box().locator('a', { hasText: 'Authorise tflo' });
    assert.match(
      await link.evaluate((node) => node.outerHTML),
      new RegExp(`/authorize\\?.*key=${shop.trello.key}`),
    );
    await quickInput.answer('paste the token', 'a-token-that-is-wrong');
    await shows(box(), /Paste another token, or go back/);
    await goBack();
    await shows(box(), /Trello key \(2\/9\)/);
    assert.equal(await quickInput.input.inputValue(), shop.trello.key);
    await quickInput.input.press('Enter');

    await shows(box(), /paste the token/);
    await quickInput.input.fill(shop.trello.token);
    await window.view('Tickets').locator('.pane-body').click();
    await quickInput.input.press('Enter');
    await quickInput.item('Sample shop').waitFor();
  });

  it('changes nothing when it is cancelled', async () => {
    await window.quickInput.input.press('Escape');
    await box().waitFor({ state: 'hidden' });
    assert.deepEqual([git(shop.dir, 'status', '--porcelain', '--ignored'), shop.trello.writes()], ['', []]);
  });

  it('asks for the lists that are missing or ambiguous, and finishes the set-up', async () => {
    const { quickInput } = window;
    await window.clickIn(window.view('Board'), 'Set Up');
    await quickInput.pick('Trello');
    // Nor was the token stored.
    await quickInput.answer('Paste your Trello API key', shop.trello.key);
    await quickInput.answer('paste the token', shop.trello.token);
    await quickInput.pick('Sample shop');
    await shows(box(), /No list is called "To-Do".*Doing.*Several lists could be "In Review"/);
    await quickInput.pick('No list is called');
    await shows(quickInput.rows, asText);
    await quickInput.pick('Backlog');
    await quickInput.pick('Several lists');
    await quickInput.pick('Code Review');
    await quickInput.pick('Use these lists');
    await quickInput.pick('Paste a token');
    await quickInput.answer('Paste a token that may write', 'another-that-is-wrong');
    await quickInput.answer('GitHub does not accept the token', shop.github.token);
    await quickInput.pick('Claude Code');
    await quickInput.item('npm test').waitFor();
    await window.clickIn(box(), 'OK');
    await shows(box(), /Conductor \(9\/9\)/);
    assert.ok(!existsSync(settingsFile()));
    await quickInput.pick('No conductor');
    await window.notification('tflo is set up').waitFor();
    assert.deepEqual(JSON.parse(readFileSync(settingsFile(), 'utf8')), {
      tracker: {
        kind: 'trello',
        board: shop.trello.shortLink,
        lists: { todo: 'Backlog', review: 'Code Review' },
      },
      agent: { kind: 'claude' },
      checks: { test: 'npm test -- --test-reporter=tap' },
    });
  });

  it('takes the top ticket to a pull request', async () => {
    await window.clickIn(window.notification('tflo is set up'), 'Start');
    await window.ticketRow(/#41 .*pull request #/).waitFor({ timeout: 180_000 });
    assert.ok(git(shop.bare, 'show', `${shop.github.pulls[0].sha}:src/cart.js`).includes(rightFix));
    await eventually('the card to move', () => shop.trello.card('41').list === 'Code Review');
  });

  it('names the one thing that is missing, and sees it fixed', async () => {
    const settings = JSON.parse(readFileSync(settingsFile(), 'utf8'));
    const write = (changes) =>
      writeFiles(shop.dir, { 'tflo.json': JSON.stringify({ ...settings, ...changes }) });
    write({ chekcs: {} });
    await window.clickIn(attention(), 'Open tflo.json');
    await shows(window.page.locator('.editor-instance .view-lines'), /chekcs/);

    programs.remove('git');
    write({ agent: { kind: 'codex' } });
    await shows(attention(), /needs git.*Download Git/);
    programs.restore('git');
    await shows(attention(), /agent is not installed.*Choose an Agent/);
    write({ tracker: { kind: 'trello' } });
    await shows(attention(), /no board that it can read.*Connect a Board/);

    renameSync(path.join(shop.dir, '.git'), path.join(shop.env.TMPDIR, 'git-of-the-shop'));
    write({ agent: { kind: 'manual' } });
    await window.clickIn(attention(), 'Initialize Repository');
    await shows(attention(), /no commit yet.*Open Source Control/);
    git(shop.dir, 'commit', '--allow-empty', '-m', 'Start again');
    await attention().waitFor({ state: 'hidden' });
  });
});
