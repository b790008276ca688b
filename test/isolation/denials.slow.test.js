// What tflo does about denials. The sandbox is imitated: a process prints "denied: SETTING TARGET" for what it needs
// and OPENED does not list. questions.sandbox.test.js has the real one.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { failure } from '../../src/model/failure.ts';
import { withAgentInProcess } from '../doubles/agent-in-process.js';
import { cloneOf } from '../helpers/clones.js';
import { makeConductorProject } from '../helpers/conductor-project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { runInProcess } from '../helpers/in-process.js';
import { closeProjects, makeShortProject, sample, sumTests, wrongFix } from '../helpers/project.js';
import { git, writeFiles } from '../helpers/scratch.js';

const sandboxOf = ({ dir }) => parse(readFileSync(path.join(dir, 'tflo.json'), 'utf8')).sandbox;
const needs = (what) => `echo "$OPENED" | grep -q '${what}' || { echo 'denied: ${what}'; exit 1; }`;
const testNeeding = (what) =>
  `test('needs ${what}', () => assert.ok(process.env.OPENED.includes('${what}'), 'denied: ${what}'));\n`;
const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };

function imitateSandbox(project, problem) {
  return (real) => ({
    ...real,
    isSandboxed: true,
    checkSandbox: async () => problem ?? { summary: 'Imitated.' },
    async runUntrusted(spec) {
      const OPENED = Object.entries(sandboxOf(project) ?? {})
        .flatMap(([setting, targets]) => [targets].flat().map((target) => `${setting} ${target}`))
        .join();
      const result = await withAgentInProcess(real).runUntrusted({ ...spec, env: { ...spec.env, OPENED } });
      const denials = [...result.output.matchAll(/denied: (\w+) ([\w.~/]+)/g)].map(([, setting, target]) => ({
        ...{ setting, target },
        isCredential: setting === 'env' || target.includes('.ssh'),
      }));
      return denials.length > 0 ? { ...result, denials } : result;
    },
  });
}

async function expect(project, code, args, { env, problem } = {}) {
  const output = { stdout: '', stderr: '' };
  const exitCode = await runInProcess([...args.split(' '), '--json'], {
    cwd: project.dir,
    env: { ...project.env, ...env },
    signal: new AbortController().signal,
    onOutput: (stream, text) => (output[stream] += text),
    wrapProcesses: imitateSandbox(project, problem),
  });
  assert.equal(exitCode, code, output.stdout + output.stderr);
  return { ...JSON.parse(output.stdout), ...output };
}

const optionsOf = ({ escalation }) => escalation.options.map(({ id }) => id);
const attemptsOf = (project, id) => project.journal(id).at(-1).state.failedAttempts;

describe('a run that fails after a denial', () => {
  afterEach(closeProjects);

  it('asks before a red base is passed over, and `allow` opens all but the credentials', async () => {
    const tests = sumTests([2, 0, 2], [3, 0, 3]) + testNeeding('ports 5432');
    const project = await makeShortProject({
      online: true,
      files: { 'test.js': tests },
      settings: { checks: { test: "echo 'denied: read ~/.ssh/id_rsa'; node test.js" } },
      script: [
        {
          role: 'developer',
          write: { ...fix, 'test.js': `${tests}test('sum', () => assert.equal(add(2, 3), 5));\n` },
        },
      ],
    });
    const { ticket } = await expect(project, 3, 'start');
    assert.match(
      ticket.escalation.question,
      /^The tests tried to reach localhost:5432 and tried to read ~\/.ssh/,
    );
    assert.deepEqual(optionsOf(ticket), ['allow', 'continue', 'retry', 'take-over', 'abort']);
    assert.deepEqual(project.calls(), []);
    const posted = project.trello.card('1').comments.join();
    assert.match(posted, /localhost:5432/);
    assert.doesNotMatch(posted, /\.ssh/);

    await expect(project, 0, 'answer allow');
    assert.deepEqual([sandboxOf(project), attemptsOf(project)], [{ ports: [5432] }, 0]);
    assert.equal(JSON.parse(project.stored('tickets/1/proof.json')).isUnsandboxed, undefined);
  });

  it('counts the failure after `continue`, tells the agent, and does not ask again', async () => {
    const write = { ...fix, 'test.js': sumTests([2, 0, 2], [2, 3, 5]) + testNeeding('hosts api.shop.test') };
    const project = await makeShortProject({
      script: [
        { role: 'developer', attempt: 1, write },
        { role: 'developer', write: { 'test.js': sumTests([2, 0, 2], [2, 3, 5]) } },
      ],
    });
    assert.equal((await expect(project, 3, 'start')).ticket.escalation.reason, 'denied');
    assert.equal(attemptsOf(project), 0);
    await expect(project, 0, 'answer continue');
    assert.deepEqual([sandboxOf(project), attemptsOf(project)], [undefined, 1]);
    assert.match(project.calls('developer')[1].prompt, /api\.shop\.test\. The sandbox will go on denying/);
  });

  it('asks nothing if the base passed with the same denial', async () => {
    const project = await makeShortProject({
      settings: { checks: { test: "echo 'denied: hosts updates.test'; node test.js" } },
      script: [{ role: 'developer', attempt: 1, write: wrongFix() }],
    });
    await expect(project, 0, 'start');
    assert.equal(attemptsOf(project), 1);
  });

  it('asks about `setup`, `build` and a commit hook, each in its turn', async () => {
    const project = await makeShortProject({
      settings: { setup: needs('hosts files.test'), build: needs('ports 8001') },
    });
    const { ticket } = await expect(project, 3, 'start');
    assert.match(ticket.escalation.question, /^The setup command tried to reach files.test/);
    assert.ok(!optionsOf(ticket).includes('take-over'));
    assert.match((await expect(project, 3, 'answer allow')).ticket.escalation.question, /^The build tried/);
    writeScript(path.join(project.dir, '.git/hooks/pre-commit'), needs('ports 8002'));
    assert.match((await expect(project, 3, 'answer allow')).ticket.escalation.question, /^A git hook tried/);
    await expect(project, 0, 'answer allow');
    assert.deepEqual(
      [sandboxOf(project), attemptsOf(project)],
      [{ hosts: ['files.test'], ports: [8001, 8002] }, 0],
    );
  });

  it('finds a custom agent’s key and host together, and opens them for agents only', async () => {
    const env = {
      ACME_API_KEY: 'made-up-key-1234567890',
      ACME_BASE_URL: 'https://llm.acme.test/v1',
      OTHER_TOKEN: 'made-up-9876543210',
    };
    const project = await makeShortProject({
      script: [{ role: 'developer', call: 1, print: 'denied: env ACME_API_KEY', exit: 1 }],
    });
    const { ticket } = await expect(project, 3, 'start', { env });
    assert.deepEqual(optionsOf(ticket), ['continue', 'expose', 'retry', 'take-over', 'abort']);
    await expect(project, 0, 'answer expose', { env });
    assert.deepEqual(sandboxOf(project), { agent: { env: ['ACME_API_KEY'], hosts: ['llm.acme.test'] } });
  });

  it('lets a running loop take `allow` from the ticket, but never `expose`', async () => {
    const project = await makeShortProject({
      online: 'github',
      settings: { checks: { test: `echo 'denied: env DB_PASSWORD'; ${needs('ports 5432')}; node test.js` } },
    });
    await expect(project, 3, 'start');
    project.github.comment(1, 'tflo: expose');
    assert.match((await expect(project, 3, 'resume')).stderr, /a comment cannot open a credential/);
    assert.equal(sandboxOf(project), undefined);
    project.github.comment(1, 'tflo: allow');
    await expect(project, 0, 'loop 1');
    assert.deepEqual([sandboxOf(project), project.github.pulls.length], [{ ports: [5432] }, 1]);
  });

  it('opens nothing on one machine for an answer that was given on another', async () => {
    const project = await makeShortProject({
      online: true,
      settings: { shared: true, checks: { test: `${needs('env DB_PASSWORD')}; node test.js` } },
    });
    const other = cloneOf(project);
    await expect(project, 3, 'start');
    await expect(other, 4, 'answer expose 1', {
      problem: failure('settings', 'It cannot start.', 'Mend it.'),
    });
    assert.deepEqual(sandboxOf(other), { env: ['DB_PASSWORD'] });
    assert.equal((await expect(project, 3, 'resume 1')).ticket.escalation.reason, 'denied');
    assert.equal(sandboxOf(project), undefined);
  });

  it('names the setting in `verify` and `prove`, which ask nothing and blame no change', async () => {
    const project = await makeShortProject({ settings: { agent: { kind: 'manual' } } });
    const { worktree } = (await expect(project, 0, 'start')).ticket;
    writeFiles(worktree, { ...fix, 'test.js': sumTests([2, 3, 5]) + testNeeding('ports 5432') });
    const { ticket } = await expect(project, 4, 'verify');
    assert.deepEqual([ticket.escalation, ticket.gateRuns], [undefined, []]);
    const { error } = await expect(project, 2, `prove ${ticket.branch} --no-review`);
    for (const { cause, fix: advice } of [ticket.problem, error]) {
      assert.match(cause, /tried to reach localhost:5432.*nothing about the change/);
      assert.match(advice, /5432 in "sandbox.ports"/);
    }
  });

  it('holds a pull request whose trial merge was denied something, and does not blame it', async () => {
    const project = await makeConductorProject({
      conductor: { merge: true },
      issues: [{ title: 'A name', labels: ['To-Do'] }],
      script: [{ role: 'developer', write: { 'names/1.txt': 'second\n' } }],
    });
    await project.expect(0, 'start');
    await project.settle();
    project.push('main', { 'test.js': "throw new Error('denied: ports 5432');\n" });
    project.approve(2);
    const problem = failure('settings', 'It cannot start.', 'Mend it.');
    await project.sync();
    assert.match((await expect(project, 1, 'sync', { problem })).stdout, /It cannot start/);
    for (let pass = 0; pass < 3; pass++) await expect(project, 0, 'sync');
    assert.match(project.said(2), /change is not at fault.*localhost:5432.*sandbox.ports/);
    assert.deepEqual(
      [project.github.pull(2).merged, project.labelsOf(2).includes('needs-human')],
      [false, true],
    );
  });

  it('does not count a new test that fails on the base only after a denial', async () => {
    const project = await makeShortProject({
      files: { 'rate.js': "throw new Error('denied: hosts rates.test');\n" },
    });
    git(project.dir, 'switch', '-qc', 'change');
    project.write({
      'rate.js': 'module.exports = 1;\n',
      'test.js': `${sample['test.js']}test('rate', () => void require('./rate.js'));\n`,
    });
    git(project.dir, 'commit', '-qam', 'Change');
    assert.match(
      (await expect(project, 1, 'prove --type bug --no-review')).stdout,
      /denial of rates.test does not count/,
    );
  });
});

describe('where the sandbox cannot start', () => {
  afterEach(closeProjects);

  it('pauses a ticket with that message, and runs and proves nothing', async () => {
    const project = await makeShortProject();
    const problem = failure('settings', 'bubblewrap is not installed.', 'Install it.');
    await expect(project, 0, 'triage --yes');
    const { ticket } = await expect(project, 4, 'resume', { problem });
    assert.deepEqual([ticket.problem, project.calls(), attemptsOf(project)], [problem, [], 0]);
    assert.equal((await expect(project, 2, 'prove --base HEAD', { problem })).error.cause, problem.cause);
  });
});
