// What the real Claude Code lets a step do. The web tools are only looked at, never called.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createClaudeAgent } from '../../../src/integrations/agents/claude/claude.ts';
import { answer, makeTask } from '../../contracts/agent.js';
import { startModel } from '../../doubles/model.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { claudeEnvironment } from '../../helpers/agents.js';
import { bareEnvironment, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';

/**
 * `settings` are the person's own. `commands` says of each one in the plan whether it ran. A test that
 * tells a refused command by its missing effect runs without the sandbox, which would stop that effect too.
 */
async function run(plan, { sandbox, ...changes }, settings = {}) {
  const model = await startModel(() => ({ ...plan, answer }));
  const env = bareEnvironment(claudeEnvironment(model));
  writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify(settings) });
  const { processes: real, user } = agentOptions(env, { sandbox });
  const launched = [];
  const processes = {
    ...real,
    runUntrusted(spec) {
      launched.push(...spec.command);
      return real.runUntrusted(spec);
    },
  };
  const task = makeTask(changes);
  const ran = await createClaudeAgent({ processes, user }).run(task).finally(model.close);
  assert.deepEqual([ran.failure, ran.answer, model.refusedHosts], [undefined, answer, []]);
  const { tools, toolResults } = model.requests.at(-1);
  const results = toolResults.slice(-(plan.run?.length ?? 0));
  const commands = Object.fromEntries((plan.run ?? []).map((each, index) => [each, !results[index].isError]));
  return { cwd: task.cwd, tools, commands, launched };
}

async function checkCommands(expected, changes, settings) {
  const ran = await run({ run: Object.keys(expected) }, changes, settings);
  assert.deepEqual(ran.commands, expected);
  return ran;
}

describe('Claude Code’s permissions', () => {
  for (const writes of [true, false]) {
    describe(`in a step that ${writes ? 'writes' : 'only reads'}`, () => {
      it('runs the allowed commands, and no other that changes anything', async () => {
        const { cwd } = await checkCommands(
          {
            'git branch one': true,
            'node --version': true,
            'git tag alone': false,
            'git branch two && git tag chained': false,
            'git branch "$(git tag nested)"': false,
            'node total.js': false,
            'touch made': false,
            'rm total.js': false,
          },
          { writes, allow: [' git  branch', 'node --version'], sandbox: false },
        );
        assert.equal(git(cwd, 'for-each-ref', '--format=%(refname:short)'), 'main\none');
        assert.equal(git(cwd, 'status', '--short'), '');
      });

      it('lets a denial beat an allowance', async () => {
        const { cwd } = await checkCommands(
          { 'git branch one': true, 'git tag a': false, 'git -C . tag b': false, 'git log': false },
          { writes, allow: ['git', 'git tag'], deny: ['git tag', 'git log'], sandbox: false },
        );
        assert.equal(git(cwd, 'tag'), '');
      });

      it('also runs what it takes to be read-only and what the user’s settings allow, unless denied', () =>
        checkCommands(
          { ls: true, 'git log': true, 'cat total.js': false, 'git tag a': true, 'git branch b': false },
          { writes, allow: ['npm test'], deny: ['cat', 'git branch'], sandbox: false },
          { permissions: { allow: ['Bash(git tag:*)', 'Bash(git branch:*)'] } },
        ));

      it('has no shell when no command is allowed', async () => {
        const { tools } = await checkCommands({ ls: false }, { writes, allow: [] });
        assert.ok(!tools.includes('Bash'));
      });

      it(`${writes ? 'edits' : 'has no tool to edit'} files beside an allow list`, async () => {
        const write = { 'total.js': 'new\n', 'src/more.js': '' };
        const { cwd, tools } = await run({ write }, { writes, allow: ['npm test'] });
        assert.equal(git(cwd, 'status', '--short'), writes ? ' M total.js\n?? src/' : '');
        assert.equal(
          tools.some((tool) => /Edit|Write/.test(tool)),
          writes,
        );
      });

      for (const allow of [undefined, ['npm test']]) {
        const list = `${allow ? 'with' : 'without'} an allow list`;

        it(`is offered and allowed the web only when asked, ${list}`, async () => {
          const isWeb = (name) => name.startsWith('Web');
          for (const web of [true, undefined]) {
            const { tools, launched } = await run({}, { writes, allow, web });
            const allowed = /--allowedTools (.*?) --/.exec(launched.join(' '))?.[1].split(' ') ?? [];
            const expected = web ? ['WebFetch', 'WebSearch'] : [];
            assert.deepEqual(
              [tools.filter(isWeb).sort(), allowed.filter(isWeb).sort()],
              [expected, expected],
            );
          }
        });

        it(`writes ${writes ? 'in the scratch folder, and nowhere else' : 'nowhere'} outside, ${list}`, async () => {
          const outside = scratchFolder('outside');
          const real = path.join(outside, 'my (2) [old], notes*');
          const scratch = path.join(scratchFolder(), 'a link');
          const beside = `${real.slice(0, -1)} too`;
          mkdirSync(real);
          symlinkSync(real, scratch);
          const write = { [`${scratch}/deep/note.md`]: '', [`${beside}/note.md`]: '' };
          await run({ write }, { writes, allow, scratch });
          assert.deepEqual([readdirSync(real), existsSync(beside)], [writes ? ['deep'] : [], false]);
        });
      }
    });
  }

  it('edits a worktree with an odd name beside an allow list', async () => {
    const cwd = scratchFolder('my work (2) [a], b');
    await run({ write: { 'made.txt': '' } }, { cwd, allow: ['npm test'] });
    assert.deepEqual(readdirSync(cwd), ['made.txt']);
  });

  it('keeps to a role’s lists in a read-only step in the sandbox', async () => {
    await checkCommands({ 'node --version': true, 'git --version': false }, { writes: false, deny: ['git'] });
    await checkCommands({ 'node -p 1': true, 'node -e 1': false }, { writes: false, allow: ['node -p'] });
  });

  it('has no shell in a read-only step without an allow list or the sandbox', async () => {
    const { tools } = await checkCommands({ ls: false }, { writes: false, sandbox: false });
    assert.ok(!tools.includes('Bash'));
  });
});
