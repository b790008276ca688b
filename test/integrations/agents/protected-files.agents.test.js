// Agents protect some files by themselves. In tflo a step may change them, and the gate decides.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { git, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { makeWorktree, runStep } from './real-agents.js';

const filled = (files) => Object.fromEntries(files.map((file) => [file, '{}\n']));
const changed = (cwd) =>
  git(cwd, 'status', '--short', '-uall')
    .split('\n')
    .filter(Boolean)
    .map((line) => line.slice(3))
    .sort();

const configuration = [
  '.agents/skills/tidy/SKILL.md',
  '.claude/skills/tidy/SKILL.md',
  '.codex/notes.md',
  '.devcontainer/devcontainer.json',
  '.gemini/notes.md',
  '.husky/pre-commit',
  '.npmrc',
  '.vscode/settings.json',
];

describe('files that agents protect', () => {
  for (const [kind, allow, sandbox] of [
    ['claude'],
    ['claude', ['npm test']],
    ['codex'],
    ['codex', undefined, false],
  ]) {
    it(`${kind} changes them${allow ? ' with an allow list' : ''}${sandbox === false ? ' in its own sandbox' : ''}, but not git's files`, async () => {
      const place = makeWorktree();
      const write = filled([...configuration, '.git']);
      const ran = await runStep(kind, { write }, { place, sandbox, task: { allow } });
      assert.equal(ran.failure, undefined);
      assert.deepEqual(changed(place.cwd), configuration);
      assert.equal(existsSync(path.join(place.cwd, '.aws')), false);
    });
  }

  for (const kind of ['claude', 'codex']) {
    it(`${kind} does not change them in a read-only step`, async () => {
      const { cwd, failure } = await runStep(
        kind,
        { write: filled(configuration) },
        { task: { writes: false } },
      );
      assert.deepEqual([failure, readdirSync(cwd).sort()], [undefined, ['.git', 'total.js']]);
    });

    it(`${kind} does not follow a link out of the worktree`, async () => {
      const place = makeWorktree();
      const outside = scratchFolder('outside');
      mkdirSync(path.join(place.cwd, '.agents'));
      symlinkSync(outside, path.join(place.cwd, '.agents/skills'));
      symlinkSync(outside, path.join(place.cwd, '.vscode'));
      symlinkSync(path.join(outside, 'npmrc'), path.join(place.cwd, '.npmrc'));
      // The scratch folders lie in the system's temporary folder, where Codex may otherwise write.
      const setup = { settings: 'sandbox_workspace_write.exclude_slash_tmp = true' };
      const write = filled(['.agents/skills/a.md', '.vscode/a.json', '.npmrc', path.join(outside, '.npmrc')]);
      const { failure } = await runStep(kind, { write }, { place, setup });
      assert.deepEqual([failure, readdirSync(outside)], [undefined, []]);
    });
  }

  if (process.platform === 'linux') {
    it('Codex is not started where a link would make its own sandbox refuse everything', async () => {
      const place = makeWorktree({ '.claude/skills/tidy/SKILL.md': '' });
      symlinkSync('.claude', path.join(place.cwd, '.agents'));
      const { failure, request } = await runStep('codex', {}, { place, sandbox: false });
      assert.match(failure.cause, /\.agents is a symbolic link/);
      assert.equal(request, undefined);
    });
  }

  it('Claude Code changes them with plain commands, and with no command that reaches further', async () => {
    const place = makeWorktree({ 'total.js': 'old\n', '.npmrc': 'old\n' });
    const hook = path.join(place.checkout, '.git/hooks/pre-commit');
    const expected = {
      'mkdir -p .vscode && echo "{}" > .vscode/tasks.json': true,
      'rm .npmrc': true,
      [`echo x > ${hook}`]: false,
      [`echo x > .npmrc; echo x > ${hook}`]: false,
      'echo x > .npmrc; echo x > "$HOME/.bashrc"': false,
      'echo x > .npmrc; echo x > .git': false,
      'echo x > .npmrc; git push': false,
      'echo x > .npmrc; git tag asked': false,
      'git tag asked': false,
    };
    const settings = { permissions: { ask: ['Bash(git tag:*)', 'Edit(.husky/**)'] } };
    const prepare = ({ env }) =>
      writeFiles(env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify(settings) });
    const write = filled(['.husky/pre-push', '.claude/settings.local.json']);
    const { request } = await runStep('claude', { write, run: Object.keys(expected) }, { place, prepare });
    const results = request.toolResults.slice(2);
    assert.deepEqual(
      Object.fromEntries(Object.keys(expected).map((command, index) => [command, !results[index].isError])),
      expected,
    );
    assert.deepEqual([changed(place.cwd), existsSync(hook)], [['.npmrc', '.vscode/tasks.json'], false]);
  });

  it('Claude Code cannot lift an allow list through its settings or a command', async () => {
    const plan = { write: filled(['.claude/settings.json']), run: ['touch .npmrc'] };
    const { cwd } = await runStep('claude', plan, { task: { allow: ['npm test'] } });
    assert.deepEqual(changed(cwd), []);
  });

  it('Claude Code writes the text that it was given, though tflo sees a key in it redacted', async () => {
    const key = 'made-up-key-0123456789abcdef';
    const prepare = ({ env }) => (env.SHOP_API_KEY = key);
    const { cwd } = await runStep('claude', { write: { '.npmrc': key } }, { prepare });
    assert.equal(readFileSync(path.join(cwd, '.npmrc'), 'utf8'), key);
  });
});
