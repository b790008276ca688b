// From new issues to merges, against the GitHub double over real git.
import assert from 'node:assert/strict';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects } from '../helpers/project.js';
import { eventually, git } from '../helpers/scratch.js';

describe('the conductor, left running', function () {
  this.timeout(600_000);
  afterEach(closeProjects);

  it('takes five new issues to their merges, with only reviews from a person', async () => {
    const parts = [
      { title: 'The lower half', description: 'First.' },
      { title: 'The upper half', description: 'Second.', dependsOn: [1] },
    ];
    const replies = ['Thank you.', 'Spelt it out.'].map((text, index) => ({ number: index + 1, text }));
    const project = await makeConductorProject({
      conductor: { dispatch: true, merge: true, passMinutes: 0.02 },
      settings: { titles: { branch: 'tflo/{type}/{id}-{title}' } },
      issues: [
        { title: 'Too much for one', labels: ['plan-agent'] },
        { title: 'Needs changes' },
        { title: 'Red in CI' },
        { title: 'Takes a name' },
        { title: 'Takes the same name' },
      ],
      script: [
        { role: 'planner', answer: { parts } },
        writesName(2, 'two', { call: 2, answer: { replies } }),
        writesName(3, 'three', { call: 2 }),
        writesName(3, 'three\nbreaks CI'),
        writesName(4, 'twin'),
        writesName(5, 'twin'),
        ...Array.from({ length: 15 }, (_, index) => writesName(index + 1)),
      ],
    });
    const { github, bare, pullOf, labelsOf, approve } = project;
    const log = 'Run npm test\nnames/3.txt has a second line\n##[error]Process completed with exit code 1.';
    github.ci((sha) =>
      git(bare, 'ls-tree', '-r', '--name-only', sha).includes('names/3.txt') &&
      git(bare, 'show', `${sha}:names/3.txt`).includes('breaks CI')
        ? { conclusion: 'failure', log }
        : { conclusion: 'success' },
    );
    const conducting = project.spawn('conduct');
    const until = (what, probe) =>
      eventually(what, probe, 400_000).catch((error) =>
        assert.fail(`${error.message}\n${conducting.printed()}`),
      );
    const isReviewed = (pull) => pull.reviews.length > 0 && pull.labels.length === 0;

    await until('six reviewed pull requests', () => github.pulls.filter(isReviewed).length === 6);
    const [lower, upper] = github.issue(1).subIssues.map((each) => each.number ?? each);
    assert.equal(pullOf(upper).base, pullOf(lower).head);
    assert.match(pullOf(2).body, /^Closes #2$/m);
    assert.equal(pullOf(2).head, 'tflo/code/2-needs-changes');
    assert.deepEqual(labelsOf(4), ['In Review', 'complexity:small']);

    const comments = [{ path: 'names/2.txt', line: 1, body: 'Spell the number out.' }];
    github.review(pullOf(2).number, { state: 'CHANGES_REQUESTED', body: 'Nearly.', comments });
    await until('both reworks', () =>
      [2, 3].every((ticket) => /rework 1 of 3/.test(project.said(pullOf(ticket).number))),
    );
    const reworks = [2, 3].map((ticket) =>
      project.calls('developer').filter((call) => call.ticket === `${ticket}`),
    );
    assert.match(
      reworks[0][1].prompt,
      /Point 2\. A comment by maintainer, on names\/2\.txt:1:\s+Spell the number out/,
    );
    assert.match(reworks[1][1].prompt, /names\/3\.txt has a second line/);
    assert.match(pullOf(2).lineComments.at(-1).body, /Spelt it out/);
    assert.equal(git(bare, 'rev-list', '--count', 'main'), '1');

    // The upper half is approved before the lower one merges, and its approval outlasts the restack.
    for (const ticket of [upper, 2, 3, 4, 5, lower]) approve(pullOf(ticket).number);
    const twins = [4, 5];
    await until('five merges and a hold', () => {
      const isHeld = twins.some((ticket) => pullOf(ticket).labels.includes('needs-human'));
      return isHeld && github.pulls.filter(({ merged }) => merged).length === 5;
    });
    const held = twins.find((ticket) => !pullOf(ticket).merged);
    assert.match(project.said(pullOf(held).number), /The checks fail once it is merged with main/);

    // The person hands it back, and the rework begins from the merged result.
    project.setScript([writesName(held, 'no twin')]);
    github.label(pullOf(held).number, 'needs-rework');
    github.unlabel(pullOf(held).number, 'needs-human');
    await until('the held one to be reworked and reviewed', () => {
      const pull = pullOf(held);
      return /rework 1 of 3/.test(project.said(pull.number)) && pull.labels.length === 0;
    });
    assert.match(project.calls('developer').at(-1).prompt, /no name is used twice/);
    assert.equal(pullOf(held).merged, false);
    approve(pullOf(held).number);
    const issues = [1, 2, 3, 4, 5, lower, upper];
    await until(
      'every issue to be closed, and every branch deleted',
      () =>
        issues.every((number) => github.issue(number).state === 'closed') &&
        project.branches(bare).length === 1,
    );
    await until('the last of them to be tidied up', () => project.branches().length === 1);
    conducting.child.kill('SIGINT');
    assert.equal((await conducting).code, 4);

    const history = git(bare, 'rev-list', '--first-parent', 'main').split('\n');
    assert.equal(history.length, 7);
    for (const commit of history) {
      const names = git(bare, 'grep', '-h', '', commit, '--', 'names').split('\n');
      assert.deepEqual(names, [...new Set(names)], 'the base went red');
      assert.ok(!names.includes('breaks CI'));
    }
    assert.equal(github.pulls.length, 6);
    assert.deepEqual(
      issues.map((number) => labelsOf(number).includes('In Review')),
      issues.map(() => false),
    );
    assert.equal(project.calls('triager').length, 4);
    assert.equal(project.calls('developer').length, 9);
    assert.equal((await project.status('2')).next, 'Nothing: its pull request was merged.');

    await project.settle();
    const before = project.writes().length;
    assert.deepEqual((await project.sync()).decisions, []);
    assert.equal(project.writes().length, before);
  });
});
