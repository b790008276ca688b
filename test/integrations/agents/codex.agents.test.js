import assert from 'node:assert/strict';
import { copyFileSync, existsSync, linkSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createCodexAgent } from '../../../src/integrations/agents/codex/codex.ts';
import { answerSchemaOf } from '../../../src/playbooks/answers.ts';
import { roleFor } from '../../../src/playbooks/roles/table.ts';
import { agentContract, answer, makeTask } from '../../contracts/agent.js';
import { tokensPerReply } from '../../doubles/model-responses.js';
import { startModel } from '../../doubles/model.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { codexEnvironment, codexPath, updateHost } from '../../helpers/codex.js';
import { bareEnvironment, git, makeRepository, scratchFolder, writeFiles } from '../../helpers/scratch.js';

describe('Codex', () => {
  const running = [];
  const { TZ } = process.env;

  afterEach(async () => {
    if (TZ === undefined) delete process.env.TZ;
    else process.env.TZ = TZ;
    for (const model of running.splice(0)) {
      await model.close();
      assert.deepEqual(
        model.refusedHosts.filter((host) => host !== updateHost),
        [],
      );
    }
  });

  async function start(plan, { env, folder, command, models, sandbox, ...setup } = {}) {
    const prompts = [];
    const model = await startModel((conversation) => {
      prompts.push(conversation.prompt);
      return typeof plan === 'function' ? plan(conversation) : plan;
    });
    running.push(model);
    const program = folder && path.join(folder, 'codex');
    if (program) symlinkSync(codexPath(), program);
    // Codex names no time zone. It has tflo's, as it inherits tflo's environment.
    if (env?.TZ) process.env.TZ = env.TZ;
    const whole = bareEnvironment({ ...codexEnvironment(model, setup), ...env });
    const agent = createCodexAgent({
      ...agentOptions(whole, { sandbox }),
      command: program ? [program] : command,
      models,
    });
    return { agent, model, home: whole.CODEX_HOME, prompts: () => prompts };
  }

  async function run(plan, changes, options) {
    const { agent, model, home } = await start({ answer, ...plan }, options);
    const task = makeTask(changes);
    const ran = await agent.run(task);
    return { ...ran, task, model, home, results: model.requests.at(-1)?.toolResults };
  }

  agentContract({
    start,
    can: {
      ...{ readOnly: true, checkLogin: true, usageSoFar: true, commands: true, edits: true },
      ...{ tokensOnly: true, patches: true },
    },
  });

  it('runs a mapped tier on its model and any other on the user’s, with the web only when asked', async () => {
    const plan = ({ model }) => ({ answer: { ...answer, summary: model } });
    const settings = 'model = "usual"\nweb_search = "live"';
    const { agent, model } = await start(plan, { models: { deep: 'large' }, settings });
    const tasks = [makeTask({ tier: 'deep', web: true }), makeTask({ tier: 'fast' })];
    const runs = await Promise.all(tasks.map((task) => agent.run(task)));
    assert.deepEqual(
      runs.map((ran) => ran.answer.summary),
      ['large', 'usual'],
    );
    const browsing = model.requests.filter(({ tools }) => tools.includes('web_search'));
    assert.deepEqual([agent.canBrowse, browsing.map((request) => request.model)], [true, ['large']]);
  });

  it('counts each token once, names each thing that it does, and leaves no session or setting', async () => {
    const { agent, model, home } = await start({
      write: { 'a.js': '' },
      run: ['echo one\necho two'],
      answer,
    });
    const settings = () => readFileSync(path.join(home, 'config.toml'), 'utf8');
    const before = settings();
    const task = makeTask();
    const { usage } = await agent.run(task);
    assert.deepEqual(usage, {
      tokens: model.requests.length * (tokensPerReply.input + tokensPerReply.output),
    });
    assert.deepEqual(task.activity, ['Write a.js', 'Run echo one echo two', 'Answer']);
    assert.deepEqual(
      readdirSync(home).filter((name) => /session|history/.test(name)),
      [],
    );
    assert.equal(settings(), before);
  });

  it('answers a real role under a strict schema, without the nulls that stand for absent fields', async () => {
    const given = { status: 'done', summary: 'Mend the total' };
    const schema = answerSchemaOf(roleFor({ role: 'developer' }, 'bug'));
    const ran = await run({ answer: given }, { schema });
    assert.equal(ran.model.requests[0].body.text.format.strict, true);
    assert.match(ran.text, /null/);
    assert.deepEqual(ran.answer, given);
  });

  it('lets a check listen on loopback in its own sandbox, with the task’s variables whatever the settings', async () => {
    const check = `require('http').createServer((_, reply) => reply.end(process.env.TFLO_ROLE))
      .listen(0, '127.0.0.1', async function () {
        const reply = await fetch('http://127.0.0.1:' + this.address().port);
        require('fs').writeFileSync('seen', await reply.text());
        process.exit() });`;
    const { dir } = makeRepository({ 'check.cjs': check }, { remote: false });
    const cwd = path.join(scratchFolder(), 'worktree');
    git(dir, 'worktree', 'add', '-q', cwd);
    const settings = 'shell_environment_policy.inherit = "core"';
    const { results } = await run(
      { run: ['node check.cjs', 'git status --short'] },
      { cwd },
      { settings, sandbox: false },
    );
    assert.equal(readFileSync(path.join(cwd, 'seen'), 'utf8'), 'developer');
    assert.match(results[1].text, /"output":"\?\? seen\\n"/);
  });

  for (const [writes, sandbox] of [
    [true, true],
    [false, true],
    [true, false],
    [false, false],
  ]) {
    it(`reads a readable folder, and writes ${writes ? 'only in the scratch one' : 'nowhere'}, in ${sandbox ? 'tflo’s' : 'its own'} sandbox`, async () => {
      const [attached, scratch] = [scratchFolder('the attachments'), scratchFolder('my notes')];
      writeFiles(attached, { 'note.txt': 'The attached note' });
      const made = [attached, scratch].map((folder) => path.join(folder, 'made'));
      // The tests' folders are in /tmp, which the sandbox leaves open. The person's own mode must not count.
      const settings = 'sandbox_workspace_write.exclude_slash_tmp = true\nsandbox_mode = "workspace-write"';
      const plan = { read: [path.join(attached, 'note.txt')], run: made.map((file) => `touch '${file}'`) };
      const { results } = await run(plan, { writes, readable: [attached], scratch }, { settings, sandbox });
      assert.match(results[0].text, /The attached note/);
      assert.deepEqual(made.map(existsSync), [false, writes]);
    });
  }

  it('refuses denied commands, says why, and runs others', async () => {
    const commands = ['git -C . push; touch pushed', 'gh --version; touch ran-gh', 'touch allowed'];
    const { task, results } = await run({ run: commands });
    assert.equal(git(task.cwd, 'status', '--short'), '?? allowed');
    assert.match(results[0].text, /tflo does not allow .* Denied: git push, gh/);
  });

  it('reads, edits and runs only the allowed commands beside an allow list', async () => {
    const plan = { read: ['total.js'], write: { 'new.js': '' }, run: ['touch made', 'rm total.js'] };
    const { task, results } = await run(plan, { allow: ['touch'] });
    assert.match(results[0].text, /old/);
    assert.equal(git(task.cwd, 'status', '--short'), '?? made\n?? new.js');
  });

  it('says so when the user’s settings keep it from refusing commands', async () => {
    const { task } = await run({ run: ['ls'] }, {}, { settings: 'features.hooks = false' });
    assert.match(task.activity.at(-1), /denied commands were not enforced/);
  });

  if (process.platform === 'linux') {
    it('fails before it asks the model where its own sandbox cannot start', async () => {
      // Away from its package, it has no bubblewrap.
      const alone = path.join(scratchFolder('alone'), 'codex');
      try {
        linkSync(codexPath(), alone);
      } catch {
        copyFileSync(codexPath(), alone);
      }
      const { agent, prompts } = await start({ answer }, { command: [alone], sandbox: false });
      const { failure, ran } = await agent.run(makeTask());
      for (const { kind, cause, fix } of [failure, await agent.check()]) {
        assert.equal(kind, 'missing');
        assert.match(cause, /sandbox does not work here.*bubblewrap/);
        assert.match(fix, /user namespaces/);
      }
      assert.match(ran.command, /codex sandbox/);
      assert.deepEqual(prompts(), []);
    });
  }

  for (const [name, plan, kind, cause] of [
    ['a failing service', { status: 500 }, 'network', /high demand/],
    ['no credit', { status: 429, code: 'insufficient_quota' }, 'login', /has no credit/],
  ]) {
    it(`reports ${name} as ${kind}`, async () => {
      const { failure } = await run(plan);
      assert.equal(failure.kind, kind);
      assert.match(failure.cause, cause);
    });
  }

  it('says what ran, how it ended and why, without its settings or events', async () => {
    const { failure, ran, usage } = await run({ status: 404 }, {}, { models: { standard: 'unheard-of' } });
    assert.deepEqual([failure.kind, usage], ['crashed', {}]);
    assert.deepEqual([ran.command, ran.exitCode], ['codex exec --model unheard-of', 1]);
    assert.match(ran.output, /^[^{}]*No such model[^{}]*$/);
  });

  it('does not wait for every retry of a refused key', async () => {
    const { failure, task } = await run({ status: 401 }, {}, { retries: 50 });
    assert.equal(failure.kind, 'login');
    assert.match(task.activity.join('\n'), /^Trying again: unexpected status 401[^\n]*$/);
  });

  it('reports a silent wait for a service that cannot be reached as network', async () => {
    const { agent, model } = await start({ answer });
    await model.close();
    assert.equal((await agent.run(makeTask({ silenceMs: 4000 }))).failure.kind, 'network');
  });

  it('reports settings that it cannot read as crashed, in its own words', async () => {
    const { agent } = await start({ answer }, { settings: 'not toml' });
    for (const { kind, cause } of [(await agent.run(makeTask())).failure, await agent.check()]) {
      assert.equal(kind, 'crashed');
      assert.match(cause, /config\.toml/);
    }
  });

  for (const [login, bills] of [
    ['key', /bills an API key \(CODEX_API_KEY\)/],
    ['stored-key', /bills an API key\./],
    ['subscription', /bills a subscription/],
  ]) {
    it(`says what a ${login} login bills`, async () => {
      const { agent, model } = await start({}, { login });
      const { summary } = await agent.check();
      assert.match(summary, bills);
      assert.ok(!summary.includes(model.key));
    });
  }

  it('does not take OPENAI_API_KEY for a login, as a run does not send it', async () => {
    const { agent } = await start({ answer }, { login: 'other-variable' });
    assert.deepEqual(
      [(await agent.check()).kind, (await agent.run(makeTask())).failure?.kind],
      ['login', 'login'],
    );
  });
});
