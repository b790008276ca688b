import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { makeConductorProject, writesName } from '../helpers/conductor-project.js';
import { branch, closeProjects, makeShortProject } from '../helpers/project.js';
import { eventually, git, scratchFolder, writeFiles } from '../helpers/scratch.js';

/** A shell command that resolves a file's conflict by keeping the lines of both sides. */
const keepBoth = (file) =>
  `sed -i.bak -e '/^|||||||/,/^=======/d' -e '/^<<<<<<<\\|^>>>>>>>/d' ${file} && rm ${file}.bak`;
const resolves = (file, more) => ({ role: 'developer', write: {}, run: keepBoth(file), ...more });
const firstWrites = (write, more) => ({ role: 'developer', call: 1, write, ...more });
const list = { 'list.txt': 'first\n' };
const ours = { 'list.txt': 'first\nours\n' };
const theirs = { 'list.txt': 'first\ntheirs\n' };

describe('a change that conflicts with its base before the push', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  /** Commits to the base from another clone. A file that is null is deleted. */
  function moveBase({ bare }, files) {
    const clone = scratchFolder('clone');
    git(clone, 'clone', '-q', bare, '.');
    for (const [name, text] of Object.entries(files))
      if (text === null) rmSync(path.join(clone, name));
      else writeFiles(clone, { [name]: text });
    git(clone, 'add', '-A');
    git(clone, 'commit', '-qm', 'Move the base');
    git(clone, 'push', '-q', 'origin', 'main');
  }

  async function conflicting({ files = list, change = ours, onBase = theirs, script = [], ...options } = {}) {
    const project = await makeShortProject({ files, script: [firstWrites(change), ...script], ...options });
    await project.expect(0, 'triage --yes');
    moveBase(project, onBase);
    return project;
  }
  const pushed = (project, file) => git(project.bare, 'show', `${branch}:${file}`);
  const hasBase = ({ bare }) => git(bare, 'rev-list', '--count', `${branch}..main`) === '0';

  it('is resolved by the developer, shown to the reviewer and proven again, with no attempt spent', async () => {
    const project = await conflicting({ script: [resolves('list.txt')] });
    const { ticket } = (await project.expect(0, 'resume --json')).json;
    assert.deepEqual([ticket.attempt, ticket.gateRuns.map(({ pass }) => pass)], [1, [true, true]]);
    assert.deepEqual([pushed(project, 'list.txt'), hasBase(project)], ['first\nours\ntheirs', true]);
    assert.match(
      project.calls('developer')[1].prompt,
      /Conflicts with the base[^]*list\.txt has conflict markers/,
    );
    assert.match(
      project.calls('reviewer')[1].prompt,
      /conflict with the base was resolved[^]*^-<<<<<<< [^]*^ ours/m,
    );
    assert.doesNotMatch(git(project.bare, 'log', '-p', '-m', branch), /<<<<<<</);
    assert.match(
      git(project.bare, 'log', '--format=%s', '--first-parent', branch),
      /resolve conflicts with main\n.*merge main\n/,
    );
    assert.match(project.stored('tickets/1/pull-request.md'), /conflicted with `main` in `list\.txt`/);
    assert.deepEqual((await project.expect(0, 'diff')).stdout.match(/^[+-]\w+/gm), ['+ours']);
  });

  it('commits no markers if tflo is killed while the developer resolves it', async () => {
    const project = await conflicting({
      script: [{ role: 'developer', call: 2, write: {}, holds: true }, resolves('list.txt')],
    });
    const running = project.spawn('resume');
    await eventually('the second step', () => project.calls('developer').length === 2);
    running.child.kill('SIGKILL');
    await running;
    await project.expect(0, 'resume');
    assert.equal(pushed(project, 'list.txt'), 'first\nours\ntheirs');
    assert.doesNotMatch(git(project.bare, 'log', '-p', '-m', branch), /<<<<<<</);
  });

  it('asks the developer once about markers that it has left', async () => {
    const project = await conflicting({
      script: [{ role: 'developer', call: 2, write: {} }, resolves('list.txt')],
    });
    assert.equal((await project.expect(0, 'resume --json')).json.ticket.attempt, 1);
    assert.match(project.calls('developer')[2].prompt, /Conflict markers are left at list\.txt:2/);
  });

  it('asks a person at the third conflict, who may publish it as it is', async () => {
    const project = await conflicting({ script: [resolves('list.txt')] });
    for (const round of [1, 2]) {
      const killed = await project.run('resume', { env: { TFLO_FAULT: 'after-journal:base-conflicted' } });
      assert.equal(killed.signal, 'SIGKILL');
      moveBase(project, { 'list.txt': `first\ntheirs ${round}\n` });
    }
    const { escalation } = (await project.expect(3, 'resume --json')).json.ticket;
    assert.match(escalation.why, /conflicts with main in list\.txt\. The agent has resolved 2 conflicts/);
    const callCount = project.calls().length;
    await project.expect(0, 'answer continue');
    assert.deepEqual([project.calls().length, hasBase(project)], [callCount, false]);
    assert.match(project.stored('tickets/1/pull-request.md'), /the change conflicts with it in list\.txt/);
  });

  it("gives the developer the base's lockfile, and says which file was deleted", async () => {
    const lock = (version) => ({ 'package-lock.json': `{"version":${version}}\n` });
    const project = await conflicting({
      settings: { setup: `node -e "JSON.parse(fs.readFileSync('package-lock.json'))"` },
      files: { ...list, ...lock(1) },
      change: { ...ours, ...lock(2) },
      onBase: { 'list.txt': null, ...lock(3) },
      script: [
        {
          role: 'developer',
          write: {},
          run: 'git mv -k list.txt kept.txt; mv list.txt kept.txt; cp package-lock.json seen.json',
        },
      ],
    });
    await project.expect(0, 'resume');
    assert.match(
      project.calls('developer')[1].prompt,
      /list\.txt was deleted[^]*package-lock\.json is a lockfile/,
    );
    assert.deepEqual(
      [pushed(project, 'seen.json'), pushed(project, 'kept.txt')],
      ['{"version":3}', 'first\nours'],
    );
  });

  describe('in a binary file', () => {
    const logo = (text) => ({ 'a logo.png': `\0${text}` });
    const binaryConflict = async (script) => {
      const project = await conflicting({
        files: logo('old'),
        change: { ...logo('ours'), 'new.txt': 'New.\n' },
        onBase: logo('theirs'),
        script,
      });
      const { escalation } = (await project.expect(3, 'resume --json')).json.ticket;
      assert.deepEqual([escalation.reason, project.calls('developer').length], ['conflict', 1]);
      assert.match(escalation.why, /cannot merge a logo\.png/);
      return project;
    };

    it('is left to a person, in a worktree that has the base merged in', async () => {
      const project = await binaryConflict();
      const { worktree, condition } = (await project.expect(0, 'answer take-over --json')).json.ticket;
      assert.deepEqual(
        [condition, readFileSync(path.join(worktree, 'a logo.png'), 'utf8')],
        ['by-hand', '\0ours'],
      );
      writeFiles(worktree, logo('both'));
      await project.expect(0, 'verify');
      await project.expect(0, 'resume');
      assert.deepEqual([pushed(project, 'a logo.png'), hasBase(project)], ['\0both', true]);
    });

    it('goes to the agent if a person says how', async () => {
      const project = await binaryConflict([{ role: 'developer', write: logo('redrawn') }]);
      await project.expect(0, ['answer', 'retry', '--note', 'Draw it again.']);
      assert.match(project.calls('developer')[1].prompt, /cannot be merged[^]*Draw it again\./);
      assert.deepEqual([pushed(project, 'a logo.png'), hasBase(project)], ['\0redrawn', true]);
    });
  });

  it('is resolved against the local base if there is no remote', async () => {
    const project = await makeShortProject({
      files: list,
      script: [firstWrites(ours), resolves('list.txt')],
    });
    git(project.dir, 'remote', 'remove', 'origin');
    await project.expect(0, 'triage --yes');
    project.write(theirs);
    git(project.dir, 'commit', '-qm', 'Move the base', 'list.txt');
    await project.expect(0, 'resume');
    assert.equal(git(project.dir, 'show', `${branch}:list.txt`), 'first\nours\ntheirs');
  });
});

describe('open pull requests that conflict', function () {
  this.timeout(480_000);
  afterEach(closeProjects);

  const addsLine = (id) => firstWrites({}, { ticket: String(id), run: `echo line ${id} >> list.txt` });
  const waiting = (count) =>
    Array.from({ length: count }, (_, index) => ({ title: `Line ${index + 1}`, labels: ['To-Do'] }));
  const sameLines = (ids, options) =>
    makeConductorProject({
      files: list,
      issues: waiting(ids.length),
      script: [...ids.map(addsLine), resolves('list.txt')],
      ...options,
    });

  it('say so, and an approval from before the resolution does not cover it', async () => {
    const project = await sameLines([1, 2], { conductor: { merge: true } });
    await project.expect(0, 'loop 2');
    assert.doesNotMatch(project.pullOf(1).body, /This conflicts/);
    assert.match(project.pullOf(2).body, /This conflicts with #3 \(in `list\.txt`\)/);
    await project.settle();
    for (const number of [3, 4]) project.approve(number);
    const { pulls } = await project.settle();
    assert.deepEqual(
      [project.pullOf(1).merged, project.pullOf(2).merged, pulls[0].review],
      [true, false, 'outdated'],
    );
    assert.match(
      project.said(4),
      /merged `main` in, and proven again[^]*conflicted with `main` in `list\.txt`/,
    );
    assert.doesNotMatch(project.pullOf(2).body, /This conflicts with #3/);
    assert.equal((await project.status('2')).rework.count, 0);
    project.approve(4);
    await project.settle();
    assert.equal(project.onBase('list.txt'), 'first\nline 2\nline 1');
  });

  it('end as five merges and a green base, with one resolution each', async () => {
    const ids = [1, 2, 3, 4, 5];
    const project = await sameLines(ids, { conductor: { merge: true } });
    await project.expect(0, 'loop 5 --parallel 2');
    const isMerged = (id) => project.pullOf(id).merged;
    // The reviewer approves each pull request as soon as it is free of conflicts.
    for (let passes = 0; passes < 40 && !ids.every(isMerged); passes++)
      for (const { number, review, status } of (await project.sync()).pulls)
        if (review !== 'approved' && !/conflict/.test(status)) project.approve(number);
    assert.deepEqual(ids.map(isMerged), Array(5).fill(true));
    assert.deepEqual(project.onBase('list.txt').split('\n').sort(), [
      'first',
      ...ids.map((id) => `line ${id}`),
    ]);
    assert.equal(git(project.bare, 'rev-list', '--count', 'main'), '6');
    assert.equal(project.calls('developer').length, 5 + 4);
    git(project.dir, 'fetch', '-q');
    await project.expect(0, 'prove origin/main --base main --no-review');
  });

  it('keep their pushed commits if the resolution leaks a credential, which is never pushed', async () => {
    const token = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`;
    const script = [
      addsLine(1),
      resolves('list.txt', { call: 2, write: { 'token.txt': `${token}\n` } }),
      { role: 'developer', write: {}, run: 'rm token.txt' },
    ];
    const project = await sameLines([1], { script });
    await project.expect(0, 'start');
    const { sha, head } = project.pullOf(1);
    project.push('main', theirs);
    await project.expect(0, 'rework');
    assert.equal(project.calls('developer').length, 3);
    assert.equal(git(project.bare, 'merge-base', sha, head), sha);
    assert.equal(git(project.bare, 'show', `${head}:list.txt`), 'first\nline 1\ntheirs');
    assert.ok(!git(project.bare, 'log', '-p', '-m', head).includes(token));
  });

  it("are held for a person if a stack's upper half was pointed at another base", async () => {
    const project = await makeConductorProject({
      conductor: { merge: true },
      issues: [{ labels: ['agent'] }, { body: 'Blocked by #1', labels: ['agent'] }],
      script: [writesName(1), writesName(2)],
    });
    await project.settle();
    project.github.changeBase(project.pullOf(2).number, 'main');
    project.push('main', { 'names/2.txt': 'taken\n' });
    await project.settle();
    assert.deepEqual([project.pullOf(2).labels, project.calls('developer').length], [['needs-restack'], 2]);
  });

  it('are left alone by a conductor that may neither start work nor merge, but not by `rework`', async () => {
    const project = await sameLines([1]);
    await project.expect(0, 'start');
    project.push('main', theirs);
    await project.settle();
    assert.equal(project.calls('developer').length, 1);
    await project.expect(0, 'rework');
    assert.equal(git(project.bare, 'show', '1-line-1:list.txt'), 'first\nline 1\ntheirs');
  });
});
