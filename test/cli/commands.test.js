import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeProject, runCli } from '../helpers/project.js';
import {
  bareEnvironment,
  barePath,
  git,
  projectRoot,
  scratchFolder,
  writeFiles,
} from '../helpers/scratch.js';

const commands =
  'init doctor trust demo dry-run start triage loop backfill flow skill prove verify implement create-pr resume pause tell take-over abort answer status log diff handoff handoff-receive rework sync conduct say import'.split(
    ' ',
  );
const inEmptyFolder = (args, cwd = scratchFolder()) => runCli(args, { cwd, env: bareEnvironment() });

describe('the command line', () => {
  it('has help with an example, and --json, for every command', async () => {
    assert.deepEqual((await inEmptyFolder(['--help'])).stdout.match(/(?<=^ {2})[a-z][a-z-]+(?= \[)/gm), [
      ...commands,
      'help',
    ]);
    for (const command of commands) {
      const { code, stdout } = await inEmptyFolder([command, '--help']);
      assert.equal(code, 0);
      assert.match(stdout, new RegExp(`--json[^]*Example:\\n {2}tflo ${command}`));
    }
  });

  const misuses = [
    [['strat'], /unknown command 'strat'[^]*start/],
    [['start', '--pik', '3'], /unknown option '--pik'[^]*tflo start --help/],
    [['start', '--type', 'chore'], /Allowed choices are code, feature/],
    [['answer'], /missing required argument 'option'/],
    [['status', '../../etc'], /has not worked on a ticket/],
    [['import', 'nothing.json'], /does not exist[^]*Export as JSON/],
  ];
  for (const [args, says] of misuses) {
    it(`exits 2 for \`${args.join(' ')}\``, async () => {
      const { code, stderr, json } = await inEmptyFolder([...args, '--json']);
      assert.deepEqual([code, json.error.kind], [2, 'usage']);
      assert.match(stderr, says);
    });
  }

  it('prints its version', async () => {
    const { version } = JSON.parse(readFileSync(path.join(projectRoot, 'package.json'), 'utf8'));
    assert.equal((await inEmptyFolder(['--version'])).stdout, `${version}\n`);
  });
});

describe('demo', () => {
  it('gets the fix wrong once, is caught, and ends in a pull request', async () => {
    const cwd = scratchFolder();
    const env = bareEnvironment({ GIT_CONFIG_GLOBAL: '/dev/null' });
    const { code, stdout } = await runCli(['demo', 'my sample'], { cwd, env });
    assert.equal(code, 0, stdout);
    assert.match(
      stdout,
      /scripted stand-in[^]*Attempt 1 of 3 failed[^]*passed[^]*Pull request: .*pull-request\.md[^]*VS Code[^]*code "/,
    );
    const dir = path.join(cwd, 'my sample');
    assert.match(
      readFileSync(path.join(dir, '_bmad/memory/tflo/tickets/1/gate/1/commit-test.log'), 'utf8'),
      /190 !== 180/,
    );
    assert.equal(git(dir, 'rev-list', '--count', 'main..1-totals-ignore-the-discount'), '1');
    assert.equal(
      (await runCli(['start', '--json'], { cwd: dir, env })).json.ticket.outcome.kind,
      'pull-request',
    );
  });

  it('overwrites nothing', async () => {
    const cwd = scratchFolder();
    writeFiles(cwd, { 'mine.txt': 'mine' });
    const { code, stderr } = await inEmptyFolder(['demo', '.'], cwd);
    assert.deepEqual([code, readdirSync(cwd)], [2, ['mine.txt']]);
    assert.match(stderr, /not an empty folder/);
  });
});

describe('init', () => {
  afterEach(closeProjects);
  const manifest = JSON.stringify({
    scripts: { test: 'node test.js', lint: 'eslint .', 'type-check': 'tsc' },
  });

  it('previews without --yes, writes what it finds, and is safe to repeat', async () => {
    const project = await makeProject({
      files: { 'tflo.json': null, 'tickets/1-sums.md': null, 'package.json': manifest, 'yarn.lock': '' },
    });
    assert.match((await project.expect(2, 'init')).stdout, /yarn test/);
    assert.equal(git(project.dir, 'status', '--porcelain'), '');

    await project.expect(0, 'init --yes');
    const written = project.read('tflo.json');
    const checks = { test: 'yarn test', lint: 'yarn run lint', typecheck: 'yarn run type-check' };
    assert.deepEqual(JSON.parse(written), { tracker: { kind: 'local' }, agent: { kind: 'manual' }, checks });
    assert.equal(existsSync(path.join(project.dir, 'tickets')), true);
    assert.deepEqual(
      [(await project.expect(0, 'init --json')).json.changed, project.read('tflo.json')],
      [false, written],
    );
  });

  it("keeps a person's settings and comments, finds Trello and Claude, and stores no secret", async () => {
    const mine = '{\n  // Ours\n  "base": "main",\n  "checks": { "lint": "make lint" }\n}\n';
    const project = await makeProject({
      online: true,
      files: { 'tflo.json': mine, 'package.json': manifest },
    });
    const bin = scratchFolder();
    writeFiles(bin, { claude: '#!/bin/sh\nexit 1\n' });
    chmodSync(path.join(bin, 'claude'), 0o755);
    const env = { TRELLO_BOARD_ID: 'aBc12345', PATH: `${barePath}${path.delimiter}${bin}` };
    const { settings } = (await project.expect(0, 'init --yes --json', { env })).json;
    assert.deepEqual(
      [settings.tracker.board, settings.agent.kind, settings.checks.lint, settings.checks.test],
      ['aBc12345', 'claude', 'make lint', 'npm test'],
    );
    assert.match(project.read('tflo.json'), /^\{\n {2}\/\/ Ours\n {2}"base": "main",/);
    assert.equal(project.read('tflo.json').includes(project.trello.token), false);
  });

  it("adds a build and titles, but changes neither a person's nor a check of theirs", async () => {
    const mine = '{\n  "checks": {\n    "lint": { /* slow */ "run": "make lint" }\n  }\n}\n';
    const project = await makeProject({
      files: {
        'tflo.json': mine,
        'package.json': JSON.stringify({ scripts: { test: 'npm run build && ava', build: 'tsc' } }),
        '.commitlintrc': '{ "extends": ["@commitlint/config-angular"] }',
      },
    });
    const initialise = async () => (await project.expect(0, 'init --yes --json')).json.settings;
    const found = await initialise();
    assert.deepEqual([found.build, found.titles.commit], ['npm run build', 'fix: {summary}']);
    assert.match(project.read('tflo.json'), /slow/);

    project.write({ 'tflo.json': '{ "build": "make", "titles": { "commit": "{title}" } }' });
    const kept = await initialise();
    assert.deepEqual([kept.build, kept.titles.commit], ['make', '{title}']);
  });
});

describe('doctor', () => {
  afterEach(closeProjects);

  it('tries everything, and leaves nothing behind', async () => {
    const project = await makeProject({ online: true, settings: { checks: { test: 'node add.js' } } });
    const { checks } = (await project.expect(0, 'doctor --json')).json;
    assert.deepEqual(
      checks.map(({ name }) => name),
      ['settings', 'files', 'tracker', 'sandbox', 'agent', 'git', 'forge', 'check test', 'commit'],
    );
    assert.deepEqual(
      [
        project.branches(),
        project.trello.writes(),
        project.calls(),
        git(project.dir, 'status', '--porcelain'),
      ],
      [['main'], [], [], ''],
    );
  });

  it('names each fix', async () => {
    const project = await makeProject({
      online: true,
      lists: ['To-Do'],
      settings: { agent: { kind: 'claude' }, checks: { test: 'exit 1' } },
    });
    writeFiles(project.dir, { '.git/hooks/commit-msg': '#!/bin/sh\nexit 1\n' });
    chmodSync(path.join(project.dir, '.git/hooks/commit-msg'), 0o755);
    const { checks } = (
      await project.expect(1, 'doctor --json', { env: { GITHUB_TOKEN: 'not-the-right-token' } })
    ).json;
    assert.deepEqual(
      checks.filter(({ ok, fix }) => !ok && fix).map(({ name }) => name),
      ['tracker', 'agent', 'forge', 'check test', 'commit'],
    );
  });
});

describe('import and dry-run', () => {
  const lists = [
    { id: 'a', name: '📋 to do', pos: 1 },
    { id: 'b', name: 'Doing', pos: 2 },
    { id: 'c', name: 'Old', pos: 3, closed: true },
  ];
  const card = (idShort, name, idList, pos, more) => ({
    id: `card${idShort}`,
    idShort,
    name,
    idList,
    pos,
    desc: '',
    closed: false,
    ...more,
  });
  const board = {
    id: 'board',
    name: 'Shop',
    lists,
    cards: [
      card(4, 'Refactor the cart', 'a', 900),
      card(6, 'カート', 'a', 20.5, { labels: [{ name: 'Bug' }] }),
      card(7, '---', 'a', 1, { cardRole: 'separator' }),
      card(8, 'Forgotten', 'c', 1),
      card(9, 'Under way', 'b', 1),
    ],
    checklists: [],
  };

  it('turns an export into a local board that ranks in its order, and never overwrites', async () => {
    const cwd = scratchFolder();
    writeFiles(cwd, { 'board.json': Buffer.from(`\uFEFF${JSON.stringify(board)}`, 'utf16le') });
    const first = (await inEmptyFolder(['import', 'board.json', '--json'], cwd)).json;
    assert.deepEqual(
      [first.written.map(({ id }) => id), first.skipped.map(({ id }) => id)],
      [
        ['6', '4', '9'],
        ['7', '8'],
      ],
    );

    const before = readdirSync(cwd, { recursive: true });
    const { ranked } = (await inEmptyFolder(['dry-run', '--json'], cwd)).json;
    assert.deepEqual(
      ranked.map(({ id, title, type, score, parts }) => [id, title, type, score, parts.position]),
      [
        ['6', 'カート', 'bug', 2, 2],
        ['4', 'Refactor the cart', 'refactor', 1, 1],
      ],
    );
    assert.deepEqual(readdirSync(cwd, { recursive: true }), before);

    writeFiles(cwd, { [path.relative(cwd, first.written[0].file)]: '# Mine now\n' });
    const second = (await inEmptyFolder(['import', 'board.json', '--json'], cwd)).json;
    assert.deepEqual(
      [second.written, second.kept.length, readFileSync(first.written[0].file, 'utf8')],
      [[], 3, '# Mine now\n'],
    );
  });
});
