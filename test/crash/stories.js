// The work that the crash tests interrupt. `prepare` makes a project in which `command` is about to do it,
// `recover` does what a person would do afterwards, and `check` knows what must then be true.
import assert from 'node:assert/strict';
import { assertPublishedOnce, branch, makeProject, wrongFix } from '../helpers/project.js';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { git } from '../helpers/scratch.js';
import { steeringStories } from './steering-stories.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
/** Only the first run of the developer writes it, so no repeat can hide its loss. */
const firstEdit = { 'first-edit.txt': 'kept\n' };

const journal = 'tickets/1/transitions.jsonl';
const hasEntry = (project, event) =>
  project.has(journal) && new RegExp(`"event":"${event}".*\n`).test(project.stored(journal));

async function resumeOrStart(project) {
  await project.expect(0, 'resume');
  if (!hasEntry(project, 'claim')) await project.expect(0, 'start');
}

function checkTicket(project, verdicts) {
  assertPublishedOnce(project);
  assert.equal(git(project.bare, 'show', `${branch}:first-edit.txt`), 'kept');
  assert.deepEqual(project.stored('verify-log.md').match(/PASS|FAIL/g), verdicts);
  const attempts = project.calls('developer').map(({ attempt }) => attempt);
  assert.deepEqual([attempts, attempts.at(-1)], [attempts.toSorted(), verdicts.length]);
}

const passing = {
  command: 'start',
  prepare: () =>
    makeProject({ online: true, script: [{ role: 'developer', call: 1, write: { ...fix, ...firstEdit } }] }),
  recover: resumeOrStart,
  check: (project) => checkTicket(project, ['PASS']),
};

const retried = {
  command: 'start',
  prepare: () =>
    makeProject({
      online: 'github',
      script: [
        { role: 'developer', call: 1, write: { ...wrongFix(), ...firstEdit } },
        { role: 'developer', attempt: 1, write: wrongFix() },
      ],
    }),
  recover: resumeOrStart,
  check: (project) => checkTicket(project, ['FAIL', 'PASS']),
};

const aborted = {
  command: 'abort --yes',
  async prepare() {
    const project = await makeProject({ online: true });
    for (const command of ['triage --yes', 'implement']) await project.expect(0, command);
    return project;
  },
  async recover(project) {
    if (!hasEntry(project, 'abort')) await project.expect(0, 'abort --yes');
    await project.expect(0, 'resume');
  },
  check(project) {
    const { trello, github, dir, bare } = project;
    const { state } = project.journal().at(-1);
    assert.deepEqual([state.outcome.kind, state.pending], ['aborted', []]);
    assert.deepEqual([trello.card('1').list, project.statusComments().length], ['To-Do', 1]);
    assert.deepEqual(
      [project.branches(), project.branches(bare), github.pulls],
      [[branch, 'main'], ['main'], []],
    );
    assert.equal(`${git(dir, 'show', `${branch}:add.js`)}\n`, fix['add.js']);
  },
};

const reworked = {
  command: 'rework',
  async prepare() {
    const project = await makeProject({ online: 'github' });
    await project.expect(0, 'start');
    const comments = [{ path: 'add.js', line: 1, body: 'Say what it does.' }];
    project.github.review(2, { state: 'CHANGES_REQUESTED', body: 'See below.', comments });
    const answer = { replies: [{ number: 2, text: 'It says so now.' }] };
    project.setScript([
      { role: 'developer', call: 2, write: { 'add.md': 'Adds.\n', ...firstEdit }, answer },
      { role: 'developer', write: { 'add.md': 'Adds.\n' }, answer },
    ]);
    return project;
  },
  async recover(project) {
    for (const command of ['resume', 'rework']) await project.expect(0, command);
  },
  check(project) {
    const { github, bare } = project;
    assertPublishedOnce(project);
    assert.equal(git(bare, 'show', `${branch}:first-edit.txt`), 'kept');
    const said = github.issue(2).comments.map(({ body }) => /rework \d of \d/.exec(body)?.[0]);
    const replies = github.pull(2).lineComments.filter(({ by }) => by === github.login);
    assert.deepEqual([said, replies.length], [['rework 1 of 3'], 1]);
  },
};

const merged = {
  command: 'sync',
  async prepare() {
    const project = await makeConductorProject({
      conductor: { merge: true },
      issues: [{ title: 'A name', labels: ['To-Do'] }],
      script: [writesName(1)],
    });
    await project.expect(0, 'start');
    await project.settle();
    project.approve(2);
    await project.sync();
    return project;
  },
  recover: (project) => project.settle(),
  check(project) {
    const { github, bare } = project;
    assert.deepEqual(
      [github.pulls.length, github.pull(2).merged, github.issue(1).state],
      [1, true, 'closed'],
    );
    assert.deepEqual(
      [project.onBase('names/1.txt'), git(bare, 'rev-list', '--count', 'main')],
      ['name 1', '2'],
    );
    assert.deepEqual([project.branches(), project.branches(bare)], [['main'], ['main']]);
    assert.deepEqual([project.statusComments().length, project.journal().at(-1).state.pending], [1, []]);
  },
};

export const stories = { passing, retried, aborted, reworked, merged, ...steeringStories };
