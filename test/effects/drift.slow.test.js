import assert from 'node:assert/strict';
import { branch, closeProjects, makeProject, wrongFix } from '../helpers/project.js';
import { stepsCalled } from '../helpers/playbooks.js';
import { git, writeFiles } from '../helpers/scratch.js';

const escalationOf = async (project, command) =>
  (await project.expect(3, `${command} --json`)).json.ticket.escalation;

describe('a ticket that someone else changes', () => {
  afterEach(closeProjects);

  it('is noticed between steps, and planned again from a comment on it', async () => {
    const project = await makeProject({ online: true });
    await project.expect(0, 'triage --yes');
    project.trello.editCard('1', { title: 'Sums and products', description: 'Both.' });
    const { reason, why } = await escalationOf(project, 'resume');
    assert.deepEqual([reason, project.calls()], ['card-edited', []]);
    assert.match(why, /^Changed on the ticket: title, description\./);

    project.trello.addComment('1', 'tflo: hurry');
    assert.match(
      (await project.expect(3, 'resume')).stdout,
      /the answer "hurry", which is none of replan, continue, abort/,
    );
    project.trello.addComment('1', 'TFLO: Replan');
    assert.match((await project.expect(0, 'resume')).stdout, /Answered "replan" on the ticket/);
    assert.match(project.calls('clarifier')[0].prompt, /Title: Sums and products/);
  });

  for (const abort of ['answer abort', 'abort --yes'])
    it(`is noticed before the push, and left by \`${abort}\` to whoever has taken it`, async () => {
      const project = await makeProject({ online: true });
      for (const command of ['triage --yes', 'implement', 'verify']) await project.expect(0, command);
      project.trello.editCard('1', { members: ['teammate'] });
      assert.equal((await escalationOf(project, 'create-pr')).reason, 'card-moved');
      assert.match((await project.expect(0, abort)).stdout, /^ *Given up\./m);
      assert.deepEqual(
        [project.branches(project.bare), project.trello.card('1').list],
        [['main'], 'In-Progress'],
      );
    });

  it('reviews the work against a new criterion on `continue`', async () => {
    const project = await makeProject({ script: [{ role: 'reviewer', answer: { criteria: [] } }] });
    for (const command of ['triage --yes', 'implement']) await project.expect(0, command);
    project.write({
      'tickets/1-sums.md': project
        .read('tickets/1-sums.md')
        .replace('gives 5\n', 'gives 5\n- [ ] 1 + 1 gives 2\n'),
    });
    assert.match((await escalationOf(project, 'resume')).why, /criteria/);
    assert.match((await escalationOf(project, 'answer continue')).why, /Criterion 2 is missing/);
    assert.match(project.calls('reviewer')[0].prompt, /2\. 1 \+ 1 gives 2/);
  });

  it('does not undo the request for a draft', async () => {
    const project = await makeProject({ online: true, script: [{ role: 'developer', write: wrongFix() }] });
    await project.expect(3, 'start');
    project.trello.editCard('1', { description: 'Both.' });
    assert.equal((await escalationOf(project, 'answer draft')).reason, 'card-edited');
    assert.equal((await project.expect(0, 'answer continue --json')).json.ticket.outcome.draft, true);
  });

  it('does not take an answer to an earlier question for the next', async () => {
    const project = await makeProject({
      online: true,
      script: [{ role: 'architect', answer: { status: 'impossible' } }],
    });
    await project.expect(3, 'start');
    project.trello.addComment('1', 'tflo: retry');
    await project.expect(3, 'resume');
    await project.expect(3, 'resume');
    assert.equal(project.calls('architect').length, 2);
  });
});

describe('a change in the worktree that no step made', () => {
  afterEach(closeProjects);

  it('is not reported when a person made it after taking over, and then hands back', async () => {
    const project = await makeProject({
      script: [{ role: 'architect', answer: { status: 'impossible' }, call: 1 }],
    });
    await project.expect(3, 'start');
    writeFiles((await project.expect(0, 'answer take-over --json')).json.ticket.worktree, {
      'mine.txt': 'Mine.\n',
    });
    await project.expect(0, 'implement');
    await project.expect(0, 'resume');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js\nmine.txt');
  });

  for (const [after, option, files] of [
    ['triage --yes', 'retry', 'add.js'],
    ['implement', 'retry', 'add.js'],
    ['implement', 'continue', 'add.js\nstray.txt'],
  ]) {
    it(`is asked about after ${after}, and ${option} ends with ${files.replace('\n', ' and ')}`, async () => {
      const project = await makeProject();
      for (const command of new Set(['triage --yes', after])) await project.expect(0, command);
      writeFiles((await project.status()).worktree, { 'stray.txt': 'Whose?\n' });
      const { reason, why } = await escalationOf(project, 'resume');
      assert.deepEqual([reason, /^Changed: (.*?)\. /.exec(why)[1]], ['unexplained', 'stray.txt']);
      const saved = /on the branch (tflo-saved-\w+)/.exec(
        (await project.expect(0, `answer ${option}`)).stdout,
      )?.[1];
      assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), files);
      assert.equal(git(project.dir, 'show', `${saved ?? branch}:stray.txt`), 'Whose?');
      assert.equal(stepsCalled(project).join(' '), 'clarifier architect developer reviewer');
    });
  }
});

describe('backfill', () => {
  afterEach(closeProjects);

  async function begunByHand(files, options) {
    const project = await makeProject(options);
    git(project.dir, 'switch', '-q', '-c', 'my-fix');
    project.write(files);
    git(project.dir, 'commit', '-q', '-am', 'Try a fix');
    return Object.assign(project, { commit: git(project.dir, 'rev-parse', 'HEAD') });
  }

  it("leaves the ticket at verifying, on a branch begun at the person's commit, and the agent fixes what fails", async () => {
    const project = await begunByHand(wrongFix(), {
      script: [{ role: 'clarifier', answer: { complexity: 'standard', areas: ['a', 'b'] } }],
    });
    const { ticket } = (await project.expect(0, 'backfill --ticket 1 --json')).json;
    assert.deepEqual(
      [ticket.phase, ticket.nextCommand, git(project.dir, 'rev-parse', branch)],
      ['verifying', 'verify', project.commit],
    );
    assert.match(
      project.calls('clarifier')[0].prompt,
      /begun this ticket by hand[^]*name="adopted\.diff"[^]*a \* b/,
    );
    assert.match(project.stored('tickets/1/story.md'), /add\(\) adds\.[^]*1\. 2 \+ 3 gives 5/);
    await project.expect(0, 'resume');
    assert.equal(stepsCalled(project).join(' '), 'clarifier developer reviewer');
    assert.deepEqual(
      [git(project.bare, 'rev-parse', `${branch}^`), git(project.dir, 'rev-parse', 'my-fix')],
      [project.commit, project.commit],
    );
  });

  it('needs no agent, and says when there is nothing to adopt', async () => {
    const project = await begunByHand(
      { 'add.js': 'module.exports = (a, b) => a + b;\n' },
      { settings: { agent: { kind: 'manual' } } },
    );
    git(project.dir, 'switch', '-q', 'main');
    assert.match((await project.expect(2, 'backfill --ticket 1')).stderr, /nothing to adopt/);
    assert.match(
      (await project.expect(2, 'backfill --ticket 1 --branch mine')).stderr,
      /"mine" is not a commit or a branch/,
    );
    await project.expect(0, 'backfill --ticket 1 --branch my-fix');
    assert.match(project.stored('tickets/1/brief.md'), /`my-fix`[^]*`add\.js`/);
    await project.expect(0, 'resume');
    assert.equal(git(project.bare, 'rev-parse', branch), project.commit);
  });
});
