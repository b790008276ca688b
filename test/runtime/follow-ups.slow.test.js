import assert from 'node:assert/strict';
import { twoClones } from '../helpers/clones.js';
import { makeConductorProject, writesName } from '../helpers/conductor-project.js';
import { branch, closeProjects, makeProject, makeShortProject } from '../helpers/project.js';
import { eventually, git, writeFiles } from '../helpers/scratch.js';

const replies = (...texts) => ({ replies: texts.map((text, index) => ({ number: index + 1, text })) });
const addsDocs = (call = 2, text = 'Adds.') => ({
  role: 'developer',
  call,
  write: { 'add.md': `${text}\n` },
  answer: replies('It is in add.md.', 'That too.'),
});
const note = ['rework', '--note', 'Document it.'];

describe('a follow-up', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  it('goes on the same branch with no forge, and carries comments on lines', async () => {
    const project = await makeShortProject({ script: [addsDocs()] });
    await project.expect(0, 'start');
    const first = git(project.bare, 'rev-parse', branch);
    const { stdout } = await project.expect(0, [...note, '--comment', 'add.js:1=Say a + b = c here.']);
    assert.match(
      project.calls('developer')[1].prompt,
      /Point 1\..*\n\nDocument it\.\n\nPoint 2\..*on add\.js:1:\n\nSay a \+ b = c here\./,
    );
    assert.match(project.calls('reviewer')[1].prompt, /Document it\./);
    assert.match(stdout, /It is in add\.md\.[^]*That too\./);
    for (const where of [project.bare, project.dir]) {
      assert.deepEqual(project.branches(where), [branch, 'main']);
      assert.deepEqual(
        [git(where, 'show', `${branch}:add.md`), git(where, 'rev-parse', `${branch}~`)],
        ['Adds.', first],
      );
    }
    assert.match(project.stored('tickets/1/pull-request.md'), /add\.md/);
    assert.equal((await project.status()).branch, branch);
  });

  it("builds on the user's own commits, and leaves a checked-out branch as it is", async () => {
    const project = await makeShortProject({ script: [addsDocs()] });
    await project.expect(0, 'start');
    git(project.dir, 'switch', '-q', branch);
    project.write({ 'mine.txt': 'Mine.\n' });
    git(project.dir, 'add', 'mine.txt');
    git(project.dir, 'commit', '-qm', 'My part');
    const mine = git(project.dir, 'rev-parse', 'HEAD');
    assert.match((await project.expect(0, note)).all, /checked out[^]*`git pull`/);
    assert.deepEqual(
      [git(project.dir, 'rev-parse', 'HEAD'), git(project.bare, 'rev-parse', `${branch}~`)],
      [mine, mine],
    );
  });

  it('works for a flow, again and again, and pushes nothing', async () => {
    const project = await makeShortProject({
      script: [2, 3, 4, 5].map((call) => addsDocs(call, `Text ${call}`)),
    });
    const flowBranch = (await project.expect(0, ['flow', '--json', 'Make add() add'])).json.ticket.branch;
    git(project.dir, 'switch', '-q', flowBranch);
    assert.match((await project.expect(2, note)).stderr, /is checked out[^]*Switch that checkout/);
    git(project.dir, 'switch', '-q', 'main');
    for (let count = 0; count < 4; count++)
      assert.equal((await project.expect(0, [...note, '--json'])).json.ticket.branch, flowBranch);
    assert.equal(git(project.dir, 'show', `${flowBranch}:add.md`), 'Text 5');
    assert.deepEqual([project.branches(), project.branches(project.bare)], [[flowBranch, 'main'], ['main']]);
    git(project.dir, 'push', '-q', 'origin', `${flowBranch}:main`);
    assert.match((await project.expect(2, [...note, 'flow-1'])).stderr, /merged into main already/);
  });

  it('can be asked for on another machine', async () => {
    const { project, first, second } = await twoClones({ script: [addsDocs()] });
    await first.expect(0, 'start');
    await second.expect(0, [...note, '1']);
    assert.equal(git(project.bare, 'show', `${branch}:add.md`), 'Adds.');
  });

  it('is refused before any agent runs if its note or its ticket will not do', async () => {
    const project = await makeShortProject();
    const refusal = async (...args) => (await project.expect(2, ['rework', ...args])).stderr;
    assert.match(await refusal('--note', 'Hello'), /No ticket has an open pull request or a proven branch/);
    await project.expect(0, 'triage --yes');
    assert.match(await refusal('--note', 'Hello', '1'), /still being worked on[^]*tflo tell/);
    await project.expect(0, 'resume');
    assert.match(await refusal('--note', ' '), /note is empty/);
    assert.match(await refusal('--note', 'x'.repeat(10_001)), /over 10,000/);
    assert.match(await refusal('--comment', 'add.js=Why?'), /FILE:LINE=TEXT/);
    assert.match(await refusal(), /no reviews to read[^]*--note/);
    assert.equal(project.calls('developer').length, 1);
  });
});

describe('the points of a review', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  async function withPullRequest(...laterRules) {
    const project = await makeConductorProject({
      issues: [{ title: 'A name', labels: ['To-Do'] }],
      script: [...laterRules, writesName(1)],
    });
    await project.expect(0, 'start');
    return project;
  }
  const onLine = (body) => ({
    state: 'CHANGES_REQUESTED',
    body: '',
    comments: [{ path: 'names/1.txt', line: 1, body }],
  });
  const ownReplies = ({ github }) =>
    github
      .pull(2)
      .lineComments.filter(({ by }) => by === github.login)
      .map(({ body }) => body);
  const countOf = async (project) => (await project.status()).rework.count;

  it('answers a question with no commit and no gate run, and does not count that as a rework', async () => {
    const project = await withPullRequest({
      role: 'developer',
      call: 2,
      write: {},
      answer: replies('It is short.'),
    });
    const { sha, body } = project.pullOf(1);
    project.github.review(2, onLine('Why this name?'));
    await project.expect(0, 'rework');
    assert.doesNotMatch(project.calls('developer')[1].prompt, /Point 2/);
    assert.match(ownReplies(project).join(), /^\*\*tflo:\*\* It is short\.\s*<!--/);
    assert.deepEqual([project.pullOf(1).sha, project.pullOf(1).body, project.said(2)], [sha, body, '']);
    const { gateRuns, rework } = await project.status();
    assert.deepEqual([gateRuns.length, project.calls('reviewer').length, rework.count], [1, 1, 0]);
    assert.match((await project.expect(0, 'rework')).stdout, /nothing to rework/);
  });

  const changesNothing = (call, more) => ({
    role: 'developer',
    call,
    write: {},
    answer: replies('No.', 'No.'),
    ...more,
  });
  for (const [where, review] of [
    ['on a line', onLine('Use `names?.long` here.')],
    ['in the summary', { ...onLine('Why this name?'), body: 'Use a longer name.' }],
  ])
    it(`has the reviewer judge an agent that changes nothing although it was asked to, ${where}`, async () => {
      const project = await withPullRequest(changesNothing(2));
      project.github.review(2, review);
      await project.expect(0, 'rework');
      assert.deepEqual([project.calls('reviewer').length, await countOf(project)], [2, 1]);
      assert.match(project.calls('reviewer')[1].prompt, /Reply to point 1: No\./);
    });

  it('has the reviewer judge a rework of questions during which a message came', async () => {
    const project = await withPullRequest(changesNothing(2, { holds: true }), changesNothing(3));
    const running = project.spawn(['rework', '--note', 'Why this name?']);
    await eventually('the rework', () => project.calls('developer').length === 2);
    await project.expect(0, ['tell', 'Also make it longer.']);
    assert.equal((await running).code, 0);
    assert.match(project.calls('reviewer')[1].prompt, /Also make it longer/);
  });

  it('asks once for a reply that is missing', async () => {
    const project = await withPullRequest(
      writesName(1, 'longer', { call: 2, answer: { replies: [] } }),
      writesName(1, 'longer', { call: 3, answer: replies('It is longer now.') }),
    );
    project.github.review(2, onLine('Use a longer name.'));
    await project.expect(0, 'rework');
    assert.match(project.calls('developer')[2].prompt, /has nothing for point 1/);
    assert.match(ownReplies(project).join(), /It is longer now\./);
  });

  it('finds no point in a review that has no text', async () => {
    const project = await withPullRequest();
    project.github.review(2, { state: 'CHANGES_REQUESTED', body: '' });
    assert.match((await project.expect(0, 'rework')).stdout, /says nowhere which/);
    assert.equal(project.calls('developer').length, 1);
  });

  it("takes a person's note after the three reworks, and does not count it", async () => {
    const rule = (call) => writesName(1, `name ${call}`, { call, answer: replies('Done.') });
    const project = await withPullRequest(...[2, 3, 4, 5].map(rule));
    for (const count of [1, 2, 3]) {
      project.github.review(2, onLine(`Change ${count}.`));
      await project.expect(0, 'rework');
    }
    assert.match((await project.expect(1, 'rework')).stderr, /has had its 3 reworks[^]*--note/);
    await project.expect(0, ['rework', '--note', 'One more.']);
    assert.deepEqual(
      [await countOf(project), git(project.bare, 'show', '1-a-name:names/1.txt')],
      [3, 'name 5'],
    );
    assert.match(project.said(2), /tflo:\*\* a follow-up\./);
  });
});

describe("a ticket's diff", function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  it('shows the change before, during and after the work, as a patch that git can apply', async () => {
    const write = {
      'add.js': 'module.exports = (a, b) => a + b;\n',
      'dos.txt': 'one\r\n',
      'package-lock.json': '{}\n',
    };
    const project = await makeShortProject({
      settings: { setup: '' },
      script: [{ role: 'developer', write, holds: true }],
    });
    assert.match((await project.expect(2, 'diff')).stderr, /has not worked on a ticket/);
    await project.expect(0, 'triage --yes');
    const empty = await project.expect(0, 'diff');
    assert.deepEqual([empty.stdout, empty.stderr], ['', 'Ticket 1 has changed nothing.\n']);
    const running = project.spawn('resume');
    await project.called('developer');
    const { stdout: patch } = await project.expect(0, 'diff');
    project.release();
    assert.equal((await running).code, 0);
    const { json } = await project.expect(0, 'diff --json 1');
    assert.deepEqual([`${json.patch}\n`, json.files.map(({ path }) => path)], [patch, Object.keys(write)]);
    writeFiles(project.dir, { 'change.patch': patch });
    git(project.dir, 'apply', '--whitespace=nowarn', 'change.patch');
    assert.deepEqual(Object.keys(write).map(project.read), Object.values(write));
  });
});

describe('approving the plan', function () {
  this.timeout(240_000);
  afterEach(closeProjects);
  const roles = (project) => project.calls().map(({ role }) => role);
  const editStory = (project, change) =>
    writeFiles(project.memory, { 'tickets/1/story.md': change(project.stored('tickets/1/story.md')) });

  it('stops with the story, has the plan rewritten as a note says, and asks no more after that', async () => {
    const project = await makeProject({
      script: [{ role: 'developer', call: 1, write: { 'add.js': 'broken(' } }],
    });
    const { ticket } = (await project.expect(3, 'start --approve-plan --json')).json;
    assert.deepEqual(
      ticket.escalation.options.map(({ id }) => id),
      ['approve', 'edit', 'reject'],
    );
    assert.match(ticket.document.text, /^# Story 1/);
    await project.expect(2, 'answer edit');
    await project.expect(3, ['answer', 'edit', '--note', 'Use a helper.']);
    assert.match(project.calls('architect')[1].prompt, /Use a helper\./);
    await project.expect(0, 'answer approve');
    assert.deepEqual(roles(project), [
      'clarifier',
      'architect',
      'architect',
      'developer',
      'developer',
      'reviewer',
    ]);
  });

  it('holds the change to the criteria as a person has edited them', async () => {
    const project = await makeProject({ settings: { approvePlan: true } });
    await project.expect(3, 'start');
    const story = project.stored('tickets/1/story.md');
    editStory(project, (text) => text.replace('1. 2 + 3 gives 5', ''));
    assert.match((await project.expect(3, 'answer approve')).all, /needs a list of at least one item/);
    editStory(project, () =>
      story.replace('gives 5\n', 'gives 5\n2. 0 + 0\n   gives 0\n').replaceAll('\n', '\r\n'),
    );
    await project.expect(0, 'answer approve');
    const { criteria } = JSON.parse(project.stored('tickets/1/proof.json'));
    assert.deepEqual(
      criteria.map(({ text }) => text),
      ['2 + 3 gives 5', '0 + 0 gives 0'],
    );
  });

  it('keeps edited criteria if something else on the ticket changes', async () => {
    const ticket = '---\nstatus: To-Do\n---\n# Sums\n\n- [ ] 2 + 3 gives 5\n';
    const project = await makeProject({
      files: { 'tickets/1-sums.md': ticket },
      script: [{ role: 'developer', call: 1, holds: true }],
    });
    await project.expect(3, 'start --approve-plan');
    editStory(project, (text) => text.replace('gives 5\n', 'gives 5\n2. 0 + 0 gives 0\n'));
    const running = project.spawn('answer approve');
    await project.called('developer');
    writeFiles(project.dir, {
      'tickets/1-sums.md': project.read('tickets/1-sums.md').replace('# Sums', '# All sums'),
    });
    project.release();
    assert.equal((await running).code, 3);
    await project.expect(0, 'answer continue');
    assert.equal(JSON.parse(project.stored('tickets/1/proof.json')).criteria.length, 2);
  });

  it('lets a loop plan many tickets, and gives a rejected one back', async () => {
    const tickets = [2, 3, 4].map((id) => [
      `tickets/${id}-more.md`,
      `---\nstatus: To-Do\n---\n# More ${id}\n`,
    ]);
    const project = await makeProject({ files: Object.fromEntries(tickets) });
    const { loop } = (await project.expect(3, 'loop 4 --keep-going --approve-plan --json')).json;
    assert.deepEqual(
      loop.tickets.map(({ escalation }) => escalation.reason),
      Array(4).fill('approval'),
    );
    assert.equal((await project.expect(0, 'answer reject --json 2')).json.ticket.outcome.kind, 'aborted');
    assert.match(project.read('tickets/2-more.md'), /status: To-Do/);
    assert.deepEqual(project.calls('developer'), []);
  });
});
