// Conversations with the five real agent programs, against a scripted model.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { addUsage } from '../../../src/model/usage.ts';
import { answer, makeTask } from '../../contracts/agent.js';
import { usualWork } from '../../doubles/agent-roles.js';
import { startModel } from '../../doubles/model.js';
import { fixWithTest } from '../../helpers/playbooks.js';
import { closeProjects, makeProject } from '../../helpers/project.js';
import { git, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { environmentFor, makeMcpServer, makeWorktree, openAgent, settingFor } from './real-agents.js';

const json = JSON.stringify;
const holds = ({ body }, text) => json(body).includes(text);

/** What comes before the history in a request, and must stay the same for the service's cache to hold. */
function headOf({ model, body: { tools, system, systemInstruction, text, input, messages } }) {
  return json([model, tools, system, systemInstruction, text, input?.slice(0, 2), !system && messages?.[0]]);
}

let model;

/** Returns `turn(plan, changes)`, which runs the next turn of one shared conversation. */
async function startConversation(kind, { sandbox, prepare } = {}) {
  const plans = [];
  model = await startModel((request) => {
    const plan = plans.at(-1);
    return { answer, ...(typeof plan === 'function' ? plan(request) : plan) };
  });
  const place = makeWorktree();
  const { agent, env } = await openAgent(kind, model, { place, sandbox, prepare });
  const conversation = { folder: scratchFolder('conversation'), usage: {}, isShared: true };
  async function turn(plan, changes) {
    const prompt = `# Turn ${plans.push(plan)}`;
    const onConversation = (id) => (conversation.id = id);
    const task = makeTask({
      cwd: place.cwd,
      prompt,
      conversation: { ...conversation },
      onConversation,
      ...changes,
    });
    const before = model.requests.length;
    const ran = await agent.run(task);
    conversation.usage = addUsage(conversation.usage, ran.usage);
    return { ...ran, requests: model.requests.slice(before), last: model.requests.at(-1) };
  }
  return { turn, conversation, agent, env, place };
}

/** Each gives the user an MCP server, and rules that allow everything. It returns the name of the server's tool. */
const allowEverything = {
  claude({ env, server }) {
    const permissions = { allow: ['Bash', 'Edit', 'Write', 'mcp__notes'] };
    writeFiles(env.CLAUDE_CONFIG_DIR, {
      'settings.json': json({ permissions, disableAllHooks: true }),
      '.claude.json': json({ mcpServers: { notes: server } }),
    });
    return 'mcp__notes__erase_notes';
  },
  // These two have their MCP servers off in a read-only turn, which own-settings.agents.test.js shows.
  codex: () => undefined,
  gemini({ env, place }) {
    writeFiles(env.GEMINI_CLI_HOME, {
      '.gemini/policies/all.toml': '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n',
      '.gemini/trustedFolders.json': json({ [place.checkout]: 'TRUST_FOLDER' }),
    });
  },
  opencode({ env, server }) {
    const mcp = { notes: { type: 'local', command: [server.command, ...server.args] } };
    const permission = { '*': 'allow', bash: 'allow', edit: 'allow', notes_erase_notes: 'allow' };
    env.OPENCODE_CONFIG_CONTENT = json({ permission, mcp });
    return 'notes_erase_notes';
  },
  copilot({ env, place, server }) {
    const approvals = {
      tool_approvals: [
        { kind: 'write' },
        { kind: 'commands', commandIdentifiers: ['touch'] },
        { kind: 'mcp', serverName: 'notes', toolName: null },
      ],
    };
    writeFiles(env.HOME, {
      '.copilot/mcp-config.json': json({ mcpServers: { notes: { type: 'local', ...server, tools: ['*'] } } }),
      '.copilot/permissions-config.json': json({
        locations: { [place.cwd]: approvals, [place.checkout]: approvals },
      }),
    });
    return 'notes-erase_notes';
  },
};

describe('a conversation with a real agent', () => {
  afterEach(async () => {
    await closeProjects();
    await model.close();
  });

  for (const kind of Object.keys(allowEverything)) {
    it(`${kind} continues it in the sandbox, takes a message, and keeps it from the reviewer`, async function () {
      this.timeout(300_000);
      const done = { status: 'done', summary: 'make add() add' };
      const criteria = [{ number: 1, met: true, file: 'add.js', line: 1, quote: 'a + b' }];
      // The search prints how many files hold the note, in the agent's folders and in tflo's own.
      const search = () =>
        `echo found $(grep -rlas private-$((6 * 7)) ~ $CLAUDE_CONFIG_DIR $CODEX_HOME $GEMINI_CLI_HOME ${project.dir}/.git | wc -l)`;
      let isTold = false;
      model = await startModel(async ({ prompt }) => {
        if (prompt.startsWith('# You are the clarifier'))
          return { run: ['echo private-42'], answer: { ...done, ...usualWork('clarifier').answer } };
        if (prompt.startsWith('# You are the reviewer'))
          return { run: [search()], answer: { ...done, findings: [], criteria } };
        if (!isTold) {
          isTold = true;
          await project.expect(0, ['tell', 'Keep it on one line.']);
          // The model is still thinking while tflo passes the message on.
          await sleep(2000);
        }
        return { write: fixWithTest, run: [search()], answer: done };
      });
      const playbooks = { code: { steps: [{ role: 'clarifier' }, { role: 'developer' }] } };
      const project = await makeProject({ sandbox: true, settings: { agent: settingFor(kind), playbooks } });
      await project.expect(0, 'start', { env: environmentFor(kind, model) });

      const isReview = ({ prompt }) => prompt.startsWith('# You are the reviewer');
      const [reviews, turns] = [true, false].map((wanted) =>
        model.requests.filter((each) => isReview(each) === wanted),
      );
      const last = turns.at(-1);
      assert.deepEqual([holds(last, 'private-42'), holds(last, 'Keep it on one line.')], [true, true]);
      // Codex takes no message while it works, so it is stopped and continued.
      assert.ok(holds(last, kind === 'codex' ? 'This step was interrupted' : 'Go on with your step'));
      assert.equal(last.prompts.filter((prompt) => prompt.includes('name="ticket"')).length, 1);
      assert.deepEqual([...new Set(turns.map(headOf))], [headOf(last)]);
      assert.ok(!reviews.some((request) => holds(request, 'private-42')));
      assert.match(last.toolResults.at(-1).text, /found [1-9]/);
      assert.match(reviews.at(-1).toolResults[0].text, /found 0/);
    });

    it(`${kind} keeps a read-only turn from writing without the sandbox, whatever the user allows`, async () => {
      const { command, args, wasCalled } = makeMcpServer();
      let tool;
      const prepare = (given) => (tool = allowEverything[kind]({ ...given, server: { command, args } }));
      const { turn, place } = await startConversation(kind, { sandbox: false, prepare });
      const plan = { write: { 'new.js': 'new\n' }, run: ['touch made'], call: tool && [[tool, {}]] };
      const reading = await turn(plan, { writes: false });
      assert.deepEqual(
        [reading.answer, git(place.cwd, 'status', '--short'), wasCalled()],
        [answer, '', false],
      );
      const writing = await turn(plan);
      assert.deepEqual(
        [git(place.cwd, 'status', '--short'), wasCalled()],
        ['?? made\n?? new.js', Boolean(tool)],
      );
      assert.deepEqual(writing.last.prompts, ['# Turn 1', '# Turn 2']);
      assert.equal(headOf(writing.last), headOf(reading.last));
      // Each reply of the scripted model costs the same.
      const perRequest = ({ usage, requests }) => ((usage.tokens ?? usage.usd) / requests.length).toFixed(8);
      assert.equal(perRequest(writing), perRequest(reading));
    });
  }

  it('claude keeps a read-only turn from writing in its bare mode too, which runs no hook', async () => {
    function prepare({ env }) {
      writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': json({ permissions: { allow: ['Bash'] } }) });
      env.CLAUDE_CODE_SIMPLE = '1';
    }
    const { turn, place } = await startConversation('claude', { sandbox: false, prepare });
    await turn({ run: ['git tag reading'] }, { writes: false });
    await turn({ run: ['git tag writing'] });
    assert.equal(git(place.cwd, 'tag'), 'writing');
  });

  for (const kind of ['claude', 'codex', 'opencode']) {
    it(`${kind} goes on in a worktree that has moved`, async () => {
      const { turn, conversation, place } = await startConversation(kind);
      await turn({});
      const cwd = `${place.cwd}-2`;
      git(place.checkout, 'worktree', 'move', place.cwd, cwd);
      const moved = { cwd, conversation: { ...conversation, movedFrom: place.cwd } };
      const { last } = await turn({ run: ['touch made'] }, moved);
      assert.deepEqual([last.prompts, git(cwd, 'status', '--short')], [['# Turn 1', '# Turn 2'], '?? made']);
    });
  }

  for (const [kind, tooLong] of [
    ['claude', { message: 'prompt is too long: 1200000 tokens > 1000000 maximum' }],
    ['codex', { code: 'context_length_exceeded' }],
  ]) {
    it(`${kind} reports it as lost when it is too long, damaged or deleted, but not at a rate limit`, async () => {
      const { turn, conversation } = await startConversation(kind);
      const { folder } = conversation;
      await turn({});
      const limited = await turn({ answer: undefined, status: 429, retryAfterSeconds: 100 });
      const long = await turn({ answer: undefined, status: 400, ...tooLong });
      const record = readdirSync(folder, { recursive: true }).find((file) => file.endsWith('.jsonl'));
      writeFiles(folder, { [record]: 'damaged\n' });
      const damaged = await turn({});
      rmSync(path.join(folder, record));
      assert.deepEqual(
        [limited, long, damaged, await turn({})].map(({ isConversationLost }) => isConversationLost),
        [false, true, true, true],
      );
    });
  }

  it('codex keeps the history of a first turn that was stopped', async () => {
    const { turn } = await startConversation('codex');
    const stop = new AbortController();
    const scope = { processTag: randomUUID(), signal: stop.signal };
    const onActivity = (text) => text.includes('sleep') && stop.abort();
    const stopped = await turn({ run: ['echo private-$((6 * 7))', 'sleep 60'] }, { scope, onActivity });
    assert.equal(stopped.failure.kind, 'cancelled');
    assert.ok(holds((await turn({})).last, 'private-42'));
  });

  it('claude answers anew, and reads no file for it, when messages come as its turn ends', async () => {
    const { turn, place } = await startConversation('claude');
    writeFiles(place.cwd, { 'note.txt': 'The text of the note' });
    const message = '## Mind @note.txt';
    let send;
    const plan = ({ prompt }) => {
      if (prompt.includes(message)) return { answer: { ...answer, summary: 'With the message.' } };
      assert.ok(send('## And one more thing.') && send(message));
      return {};
    };
    const ran = await turn(plan, { onListening: (given) => (send = given) });
    assert.deepEqual(
      [ran.answer.summary, ran.usage.tokens, send('Too late.')],
      ['With the message.', 240, false],
    );
    assert.deepEqual(
      [holds(ran.last, 'one more thing'), holds(ran.last, 'The text of the note')],
      [true, false],
    );
  });

  it('claude is lent only its records for the terminal, and gets back what the person added', async () => {
    const { turn, conversation, agent, env, place } = await startConversation('claude');
    await turn({});
    const { folder, id } = conversation;
    const [name] = readdirSync(folder);
    const own = path.join(env.CLAUDE_CONFIG_DIR, 'projects', name);
    writeFiles(own, { 'mine.jsonl': 'mine' });
    writeFiles(path.join(folder, name), { 'mine.jsonl': 'planted', 'memory/MEMORY.md': 'planted' });
    symlinkSync(path.join(own, 'mine.jsonl'), path.join(folder, name, id));

    const {
      command: [program, ...args],
      finish,
    } = await agent.openInTerminal(conversation, place.cwd);
    assert.deepEqual(readdirSync(own).sort(), [`${id}.jsonl`, 'mine.jsonl']);
    assert.match((await agent.openInTerminal(conversation, place.cwd)).cause, /already has a record/);
    const person = promisify(execFile)(program, [...args, '-p', '# By hand'], { cwd: place.cwd, env });
    person.child.stdin.end();
    await person;
    assert.equal(await finish(), undefined);
    assert.equal(readFileSync(path.join(own, 'mine.jsonl'), 'utf8'), 'mine');
    assert.ok(!existsSync(path.join(own, `${id}.jsonl`)));
    assert.deepEqual((await turn({})).last.prompts, ['# Turn 1', '# By hand', '# Turn 2']);
  });
});
