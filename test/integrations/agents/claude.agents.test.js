import assert from 'node:assert/strict';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createClaudeAgent } from '../../../src/integrations/agents/claude/claude.ts';
import { agentContract, answer, makeTask } from '../../contracts/agent.js';
import { tokensPerReply } from '../../doubles/model-anthropic.js';
import { startModel } from '../../doubles/model.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { claudeEnvironment, claudePath } from '../../helpers/agents.js';
import { bareEnvironment, barePath, eventually, scratchFolder, writeFiles } from '../../helpers/scratch.js';

describe('Claude Code', () => {
  const running = [];

  afterEach(async () => {
    for (const model of running.splice(0)) {
      await model.close();
      assert.deepEqual(model.refusedHosts, []);
    }
  });

  async function start(plan, { env, login, folder, command, models } = {}) {
    const prompts = [];
    const model = await startModel((conversation) => {
      prompts.push(conversation.prompt);
      return typeof plan === 'function' ? plan(conversation) : plan;
    });
    running.push(model);
    const program = folder && path.join(folder, 'claude');
    if (program) symlinkSync(claudePath, program);
    const options = agentOptions(bareEnvironment({ ...claudeEnvironment(model, { login }), ...env }));
    const agent = createClaudeAgent({ ...options, command: program ? [program] : command, models });
    return { agent, model, prompts: () => prompts };
  }

  agentContract({
    start,
    can: { readOnly: true, deny: true, checkLogin: true, usageSoFar: true, commands: true, edits: true },
  });

  it('runs each tier on its model, side by side', async () => {
    const plan = ({ prompt, model }) => ({ answer: { ...answer, summary: `${prompt} ${model}` } });
    const usual = await start(plan);
    const mapped = await start(plan, { models: { deep: 'claude-my-own' } });
    const summaryOf = async ({ agent }, tier) =>
      (await agent.run(makeTask({ tier, prompt: tier }))).answer.summary;
    const summaries = await Promise.all([
      ...['fast', 'standard', 'deep'].map((tier) => summaryOf(usual, tier)),
      summaryOf(mapped, 'deep'),
    ]);
    assert.match(
      summaries.join(),
      /^fast claude-haiku.*,standard claude-sonnet.*,deep claude-opus.*,deep claude-my-own$/,
    );
  });

  it('counts the tokens of every turn, and names each thing that it does', async () => {
    const { agent, model } = await start({ read: ['total.js'], run: ['echo one\necho two'], answer });
    const task = makeTask();
    const { usage } = await agent.run(task);
    assert.equal(usage.tokens, model.requests.length * (tokensPerReply.input + tokensPerReply.output));
    assert.deepEqual(task.activity, ['Read total.js', 'Run echo one echo two', 'Answer']);
  });

  it('gives the tokens seen so far, and no cost, when it is cancelled', async () => {
    const { agent } = await start({ run: ['node -e "setInterval(() => {}, 1000)"'] });
    const controller = new AbortController();
    const task = makeTask();
    const totals = [];
    task.onUsage = (total) => totals.push(total);
    const run = agent.run({ ...task, scope: { ...task.scope, signal: controller.signal } });
    await eventually('the command', () => task.activity.length > 0);
    controller.abort();
    const { usage } = await run;
    assert.ok(usage.tokens >= tokensPerReply.input);
    assert.notEqual(usage.usd, 0);
    assert.ok(totals[0].tokens >= tokensPerReply.input);
  });

  for (const writes of [false, true]) {
    it(`reads a readable folder, and does not edit it, in a step that ${writes ? 'writes' : 'only reads'}`, async () => {
      const folder = scratchFolder('the attachments');
      writeFiles(folder, { 'note.txt': 'The attached note' });
      const made = path.join(folder, 'made.txt');
      const { agent, model } = await start({
        read: [path.join(folder, 'note.txt')],
        write: { [made]: '' },
        answer,
      });
      await agent.run(makeTask({ writes, readable: [folder] }));
      const [read, write] = model.requests.at(-1).toolResults;
      assert.match(read.text, /The attached note/);
      assert.deepEqual([write.isError, existsSync(made)], [true, false]);
    });
  }

  it('takes a slash command and an @ mention in the prompt as text', async () => {
    const folder = scratchFolder('elsewhere');
    writeFiles(folder, { 'private.txt': 'Not for the model' });
    const prompt = `/context Look at @${folder}/private.txt please`;
    const { agent, model, prompts } = await start({ answer });
    await agent.run(makeTask({ prompt, writes: false }));
    assert.deepEqual(prompts(), [prompt]);
    assert.doesNotMatch(JSON.stringify(model.requests), /Not for the model/);
  });

  it('returns an answer that does not match the schema, for the caller to correct', async () => {
    const { agent } = await start({ answer: { status: 'perhaps' } });
    const { failure, answer: given } = await agent.run(makeTask());
    assert.deepEqual([failure, given], [undefined, { status: 'perhaps' }]);
  });

  const spent =
    'You have reached your specified API usage limits. You will regain access on 2026-04-01 at 00:00 UTC.';
  const noRetries = { env: { CLAUDE_CODE_MAX_RETRIES: '0' } };

  for (const [name, plan, kind, cause] of [
    ['an overloaded service', { status: 529 }, 'network', /529/],
    ['no credit', { status: 400, message: 'Your credit balance is too low.' }, 'login', /has no credit/],
    ['a spending limit', { status: 400, message: spent }, 'limit', /reached its usage limit/],
    ['an unknown model', { status: 404 }, 'crashed', /selected model/],
  ]) {
    it(`reports ${name} as ${kind}`, async () => {
      const { failure } = await (await start(plan)).agent.run(makeTask(noRetries));
      assert.equal(failure.kind, kind);
      assert.match(failure.cause, cause);
    });
  }

  it('reports a service that cannot be reached as network', async () => {
    const { agent, model } = await start({ answer });
    await model.close();
    assert.equal((await agent.run(makeTask(noRetries))).failure.kind, 'network');
  });

  it('does not wait for a long rate limit, and says when it ends', async () => {
    const { agent, model } = await start({ status: 429, retryAfterSeconds: 50 });
    const beforeMs = Date.now();
    const { failure } = await agent.run(makeTask());
    assert.deepEqual([failure.kind, model.requests.length], ['limit', 1]);
    assert.ok(Date.parse(failure.retryAt) >= beforeMs + 50_000);
  });

  it('reports a program that will not start its work as crashed, in its own words', async () => {
    const { agent } = await start({ answer }, { command: ['claude', '--no-such-option'] });
    for (const { kind, cause } of [(await agent.run(makeTask())).failure, await agent.check()]) {
      assert.equal(kind, 'crashed');
      assert.match(cause, /unknown option/);
    }
  });

  it('says what ran, how it ended and why, without the schema or its events', async () => {
    const { ran } = await (await start({ status: 404 })).agent.run(makeTask({ tier: 'fast' }));
    assert.deepEqual([ran.command, ran.exitCode], ['claude -p --model haiku', 1]);
    assert.match(ran.output, /^[^{}]*selected model[^{}]*$/);
  });

  it('can browse', async () => {
    assert.equal((await start({})).agent.canBrowse, true);
  });

  for (const [login, bills] of [
    ['key', /bills an API key \(ANTHROPIC_API_KEY\)/],
    ['subscription', /a subscription/],
  ]) {
    it(`says what a ${login} login bills`, async () => {
      const { agent, model } = await start({}, { login });
      const { summary } = await agent.check();
      assert.match(summary, bills);
      assert.ok(!summary.includes(model.key));
    });
  }

  it('is refused in a version that would attach the files that a ticket names', async () => {
    const passingFor = async (version) => {
      const script = `[ "$1" = --version ] && "$0" "$@" | sed 's/^[0-9.]*/${version}/' || exec "$0" "$@"`;
      return (await start({}, { command: ['sh', '-c', script, claudePath] })).agent.check();
    };
    assert.match((await passingFor('2.1.99')).cause, /is 2\.1\.99, and tflo needs 2\.1\.248/);
    assert.match((await passingFor('2.1.248')).summary, /is logged in/);
  });

  it('is found where its installer puts it when PATH is bare', async () => {
    const home = scratchFolder('home');
    mkdirSync(path.join(home, '.local/bin'), { recursive: true });
    symlinkSync(claudePath, path.join(home, '.local/bin/claude'));
    const { agent } = await start({ answer }, { env: { HOME: home, PATH: barePath } });
    assert.deepEqual((await agent.run(makeTask())).answer, answer);
  });
});
