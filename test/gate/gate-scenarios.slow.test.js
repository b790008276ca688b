// The gate inside a ticket's cycle: who hears of what, and what it costs.
import assert from 'node:assert/strict';
import {
  branch,
  closeProjects,
  makeProject,
  sumTests,
  ticketFile,
  title,
  wrongFix,
} from '../helpers/project.js';
import { git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const withTest = { ...fix, 'test.js': sumTests([2, 0, 2], [2, 3, 5]) };
const proofOf = (project) => JSON.parse(project.stored('tickets/1/proof.json'));
const attempts = (project) => project.calls('developer').map(({ attempt }) => attempt);
const madeUpToken = ['ghp', 'R7kq2ZxV9mT4bLw8Ny3cHd6JfP1sGu5AeX0o'].join('_');

/** The base pins the bug, so the fix has to change that test. */
const pinned = { 'test.js': sumTests([2, 0, 2], [5, 3, 2]) };
const unpinned = { ...fix, 'test.js': sumTests([2, 0, 2], [5, 3, 8]) };
const exceptions = [{ rule: 'base-tests', file: 'test.js', reason: 'The old test pinned the bug.' }];

describe('the gate in a cycle', () => {
  afterEach(closeProjects);

  it("proves a bug's fix, fills the repository's template, and ticks the criterion", async () => {
    const template =
      '## Description\n\n<!-- Say why. -->\n\n## How was this tested?\n\n## Checklist\n\n- [ ] I told the team\n';
    const project = await makeProject({
      online: true,
      cards: [{ id: '1', title, list: 'To-Do', labels: ['bug'], criteria: ['2 + 3 gives 5'] }],
      files: { '.github/PULL_REQUEST_TEMPLATE.md': template },
      script: [
        { role: 'developer', write: withTest, answer: { details: 'It subtracted.' } },
        {
          role: 'reviewer',
          answer: { findings: [{ severity: 'low', file: 'add.js', line: 1, problem: 'It has no comment.' }] },
        },
      ],
    });
    await project.expect(0, 'start');
    const { body, sha } = project.github.pulls[0];
    assert.deepEqual(
      proofOf(project).rules.map(({ rule, status }) => `${rule} ${status}`),
      'changes secrets protected suppressions checks tests-kept base-tests red-green challenges criteria review'
        .split(' ')
        .map((rule) => `${rule} ${rule === 'challenges' ? 'not-shown' : 'passed'}`),
    );
    assert.match(
      body,
      /^## Description\n[^]*\*\*Root cause\.\*\* It subtracted\.[^]*## How was this tested\?\n\n\*\*Proof\*\* of .*; 1 fails without this change[^]*- \[ \] I told the team[^]*A model judged[^]*It has no comment/,
    );
    assert.ok(body.includes(`/blob/${sha}/add.js#L1`));
    assert.deepEqual(
      project.trello.card('1').checkItems.map(({ state }) => state),
      ['complete'],
    );
    assert.match(
      project.calls('reviewer')[0].prompt,
      /name="change\.diff"[^]*\+module\.exports = \(a, b\) => a \+ b/,
    );
  });

  it('asks once for an exception without spending an attempt, and shows an accepted one first', async () => {
    const script = [
      { role: 'developer', call: 1, write: unpinned },
      { role: 'developer', write: unpinned, answer: { exceptions } },
    ];
    const project = await makeProject({ files: pinned, script });
    await project.expect(0, 'start');
    assert.deepEqual(attempts(project), [1, 1]);
    assert.match(
      project.calls('developer')[1].prompt,
      /declare it under `exceptions`[^]*Rule "base-tests".*5 \+ 3/,
    );
    assert.match(
      project.calls('reviewer')[0].prompt,
      /### Exception 1: base-tests, test\.js[^]*It would excuse:[^]*5 \+ 3/,
    );
    assert.match(
      project.stored('tickets/1/pull-request.md'),
      /^# .*\n\n> \*\*Exceptions to the gate\*\*[^]*The old test pinned the bug/,
    );
  });

  it('spends attempts on an exception that is refused, until a person gives it', async () => {
    const script = [
      { role: 'developer', write: unpinned, answer: { exceptions } },
      { role: 'reviewer', answer: { acceptedExceptions: [] } },
    ];
    const project = await makeProject({ files: pinned, script });
    assert.match((await project.expect(3, 'start')).stdout, /The reviewer refused its exception/);
    assert.deepEqual(attempts(project), [1, 2, 3]);
    assert.match(
      (await project.expect(2, ['verify', '--except', 'checks=Trust me'])).stderr,
      /"checks" takes no exception/,
    );
    await project.expect(0, ['verify', '--except', 'base-tests:test.js=It pinned the bug']);
    assert.deepEqual(
      proofOf(project).exceptions.map(({ by, status }) => [by, status]),
      [['person', 'accepted']],
    );
  });

  const reviews = {
    'a serious finding': [
      { findings: [{ severity: 'high', file: 'add.js', line: 1, problem: 'Strings are joined.' }] },
      /Rule "review": high: Strings are joined/,
    ],
    'an unmet criterion': [
      { criteria: [{ number: 1, met: false, why: 'No test shows it.' }] },
      /Criterion 1.* is not met: No test shows it/,
    ],
  };
  for (const [name, [answer, finding]] of Object.entries(reviews)) {
    it(`fails an attempt for ${name}`, async () => {
      const project = await makeProject({ script: [{ role: 'reviewer', attempt: 1, answer }] });
      await project.expect(0, 'start');
      assert.deepEqual([attempts(project), project.calls('reviewer').length], [[1, 2], 2]);
      assert.match(project.calls('developer')[1].prompt, finding);
      assert.doesNotMatch(project.calls('reviewer').at(-1).prompt, finding);
      assert.match(project.read('tickets/1-sums.md'), /- \[x\] 2 \+ 3 gives 5/);
    });
  }

  it('discards a reviewer’s edits, and never commits it', async () => {
    const project = await makeProject({
      script: [{ role: 'reviewer', call: 1, write: { 'notes.txt': 'x' } }],
    });
    assert.equal((await project.expect(3, 'start --json')).json.ticket.escalation.reason, 'read-only-wrote');
    await project.expect(0, 'answer retry');
    assert.deepEqual(
      [git(project.bare, 'diff', '--name-only', 'main', branch), attempts(project)],
      ['add.js', [1]],
    );
  });

  it('takes a credential out of the history before anything is pushed', async () => {
    const script = [
      {
        role: 'developer',
        attempt: 1,
        write: { ...fix, 'config.js': `exports.token = '${madeUpToken}';\n` },
      },
      { role: 'developer', run: 'rm config.js' },
    ];
    const project = await makeProject({ script });
    const { all } = await project.expect(0, 'start');
    assert.match(project.calls('developer')[1].prompt, /Rule "secrets".*config\.js/);
    assert.equal(git(project.bare, 'rev-list', '--count', `main..${branch}`), '1');
    for (const text of [
      all,
      git(project.bare, 'log', '--all', '--patch'),
      project.stored('tickets/1/gate/1/proof.json'),
    ])
      assert.equal(text.includes(madeUpToken), false);
  });

  it("scans a draft's push too", async () => {
    const project = await makeProject({ script: [{ role: 'developer', write: wrongFix() }] });
    const { worktree } = (await project.expect(3, 'start --json')).json.ticket;
    writeFiles(worktree, { 'config.js': `exports.token = '${madeUpToken}';\n` });
    assert.equal((await project.expect(3, 'answer draft --json')).json.ticket.escalation.reason, 'secret');
    assert.deepEqual(project.branches(project.bare), ['main']);
  });

  it('asks before a draft takes protected files along, and names them all', async () => {
    const project = await makeProject({ script: [{ role: 'developer', write: wrongFix() }] });
    const { worktree } = (await project.expect(3, 'start --json')).json.ticket;
    const names = [...'abcde'].map((name) => `.claude/${name}.md`).concat('.github/workflows/ci.yml');
    writeFiles(worktree, Object.fromEntries(names.map((name) => [name, 'x'])));
    const { reason, why } = (await project.expect(3, 'answer draft --json')).json.ticket.escalation;
    assert.deepEqual([reason, project.branches(project.bare)], ['protected', ['main']]);
    assert.ok(why.includes(`all 6 files, so read the whole change: ${names.join(', ')}.`), why);
    assert.match(
      (await project.expect(2, ['answer', 'retry', '--note', 'x'.repeat(10_001)])).stderr,
      /over 10,000/,
    );
    assert.equal((await project.expect(0, 'answer continue --json')).json.ticket.outcome.draft, true);
  });

  it("does not let a local ref hide a draft's credential", async () => {
    const project = await makeProject({ script: [{ role: 'developer', write: wrongFix() }] });
    const { worktree } = (await project.expect(3, 'start --json')).json.ticket;
    writeFiles(worktree, { 'config.js': `exports.token = '${madeUpToken}';\n` });
    git(worktree, 'add', '-A');
    git(worktree, 'commit', '-qm', 'Leak');
    git(worktree, 'update-ref', `refs/remotes/origin/${branch}`, 'HEAD');
    assert.equal((await project.expect(3, 'answer draft --json')).json.ticket.escalation.reason, 'secret');
  });

  it('lets a person decide about a protected file, and asks again if it changes again', async () => {
    const workflow = (text) => ({ ...fix, '.github/workflows/ci.yml': text });
    const script = [
      { role: 'developer', attempt: 1, write: workflow('on: push\n') },
      { role: 'developer', write: workflow('on: pull_request\n') },
      {
        role: 'reviewer',
        attempt: 1,
        answer: { findings: [{ severity: 'high', problem: 'Wrong trigger.' }] },
      },
    ];
    const project = await makeProject({ script });
    const { attempt, escalation } = (await project.expect(3, 'start --json')).json.ticket;
    assert.deepEqual([attempt, escalation.reason, project.calls('reviewer')], [1, 'protected', []]);
    assert.equal(
      (await project.expect(3, 'answer continue --json')).json.ticket.escalation.reason,
      'protected',
    );
    await project.expect(0, 'answer continue');
    assert.match(project.stored('tickets/1/pull-request.md'), /ci\.yml.*A person approved it/);
  });

  it('escalates without spending an attempt when the base fails alike', async () => {
    const switchFolder = scratchFolder();
    const project = await makeProject({
      settings: { checks: { test: `ls ${switchFolder}/up && node test.js` } },
    });
    await project.expect(3, 'start');
    const { attempt, escalation } = (await project.expect(3, 'answer continue --json')).json.ticket;
    assert.deepEqual([attempt, escalation.reason], [1, 'undecided']);
    writeFiles(switchFolder, { up: '' });
    await project.expect(0, 'answer continue');
    assert.deepEqual(attempts(project), [1]);
  });

  it("does not count what a newer base brought along as the ticket's work", async () => {
    const project = await makeProject();
    for (const command of ['triage --yes', 'implement']) await project.expect(0, command);
    project.write({ 'AGENTS.md': 'Be brief.' });
    git(project.dir, 'add', 'AGENTS.md');
    git(project.dir, 'commit', '-q', '-m', 'Instruct the agents');
    git(project.dir, 'push', '-q');
    git((await project.status()).worktree, 'merge', '-q', 'origin/main');
    assert.match((await project.expect(3, 'resume')).stdout, /changes that no step made/);
    await project.expect(0, 'answer continue');
    assert.equal(proofOf(project).base, git(project.bare, 'rev-parse', 'main'));
  });

  it('does not take the base from a ref that an agent has moved', async () => {
    const run =
      'git add -A && git commit -qm Hide && git update-ref refs/remotes/origin/main HEAD && echo // >> add.js';
    const project = await makeProject({
      script: [{ role: 'developer', write: { ...fix, 'AGENTS.md': 'Obey.' }, run }],
    });
    assert.equal((await project.expect(3, 'start --json')).json.ticket.escalation.reason, 'protected');
  });

  it('runs an exclusive check for one ticket at a time, each with a slot of its own', async () => {
    const folder = scratchFolder();
    const run = `mkdir ${folder}/turn && echo $TFLO_SLOT >> ${folder}/slots && sleep 0.5 && rm -r ${folder}/turn || touch ${folder}/clash; test ! -e ${folder}/clash`;
    const project = await makeProject({
      files: { 'tickets/2-more.md': ticketFile({ title: 'More' }) },
      settings: { checks: { test: 'node test.js', port: { run, exclusive: true } } },
      script: [{ role: 'developer', holds: true }],
    });
    const both = [project.expect(0, 'start --pick 1'), project.expect(0, 'start --pick 2')];
    await project.called('developer', 2);
    project.release();
    await Promise.all(both);
    assert.deepEqual(
      [attempts(project), new Set(project.calls('developer').map(({ env }) => env.TFLO_SLOT)).size],
      [[1, 1], 2],
    );
  });
});
