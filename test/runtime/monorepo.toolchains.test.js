import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { closeProjects, isRunning } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';
import { criterion, makeMonorepo, totalsBy, totalsFile, totalTest } from './monorepo-project.js';

const newTest = 'counts equal orders twice';
const script = [
  {
    role: 'developer',
    write: {
      [totalsFile]: totalsBy('sum(amount)'),
      'packages/orders/test/equal.test.js': totalTest(newTest, [5, 5], 10),
    },
    answer: { summary: 'Count every order.' },
  },
];

describe('a pnpm monorepo with PostgreSQL, husky, commitlint and signed commits, in the sandbox', function () {
  this.timeout(300_000);
  let project;

  afterEach(async () => {
    await closeProjects();
    if (!project) return;
    for (const pid of project.serverPids().filter(isRunning)) process.kill(pid, 'SIGQUIT');
    rmSync(project.data, { recursive: true, force: true, maxRetries: 5 });
    project = undefined;
  });

  it('takes a bug to a pull request', async () => {
    project = await makeMonorepo({ script });
    assert.deepEqual(JSON.parse(project.read('tflo.json')).sandbox.ports, [`${project.basePort}+slot`]);
    await project.expect(0, 'start');
    assert.equal(project.github.pulls.length, 1);
    const [{ sha, title, body }] = project.github.pulls;
    const proof = JSON.parse(project.stored('tickets/1/proof.json'));
    assert.deepEqual([proof.pass, proof.commit], [true, sha]);

    const message = 'fix: count every order';
    assert.equal(git(project.dir, 'log', '--format=%G? %s', `origin/main..${sha}`), `G ${message}`);
    assert.match(git(project.dir, 'log', '-1', '--format=%B', sha), /^Linted: yes$/m);
    assert.equal(title, message);

    assert.match(body, /^## What changed$[^]*^## How it was tested$[^]*^## Checklist$/m);
    assert.match(body, /^- \[ \] I ran the migrations\n- \[ \] I told support$/m);
    for (const text of [sha.slice(0, 7), 'red-green', newTest, criterion])
      assert.ok(body.includes(text), `${text} is not in:\n${body}`);
    assert.equal(proof.rules.find(({ rule }) => rule === 'red-green').status, 'passed');
    assert.deepEqual(project.trello.card('1').checkItems, [{ name: criterion, state: 'complete' }]);

    assert.notEqual(project.serverPids().length, 0);
    assert.deepEqual(project.serverPids().filter(isRunning), []);
  });

  const outages = [
    ['does not start', 'echo no room for the database && exit 1', /no room for the database/],
    ['is said to have started, and has not', 'node -e 0', /on the base/i],
  ];

  for (const [name, up, explanation] of outages) {
    it(`asks a person, and spends no attempt, when the database ${name}`, async () => {
      project = await makeMonorepo({ up, script });
      const { all } = await project.expect(3, 'start');
      assert.match(all, explanation);
      const { attempt, escalation } = await project.status();
      assert.equal(escalation.reason, 'base-broken', all);
      assert.deepEqual([attempt, project.calls('developer').length, project.github.pulls.length], [1, 0, 0]);
    });
  }
});
