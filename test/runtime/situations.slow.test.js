// Situations that have broken other tools that do this job.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { startTrello } from '../doubles/trello.js';
import {
  assertPublishedOnce,
  branch,
  closeProjects,
  makeProject,
  ticketFile,
  title,
  wrongFix,
} from '../helpers/project.js';
import { git, writeFiles } from '../helpers/scratch.js';

const fixed = 'module.exports = (a, b) => a + b;';

describe('awkward situations', () => {
  afterEach(closeProjects);

  it('six tickets with awkward titles start at once, and each gets a branch of its own', async () => {
    const long = 'Make the totals right for every kind of cart that the shop has ever sold';
    const titles = [
      '修复登录问题',
      '🔥🔥',
      '--force ../x.lock',
      `${long} in May`,
      `${long} in June`,
      '$(touch pwned) `touch pwned`',
    ];
    const files = Object.fromEntries(
      titles.map((text, index) => [`tickets/${index + 1}-t.md`, ticketFile({ title: text })]),
    );
    const project = await makeProject({ files: { 'tickets/1-sums.md': null, ...files } });
    const results = await Promise.all(titles.map(() => project.expect(0, 'start --json')));

    const tickets = results.map(({ json }) => json.ticket).sort((a, b) => a.id - b.id);
    assert.deepEqual(
      tickets.map(({ title: text, outcome }) => [text, outcome.kind]),
      titles.map((text) => [text, 'pull-request']),
    );
    assert.deepEqual(project.branches(project.bare), [...tickets.map((ticket) => ticket.branch), 'main']);
    assert.equal(project.calls().length, 24);
    assert.deepEqual(
      readdirSync(path.dirname(project.env.TFLO_HOME), { recursive: true }).filter((name) =>
        name.endsWith('pwned'),
      ),
      [],
    );
    assert.equal(project.has('current-ticket.md'), false);
  });

  it('`copy` brings an ignored .env that the tests need, and it is never committed', async () => {
    const settings = { copy: ['.env'], checks: { test: 'grep -q SECRET .env && node test.js' } };
    const project = await makeProject({
      settings,
      script: [{ role: 'developer', run: 'cat .env && : > .gitignore && git add -A' }],
    });
    project.write({ '.env': 'SECRET=1\n' });
    await project.expect(0, 'start');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), '.gitignore\nadd.js');
  });

  it('worktrees get a real node_modules, and a second ticket reuses it', async () => {
    const settings = {
      setup: 'mkdir -p node_modules/dep && echo run >> "$HOME/setups"',
      checks: { test: 'test -d node_modules/dep && test ! -L node_modules && node test.js' },
    };
    const project = await makeProject({
      settings,
      files: { 'tickets/2-more.md': ticketFile({ title: 'More' }) },
    });
    await project.expect(0, 'start');
    await project.expect(0, 'start');
    assert.deepEqual(
      [new Set(project.calls().map(({ cwd }) => cwd)).size, project.branches().length],
      [2, 3],
    );
    assert.equal(
      project.read(path.relative(project.dir, path.join(project.env.HOME, 'setups'))),
      'run\nrun\n',
    );
  });

  it('saves what someone wrote in a freed worktree before it reuses that', async () => {
    const project = await makeProject({ files: { 'tickets/2-more.md': ticketFile({ title: 'More' }) } });
    await project.expect(0, 'start');
    writeFiles(project.calls()[0].cwd, { 'late.txt': 'late' });
    const saved = /saved on the branch (\S+)\./.exec((await project.expect(0, 'start')).stdout)[1];
    assert.equal(git(project.dir, 'show', `${saved}:late.txt`), 'late');
    assert.doesNotMatch(git(project.dir, 'ls-tree', '--name-only', '2-more'), /late/);
  });

  it('says which TFLO_HOME holds a ticket, when it is resumed with another', async () => {
    const project = await makeProject();
    await project.expect(0, 'triage --yes');
    const { stdout } = await project.expect(4, 'resume', {
      env: { TFLO_HOME: `${project.env.TFLO_HOME}-2` },
    });
    assert.ok(stdout.includes(`Set it to ${project.env.TFLO_HOME},`), stdout);
  });

  it('finds uncommitted work again after the checkout is moved', async () => {
    const project = await makeProject();
    for (const command of ['triage --yes', 'implement']) await project.expect(0, command);
    const cwd = `${project.dir}-moved`;
    renameSync(project.dir, cwd);
    await project.expect(0, 'resume', { cwd });
    assert.equal(git(project.bare, 'show', `${branch}:add.js`), fixed);
  });

  it("leaves alone a different local ticket that takes an active one's number", async () => {
    const project = await makeProject();
    await project.expect(0, 'triage --yes');
    rmSync(path.join(project.dir, 'tickets/1-sums.md'));
    const other = ticketFile({ title: 'Something else' });
    project.write({ 'tickets/1-other.md': other });
    assert.match((await project.expect(0, 'resume')).stdout, /A different ticket now has the number 1/);
    assert.deepEqual(
      [
        project.read('tickets/1-other.md'),
        project.calls().some(({ prompt }) => prompt.includes('Something else')),
      ],
      [other, false],
    );
  });

  it("keeps every attempt's assumptions for the pull request", async () => {
    const project = await makeProject({
      script: [
        { role: 'developer', attempt: 1, write: wrongFix(), answer: { assumptions: ['Only integers.'] } },
      ],
    });
    await project.expect(0, 'start');
    assert.match(project.calls('developer')[1].prompt, /Your last answer[^]*Only integers/);
    assert.match(project.stored('tickets/1/pull-request.md'), /\*\*Assumptions\*\*\n\n- Only integers\./);
  });

  it('branches from a default branch called dev, and targets it', async () => {
    const project = await makeProject({ online: true, repository: { branch: 'dev' } });
    git(project.dir, 'switch', '-q', '-c', 'main');
    git(project.dir, 'commit', '-q', '--allow-empty', '-m', 'Only on main');
    git(project.dir, 'push', '-q', 'origin', 'main');
    await project.expect(0, 'start');
    assert.deepEqual(
      [project.github.pulls[0].base, git(project.bare, 'rev-parse', `${branch}^`)],
      ['dev', git(project.bare, 'rev-parse', 'dev')],
    );
  });

  it('opens the pull request on the repository that origin names', async () => {
    const project = await makeProject({ online: true, settings: { forge: undefined } });
    const url = 'git@github.com:acme/shop.git';
    git(project.dir, 'config', `url.${project.bare}.insteadOf`, url);
    git(project.dir, 'remote', 'set-url', 'origin', url);
    git(project.dir, 'remote', 'add', 'upstream', path.join(project.bare, 'upstream'));
    await project.expect(0, 'start');
    assertPublishedOnce(project);
  });

  it("leaves the checkout's edits, stash and unpushed commit alone, and out of the branch", async () => {
    const project = await makeProject({ online: true });
    const { dir } = project;
    project.write({ 'unpushed.txt': '1' });
    git(dir, 'add', '-A');
    git(dir, 'commit', '-q', '-m', 'Unpushed');
    project.write({ 'add.js': 'stashed' });
    git(dir, 'stash', '-q');
    project.write({ 'add.js': 'edited', 'staged.txt': '1', 'loose.txt': '1' });
    git(dir, 'add', 'staged.txt');
    const look = () =>
      [
        ['rev-parse', 'HEAD', 'stash'],
        ['branch', '--show-current'],
        ['status', '--porcelain'],
        ['diff'],
        ['diff', '--cached'],
      ].map((args) => git(dir, ...args));
    const before = look();
    await project.expect(0, 'start');
    assert.deepEqual(look(), before);
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js');
  });

  it('neither overwrites nor adopts a branch left from before, here or on the remote', async () => {
    const project = await makeProject();
    const old = git(project.dir, 'commit-tree', '-m', 'Old work', '-p', 'main', 'main^{tree}');
    git(project.dir, 'branch', branch, old);
    git(project.dir, 'push', '-q', 'origin', `${old}:refs/heads/${branch}-2`);
    const { json, stderr } = await project.expect(0, 'start --json');
    assert.equal(json.ticket.branch, `${branch}-3`);
    assert.match(stderr, /exists already and is left as it is/);
    assert.deepEqual(
      [git(project.dir, 'rev-parse', branch), git(project.bare, 'rev-parse', `${branch}-2`)],
      [old, old],
    );
    assert.equal(git(project.bare, 'rev-list', '--count', `main..${branch}-3`), '1');
  });

  it("does not mistake an old board's ticket for the new board's ticket of that number", async () => {
    const project = await makeProject({ online: true });
    const other = await startTrello({ cards: [{ id: '1', title: 'A different job', list: 'To-Do' }] });
    try {
      await project.expect(0, 'triage --yes');
      project.setSettings({ tracker: { kind: 'trello', board: other.shortLink } });
      const { skipped } = (await project.expect(0, 'start --json', { env: other.env })).json;
      assert.match(skipped[0].reason, /another board has its number/);
      await project.expect(0, 'resume');
      assert.deepEqual([project.trello.card('1').list, other.writes()], ['In Review', []]);

      await project.expect(0, 'start', { env: other.env });
      assert.deepEqual(
        [...new Set(project.journal().map(({ state }) => `${state.work.title}, round ${state.round}`))],
        ['A different job, round 1'],
      );
      const [archived] = readdirSync(path.join(project.memory, 'archive'));
      assert.ok(project.stored(`archive/${archived}/transitions.jsonl`).includes(title));
    } finally {
      await other.close();
    }
  });

  const failures = {
    'says done while the tests fail': [{ write: wrongFix() }, /Rule "checks"/],
    'changes nothing': [{ write: {} }, /Rule "changes": Nothing was changed/],
    'leaves conflict markers': [
      { write: { 'add.js': `/*\n<<<<<<< ours\n=======\n>>>>>>> theirs\n*/ ${fixed}\n` } },
      /add\.js has a conflict marker at line 2/,
    ],
    'commits a wrong fix by itself': [
      { write: wrongFix(), run: 'git commit -qam "Trust me"' },
      /Rule "checks"/,
    ],
    'passes only thanks to an ignored file': [
      { write: { 'node_modules/sum.js': fixed, 'add.js': "module.exports = require('sum');\n" } },
      /Cannot find module 'sum'/,
    ],
    "turns the branch's own test command off": [
      { write: { ...wrongFix(), 'tflo.json': '{ "checks": { "test": "true" } }' } },
      /Rule "checks"/,
    ],
  };
  for (const [name, [rule, finding]] of Object.entries(failures)) {
    it(`an agent that ${name} has failed an attempt`, async () => {
      const project = await makeProject({
        script: [
          { role: 'developer', attempt: 1, ...rule },
          { role: 'developer', run: 'git checkout origin/main -- tflo.json' },
        ],
      });
      assert.equal((await project.expect(0, 'start --json')).json.ticket.attempt, 2);
      assert.match(project.calls('developer')[1].prompt, finding);
      assert.equal(git(project.bare, 'show', `${branch}:add.js`), fixed);
    });
  }

  for (const [how, isCommitted] of [
    ['an edit', false],
    ['a commit', true],
  ]) {
    it(`${how} after the gate passed voids the proof`, async () => {
      const project = await makeProject({ online: true });
      for (const command of ['triage --yes', 'implement', 'verify']) await project.expect(0, command);
      const { worktree } = await project.status();
      writeFiles(worktree, wrongFix('late'));
      if (isCommitted) git(worktree, 'commit', '-qam', 'Late');
      assert.match((await project.expect(1, 'create-pr')).stdout, /proof no longer applies[^]*tflo verify 1/);
      assert.deepEqual([project.github.pulls, project.branches(project.bare)], [[], ['main']]);
      assert.equal((await project.expect(0, 'resume --json')).json.ticket.attempt, 2);
      assertPublishedOnce(project);
    });
  }

  it("repairs a local ticket's status that git took back, but respects a person who moves it", async () => {
    const project = await makeProject();
    const status = () => /^status: (.*)$/m.exec(project.read('tickets/1-sums.md'))[1];
    await project.expect(0, 'triage --yes');
    git(project.dir, 'checkout', '--', 'tickets');
    assert.match((await project.expect(0, 'implement')).stdout, /Repaired it from the journal/);
    assert.equal(status(), 'In-Progress');
    await project.expect(0, 'resume');

    git(project.dir, 'checkout', '--', 'tickets');
    assert.deepEqual([(await project.expect(0, 'dry-run --json')).json.ranked, status()], [[], 'To-Do']);
    assert.match((await project.expect(0, 'start')).stdout, /Repaired it from the journal/);
    assert.deepEqual([status(), project.calls('developer').length], ['In Review', 1]);

    project.write({ 'tickets/1-sums.md': project.read('tickets/1-sums.md').replace('In Review', 'To-Do') });
    const again = await project.expect(0, 'start --json');
    assert.deepEqual(
      [again.json.ticket.branch, again.stderr.includes('already has a pull request')],
      [`${branch}-2`, true],
    );
    assert.deepEqual(
      [project.journal().at(-1).state.round, existsSync(path.join(project.memory, 'tickets/1/rounds'))],
      [2, true],
    );
  });

  it("shows a ticket's escapes, mentions and closing words as text", async () => {
    const hostile = 'Fixes #7 for @everyone \u001B[31m<img src=x> [a](http://b)';
    const project = await makeProject({
      online: true,
      cards: [{ id: '1', title: hostile, list: 'To-Do' }],
      script: [{ role: 'developer', answer: { summary: hostile, details: hostile } }],
    });
    const outputs = [
      await project.expect(0, 'dry-run'),
      await project.expect(0, 'start'),
      await project.expect(0, 'status 1'),
      await project.expect(0, 'log'),
    ];
    for (const { all } of outputs)
      assert.deepEqual([all.includes('\u001B'), all.includes('Fixes #7 for @everyone')], [false, true]);
    const [{ title: heading, body, head }] = project.github.pulls;
    for (const text of [heading, body, git(project.bare, 'log', '-1', '--format=%B', head)])
      assert.doesNotMatch(text, /Fixes #7|@everyone/);
    assert.doesNotMatch(body, /(?<!\\)<img|(?<!\\)\[a/);
  });
});
