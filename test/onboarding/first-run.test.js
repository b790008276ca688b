import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { withoutRelativeLinks } from '../../scripts/readme.mjs';
import { findMissing } from '../../src/api/prerequisites.ts';
import { failureReply, markdownOf, rankingReply } from '../../src/editor/chat/replies.ts';
import { routeRequest } from '../../src/editor/chat/route.ts';
import { bareEnvironment, git, makeRepository, projectRoot, scratchFolder } from '../helpers/scratch.js';

const read = (name) => readFileSync(path.join(projectRoot, name), 'utf8');
const missingFiles = (names) => names.filter((name) => !existsSync(path.join(projectRoot, name)));
const { contributes } = JSON.parse(read('package.json'));

describe('what a folder lacks', () => {
  const lackIn = (root, { agent = { kind: 'manual' }, env } = {}) =>
    findMissing({ folder: root, root, settings: { agent }, host: { env: bareEnvironment(env) } });

  it('is git, then a repository, then a commit, then the agent', async () => {
    const dir = scratchFolder();
    const agent = { kind: 'codex' };
    assert.equal(await lackIn(dir, { agent, env: { PATH: dir } }), 'git');
    assert.equal(await lackIn(dir, { agent }), 'repository');
    mkdirSync(path.join(dir, '.git'));
    assert.equal(await lackIn(dir, { agent }), 'repository');
    git(dir, 'init');
    assert.equal(await lackIn(dir, { agent }), 'commit');
    git(dir, 'commit', '--allow-empty', '-m', 'Start');
    assert.equal(await lackIn(dir, { agent }), 'agent');
    assert.equal(await lackIn(dir, { agent: { kind: 'codex', command: ['node'] } }), undefined);
  });

  it('is no commit where the branches are packed, or there are none, or it is a worktree', async () => {
    const { dir } = makeRepository(undefined, { remote: false });
    const worktree = path.join(scratchFolder(), 'other');
    git(dir, 'worktree', 'add', '--detach', worktree);
    assert.equal(await lackIn(worktree), undefined);
    git(dir, 'switch', '--detach');
    git(dir, 'branch', '-D', 'main');
    assert.equal(await lackIn(dir), undefined);
    git(dir, 'switch', '-c', 'main');
    git(dir, 'pack-refs', '--all');
    assert.equal(await lackIn(dir), undefined);
  });
});

describe('a request in chat', () => {
  const cases = [
    [undefined, 'start ticket 42', { command: 'start', id: '42' }],
    ['next', '', { command: 'dry-run' }],
    ['start', ' #007 ', { command: 'start', id: '7' }],
    ['start', '3-sums.md', { command: 'start', id: '3-sums.md' }],
    ['status', 'triage-12', { command: 'status', id: 'triage-12' }],
    ['loop', 'three', { command: 'loop', count: 3 }],
    [undefined, ''],
    [undefined, 'triage-12'],
    ['loop', ''],
    ['start', "don't"],
    ['abort', '12?'],
    ['abort', 'not 12'],
  ];
  for (const [command, prompt, route] of cases)
    it(`${command ? `/${command} ` : ''}"${prompt}" ${route ? `is ${route.command}` : 'gets a question'}`, () => {
      const routed = routeRequest({ command, prompt });
      if (route) assert.deepEqual(routed, route);
      else assert.deepEqual(Object.keys(routed), ['question']);
    });

  it('has a reply in which no mark or escape of a ticket is live', () => {
    const title = '[a](command:b) $(zap) <b> `c` www.a.invalid &lt;\x1b[31m\x1b]8;;x\x07\n# d';
    const ranking = rankingReply({ ranked: [{ id: '1', title, type: 'bug', score: 1 }], skipped: [] });
    for (const reply of [ranking, failureReply({ cause: title, fix: '' })]) {
      const markdown = markdownOf(reply);
      assert.match(markdown, /zap.* d/);
      assert.match(markdown.replace(/^- |\\[^\w\s]/gm, ''), /^[\w \n\u200b]*$/);
    }
  });
});

describe('the walkthrough', () => {
  const [{ steps }] = contributes.walkthroughs;

  it('has its pictures, and each command of tflo that it runs or waits for', () => {
    assert.deepEqual(missingFiles(steps.map(({ media }) => media.svg)), []);
    const known = [
      ...contributes.commands.map(({ command }) => command),
      ...contributes.views.tflo.map(({ id }) => `${id}.focus`),
    ];
    const used = JSON.stringify(steps).match(/(?<=[cC]ommand:)tflo\.[\w.]+/g);
    assert.deepEqual(
      used.filter((command) => !known.includes(command)),
      [],
    );
  });
});

describe('the README', () => {
  const relativeTargets = (text) => text.match(/(?<=\]\()(?!https:|#)[^)#]+/g) ?? [];

  it('points only at files that exist, and at none from the .vsix', () => {
    assert.deepEqual(missingFiles(relativeTargets(read('README.md'))), []);
    assert.deepEqual(relativeTargets(withoutRelativeLinks(read('README.md'))), []);
  });

  it('names a page where the .vsix cannot link to it', () => {
    assert.equal(
      withoutRelativeLinks(
        '![A](a.webp)\n\nSee [the gate](docs/gate.md#rules) and [git](https://git-scm.com).\n',
      ),
      'See the gate (`docs/gate.md`) and [git](https://git-scm.com).\n',
    );
  });
});
