// Runs inside the extension host, on the project that host.test.js makes.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import vscode from 'vscode';
import { startTrello } from '../../doubles/trello.js';

const folder = vscode.workspace.workspaceFolders[0].uri.fsPath;
const extension = vscode.extensions.getExtension('tflo.tflo');
const run = (name, ...args) => vscode.commands.executeCommand(`tflo.${name}`, ...args);
const shownText = () => vscode.window.activeTextEditor?.document.getText() ?? '';

async function until(probe) {
  while (!(await probe())) await sleep(100);
}

/** Runs a command that must end with a ticket, and returns that ticket's phase and condition. */
async function stateAfter(name, ...args) {
  const result = await run(name, ...args);
  assert.equal(result.kind, 'ticket', JSON.stringify(result));
  return `${result.ticket.phase} ${result.ticket.condition}`;
}

describe('the commands', () => {
  before(() => extension.activate());

  it('are those of the manifest', async () => {
    const isOfView = (id) => /^tflo\.(missing|board|tickets|pulls)\./.test(id);
    const registered = (await vscode.commands.getCommands()).filter(
      (id) => id.startsWith('tflo.') && !isOfView(id),
    );
    const listed = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(registered.sort(), listed.sort());
  });

  it('rank the board and change nothing', async () => {
    const { ranked } = await run('dryRun');
    assert.deepEqual(
      ranked.map(({ id }) => id),
      ['1', '2', '3'],
    );
    assert.match(shownText(), /1\. #1 Sums are wrong/);
    assert.ok(!existsSync(path.join(folder, '_bmad')));
  });

  it('diagnose the project', async () => {
    await run('doctor');
    assert.match(shownText(), /✓ git: [^]*✓ check test: /);
  });

  it('give a failure for a ticket that is not there, or when none applies', async () => {
    const results = [
      await run('resume', '99'),
      await run('pause'),
      await run('start', { folder: '/not/open' }),
    ];
    assert.deepEqual(
      results.map(({ kind }) => kind),
      ['usage', 'usage', 'usage'],
    );
    assert.equal(await run('startCard'), undefined);
  });

  it('take a ticket through one phase at a time', async () => {
    assert.equal(await stateAfter('triage', '1', { yes: true }), 'implementing stopped');
    assert.equal((await run('createPr', '1')).kind, 'usage');
    assert.equal(await stateAfter('implement'), 'verifying stopped');
    assert.equal(await stateAfter('verify', { target: { folder, id: '1' } }), 'pr-ready stopped');
    assert.equal(await stateAfter('createPr', '1'), 'idle ended');
  });

  it('open the pull request, the card, the log and the panel', async () => {
    await run('openPullRequest', '1');
    assert.match(shownText(), /^# tflo\(1\): make add\(\) add/);
    await run('openCard', '1');
    assert.match(shownText(), /status: In Review/);
    await run('showLog');
    assert.match(shownText(), /Claimed .*\n[^]*pull-request\.md/);
    assert.equal((await run('status')).id, '1');
    await until(() => vscode.window.tabGroups.activeTabGroup.activeTab?.label === 'tflo #1');
  });

  it("open a finished ticket's change from its commits, and no file outside them", async () => {
    await run('openDiff', '1', { file: 'add.js' });
    const { original, modified } = vscode.window.tabGroups.activeTabGroup.activeTab.input;
    const sides = await Promise.all(
      [original, modified].map((uri) => vscode.workspace.openTextDocument(uri)),
    );
    assert.deepEqual(
      sides.map((side) => /a . b/.exec(side.getText())[0]),
      ['a - b', 'a + b'],
    );
    assert.equal((await run('openFile', '1', { file: '../origin.git/HEAD' })).kind, 'refused');
    assert.match((await run('openTerminal', '1')).cause, /has no worktree/);
  });

  it('reorder and move local cards, and open one that has a command link as plain text', async () => {
    const file = path.join(folder, 'tickets/4-link.md');
    const order = async () => (await run('dryRun')).ranked.map(({ id }) => id).join(' ');
    writeFileSync(file, '# A link\n\n[Go](command:workbench.action.showCommands)\n');
    await run('moveToTop', '4');
    assert.equal(await order(), '4 2 3');
    await run('moveToList', '4', { card: '3' });
    assert.equal(await order(), '2 3 4');
    await run('board.focus');
    await run('moveToList', { ids: ['4'], list: 'Done' });
    assert.equal(await order(), '2 3');
    await until(async () => (await run('refresh')).length > 0);
    await run('openCard', '4');
    assert.match(shownText(), /status: Done/);
    assert.equal(vscode.window.activeTextEditor.document.languageId, 'tflo-report');
    await vscode.commands.executeCommand('workbench.action.closeAllEditors');
    rmSync(file);
  });

  it("show Prove's findings at their lines until the file changes", async () => {
    const git = (...args) => execFileSync('git', args, { cwd: folder });
    const file = path.join(folder, 'notes.txt');
    const lines = () =>
      vscode.languages.getDiagnostics(vscode.Uri.file(file)).map(({ range }) => range.start.line + 1);
    git('switch', '-qc', 'clash');
    writeFileSync(file, `One\n${'<'.repeat(7)} ours\na\n${'='.repeat(7)}\nb\n${'>'.repeat(7)} theirs\n`);
    git('add', 'notes.txt');
    git('commit', '-qm', 'Add notes');
    assert.equal((await run('prove')).pass, false);
    assert.equal(lines()[0], 2);
    writeFileSync(file, 'One\n');
    await until(() => lines().length === 0);
    git('restore', 'notes.txt');
    git('switch', '-q', 'main');
  });

  it('see a ticket that the CLI drives, and pause and abort it', async () => {
    const cli = spawn('node', [process.env.TFLO_TEST_CLI, 'start', '--pick', '2'], {
      cwd: folder,
      stdio: 'ignore',
    });
    const ended = once(cli, 'exit');
    await until(async () => (await run('status', '2'))?.step === 'developer');
    assert.equal((await run('status')).condition, 'running');
    assert.equal(await stateAfter('pause'), 'implementing paused');
    assert.equal((await ended)[0], 4);
    await run('openTerminal');
    const terminal = vscode.window.terminals.find(
      ({ creationOptions }) => creationOptions.name === 'tflo #2',
    );
    assert.equal(terminal.creationOptions.cwd, (await run('status')).worktree);
    terminal.dispose();
    const { ticket } = await run('abort', '2', { yes: true, reason: 'Not now' });
    assert.deepEqual(ticket.outcome, { kind: 'aborted', reason: 'Not now' });
  });

  it("put back a change to git's config that was made while an agent ran", async () => {
    const developerCalls = () =>
      readFileSync(process.env.TFLO_TEST_CALLS, 'utf8').split('"role":"developer"').length;
    const before = developerCalls();
    const inFolder = { cwd: folder, stdio: 'ignore' };
    const cli = spawn('node', [process.env.TFLO_TEST_CLI, 'start', '--pick', '2'], inFolder);
    const ended = once(cli, 'exit');
    await until(() => developerCalls() > before);
    cli.kill('SIGKILL');
    await ended;
    execFileSync('git', ['config', 'core.sshCommand', 'false'], inFolder);
    assert.deepEqual((await run('trust', { restore: true })).changes, ['config core.sshcommand']);
    assert.equal(spawnSync('git', ['config', 'core.sshCommand'], inFolder).status, 1);
    assert.deepEqual((await run('trust')).changes, []);
    assert.equal(await stateAfter('abort', '2', { yes: true }), 'idle ended');
  });

  it('answer the open question, and no earlier one', async () => {
    assert.equal(await stateAfter('start', '3'), 'escalated escalated');
    const late = await run('answer', '3', { option: 'abort', note: '', question: 'an earlier one' });
    assert.match(late.cause, /not open/);
    assert.equal(await stateAfter('answer', '3', { option: 'retry', note: 'Use +' }), 'idle ended');
  });

  it('take their options as the only argument, and a type from a person', async () => {
    assert.match((await run('start', '2', { type: 'chore' })).cause, /not a type/);
    const { ticket } = await run('flow', { request: 'Explain add()', pr: true, type: 'doc' });
    assert.deepEqual([ticket.id, ticket.playbook, ticket.outcome?.kind], ['flow-1', 'doc', 'pull-request']);
    assert.equal((await run('startCardAs', '2', { type: 'design' })).ticket?.playbook, 'design');
  });

  it("open only the artifacts that a ticket's view lists, as plain text", async () => {
    await run('openArtifact', 'flow-1', { name: 'summary.md' });
    assert.match(shownText(), /^# Explain add/);
    assert.equal(vscode.window.activeTextEditor.document.languageId, 'tflo-report');
    for (const name of ['transitions.jsonl', '../1/brief.md'])
      assert.match((await run('openArtifact', 'flow-1', { name })).cause, /^flow-1 has no artifact/);
  });

  it('import a Trello export', async () => {
    const file = path.join(process.env.TMPDIR, 'export.json');
    const list = { id: 'a'.repeat(24), name: 'To-Do', closed: false, pos: 1 };
    const card = {
      id: 'b'.repeat(24),
      idShort: 9,
      name: 'From Trello',
      idList: list.id,
      closed: false,
      pos: 1,
    };
    writeFileSync(file, JSON.stringify({ id: 'c'.repeat(24), name: 'Old', lists: [list], cards: [card] }));
    const imported = await run('import', undefined, { file });
    assert.deepEqual(
      imported.written?.map(({ id }) => id),
      ['9'],
      JSON.stringify(imported),
    );
    assert.match(shownText(), /Imported 1 ticket from "Old"/);
  });

  it('run a loop from plain words, and nothing from a negation', async () => {
    assert.match((await run('ask', { words: "don't start" })).question, /\?$/);
    const { loop } = await run('ask', { words: 'loop 1' });
    assert.deepEqual(
      loop.tickets.map(({ id, result }) => [id, result]),
      [['9', 'pull request']],
    );
  });

  it("adopt a person's commits, and hand them off", async () => {
    writeFileSync(path.join(folder, 'tickets/10-mine.md'), '# Mine\n');
    const { ticket } = await run('backfill', '10', { branch: '1-sums-are-wrong' });
    assert.equal(ticket.phase, 'verifying');
    const { name } = await run('handoff');
    assert.equal((await run('handoffReceive')).name, name);
    assert.match(shownText(), /Work Just Completed[^]*10-mine/);
  });

  it("go by the editor's setting for a service's address before the environment's", async () => {
    const [named, inherited] = await Promise.all(
      ['In the settings', 'In the environment'].map((title) => startTrello({ cards: [{ id: '70', title }] })),
    );
    try {
      Object.assign(process.env, named.env, { TRELLO_API_URL: inherited.url });
      await vscode.workspace.getConfiguration('tflo').update('trelloApiUrl', named.url, true);
      const tracker = { kind: 'trello', board: named.shortLink };
      writeFileSync(path.join(folder, 'tflo.json'), JSON.stringify({ tracker }));
      assert.equal((await run('dryRun')).ranked?.[0].title, 'In the settings');
      assert.deepEqual(inherited.requests, []);
    } finally {
      await Promise.all([named.close(), inherited.close()]);
    }
  });
});
