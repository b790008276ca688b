// The built CLI with the real Claude Code, against a scripted model.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { startModel } from '../../doubles/model.js';
import { claudeEnvironment } from '../../helpers/agents.js';
import { closeProjects, makeProject, runCli } from '../../helpers/project.js';
import {
  bareEnvironment,
  git,
  projectRoot,
  sandboxEnvironment,
  scratchFolder,
} from '../../helpers/scratch.js';

const cart = readFileSync(path.join(projectRoot, 'media/demo/src/cart.js'), 'utf8');
const fixed = cart.replace(
  'return subtotal(cart) +',
  'return subtotal(cart) * (1 - (cart.discountPercent ?? 0) / 100) +',
);
const test = `import assert from 'node:assert';
import { test } from 'node:test';
import { total } from '../src/cart.js';
test('a discount', () => assert.equal(total({ items: [{ price: 200, quantity: 1 }], discountPercent: 10 }), 180));
`;
const done = { status: 'done', summary: 'apply the discount' };
const plans = {
  clarifier: { answer: { ...done, objective: 'Discounts count.', scope: 'The cart.', complexity: 'simple' } },
  architect: { answer: { ...done, steps: [{ change: 'Apply it in total()', files: ['src/cart.js'] }] } },
  tester: { answer: { ...done, agrees: true, tests: ['10% off 200 gives 180'] } },
  developer: {
    write: { 'src/cart.js': fixed, 'test/discount.test.js': test },
    run: ['node --test'],
    answer: done,
  },
  reviewer: {
    answer: {
      ...done,
      findings: [],
      criteria: [1, 2].map((number) => ({
        number,
        met: true,
        file: 'test/discount.test.js',
        line: 4,
        quote: '180',
      })),
    },
  },
};

describe('a cycle with Claude Code', () => {
  let model;
  afterEach(async () => {
    await closeProjects();
    await model.close();
  });

  it('`demo --agent claude` has it make the edit, on one model, and counts the cost', async () => {
    const asked = [];
    model = await startModel(({ prompt, model: name }) => {
      const role = /# You are the (\w+)/.exec(prompt)[1];
      asked.push([role, /haiku|sonnet|opus/.exec(name)[0]]);
      return plans[role];
    });
    const cwd = scratchFolder();
    const { code, all, json } = await runCli(['demo', '.', '--agent', 'claude', '--json'], {
      cwd,
      env: bareEnvironment({ ...claudeEnvironment(model), ...sandboxEnvironment() }),
    });
    assert.equal(code, 0, all);
    assert.deepEqual(asked, [
      ['clarifier', 'sonnet'],
      ['architect', 'sonnet'],
      ['tester', 'sonnet'],
      ['developer', 'sonnet'],
      ['reviewer', 'sonnet'],
    ]);
    assert.equal(`${git(cwd, 'show', `${json.ticket.branch}:src/cart.js`)}\n`, fixed);
    assert.ok(json.ticket.usage.tokens > 0 && json.ticket.usage.usd > 0);
    assert.doesNotMatch(all, /stand-in/);
  });

  it('takes a complex doc ticket through two researchers at once, a writer and a reviewer', async () => {
    const page = 'docs/guide/sums.md';
    const ofDoc = {
      clarifier: {
        answer: { ...plans.clarifier.answer, complexity: 'complex', areas: ['add.js', 'test.js'] },
      },
      researcher: { read: ['add.js'], answer: { ...done, findings: ['add.js:1 subtracts.'] } },
      writer: {
        write: { [page]: '# Sums\n\n[add()](../../add.js) subtracts.\n' },
        answer: { ...done, path: page, audience: 'Callers.' },
      },
      reviewer: {
        read: [page],
        answer: {
          ...done,
          findings: [],
          criteria: [{ number: 1, met: true, file: page, line: 1, quote: 'Sums' }],
        },
      },
    };
    const roleIn = (prompt) => /# You are the (\w+)/.exec(prompt)[1];
    model = await startModel(({ prompt }) => ofDoc[roleIn(prompt)]);
    const project = await makeProject({
      sandbox: true,
      online: true,
      settings: { agent: { kind: 'claude' } },
    });
    await project.expect(0, 'start --type doc', { env: claudeEnvironment(model) });

    const runs = [...new Map(model.requests.map((turn) => [turn.conversation, turn])).values()];
    assert.deepEqual(
      runs.map(
        ({ prompt, tools }) => `${roleIn(prompt)} ${tools.includes('Write') ? 'has all tools' : 'has few'}`,
      ),
      [
        'clarifier has all tools',
        'researcher has few',
        'researcher has few',
        'writer has all tools',
        'reviewer has few',
      ],
    );
    const [pull] = project.github.pulls;
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', pull.head), page);
    assert.match(pull.body, /\*\*Audience\.\*\* Callers\./);
  });

  for (const [what, settings, run, expected] of [
    [
      'stops it when one command fails alike three times',
      {},
      Array(3).fill('cat nothing.txt'),
      [3, 'repeating'],
    ],
    [
      'stops it in the middle of a step when the budget is spent',
      { budget: { tokens: 150 } },
      ['echo a', 'echo b'],
      [4, 'budget'],
    ],
  ]) {
    it(what, async () => {
      model = await startModel(() => ({ run: [...run, 'node -e "setInterval(() => {}, 1000)"'] }));
      const playbooks = { code: { steps: [{ role: 'developer' }] } };
      const project = await makeProject({
        sandbox: true,
        settings: { agent: { kind: 'claude' }, playbooks, ...settings },
      });
      const { code, json } = await project.run('start --json', { env: claudeEnvironment(model) });
      const { escalation, problem, usage } = json.ticket;
      assert.deepEqual([code, escalation?.reason ?? problem.kind], expected);
      assert.ok(usage.tokens >= 200);
    });
  }

  it('asks about a gateway that the sandbox denies, and does not wait for it', async () => {
    model = await startModel(() => plans.clarifier);
    const files = {
      '.claude/settings.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: 'https://gateway.test' } }),
    };
    const project = await makeProject({ sandbox: true, files, settings: { agent: { kind: 'claude' } } });
    // Only the base names the gateway, and not the checkout.
    rmSync(path.join(project.dir, '.claude'), { recursive: true });
    const { json } = await project.expect(3, 'start --json', { env: claudeEnvironment(model) });
    assert.equal(json.ticket.escalation.reason, 'denied');
    assert.match(JSON.stringify(json.ticket.escalation), /gateway\.test/);
  });

  it('finds that it is logged out before the claim', async () => {
    model = await startModel(() => plans.clarifier);
    const project = await makeProject({
      sandbox: true,
      online: true,
      settings: { agent: { kind: 'claude' } },
    });
    const { stderr } = await project.expect(1, 'start', { env: claudeEnvironment(model, { login: 'none' }) });
    assert.match(stderr, /logged[^]*login/);
    assert.deepEqual([project.trello.writes(), project.has('tickets')], [[], false]);
  });
});
