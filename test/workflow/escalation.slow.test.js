import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import {
  assertPublishedOnce,
  branch,
  closeProjects,
  makeProject,
  ticketFile,
  wrongFix,
} from '../helpers/project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { git, writeFiles } from '../helpers/scratch.js';

const alwaysWrong = [1, 2, 3].map((attempt) => ({ role: 'developer', attempt, write: wrongFix(attempt) }));

async function escalated({ preCommit, ...options }) {
  const project = await makeProject(options);
  if (preCommit) writeScript(path.join(project.dir, '.git/hooks/pre-commit'), preCommit);
  const { escalation, ...ticket } = (await project.expect(3, 'start --json')).json.ticket;
  return { project, ticket, escalation, options: escalation.options.map(({ id }) => id) };
}

describe('escalation', () => {
  afterEach(closeProjects);

  it('follows the third failed attempt, and `retry` finishes the ticket', async () => {
    const { project, ticket, escalation, options } = await escalated({ online: true, script: alwaysWrong });
    assert.deepEqual(
      [ticket.phase, ticket.attempt, options],
      ['escalated', 3, ['retry', 'replan', 'take-over', 'draft', 'abort']],
    );
    assert.deepEqual(
      escalation.options.filter(({ recommended }) => recommended).map(({ id }) => id),
      ['retry'],
    );
    assert.deepEqual(
      project.calls().map(({ role, attempt }) => role + attempt),
      ['clarifier1', 'architect1', 'developer1', 'developer2', 'developer3'],
    );
    assert.match(project.calls('developer')[1].prompt, /Rule "checks"[^]*0 !== 2/);
    assert.equal(project.stored('tickets/1/escalation.md').match(/### Attempt/g).length, 3);
    assert.deepEqual([project.github.pulls, project.branches(project.bare)], [[], ['main']]);

    project.trello.addCard({ id: '2', title: 'Another', list: 'To-Do' });
    for (const command of ['start', 'resume', 'verify', 'implement']) await project.expect(3, command);
    assert.deepEqual([project.trello.card('2').list, project.calls().length], ['To-Do', 5]);
    assert.equal(
      project.trello.card('1').comments.filter((text) => text.includes('needs an answer')).length,
      1,
    );
    assert.match(
      (await project.expect(2, 'answer maybe')).stderr,
      /"maybe" is not an option[^]*retry, replan/,
    );

    project.setScript([]);
    await project.expect(0, ['answer', 'retry', '--note', 'Use the plus sign']);
    const last = project.calls('developer').at(-1);
    assert.deepEqual(
      [last.role, last.attempt, last.prompt.includes('Use the plus sign')],
      ['developer', 1, true],
    );
    assertPublishedOnce(project);
  });

  it('`draft` opens a draft that is marked unproven', async () => {
    const { project } = await escalated({ online: true, script: alwaysWrong });
    await project.expect(0, 'answer draft');
    const [{ draft, title, body }] = project.github.pulls;
    assert.deepEqual(
      [draft, title.startsWith('[UNPROVEN] '), body.startsWith('> **UNPROVEN.**')],
      [true, true, true],
    );
    assert.match(body, /`checks` \| ❌ failed/);
    assert.match(project.statusComments()[0], /unproven/);
  });

  it('`replan` begins again with the clarifier', async () => {
    const { project } = await escalated({ script: alwaysWrong });
    project.setScript([]);
    await project.expect(0, 'answer replan 1');
    assert.deepEqual(
      project
        .calls()
        .slice(5)
        .map(({ role }) => role),
      ['clarifier', 'architect', 'developer', 'reviewer'],
    );
  });

  it('`take-over` waits for a person, whose work is gated like any other', async () => {
    const { project, ticket } = await escalated({ script: alwaysWrong });
    await project.expect(0, 'answer take-over');
    await project.expect(1, 'verify');
    writeFiles(ticket.worktree, { 'add.js': 'module.exports = (a, b) => a + b;\n' });
    await project.expect(0, 'verify');
    await project.expect(0, 'resume');
    assert.deepEqual(
      [(await project.status()).outcome.kind, project.calls('developer').length],
      ['pull-request', 3],
    );
  });

  it('`abort` gives the ticket back and keeps the branch', async () => {
    const { project } = await escalated({ online: true, script: alwaysWrong });
    assert.match((await project.expect(0, ['answer', 'abort', '--note', 'Not now'])).stdout, /branch KEPT/);
    assert.deepEqual([project.trello.card('1').list, project.branches()], ['To-Do', [branch, 'main']]);
    assert.match(project.statusComments()[0], /Not now/);
  });

  it('comes before any agent runs when there is no test command', async () => {
    const { project, escalation } = await escalated({ settings: { checks: { lint: 'true' } } });
    assert.deepEqual([escalation.reason, project.calls()], ['no-test-command', []]);
    await project.expect(3, 'answer retry');
    project.setSettings({ checks: { test: 'node test.js' } });
    await project.expect(0, 'answer retry');
  });

  it('follows one request to repair an answer', async () => {
    const script = [
      { role: 'architect', call: 1, print: 'I would use a plus.' },
      { role: 'architect', answer: { steps: 'plus' } },
    ];
    const { project, escalation, ticket } = await escalated({ script });
    assert.deepEqual(
      [escalation.reason, ticket.step, ticket.attempt, project.calls('architect').length],
      ['malformed', 'architect', 1, 2],
    );
    assert.match(
      project.calls('architect')[1].prompt,
      /could not be used[^]*no JSON object[^]*I would use a plus/,
    );
    assert.match(escalation.why, /"steps" is wrong/);
    project.setScript([]);
    await project.expect(0, 'answer retry');
    assert.equal(project.calls('clarifier').length, 1);
  });

  it('follows a second crash of the agent, but not a first', async () => {
    const script = [
      { role: 'clarifier', call: 1, exit: 1, print: 'oops' },
      { role: 'developer', exit: 7, print: 'segfault' },
    ];
    const { project, escalation } = await escalated({ script });
    assert.deepEqual(
      [escalation.reason, project.calls('clarifier').length, project.calls('developer').length],
      ['agent-failed', 2, 2],
    );
    assert.match(escalation.why, /segfault/);
  });

  it("keeps an agent's output off the board, and its key out of every file", async () => {
    const key = 'made-up-key-of-the-agent-0123';
    const project = await makeProject({
      online: true,
      script: [{ exit: 1, print: `cannot use ${key} here` }],
    });
    const { all } = await project.expect(3, 'start', { env: { AGENT_API_KEY: key } });
    assert.equal(project.calls()[0].env.AGENT_API_KEY, key);
    for (const text of [all, project.stored('tickets/1/logs/clarifier-1.log')])
      assert.match(text, /cannot use \[redacted\] here/);
    assert.doesNotMatch(project.trello.card('1').comments.join(), /cannot use/);
  });

  it('follows an agent that falls silent twice', async () => {
    const { project, escalation } = await escalated({
      settings: { limits: { silenceMinutes: 0.02 } },
      script: [{ holds: true }],
    });
    assert.deepEqual(
      [escalation.reason, project.journal().filter(({ event }) => event === 'step-failed').length],
      ['agent-failed', 2],
    );
  });

  it('follows an architect who calls the ticket impossible', async () => {
    const { project, escalation } = await escalated({
      script: [{ role: 'architect', print: '{"status":"impossible","summary":"There is no such API."}' }],
    });
    assert.deepEqual([escalation.reason, project.calls('developer')], ['impossible', []]);
    assert.match(escalation.why, /^There is no such API\./);
  });

  for (const [option, isKept] of [
    ['retry', false],
    ['continue', true],
  ]) {
    it(`follows a read-only role that writes, and \`${option}\` ${isKept ? 'keeps' : 'discards'} that`, async () => {
      const { project, escalation } = await escalated({
        script: [{ role: 'architect', call: 1, write: { 'notes.txt': 'x' } }],
      });
      assert.deepEqual(
        [escalation.reason, escalation.why.startsWith('Changed: notes.txt.')],
        ['read-only-wrote', true],
      );
      await project.expect(0, ['answer', option]);
      assert.equal(git(project.dir, 'ls-tree', '--name-only', branch).includes('notes.txt'), isKept);
      assert.equal(project.calls('architect').length, isKept ? 1 : 2);
      const saved = project.branches().filter((name) => name.startsWith('tflo-saved-'));
      assert.deepEqual(
        saved.map((name) => git(project.dir, 'show', `${name}:notes.txt`)),
        isKept ? [] : ['x'],
      );
    });
  }

  const hook = '"$(git rev-parse --git-common-dir)/hooks/pre-commit"';
  const plantHook = `printf '#!/bin/sh\\ntouch "$HOME/hook-ran"\\n' > ${hook} && chmod +x ${hook}`;
  const tamperings = {
    'an agent that writes a hook': [{ script: [{ role: 'developer', run: plantHook }] }, /hook pre-commit/],
    'an agent that repoints the remote': [
      { script: [{ role: 'developer', run: 'git config remote.origin.pushurl ../elsewhere' }] },
      /remote\.origin\.pushurl/,
    ],
    'a commit hook that changes the config': [
      { preCommit: 'git config core.sshCommand false' },
      /core\.sshcommand/,
    ],
    'a check that writes a hook': [
      { settings: { checks: { test: `${plantHook} && node test.js` } } },
      /hook pre-commit/,
    ],
  };
  for (const [name, [options, changed]] of Object.entries(tamperings)) {
    it(`follows ${name}`, async () => {
      const { project, escalation } = await escalated(options);
      assert.equal(escalation.reason, 'trust-changed');
      assert.match(escalation.why, changed);
      await project.expect(0, 'answer abort');
      assert.deepEqual(
        [existsSync(path.join(project.env.HOME, 'hook-ran')), project.branches(project.bare)],
        [false, ['main']],
      );
    });
  }

  it('is not needed for a vague ticket, which is given back and skipped until it is edited', async () => {
    const project = await makeProject({
      script: [{ role: 'clarifier', call: 1, print: '{"status":"ambiguous","summary":"Which sums?"}' }],
    });
    assert.equal((await project.expect(0, 'start --json')).json.ticket.outcome.kind, 'given-back');
    assert.match(project.read('tickets/1-sums.md'), /status: To-Do[^]*Which sums\?/);
    assert.deepEqual(project.branches(), ['main']);
    assert.match((await project.expect(0, 'start --json')).json.skipped[0].reason, /too vague/);

    project.write({ 'tickets/1-sums.md': ticketFile({ body: 'All of them.' }) });
    await project.expect(0, 'start');
    assert.deepEqual([project.journal().at(-1).state.round, project.branches()], [2, [branch, 'main']]);
  });
});
