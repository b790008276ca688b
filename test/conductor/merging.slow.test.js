import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { cloneOf } from '../helpers/clones.js';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';

const conductor = { dispatch: true, merge: true };
const actions = ({ decisions }) => decisions.map(({ action }) => action);

describe('the merge queue', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  it("merges on a collaborator's merge-ready, but not past a later push, a pending status or a conflict", async () => {
    const project = await makeConductorProject({ conductor });
    const { github, openByHand } = project;
    const [pushed, pending, first, conflicting] = [
      openByHand('pushed', { 'a.txt': 'a\n' }),
      openByHand('pending', { 'b.txt': 'b\n' }),
      openByHand('first', { 'same.txt': 'one\n' }),
      openByHand('conflicting', { 'same.txt': 'other\n' }),
    ];
    const fork = github.addPull({
      head: 'main',
      base: 'main',
      headRepo: 'outsider/shop',
      sha: 'f'.repeat(40),
      author: 'outsider',
    }).number;
    for (const number of [pushed, pending, first, conflicting, fork])
      github.label(number, 'merge-ready', github.login);
    github.label(fork, 'review-agent');
    project.push('pushed', { 'a.txt': 'something else\n' });
    github.setStatus(pending, { state: 'pending' });

    const { pulls } = await project.settle();
    assert.deepEqual(
      github.pulls.filter(({ merged }) => merged).map(({ number }) => number),
      [first],
    );
    assert.deepEqual([pushed, conflicting, fork].map(project.labelsOf), [
      [],
      ['merge-ready', 'needs-restack'],
      ['merge-ready'],
    ]);
    assert.match(project.said(pushed), /before the last push/);
    assert.match(project.said(conflicting), /conflicts with main in same\.txt/);
    assert.deepEqual(
      pulls.map(({ number, place, checks, status }) => [number, place, checks, status]),
      [
        [pending, 1, 'pending', 'It waits for its checks.'],
        [conflicting, 2, 'none', 'It is held by needs-restack.'],
        [fork, null, 'none', 'It comes from a fork, and tflo never checks out or queues one.'],
      ],
    );
    assert.deepEqual(project.calls(), []);
    assert.ok(project.branches(project.bare).includes('first'), "a person's branch is not tflo's to delete");
  });

  it('reads the pull request again after the checks, and guards the merge with the head', async () => {
    const project = await makeConductorProject({ conductor });
    const { github } = project;
    const number = project.openByHand('mine', { 'a.txt': 'a\n' });
    const during = async (change) => {
      github.label(number, 'merge-ready');
      await project.sync('--plan');
      // The job's first look at the pull request comes before its checks, and its second after them.
      let looks = 0;
      const lookAgain = () =>
        github.onRequest(`GET .*/pulls/${number}$`, () => (++looks === 2 ? change() : lookAgain()));
      lookAgain();
      const { dispatches } = await project.sync(`--run pull-${number}`);
      assert.equal(github.pull(number).merged, false);
      return dispatches[0].result;
    };
    assert.match(await during(() => github.label(number, 'needs-human')), /held by needs-human/);
    github.unlabel(number, 'needs-human');
    assert.match(
      await during(() => project.push('main', { 'b.txt': 'b\n' })),
      /main moved during the checks/,
    );

    github.onRequest('PUT .*/merge', () => project.push('mine', { 'a.txt': 'slipped in\n' }));
    assert.match((await project.sync()).dispatches[0].result, /pushed to at the last moment/);
    assert.deepEqual([github.pull(number).merged, project.labelsOf(number)], [false, []]);

    github.label(number, 'merge-ready');
    assert.equal(
      (await project.run('sync', { env: { TFLO_FAULT: 'after-effect:merge' } })).signal,
      'SIGKILL',
    );
    await project.settle();
    assert.equal(project.onBase('a.txt'), 'slipped in');
    assert.equal(git(project.bare, 'rev-list', '--count', 'main'), '3');
  });

  it("takes its own merge-ready for no approval, with a person's token or an app's", async () => {
    for (const isApp of [false, true]) {
      const project = await makeConductorProject({
        conductor,
        issues: [{ body: 'What is wanted.', labels: ['agent'] }],
        script: [writesName(1)],
      });
      const { github } = project;
      const options = { env: isApp ? { GITHUB_TOKEN: github.appToken } : {} };
      await project.settle(options);
      assert.equal(github.pull(2).reviews.length, 1, "tflo's own review-agent counts");
      assert.match(project.calls().at(-1).prompt, /Review the open pull request[^]*What is wanted\./);
      project.approve(2);
      assert.deepEqual(actions(await project.sync('', options)), ['Add merge-ready']);
      github.dismiss(2);
      const { pulls } = await project.settle(options);
      assert.deepEqual([github.pull(2).merged, pulls[0].review], [false, 'none']);

      github.unlabel(2, 'merge-ready');
      github.label(2, 'merge-ready', github.login);
      await project.settle(options);
      assert.deepEqual([github.pull(2).merged, github.issue(1).state], [true, 'closed']);
    }
  });

  it("hands over to GitHub's merge queue one at a time, and holds what GitHub refuses", async () => {
    const project = await makeConductorProject({ conductor });
    const { github } = project;
    const [one, two] = ['one', 'two'].map((name) => project.openByHand(name, { [`${name}.txt`]: name }));
    github.configure({ mergeQueue: 'ruleset' });
    for (const number of [one, two]) github.label(number, 'merge-ready');
    assert.equal((await project.settle()).pulls[0].status, "It is in GitHub's merge queue.");
    assert.deepEqual(
      [one, two].map((number) => Boolean(github.pull(number).isQueued)),
      [true, false],
    );

    github.label(one, 'needs-human');
    await project.sync();
    assert.equal(github.pull(one).isQueued, false);
    github.unlabel(one, 'needs-human');
    await project.settle();
    github.runQueue();
    github.configure({ mergeQueue: undefined, mergeRefusal: 'At least 2 approving reviews are required.' });
    await project.settle();
    assert.deepEqual(
      [github.pull(one).merged, project.labelsOf(two)],
      [true, ['merge-ready', 'needs-human']],
    );
    assert.match(project.said(two), /At least 2 approving reviews/);
  });

  it("merges a person's stack into no dead branch, and nothing whose base changed after its approval", async () => {
    const project = await makeConductorProject({ conductor });
    const { github, openByHand } = project;
    const lower = openByHand('lower', { 'lower.txt': 'a\n' });
    const upper = openByHand('upper', { 'upper.txt': 'b\n' }, { base: 'lower' });
    project.push('unread', { 'unread.txt': 'c\n' }, { from: 'main' });
    const moved = openByHand('moved', { 'moved.txt': 'd\n' }, { base: 'unread' });
    for (const number of [lower, upper, moved]) github.label(number, 'merge-ready');
    github.changeBase(moved, 'main');
    await project.settle();
    assert.deepEqual(
      github.pulls.map(({ merged }) => merged),
      [true, false, false],
    );
    assert.deepEqual([upper, moved].map(project.labelsOf), [['merge-ready', 'needs-restack'], []]);
  });

  const makeStack = () =>
    makeConductorProject({
      conductor,
      issues: [{ labels: ['agent'] }, { body: 'Blocked by #1', labels: ['agent'] }],
      script: [writesName(1), writesName(2)],
    });

  it("never rewrites a person's commits in a restack, and finishes once they have restacked it", async () => {
    const project = await makeStack();
    const { github, pullOf, bare } = project;
    github.configure({ deletesMerged: true });
    await project.settle();
    const { head: branch, number } = pullOf(2);
    assert.match(pullOf(2).body, /Stacked on #3/);
    const theirs = project.push(branch, { 'by-hand.txt': 'mine\n' });
    project.approve(pullOf(1).number);
    await project.settle();
    assert.deepEqual([pullOf(1).merged, pullOf(2).sha, pullOf(2).labels], [true, theirs, ['needs-restack']]);
    assert.match(project.said(number), /commits that tflo did not make/);

    const tree = git(bare, 'merge-tree', '--write-tree', branch, 'main');
    git(
      bare,
      'update-ref',
      `refs/heads/${branch}`,
      git(bare, 'commit-tree', '-p', branch, '-p', 'main', '-m', 'Merge main', tree),
    );
    github.unlabel(number, 'needs-restack');
    project.approve(number);
    await project.settle();
    assert.deepEqual([project.onBase('by-hand.txt'), project.onBase('names/2.txt')], ['mine', 'name 2']);
    assert.equal(project.calls('developer').length, 2);
  });

  it("hands off no file of a closed lower half as the upper one's, once a person has rebased it", async () => {
    const project = await makeStack();
    const { github, pullOf, bare } = project;
    await project.settle();
    const { head: branch, number } = pullOf(2);
    github.closePull(pullOf(1).number);
    const rebased = project.push('rebased', { 'names/2.txt': 'name 2\n' }, { from: 'main' });
    git(bare, 'update-ref', `refs/heads/${branch}`, rebased);
    github.changeBase(number, 'main');
    const killed = await project.run('sync', { env: { TFLO_FAULT: 'after-journal:prepared' } });
    assert.equal(killed.signal, 'SIGKILL', killed.all);
    const { file } = (await project.expect(0, 'handoff --json 2')).json;
    assert.deepEqual([...new Set(readFileSync(file, 'utf8').match(/names\/\d\.txt/g))], ['names/2.txt']);
  });

  it('has the conflict of a stack’s upper half resolved, and escalates a new dependency once', async () => {
    const manifest = { 'package.json': '{ "dependencies": { "left-pad": "1" } }\n' };
    const project = await makeConductorProject({
      conductor,
      settings: { setup: '' },
      issues: [{ labels: ['agent'] }, { body: 'Blocked by #1', labels: ['agent'] }],
      script: [
        writesName(1),
        writesName(2, '', { call: 1, write: { 'names/2.txt': 'two\n', ...manifest } }),
        writesName(2, '', { write: { 'names/2.txt': 'two, taken\n' } }),
      ],
    });
    const { github, pullOf } = project;
    await project.settle();
    const { sha, number } = pullOf(2);
    github.mergeByHand(pullOf(1).number);
    project.push('main', { 'names/2.txt': 'taken\n' });
    await project.settle();
    const { state, base, labels, head } = pullOf(2);
    assert.deepEqual([state, base, labels], ['open', 'main', []]);
    assert.equal(git(project.bare, 'merge-base', sha, head), sha);
    assert.equal(git(project.bare, 'diff', '--name-only', `main...${head}`), 'names/2.txt\npackage.json');
    assert.equal(git(project.bare, 'show', `${head}:names/2.txt`), 'two, taken');
    assert.match(project.said(number), /conflicted with `main` in `names\/2\.txt`/);
    const told = project.feed('engineering').filter(({ isEscalation }) => isEscalation);
    assert.deepEqual(
      told.map(({ text }) => /left-pad|conflicts/.exec(text)[0]),
      ['left-pad'],
    );
  });

  it('spends no more than five requests on a pass over fifty idle pull requests', async () => {
    const project = await makeConductorProject({ conductor });
    const { github, bare } = project;
    const commit = project.push('idle-0', { 'a.txt': 'a\n' }, { from: 'main' });
    for (let index = 1; index <= 50; index++) {
      const own = git(bare, 'commit-tree', '-p', 'main', '-m', `Change ${index}`, `${commit}^{tree}`);
      git(bare, 'update-ref', `refs/heads/idle-${index}`, own);
      const { number } = github.addPull({ head: `idle-${index}`, base: 'main', author: 'maintainer' });
      github.label(number, 'merge-ready');
      github.setCheck(number, { status: 'in_progress' });
      github.review(number, { by: github.login, body: 'A remark.' });
    }
    await project.settle();
    github.requests.length = 0;
    const view = await project.sync();
    assert.deepEqual([view.pulls.length, view.decisions], [50, []]);
    assert.ok(github.requests.length > 50, 'each was looked at');
    const counted = () => github.requests.filter((request) => request.counted).map(({ path }) => path);
    assert.deepEqual(counted(), []);

    // A hosted runner is a new clone each time.
    project.setSettings({ conductor, shared: true });
    git(project.dir, 'commit', '-qam', 'Share');
    git(project.dir, 'push', '-q');
    await project.settle();
    github.requests.length = 0;
    assert.equal((await cloneOf(project).expect(0, 'sync --json')).json.pulls.length, 50);
    assert.ok(counted().length <= 5, counted().join());
    assert.doesNotMatch(git(bare, 'grep', '-h', '', 'refs/tflo/conductor'), /collaborators|\/issues\?/);
  });
});
