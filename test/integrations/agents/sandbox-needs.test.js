// What each agent is given in the sandbox, and what comes back out of it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { copilotNeeds } from '../../../src/integrations/agents/acp/copilot-needs.ts';
import { geminiNeeds } from '../../../src/integrations/agents/acp/gemini-needs.ts';
import { openCodeNeeds } from '../../../src/integrations/agents/acp/opencode-needs.ts';
import { claudeNeeds } from '../../../src/integrations/agents/claude/needs.ts';
import { codexNeeds } from '../../../src/integrations/agents/codex/needs.ts';
import {
  loginCopyOf,
  withLoginCopy,
  withNewTokens,
} from '../../../src/integrations/agents/sandbox/login-copy.ts';
import { withSandboxOutcome } from '../../../src/integrations/agents/sandbox/outcome.ts';
import { failure } from '../../../src/model/failure.ts';
import { bareEnvironment, eventually, scratchFolder, writeFiles } from '../../helpers/scratch.js';

const json = JSON.stringify;

describe('what an agent needs in the sandbox', () => {
  const keys =
    'ANTHROPIC_API_KEY OPENAI_API_KEY CODEX_API_KEY GEMINI_API_KEY COPILOT_GITHUB_TOKEN AWS_SECRET_ACCESS_KEY GATEWAY_KEY'.split(
      ' ',
    );

  async function needsOf(find, { env: extra, home = {}, checkout: files = {}, model }) {
    const env = bareEnvironment({ ...Object.fromEntries(keys.map((name) => [name, 'made-up'])), ...extra });
    const [checkout, cwd] = [scratchFolder(), scratchFolder()];
    writeFiles(env.HOME, home);
    writeFiles(checkout, files);
    const needs = await find({ env, checkout }, { cwd, worktree: cwd, model });
    const all = (field) => needs.flatMap((each) => each[field] ?? []);
    return {
      keys: keys.filter((name) => all('env').includes(name)),
      hosts: all('hosts'),
      advice: all('advice').join(' '),
    };
  }

  const provider = json({
    provider: { mine: { options: { baseURL: 'https://gateway.test/v1', apiKey: '{env:GATEWAY_KEY}' } } },
    model: 'mine/large',
  });
  const helper = json({
    apiKeyHelper: 'echo $GATEWAY_KEY',
    env: { ANTHROPIC_BASE_URL: 'https://gateway.test' },
  });
  const toml = '[model_providers.mine]\nbase_url = "https://gateway.test/v1"\nenv_key = "GATEWAY_KEY"';
  const catalogue = json({ other: { api: 'https://gateway.test/v1', env: ['AWS_SECRET_ACCESS_KEY'] } });
  const gateway = 'gateway.test:443';

  for (const [name, find, setup, expectedKeys, host] of [
    ['Claude Code', claudeNeeds, {}, ['ANTHROPIC_API_KEY'], 'api.anthropic.com'],
    [
      'the user’s key helper',
      claudeNeeds,
      { home: { '.claude/settings.json': helper } },
      ['ANTHROPIC_API_KEY', 'GATEWAY_KEY'],
      gateway,
    ],
    [
      'a checkout’s key helper',
      claudeNeeds,
      { checkout: { '.claude/settings.json': helper } },
      ['ANTHROPIC_API_KEY'],
      gateway,
    ],
    ['Codex', codexNeeds, {}, ['CODEX_API_KEY'], 'auth.openai.com'],
    [
      'Codex’s provider',
      codexNeeds,
      { home: { '.codex/config.toml': toml } },
      ['CODEX_API_KEY', 'GATEWAY_KEY'],
      gateway,
    ],
    [
      'Gemini CLI',
      geminiNeeds,
      { home: { '.gemini/.env': 'GOOGLE_GEMINI_BASE_URL=https://gateway.test' } },
      ['GEMINI_API_KEY'],
      gateway,
    ],
    [
      'Copilot CLI',
      copilotNeeds,
      { env: { GH_HOST: 'shop.ghe.com' } },
      ['COPILOT_GITHUB_TOKEN'],
      'copilot-api.shop.ghe.com',
    ],
    ['OpenCode’s model', openCodeNeeds, { model: 'openai/large' }, ['OPENAI_API_KEY'], 'api.openai.com'],
    [
      'OpenCode’s provider',
      openCodeNeeds,
      { home: { '.config/opencode/opencode.json': provider } },
      ['GATEWAY_KEY'],
      gateway,
    ],
    ['a checkout’s provider', openCodeNeeds, { checkout: { 'opencode.json': provider } }, [], gateway],
    [
      'OpenCode’s catalogue',
      openCodeNeeds,
      { model: 'other/large', home: { '.cache/opencode/models.json': catalogue } },
      [],
      gateway,
    ],
  ]) {
    it(`opens the host of ${name}, and passes on ${expectedKeys.join(' and ') || 'no key'}`, async () => {
      const needs = await needsOf(find, setup);
      assert.deepEqual(needs.keys, expectedKeys);
      assert.ok(needs.hosts.includes(host), needs.hosts.join());
    });
  }

  it('does not take the project’s own address for a gateway', async () => {
    const env = { API_BASE_URL: 'http://localhost:3000', BASE_URL: 'http://localhost:3000' };
    const { hosts } = await needsOf(claudeNeeds, { checkout: { '.claude/settings.json': json({ env }) } });
    assert.ok(!hosts.includes('localhost:3000'), hosts.join());
  });

  it('lets only the login check change Copilot CLI’s unpacked program', async () => {
    const [user, cwd] = [{ env: bareEnvironment(), checkout: scratchFolder() }, scratchFolder()];
    const shared = async (place) =>
      (await copilotNeeds(user, { cwd, worktree: cwd, ...place }))[0].mounts.filter(({ source }) => source);
    const [forCheck] = await shared({ isLoginCheck: true });
    writeFiles(forCheck.source, { [`pkg/${process.platform}-${process.arch}/1.0.0/app.js`]: '' });
    assert.deepEqual(
      [forCheck, ...(await shared())].map(({ kind }) => kind),
      ['write', 'read'],
    );
  });

  it('opens Bedrock’s hosts, and says how to open its credentials', async () => {
    const needs = await needsOf(claudeNeeds, {
      env: { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-west-1' },
    });
    assert.deepEqual(needs.keys, ['ANTHROPIC_API_KEY']);
    assert.ok(needs.hosts.includes('bedrock-runtime.eu-west-1.amazonaws.com'));
    assert.match(needs.advice, /"sandbox": \{ "agent": \{ "read": \["~\/\.aws"\]/);
  });
});

describe('a run after a denial', () => {
  const needs = [{ telemetry: /^metrics\./, serverHosts: ['notes.test:443'], advice: ['Open it.'] }];
  const outcome = (target, kind, cause, usage = {}) =>
    withSandboxOutcome(
      { usage, failure: failure(kind, cause, 'Fix it.') },
      [{ setting: 'hosts', target }],
      needs,
    );

  for (const [name, given, kind] of [
    ['the model never replied', ['gateway.test', 'network', 'No reply'], 'crashed'],
    ['the gateway’s refusal looked like a bad key', ['gateway.test', 'login', 'API error 403'], 'crashed'],
    ['the error names the host', ['login.test', 'network', 'login.test failed', { tokens: 5 }], 'crashed'],
    ['the model had replied', ['other.test', 'network', 'No reply', { tokens: 5 }], 'network'],
    ['the service was overloaded', ['other.test', 'network', 'API error 529'], 'network'],
    ['the key was refused', ['other.test', 'login', 'API error 401'], 'login'],
    ['the host is an MCP server’s', ['notes.test', 'network', 'No reply'], 'network'],
  ]) {
    it(`fails as ${kind} if ${name}`, () => assert.equal(outcome(...given).failure.kind, kind));
  }

  it('does not blame a port that only happens to be in use', () => {
    const run = { usage: {}, failure: failure('network', 'No reply', 'Wait.') };
    const denials = [{ setting: 'ports', target: '8080', isGuess: true }];
    assert.equal(withSandboxOutcome(run, denials, needs).failure.kind, 'network');
  });

  it('leaves telemetry out, and adds the advice to a missing login', () => {
    const { denials, failure: problem } = outcome('metrics.test', 'login', 'Not logged in');
    assert.deepEqual([denials, problem.fix], [undefined, 'Fix it. Open it.']);
  });
});

describe('the copy of a login', () => {
  const tokens = (refreshToken, more) => ({ account: { refreshToken, plan: 'max', ...more } });
  const read = (file) => JSON.parse(readFileSync(file, 'utf8'));

  for (const [name, own, copied, expected] of [
    ['brings a new token back', tokens('first'), tokens('new'), tokens('new')],
    [
      'brings nothing else back',
      tokens('first'),
      { ...tokens('first', { plan: 'x' }), more: {} },
      tokens('first'),
    ],
    ['does not log the user out', tokens('first'), tokens(''), tokens('first')],
    ['does not undo the user’s own new login', tokens('mine'), tokens('new'), tokens('mine')],
    ['does not undo a logout', {}, tokens('new'), {}],
    ['replaces a token that a late refresh emptied', tokens(''), tokens('new'), tokens('new')],
  ]) {
    it(name, () => assert.deepEqual(withNewTokens(own, tokens('first'), copied), expected));
  }

  function makeLogin() {
    const env = bareEnvironment();
    writeFiles(env.HOME, { 'auth.json': json(tokens('first')) });
    return loginCopyOf(path.join(env.HOME, 'auth.json'), env);
  }

  it('follows both files while the agent runs', async () => {
    const login = makeLogin();
    await withLoginCopy(login, async () => {
      for (const [from, to, token] of [
        [login.copy, login.original, 'second'],
        [login.original, login.copy, 'third'],
      ]) {
        await eventually(token, () => {
          writeFileSync(from, json(tokens(token)));
          return readFileSync(to, 'utf8').includes(token);
        });
      }
    });
    assert.deepEqual(read(login.original), tokens('third'));
  });

  it('brings back what a crash left in it, and goes when the user logs out', async () => {
    const login = makeLogin();
    await withLoginCopy(login, async () => {});
    writeFileSync(login.copy, json(tokens('second')));
    assert.deepEqual(await withLoginCopy(login, async () => read(login.original)), tokens('second'));
    rmSync(login.original);
    assert.equal(await withLoginCopy(login, async () => existsSync(login.copy)), false);
  });

  it('neither reads nor writes through a link in its place', async () => {
    const login = makeLogin();
    const other = path.join(scratchFolder(), 'other.json');
    writeFileSync(other, json(tokens('other')));
    await withLoginCopy(login, async () => {
      rmSync(login.copy);
      symlinkSync(other, login.copy);
    });
    await withLoginCopy(login, async () => {});
    assert.deepEqual(
      [login.original, login.copy, other].map(read),
      ['first', 'first', 'other'].map((each) => tokens(each)),
    );
  });
});
