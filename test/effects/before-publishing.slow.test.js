// What tflo read at the claim may be out of date by the time it publishes.
import assert from 'node:assert/strict';
import path from 'node:path';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { branch, closeProjects, makeProject, makeShortProject } from '../helpers/project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { stepsCalled } from '../helpers/playbooks.js';
import { git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const ticketOf = async (project, code, command) =>
  (await project.expect(code, `${command} --json`)).json.ticket;
const holdsReviewer = { role: 'reviewer', call: 1, holds: true };

/** Runs the command, and calls `meanwhile` while the reviewer is at work. */
async function duringReview(project, command, code, meanwhile) {
  const count = project.calls('reviewer').length + 1;
  const running = ticketOf(project, code, command);
  await project.called('reviewer', count);
  meanwhile();
  project.release();
  return running;
}

const withIssue = (script, options) =>
  makeConductorProject({ issues: [{ title: 'A name', labels: ['To-Do'] }], script, ...options });

describe('a comment that arrives after the last step has read the ticket', () => {
  afterEach(closeProjects);

  it('holds the push until the developer has read it, and a person decides if it says to wait', async () => {
    const waits = { status: 'impossible', summary: 'The maintainer wants legal to agree first.' };
    const project = await makeShortProject({
      online: true,
      script: [holdsReviewer, { role: 'developer', call: 2, answer: waits }],
    });
    const { escalation, attempt } = await duringReview(project, 'start', 3, () =>
      project.trello.addComment('1', 'Do not ship this until legal agrees.'),
    );
    assert.match(project.calls('developer')[1].prompt, /## New comments[^]*until legal agrees/);
    assert.deepEqual([escalation.reason, attempt, project.branches(project.bare)], ['comment', 1, ['main']]);
    assert.match(escalation.why, /legal to agree/);

    await project.expect(0, 'answer continue');
    assert.deepEqual([project.calls('developer').length, project.github.pulls.length], [2, 1]);
  });

  it('stays new for the developer if a reviewer has read it and refused the change', async () => {
    const findings = [{ severity: 'high', problem: 'A maintainer says to wait.' }];
    const project = await withIssue([
      writesName(1, 'Ann', { call: 1, holds: true }),
      { role: 'reviewer', answer: { findings } },
      writesName(1, 'Ann', { answer: { status: 'impossible' } }),
    ]);
    const running = project.expect(3, 'start');
    await project.called('developer');
    project.github.comment(1, 'Do not ship this yet.');
    project.release();
    await running;
    assert.match(project.calls('developer')[1].prompt, /## New comments[^]*Do not ship this yet/);
  });

  it('is shown to a person who works by hand, and so is an edit of the comment', async () => {
    const project = await makeProject({ settings: { agent: { kind: 'manual' } } });
    writeFiles((await ticketOf(project, 0, 'start')).worktree, {
      'add.js': 'module.exports = (a, b) => a + b;\n',
    });
    await project.expect(0, 'verify');
    const file = 'tickets/1-sums.md';
    project.write({ [file]: `${project.read(file)}\nWait for Monday.\n` });
    assert.match((await ticketOf(project, 3, 'create-pr')).escalation.why, /Wait for Monday/);
    project.write({ [file]: project.read(file).replace('\nWait for Monday.', '\nWait for Friday.') });
    assert.match((await ticketOf(project, 3, 'answer continue')).escalation.why, /Wait for Friday/);
    project.write({ [file]: `${project.read(file)}\ntflo: continue it is Friday now\n` });
    assert.equal((await ticketOf(project, 0, 'resume')).outcome.kind, 'pull-request');
  });

  it('is feedback for a rework, which also reads what is said meanwhile and rewrites the description', async () => {
    const first = { summary: 'add the name Ann', details: 'Ann is short.' };
    const project = await withIssue([writesName(1, 'Ann', { answer: first })]);
    const { github } = project;
    await project.expect(0, 'start');
    const before = { ...github.pull(2) };
    github.editIssue(2, {
      body: `Log in with password = "Hunter7!plum".\r\n\r\n${before.body.replaceAll('\n', '\r\n')}`,
    });
    github.comment(1, 'Make it Bea.', 'maintainer');

    const second = { summary: 'add the name Bea', details: 'Bea is better.' };
    project.setScript([{ ...holdsReviewer, call: 2 }, writesName(1, 'Bea', { answer: second })]);
    await duringReview(project, 'rework', 0, () => github.comment(2, 'And keep it short.', 'maintainer'));
    const [, again, last] = project.calls('developer');
    assert.match(again.prompt, /Point 1\. A comment on the ticket by maintainer:\s+Make it Bea/);
    assert.match(last.prompt, /Point 2\. A comment by maintainer:\s+And keep it short/);

    const { title, body, sha } = github.pull(2);
    assert.equal(title, 'tflo(1): add the name Bea');
    assert.match(body, /^Log in with password = "Hunter7!plum"\.\n\n[^]*Bea is better/);
    assert.deepEqual([body.includes(sha), body.includes(before.sha), /Ann/.test(body)], [true, false, false]);
    assert.match((await project.expect(0, 'rework')).stdout, /There is nothing to rework/);
  });
});

describe('a base that changes while a ticket is open', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  const key = { 'deploy.key': 'purge me\n' };

  /** Puts a commit with the key on main. The function that it gives force-pushes main without that commit. */
  function withKeyOnMain(project) {
    const clean = project.push('clean', { 'other.txt': 'other\n' }, { from: 'main' });
    git(project.bare, 'branch', '-D', 'clean');
    project.push('main', key);
    return () => git(project.bare, 'update-ref', 'refs/heads/main', clean);
  }

  function assertPurged(project) {
    const { sha } = project.pullOf(1);
    assert.equal(git(project.bare, 'log', '--format=%h', '--branches', '--', 'deploy.key'), '');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', sha), 'names/1.txt');
    const { commit, base } = JSON.parse(project.stored('tickets/1/proof.json'));
    assert.deepEqual([commit, base], [sha, git(project.bare, 'rev-parse', 'main')]);
  }

  it('is followed after a force-push, even if tflo is killed on the way, and only own commits are pushed', async () => {
    const project = await withIssue([writesName(1)]);
    const purge = withKeyOnMain(project);
    for (const command of ['triage --yes', 'implement', 'verify']) await project.expect(0, command);
    purge();
    const killed = await project.run('resume', { env: { TFLO_FAULT: 'after-effect:follow-base' } });
    assert.equal(killed.signal, 'SIGKILL');
    await project.expect(0, 'resume');
    assertPurged(project);
    assert.equal(stepsCalled(project).join(' '), 'developer reviewer reviewer');
    assert.deepEqual(project.branches(), ['1-a-name', 'main']);
  });

  it('is followed by a rework, and keeps a pull request with the old history from merging', async () => {
    const project = await withIssue([writesName(1)], { conductor: { merge: true } });
    await project.expect(0, 'start');
    // The key lands after the claim, and reaches the branch as it does through GitHub's "Update branch".
    const purge = withKeyOnMain(project);
    const clone = scratchFolder();
    git(clone, 'clone', '-q', '-b', '1-a-name', project.bare, '.');
    git(clone, 'merge', '-q', '--no-edit', 'origin/main');
    git(clone, 'push', '-q');
    purge();
    project.github.label(2, 'merge-ready');
    await project.settle();
    assert.deepEqual(
      [project.github.pull(2).merged, project.labelsOf(2).includes('needs-restack')],
      [false, true],
    );
    // The merge is not tflo's commit, so it asks before the branch is rewritten.
    const { escalation, worktree } = await ticketOf(project, 3, 'rework');
    git(worktree, .../`git (rebase .*?)`/.exec(escalation.why)[1].split(' '));
    await project.expect(0, 'answer continue');
    assertPurged(project);
  });

  it('is followed if the agent pulled the commit that is then removed', async () => {
    const project = await withIssue([writesName(1, 'Ann', { run: 'git pull -q origin main' })]);
    await project.expect(0, 'triage --yes');
    const purge = withKeyOnMain(project);
    await project.expect(0, 'implement');
    purge();
    await project.expect(0, 'resume');
    assertPurged(project);
  });

  it('asks for a rebase by hand if the work conflicts with the new history', async () => {
    const edits = { role: 'developer', write: { 'names/1.txt': 'one\n', 'deploy.key': 'edited\n' } };
    const project = await withIssue([holdsReviewer, edits]);
    const purge = withKeyOnMain(project);
    const { escalation, worktree } = await duringReview(project, 'start', 3, purge);
    assert.deepEqual([escalation.reason, project.branches(project.bare)], ['base-rewritten', ['main']]);
    assert.throws(() => git(worktree, .../`git (rebase .*?)`/.exec(escalation.why)[1].split(' ')));
    git(worktree, 'rm', '-q', 'deploy.key');
    git(worktree, '-c', 'core.editor=:', 'rebase', '--continue');
    await project.expect(0, 'answer continue');
    assertPurged(project);
  });

  it('is tried with its new commits, and the pull request says so', async () => {
    const project = await withIssue([holdsReviewer, writesName(1)]);
    await duringReview(project, 'start', 0, () => project.push('main', { 'names/9.txt': 'nine\n' }));
    assert.match(project.pullOf(1).body, /main has moved to \w+ since the work began\. The checks also pass/);
    assert.equal(stepsCalled(project).join(' '), 'developer reviewer');
  });

  it('is merged in for the developer if its new commits break the change', async () => {
    const project = await withIssue([
      holdsReviewer,
      writesName(1, 'Ann', { attempt: 1 }),
      writesName(1, 'Bea'),
    ]);
    await duringReview(project, 'start', 0, () => project.push('main', { 'names/9.txt': 'Ann\n' }));
    assert.match(project.calls('developer')[1].prompt, /no name is used twice/);
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', '1-a-name'), 'names/1.txt');
    assert.equal(git(project.bare, 'show', '1-a-name:names/1.txt'), 'Bea');
  });
});

describe('an agent that puts its work on the base', () => {
  afterEach(closeProjects);

  const commit = 'git commit -qam "Fix it"';
  const ways = {
    'pushes to main': `${commit} && git push -q origin HEAD:main`,
    'pushes to the address from a branch of its own, and covers its tracks': `git switch -qc mine && ${commit} && git push -q "$(git remote get-url origin)" HEAD:main && git reset -q HEAD~1`,
    "moves the checkout's main": `${commit} && git update-ref refs/heads/main HEAD`,
  };
  for (const [way, run] of Object.entries(ways)) {
    it(`is stopped at once if it ${way}`, async () => {
      const project = await makeShortProject({ script: [{ role: 'developer', run }] });
      const { escalation, gateRuns } = await ticketOf(project, 3, 'start');
      assert.deepEqual(
        [escalation.reason, gateRuns, stepsCalled(project)],
        ['reached-base', [], ['developer']],
      );
      assert.match(escalation.question, /Unproven work has reached the base/);
    });
  }

  it('continues, with its work, once that has been removed from a branch that is not its base', async () => {
    const script = [{ role: 'developer', run: ways['pushes to main'] }];
    const project = await makeShortProject({ settings: { base: 'develop' }, script });
    git(project.bare, 'branch', 'develop', 'main');
    assert.match((await ticketOf(project, 3, 'start')).escalation.why, /are on origin\/main\./);
    git(project.bare, 'update-ref', 'refs/heads/main', 'develop');
    await project.expect(0, 'answer continue');
    assert.equal(git(project.bare, 'diff', '--name-only', 'develop', branch), 'add.js');
  });

  it('is not suspected for merging a newer base into its own commits', async () => {
    const other = path.join(scratchFolder(), 'other');
    const run = [
      `git clone -q "$(git remote get-url origin)" ${other}`,
      `git -C ${other} commit -q --allow-empty -m Theirs && git -C ${other} push -q`,
      `${commit} && git pull -q --no-rebase --no-edit origin main`,
    ].join(' && ');
    const project = await makeShortProject({ script: [{ role: 'developer', run }] });
    assert.equal((await ticketOf(project, 0, 'start')).outcome.kind, 'pull-request');
  });
});

describe('an edit by hand while a step is stopped', () => {
  afterEach(closeProjects);

  const mine = 'module.exports = (a, b) => b + a; // mine\n';

  /** The resumed developer overwrites add.js. */
  async function editedAfter(stop, prepare) {
    const script = [{ role: 'developer', call: 1, holds: true, write: { 'half.txt': 'half\n' } }];
    const project = await makeShortProject({ script });
    prepare?.(project);
    const running = project.spawn('start');
    const { cwd } = await project.called('developer');
    await stop(project, running);
    await running;
    writeFiles(cwd, { 'add.js': mine });
    const { all } = await project.expect(0, 'resume');
    return { project, all, prompt: project.calls('developer')[1].prompt };
  }
  const pause = (project) => project.expect(0, 'pause');

  it('is committed after a pause, and the agent is told of that file alone', async () => {
    const { project, prompt } = await editedAfter(pause);
    assert.match(prompt, /## Edits made by hand[^]*name="edited-files".*>\s*add\.js\s*<\//);
    assert.equal(git(project.bare, 'show', `${branch}~1:add.js`), mine.trim());
  });

  it('is committed after a kill', async () => {
    const { project, prompt } = await editedAfter((_project, running) => running.child.kill('SIGKILL'));
    assert.match(prompt, /A person may have edited the files since/);
    assert.equal(git(project.bare, 'show', `${branch}~1:add.js`), mine.trim());
  });

  it('is committed after a kill in a step that only reads, once the person has said to keep it', async () => {
    const project = await makeProject({ script: [{ role: 'clarifier', call: 1, holds: true }] });
    const running = project.spawn('start');
    const { cwd } = await project.called('clarifier');
    running.child.kill('SIGKILL');
    await running;
    writeFiles(cwd, { 'add.js': mine });
    await project.expect(3, 'resume');
    await project.expect(0, 'answer continue');
    assert.equal(git(project.bare, 'show', `${branch}~1:add.js`), mine.trim());
  });

  it('is saved on a branch if a hook refuses the unfinished work', async () => {
    const { project, all } = await editedAfter(pause, ({ dir }) =>
      writeScript(path.join(dir, '.git/hooks/pre-commit'), '! grep -q mine add.js'),
    );
    assert.equal(git(project.dir, 'show', `${/tflo-saved-\w+/.exec(all)[0]}:add.js`), mine.trim());
  });
});
