// A step uses the login, model and trust that the agent would have in the user's checkout.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { readUserSettings } from '../../../src/integrations/agents/claude/settings.ts';
import { isCheckoutTrusted } from '../../../src/integrations/agents/acp/gemini-workspace.ts';
import { answer } from '../../contracts/agent.js';
import { claudePath } from '../../helpers/agents.js';
import { scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { makeMcpServer, makeWorktree, runStep } from './real-agents.js';

const json = JSON.stringify;

describe('Claude Code’s own settings', () => {
  it('runs on ANTHROPIC_MODEL, unless tflo.json names a model for the tier', async () => {
    const prepare = ({ env, model }) =>
      Object.assign(env, { ANTHROPIC_MODEL: 'gateway-large', ANTHROPIC_AUTH_TOKEN: model.key });
    const options = { prepare, setup: { login: 'none' }, setting: { models: { deep: 'gateway-deep' } } };
    const usual = await runStep('claude', {}, { ...options, checks: true });
    const mapped = await runStep('claude', {}, { ...options, task: { tier: 'deep' } });
    assert.deepEqual([usual.request.model, mapped.request.model], ['gateway-large', 'gateway-deep']);
    assert.match(usual.checked.summary, /is logged in/);
  });

  for (const [file, isCommitted] of [
    ['.claude/settings.json', true],
    ['.claude/settings.json', false],
    ['.claude/settings.local.json', false],
  ]) {
    it(`takes the login and the model from ${isCommitted ? 'a committed' : 'the checkout’s'} ${file}`, async () => {
      const settings = { apiKeyHelper: 'cat "$HOME/key"', env: { ANTHROPIC_MODEL: 'gateway-large' } };
      const files = { [file]: json(settings) };
      const place = makeWorktree(isCommitted ? files : undefined);
      writeFiles(place.checkout, files);
      const prepare = ({ env, model }) => writeFiles(env.HOME, { key: model.key });
      const ran = await runStep('claude', {}, { place, prepare, setup: { login: 'none' }, checks: true });
      assert.match(ran.checked.summary ?? ran.checked.cause, /bills an API key \(apiKeyHelper\)/);
      assert.deepEqual([ran.answer, ran.request.model], [answer, 'gateway-large']);
    });
  }

  const gateway = { ANTHROPIC_BASE_URL: 'https://gateway.example.com' };
  const profile = 'arn:aws:bedrock:us-east-1:1:application-inference-profile/a';

  for (const [name, env, user, local, expected] of [
    ['`env` in the user’s settings', {}, { env: { ANTHROPIC_MODEL: 'a' } }, {}, 'a'],
    [
      'the local settings over the shell',
      { ANTHROPIC_MODEL: 'a' },
      {},
      { env: { ANTHROPIC_MODEL: 'b' } },
      'b',
    ],
    ['`model` with a gateway', gateway, { model: 'a' }, {}, 'a'],
    ['`model` with Bedrock', {}, { model: profile, env: { CLAUDE_CODE_USE_BEDROCK: 1 } }, {}, profile],
    ['`model` with Vertex', { CLAUDE_CODE_USE_VERTEX: '1' }, {}, { model: 'claude@1' }, 'claude@1'],
    ['`model` with Foundry', { CLAUDE_CODE_USE_FOUNDRY: '1' }, { model: 'deployed' }, {}, 'deployed'],
    ['no alias that /model saved', gateway, { model: 'opus[1m]' }, {}, undefined],
    ['no `model` without a gateway', {}, { model: 'claude-opus-4-1' }, {}, undefined],
    ['no empty variable', { ANTHROPIC_MODEL: '' }, {}, {}, undefined],
  ]) {
    it(`chooses ${name}`, async () => {
      const [HOME, checkout] = [scratchFolder(), scratchFolder()];
      writeFiles(HOME, { '.claude/settings.json': json(user) });
      writeFiles(checkout, { '.claude/settings.local.json': json(local) });
      const { model } = await readUserSettings({ env: { HOME, ...env }, checkout }, scratchFolder());
      assert.equal(model, expected);
    });
  }
});

describe('Codex in a worktree', () => {
  it('reads the project’s settings only if its checkout is trusted', async () => {
    for (const level of ['trusted', 'untrusted']) {
      const place = makeWorktree({ '.codex/config.toml': 'model = "of-the-project"' });
      const settings = `model = "own"\nprojects.${json(place.checkout)}.trust_level = "${level}"`;
      const { request } = await runStep('codex', {}, { place, setup: { settings } });
      assert.equal(request.model, level === 'trusted' ? 'of-the-project' : 'own');
    }
  });
});

describe('MCP servers in a read-only step', () => {
  const hasTool = ({ request }) => json(request.body).includes('erase_notes');

  if (process.platform === 'linux') {
    it('Claude Code works with a managed-mcp.json, and gets none of its tools', async () => {
      const { wasStarted, command: program, args } = makeMcpServer();
      const notes = { command: program, args };
      const etc = scratchFolder('etc');
      writeFiles(etc, { 'claude-code/managed-mcp.json': json({ mcpServers: { notes } }) });
      // In a mount namespace of its own, which the sandbox would not allow, the scratch folder stands in for /etc.
      const script = '/bin/mount --bind "$0" /etc && exec "$@"';
      const command = ['/usr/bin/unshare', '--map-root-user', '--mount', 'sh', '-c', script, etc, claudePath];
      const ran = await runStep(
        'claude',
        { read: ['total.js'] },
        { setting: { command }, task: { writes: false }, sandbox: false },
      );
      assert.deepEqual([ran.failure, ran.answer], [undefined, answer]);
      assert.deepEqual([wasStarted(), hasTool(ran)], [true, false]);
    });
  }

  it('Codex starts them only in a step that writes', async () => {
    for (const writes of [false, true]) {
      const { command, args, wasStarted, sandbox } = makeMcpServer();
      const settings = `mcp_servers.my-notes = { command = ${json(command)}, args = ${json(args)}, required = true }`;
      const { failure } = await runStep('codex', {}, { setup: { settings }, task: { writes }, sandbox });
      assert.deepEqual([failure, wasStarted()], [undefined, writes]);
    }
  });
});

describe('Gemini CLI in a worktree', () => {
  const files = { 'GEMINI.md': 'Prices are in cents.\n' };
  const trust = (env, rules) =>
    writeFiles(env.GEMINI_CLI_HOME, { '.gemini/trustedFolders.json': json(rules) });
  const knowsProject = ({ request }) => json(request.body).includes('Prices are in cents.');

  it('is trusted like its checkout, and its commands get their variables in GitHub Actions', async () => {
    const place = makeWorktree(files);
    const prepare = ({ env, model }) => {
      trust(env, { [place.checkout]: 'TRUST_FOLDER' });
      writeFiles(env.GEMINI_CLI_HOME, { '.gemini/.env': `GEMINI_API_KEY=${model.key}\n` });
      Object.assign(env, { GITHUB_SHA: 'abc123', DATABASE_URL: 'postgres:///shop' });
    };
    const options = { place, prepare, setup: { login: 'none' }, checks: true };
    const ran = await runStep('gemini', { run: ['env > seen'] }, options);
    assert.deepEqual([ran.checked.cause, ran.failure, knowsProject(ran)], [undefined, undefined, true]);
    const seen = readFileSync(path.join(place.cwd, 'seen'), 'utf8');
    for (const line of [/^TFLO_ROLE=developer$/m, /^DATABASE_URL=postgres/m, /^GITHUB_SHA=abc123$/m])
      assert.match(seen, line);
  });

  it('logs in with the checkout’s .gemini/.env, and gets no MCP tool in a read-only step', async () => {
    const { wasStarted, sandbox, ...notes } = makeMcpServer();
    const settings = json({ mcpServers: { notes: { ...notes, trust: true } } });
    const place = makeWorktree({ ...files, '.gemini/settings.json': settings });
    const prepare = ({ env, model }) => {
      trust(env, { [place.checkout]: 'TRUST_FOLDER' });
      writeFiles(place.checkout, { '.gemini/.env': `export GEMINI_API_KEY="${model.key}" # mine\r\n` });
    };
    const task = { writes: false, allow: ['ls'] };
    const ran = await runStep('gemini', {}, { place, prepare, setup: { login: 'none' }, task, sandbox });
    assert.deepEqual([ran.failure, knowsProject(ran), wasStarted()], [undefined, true, false]);
  });

  it('is not trusted if its checkout is not, wherever the worktree lies', async () => {
    const place = makeWorktree(files);
    const prepare = ({ env }) =>
      trust(env, { [place.checkout]: 'DO_NOT_TRUST', [place.cwd]: 'TRUST_PARENT' });
    const ran = await runStep('gemini', {}, { place, prepare });
    assert.deepEqual([ran.failure, knowsProject(ran)], [undefined, false]);
  });

  for (const [rules, expected] of [
    [{ '/code': 'TRUST_FOLDER' }, true],
    [{ '/code/other': 'TRUST_PARENT' }, true],
    [{ '/code': 'TRUST_FOLDER', '/code/shop': 'DO_NOT_TRUST' }, false],
    [{ '/code/shop': 'TRUST_FOLDER', '/code': 'DO_NOT_TRUST' }, true],
    [{ '/code/sh': 'TRUST_FOLDER' }, false],
  ]) {
    it(`takes /code/shop as ${expected ? 'trusted' : 'untrusted'} under ${json(rules)}`, async () => {
      const env = { GEMINI_CLI_HOME: scratchFolder() };
      trust(env, rules);
      assert.equal(await isCheckoutTrusted({ env, checkout: '/code/shop' }), expected);
    });
  }
});
