import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { git, scratchFolder } from '../helpers/scratch.js';

const withoutGit = ({ dir }) => rmSync(path.join(dir, '.git'), { recursive: true });

describe('bad input is found before the claim', () => {
  afterEach(closeProjects);

  const cases = {
    'a wrong Trello token': {
      env: { TRELLO_TOKEN: 'not-the-right-token' },
      code: 1,
      says: /token[^]*trello\.com\/1\/authorize/,
    },
    'no Trello token': { env: { TRELLO_TOKEN: '' }, code: 2, says: /TRELLO_TOKEN is not set[^]*trello\.com/ },
    'a wrong board': {
      settings: { tracker: { kind: 'trello', board: 'Zz999999' } },
      code: 2,
      says: /no such board[^]*tracker\.board/,
    },
    'a wrong GitHub token': {
      env: { GITHUB_TOKEN: 'not-the-right-token' },
      code: 1,
      says: /GitHub[^]*token/,
    },
    'no GitHub token': { env: { GITHUB_TOKEN: '' }, code: 2, says: /no GitHub token[^]*gh auth login/ },
    'a wrong repository': {
      settings: { forge: { kind: 'github', repo: 'acme/other' } },
      code: 2,
      says: /acme\/other/,
    },
    'a missing list': {
      lists: ['To-Do', 'Doing', 'Done'],
      code: 2,
      says: /no "In Review" list.*"To-Do", "Doing", "Done"[^]*tracker\.lists\.review/,
    },
    'an ambiguous list': {
      lists: ['To-Do', 'to do', 'Doing', 'Review'],
      code: 2,
      says: /"To-Do", "to do" could each be/,
    },
    'no git repository': { prepare: withoutGit, code: 2, says: /git repository[^]*git init/ },
    'no commits': {
      prepare: (project) => [withoutGit(project), git(project.dir, 'init', '-q')],
      code: 2,
      says: /no commits[^]*commit/,
    },
    'no git identity': {
      prepare: ({ env }) => rmSync(path.join(env.HOME, '.gitconfig')),
      code: 2,
      says: /user\.name/,
    },
    'a base that does not exist': { settings: { base: 'trunk' }, code: 2, says: /trunk/ },
    'a malformed tflo.json': {
      files: { 'tflo.json': '{\n  "checks": { "test" "x" }\n}' },
      code: 2,
      says: /tflo\.json, line 2: this is not valid JSON/,
    },
    'a misspelt setting': {
      files: { 'tflo.json': '{\n\n  "chekcs": {}\n}' },
      code: 2,
      says: /line 3: "chekcs"[^]*Did you mean "checks"/,
    },
    'a memory folder outside the repository': {
      settings: { memory: { dir: '../elsewhere' } },
      code: 2,
      says: /outside the repository/,
    },
    "a memory folder that holds the project's files": {
      files: { 'docs/guide.md': 'Mine.\n' },
      settings: { memory: { dir: 'docs' } },
      code: 2,
      says: /has another use/,
    },
    'a memory folder linked to the outside': {
      prepare: ({ dir }) => symlinkSync(scratchFolder(), path.join(dir, '_bmad')),
      code: 2,
      says: /outside the repository/,
    },
    'a TFLO_HOME that is a file': {
      env: { TFLO_HOME: process.execPath },
      code: 1,
      says: /cannot write[^]*TFLO_HOME/,
    },
    'an absent Claude Code': {
      settings: { agent: { kind: 'claude' } },
      code: 1,
      says: /claude[^]*"command"/,
    },
    'an absent command': {
      settings: { agent: { kind: 'command', command: ['./no-such-agent'] } },
      code: 1,
      says: /no-such-agent/,
    },
  };
  for (const [name, { env, prepare, code, says, ...options }] of Object.entries(cases)) {
    it(name, async () => {
      const project = await makeProject({ online: true, ...options });
      prepare?.(project);
      const { stderr, json } = await project.expect(code, 'start --json', { env });
      assert.match(stderr, says);
      const withoutNotice = stderr.replace(/^The sandbox is off.*\n/, '');
      assert.equal(withoutNotice, `tflo: ${json.error.cause}\n${json.error.fix}\n`);
      assert.doesNotMatch(stderr, /not-the-right-token|\n\s+at /);
      assert.deepEqual([project.trello.writes(), project.has('tickets'), project.calls()], [[], false, []]);
    });
  }

  it('a token that may read but not write leaves no half-claimed ticket', async () => {
    const project = await makeProject({ online: true });
    project.trello.setReadOnly(true);
    assert.match((await project.expect(1, 'start')).stderr, /token/);
    assert.deepEqual(
      [(await project.expect(0, 'status --json')).json.tickets, project.branches()],
      [[], ['main']],
    );
    project.trello.setReadOnly(false);
    await project.expect(0, 'start');
  });

  it('a claim that is refused halfway is undone', async () => {
    const project = await makeProject({ online: true });
    project.trello.fault({ method: 'POST', path: /idMembers/, answer: 401 });
    await project.expect(1, 'start');
    const { list, members, comments } = project.trello.card('1');
    assert.deepEqual([list, members, comments], ['To-Do', [], []]);
  });

  it('one unreadable ticket hides no other', async () => {
    const project = await makeProject({
      files: { 'tickets/1-sums.md': '---\nlabels: [bug\n---\n# Broken\n', 'tickets/2-fine.md': ticketFile() },
    });
    const { ranked, skipped } = (await project.expect(0, 'dry-run --json')).json;
    assert.deepEqual([ranked.map(({ id }) => id), skipped.map(({ id }) => id)], [['2'], ['1']]);
    assert.match((await project.expect(2, 'start --pick 1')).stderr, /1-sums\.md/);
    assert.match((await project.expect(0, 'start')).stdout, /skipped[^]*1-sums\.md[^]*Claimed code ticket 2/);
  });
});
