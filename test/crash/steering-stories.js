// Stories for the crash tests in which a person steers the work, or the base moves. stories.js describes their form.
import assert from 'node:assert/strict';
import path from 'node:path';
import { makeConductorProject } from '../helpers/conductor-project.js';
import { assertPublishedOnce, branch, makeShortProject } from '../helpers/project.js';
import { git, writeFiles } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const message = 'Keep the name.';
const twoSteps = { playbooks: { code: { steps: [{ role: 'clarifier' }, { role: 'developer' }] } } };

const countOf = (project, event, step) =>
  project.journal().filter((entry) => entry.event === event && [undefined, entry.step].includes(step)).length;
const pushed = (project, file, from = branch) => git(project.bare, 'show', `${from}:${file}`);

async function after(commands, options) {
  const project = await makeShortProject({ online: 'github', ...options });
  for (const command of commands) await project.expect(0, command);
  return project;
}

function checkMessageWasRead(project) {
  assertPublishedOnce(project);
  assert.deepEqual([countOf(project, 'tell'), countOf(project, 'step-done', 'clarifier')], [1, 1]);
  for (const role of ['developer', 'reviewer'])
    assert.ok(project.calls(role).at(-1).prompt.includes(message));
}

const telling = {
  command: ['tell', message],
  prepare: () => after(['triage --yes', 'implement'], { settings: twoSteps }),
  // A kill at a random moment can come before the message is stored, and before `tell` has said that it is.
  async recover(project) {
    await project.expect(0, 'pause');
    if (countOf(project, 'tell') === 0) await project.expect(0, ['tell', message]);
    await project.expect(0, 'resume');
  },
  check: checkMessageWasRead,
};

/** While it works, the developer leaves the request that `tflo tell` would. */
const told = {
  command: 'resume',
  async prepare() {
    const project = await after(['triage --yes'], { settings: twoSteps });
    const request = JSON.stringify({ type: 'tell', id: 'abcdef012345', text: message });
    const draft = path.join(project.agentFolder, 'request');
    const folder = path.join(project.memory, '.state/requests/1');
    const run = `mkdir -p ${folder} && mv ${draft} ${folder}/message.json && sleep 1`;
    project.setScript([{ role: 'developer', call: 1, write: { ...fix, [draft]: request }, run }]);
    return project;
  },
  recover: (project) => project.expect(0, 'resume'),
  check: checkMessageWasRead,
};

const takenOver = {
  command: 'take-over',
  prepare: () =>
    after(['triage --yes', 'implement'], {
      script: [{ role: 'developer', call: 1, write: { 'half.txt': 'Begun.\n' } }],
    }),
  async recover(project) {
    const { worktree } = (await project.expect(0, 'take-over --json')).json.ticket;
    assert.equal(git(worktree, 'show', 'HEAD:half.txt'), 'Begun.');
    writeFiles(worktree, { 'mine.txt': 'Mine.\n' });
    await project.expect(0, 'resume');
  },
  check(project) {
    assertPublishedOnce(project);
    assert.deepEqual([pushed(project, 'half.txt'), pushed(project, 'mine.txt')], ['Begun.', 'Mine.']);
  },
};

const followedUp = {
  command: ['rework', '--note', 'Document it.'],
  prepare: () =>
    after(['start'], {
      online: false,
      script: [{ role: 'developer', call: 2, write: { 'add.md': 'Adds.\n' } }],
    }),
  async recover(project) {
    await project.expect(0, 'resume');
    if (countOf(project, 'claim') === 1) await project.expect(0, followedUp.command);
  },
  check(project) {
    const { dir, bare } = project;
    assert.deepEqual([countOf(project, 'claim'), countOf(project, 'step-done', 'developer')], [2, 2]);
    assert.deepEqual(
      [project.branches(), project.branches(bare)],
      [
        [branch, 'main'],
        [branch, 'main'],
      ],
    );
    assert.deepEqual([pushed(project, 'add.md'), git(dir, 'show', `${branch}:add.md`)], ['Adds.', 'Adds.']);
    assert.match(project.stored('tickets/1/replies.md'), /Document it\.[^]*Done\./);
  },
};

const lines = (...more) => ({ 'list.txt': ['first', ...more, ''].join('\n') });

/** Only the first run that resolves the conflict writes `kept.txt`, so no repeat can hide its loss. */
async function withConflict(command, conductor) {
  const project = await makeConductorProject({
    conductor,
    files: lines(),
    issues: [{ title: 'A line', labels: ['To-Do'] }],
    script: [
      { role: 'developer', call: 1, write: lines('ours') },
      { role: 'developer', call: 2, write: { ...lines('ours', 'theirs'), 'kept.txt': 'Kept.\n' } },
      { role: 'developer', write: lines('ours', 'theirs') },
    ],
  });
  for (const each of command) await project.expect(0, each);
  project.push('main', lines('theirs'));
  return project;
}

function checkResolved(project) {
  const { github, bare } = project;
  const { sha, head } = project.pullOf(1);
  assert.deepEqual(
    [github.pulls.length, sha],
    [1, JSON.parse(project.stored('tickets/1/proof.json')).commit],
  );
  assert.deepEqual(
    [pushed(project, 'list.txt', head), pushed(project, 'kept.txt', head)],
    ['first\nours\ntheirs', 'Kept.'],
  );
  assert.deepEqual([git(bare, 'rev-list', `${head}..main`), project.branches()], ['', [head, 'main']]);
  assert.deepEqual([countOf(project, 'step-done', 'developer'), countOf(project, 'gate-failed')], [2, 0]);
}

const conflicted = {
  command: 'resume',
  prepare: () => withConflict(['triage --yes', 'implement', 'verify']),
  recover: (project) => project.expect(0, 'resume'),
  check: checkResolved,
};

const conflictedWhenOpen = {
  command: 'sync',
  prepare: () => withConflict(['start', 'sync'], { merge: true }),
  recover: (project) => project.settle(),
  check(project) {
    checkResolved(project);
    assert.equal(project.said(2).match(/proven again/g).length, 1);
  },
};

export const steeringStories = { telling, told, takenOver, followedUp, conflicted, conflictedWhenOpen };
