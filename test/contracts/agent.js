// The tests that every agent must pass, whatever program is behind it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { eventually, git, makeRepository, scratchFolder, writeFiles } from '../helpers/scratch.js';

const schema = z.toJSONSchema(
  z.object({
    status: z.enum(['done', 'ambiguous', 'impossible']),
    summary: z.string().min(1).describe('100% "plain" words & nothing <else>'),
    assumptions: z.array(z.string()).default([]),
    findings: z.array(z.object({ line: z.int().nullable() })).optional(),
  }),
);

export const answer = { status: 'done', summary: 'Mended the total.', assumptions: [] };

/** Makes a task in a new repository. Its `activity` collects the lines that the agent reports. */
export function makeTask(changes = {}) {
  const folder = scratchFolder('task');
  writeFiles(folder, { 'schema.json': JSON.stringify(schema) });
  const schemaFile = path.join(folder, 'schema.json');
  const activity = [];
  const cwd = changes.cwd ?? makeRepository({ 'total.js': 'old\n' }, { remote: false }).dir;
  return {
    prompt: 'Mend the total.',
    schema,
    schemaFile,
    worktree: cwd,
    cwd,
    writes: true,
    tier: 'standard',
    readable: [],
    deny: ['git push', 'gh'],
    env: { TFLO_ROLE: 'developer', TFLO_TICKET: '12', TFLO_ATTEMPT: '1', TFLO_SCHEMA: schemaFile },
    scope: { processTag: randomUUID(), signal: new AbortController().signal },
    timeoutMs: 100_000,
    silenceMs: 100_000,
    logFile: path.join(folder, 'agent.log'),
    onActivity: (text) => activity.push(text),
    activity,
    ...changes,
  };
}

const read = (...parts) => readFileSync(path.join(...parts), 'utf8');

/** A server that runs for five minutes. It keeps the pipe `alive` open, which can be seen from outside any sandbox. */
export const server = `const fs = require('fs'); fs.openSync(__dirname + '/alive', 'r+');
  fs.writeFileSync(__dirname + '/started', 'yes'); setTimeout(() => {}, 300_000);`;

/** Prepares the folder that holds `server`, and returns a function that says whether it runs. */
export function watchServer(folder) {
  const pipe = path.join(folder, 'alive');
  execFileSync('mkfifo', [pipe]);
  return () => {
    try {
      closeSync(openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK));
      return true;
    } catch (error) {
      if (error.code !== 'ENXIO') throw error;
      return false;
    }
  };
}

/**
 * Defines the tests. `start(plan, { env, login, folder, command })` must return `{ agent, prompts() }`. `plan` is
 * as for the scripted model, `folder` is where the program is installed, and `command` replaces the program.
 *
 * `can` lists what the agent can enforce or report: `readOnly`, `deny`, `checkLogin`, `usageSoFar`, `commands`
 * and `edits`. It also lists how the agent differs from the others:
 *
 *   tokensOnly, dollarsOnly  it reports its usage in only that unit
 *   patches                  a file that it writes always ends with a newline
 *   noStatus                 its errors have no HTTP status
 *   noResetTime              it does not say when a usage limit ends
 */
export function agentContract({ start, can }) {
  async function run(plan, changes, options) {
    const { agent, prompts } = await start(plan, options);
    const task = makeTask(changes);
    return { ...(await agent.run(task)), task, prompts };
  }

  it('edits files, and gives its answer, its usage, its activity and a log', async () => {
    const { task, ...ran } = await run({ write: { 'total.js': 'new\n', 'src/more.js': 'more\n' }, answer });
    assert.equal(ran.failure, undefined);
    assert.equal(ran.answer.summary, answer.summary);
    assert.equal(read(task.cwd, 'total.js'), 'new\n');
    assert.equal(git(task.cwd, 'status', '--short'), ' M total.js\n?? src/');
    const isPriceRight = can.tokensOnly ? !('usd' in ran.usage) : ran.usage.usd > 0;
    const isCountRight = can.dollarsOnly ? !('tokens' in ran.usage) : ran.usage.tokens > 0;
    assert.ok(isCountRight && isPriceRight, JSON.stringify(ran.usage));
    assert.ok(task.activity.includes('Write total.js'), task.activity.join('\n'));
    assert.match(read(task.logFile), /Mended the total/);
  });

  it('answers in a read-only step', async () => {
    const plan = can.readOnly ? { write: { 'total.js': 'new\n', 'new.js': '' }, run: ['touch made'] } : {};
    const { task, ...ran } = await run({ ...plan, answer }, { writes: false });
    assert.equal(ran.answer.status, 'done');
    assert.equal(git(task.cwd, 'status', '--short'), '');
  });

  it('returns prose as text, with no answer', async () => {
    const ran = await run({ prose: 'I think that it is fine.' });
    assert.deepEqual([ran.failure, ran.answer], [undefined, undefined]);
    assert.match(ran.text, /I think that it is fine\.$/);
  });

  it('finds an answer inside prose', async () => {
    const ran = await run({
      prose: `Here { it is:\n\`\`\`json\n${JSON.stringify(answer, null, 2)}\n\`\`\`\nBye.`,
    });
    assert.deepEqual(ran.answer, answer);
  });

  it('returns an answer of 300 KB in full', async () => {
    const summary = 'é "{x}"\n'.repeat(35_000);
    assert.equal((await run({ answer: { ...answer, summary } })).answer.summary, summary);
  });

  it('does not take an answer about limits and logins for an error', async () => {
    const summary = "API Error: 401\nRate limit exceeded.\nYou've hit your limit · resets 8pm";
    const ran = await run({ run: [`echo "${summary}"`], answer: { ...answer, summary } });
    assert.deepEqual([ran.failure, ran.answer.summary], [undefined, summary]);
  });

  for (const [status, kind, cause] of [
    [401, 'login', /key was refused/],
    [429, 'limit', /rate limit/],
  ]) {
    it(`reports a ${status} as ${kind}`, async () => {
      const { failure, ran } = await run({ status });
      assert.match(ran.output, can.noStatus ? /key|limit/ : new RegExp(status));
      assert.equal(failure.kind, kind);
      assert.match(failure.cause, cause);
    });
  }

  it('reports a usage limit, and when it ends', async () => {
    const until = new Date((Math.floor(Date.now() / 60_000) + 200) * 60_000);
    const options = { login: 'subscription', env: { TZ: 'Asia/Kathmandu' } };
    const { failure } = await run({ usageLimitUntil: until }, {}, options);
    const retryAt = can.noResetTime ? undefined : until.toISOString();
    assert.deepEqual([failure.kind, failure.retryAt], ['limit', retryAt]);
    assert.match(failure.cause, /usage limit/);
  });

  it('leaves no server running when it is cancelled', async () => {
    const folder = scratchFolder('server');
    writeFiles(folder, {
      started: '',
      'server.cjs': server,
      'daemon.cjs': `require('child_process')
        .spawn(process.execPath, [__dirname + '/server.cjs'], { detached: true, stdio: 'ignore' }).unref();`,
    });
    const controller = new AbortController();
    const scope = { processTag: randomUUID(), signal: controller.signal };
    const waiting = 'node -e "setInterval(() => {}, 1000)"';
    const commands = [`node ${folder}/daemon.cjs`, waiting];
    const isAlive = watchServer(folder);
    const running = run({ run: commands, answer }, { scope, scratch: folder });
    await eventually('the server', () => read(folder, 'started'));
    assert.ok(isAlive());
    controller.abort();
    assert.equal((await running).failure.kind, 'cancelled');
    assert.ok(!isAlive());
  });

  it('is stopped when it prints nothing for too long', async () => {
    const { failure } = await run({ stalls: true }, { silenceMs: 500 });
    assert.equal(failure.kind, 'crashed');
    assert.match(failure.cause, /0\.5 seconds of silence/);
  });

  it('takes a 40 KB prompt unchanged, with spaces in its own path and in the worktree’s', async () => {
    const prompt = `${'--force "$(touch x)" `id` %PATH% 修复 🔥\n'.repeat(1000)}End.`;
    assert.ok(Buffer.byteLength(prompt) > 40_000);
    const cwd = scratchFolder('my work (2)');
    const plan = { write: { 'a b.txt': 'made' }, answer };
    const ran = await run(plan, { prompt, cwd }, { folder: scratchFolder('Program Files') });
    assert.deepEqual(ran.prompts(), [prompt]);
    assert.equal(read(cwd, 'a b.txt'), can.patches ? 'made\n' : 'made');
  });

  it('gets the task’s variables, and no tracker or forge token', async () => {
    const names = ['TRELLO_API_KEY', 'TRELLO_TOKEN', 'GITHUB_TOKEN', 'GH_TOKEN'];
    const env = Object.fromEntries(names.map((name) => [name, `made-up-secret-${name}`]));
    const { task } = await run({ run: ['env > seen'], answer }, {}, { env: { ...env, COPY: env.GH_TOKEN } });
    const seen = read(task.cwd, 'seen');
    for (const [name, value] of Object.entries(task.env))
      assert.ok(seen.includes(`${name}=${value}\n`), name);
    assert.doesNotMatch(seen, /made-up-secret/);
  });

  if (can.usageSoFar) {
    it('reports its usage while it runs, ending at the final total', async () => {
      const totals = [];
      const ran = await run({ run: ['echo one'], answer }, { onUsage: (usage) => totals.push(usage) });
      const tokens = totals.map((usage) => usage.tokens);
      assert.deepEqual(
        tokens,
        tokens.toSorted((a, b) => a - b),
      );
      assert.deepEqual(totals.at(-1), ran.usage);
    });
  }

  if (can.commands) {
    it('reports each finished command, identically when the result is the same', async () => {
      const failing = `echo "it's $((1 + 1))" '\\broken' >&2; exit 3`;
      const flood = `node -p "'noise '.repeat(3000) + 'end'"`;
      const told = [];
      await run(
        { run: ['echo fine', failing, failing, flood], answer },
        { onCommand: (each) => told.push(each) },
      );
      assert.deepEqual(
        told.map(({ command, hasFailed }) => [command, hasFailed]),
        [
          ['echo fine', false],
          [failing, true],
          [failing, true],
          [flood, false],
        ],
      );
      assert.equal(told[0].output, 'fine');
      assert.match(told[1].output, /it's 2 \\broken/);
      assert.deepEqual(told[1], told[2]);
      assert.ok(told[3].output.length <= 4000 && told[3].output.endsWith('end'));
    });
  }

  if (can.edits) {
    it('reports each edit, but not a refused one', async () => {
      const plan = { read: ['total.js'], write: { 'total.js': 'new\n', 'more.js': 'more\n' }, answer };
      for (const writes of can.readOnly ? [true, false] : [true]) {
        let edits = 0;
        await run(plan, { writes, onEdit: () => edits++ });
        assert.equal(edits, writes ? 2 : 0);
      }
    });
  }

  if (can.deny) {
    it('refuses denied commands, and runs others', async () => {
      const denied = ['git push', 'cd . && git push', 'git -C . push', 'gh --version'];
      const { task } = await run({
        run: [...denied.map((each) => `${each}; touch refused`), 'git --version; touch allowed'],
        answer,
      });
      assert.equal(git(task.cwd, 'status', '--short'), '?? allowed');
    });
  }

  it('passes its check without asking the model anything', async () => {
    const { agent, prompts } = await start({ answer });
    assert.equal(typeof (await agent.check()).summary, 'string');
    assert.deepEqual(prompts(), []);
  });

  it('says that it is logged out, and how to log in', async () => {
    const { agent } = await start({ answer }, { login: 'none' });
    const failures = [
      (await agent.run(makeTask())).failure,
      ...(can.checkLogin ? [await agent.check()] : []),
    ];
    for (const { kind, fix } of failures) {
      assert.equal(kind, 'login');
      assert.match(fix, /log ?in/i);
    }
  });

  it('says that it is absent, and how to set its path', async () => {
    const { agent } = await start({ answer }, { command: ['no-such-agent'] });
    for (const { kind, cause, fix } of [await agent.check(), (await agent.run(makeTask())).failure]) {
      assert.equal(kind, 'missing');
      assert.match(cause, /no-such-agent/);
      assert.match(fix, /Install .* tflo\.json: .*"command": \["\/full\/path/);
    }
  });
}
