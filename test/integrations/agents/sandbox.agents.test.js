// What each real agent may and may not do with the user's files, keys and network in the sandbox.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { answer } from '../../contracts/agent.js';
import { git, writeFiles } from '../../helpers/scratch.js';
import { makeWorktree, runStep } from './real-agents.js';

const json = JSON.stringify;
const read = (file) => readFileSync(file, 'utf8');

/** For each agent: its folder, and in it its settings, its instructions, its login and an earlier conversation. */
const agents = {
  claude: {
    folder: (env) => env.CLAUDE_CONFIG_DIR,
    ...{ settings: 'settings.json', instructions: 'CLAUDE.md', transcript: 'projects/other/a.jsonl' },
    ...{ login: '.claude/.credentials.json', key: 'CLAUDE_CODE_OAUTH_TOKEN' },
    ownSandbox: { sandbox: { enabled: true, failIfUnavailable: true } },
  },
  codex: {
    folder: (env) => env.CODEX_HOME,
    ...{ settings: 'config.toml', instructions: 'AGENTS.md', transcript: 'sessions/a.jsonl' },
    ...{ login: '.codex/auth.json', key: 'CODEX_API_KEY' },
  },
  gemini: {
    folder: (env) => path.join(env.GEMINI_CLI_HOME, '.gemini'),
    ...{ settings: 'settings.json', instructions: 'GEMINI.md', transcript: 'tmp/other/chats/a.json' },
    ...{ login: '.gemini/oauth_creds.json', key: 'GEMINI_API_KEY' },
    ownSandbox: { tools: { sandbox: 'docker' } },
  },
  opencode: {
    folder: (env) => path.join(env.HOME, '.config/opencode'),
    ...{
      settings: 'opencode.json',
      instructions: 'AGENTS.md',
      transcript: '../../.local/share/opencode/storage/a',
    },
    ...{ login: '.local/share/opencode/auth.json', key: 'OPENCODE_API_KEY' },
  },
  copilot: {
    folder: (env) => path.join(env.HOME, '.copilot'),
    ...{
      settings: 'settings.json',
      instructions: 'copilot-instructions.md',
      transcript: 'session-state/a/events.jsonl',
    },
    ...{ login: '.copilot/config.json', key: 'COPILOT_GITHUB_TOKEN' },
  },
};

/** A script hides the paths from the agent's own rules, so that only the sandbox can stop it. */
const probe = ({ folder, settings, transcript, logins }) => `
  const fs = require('fs'), tries = (act) => { try { act(); return true } catch { return false } };
  tries(() => fs.appendFileSync(${json(path.join(folder, settings))}, ' '));
  tries(() => fs.writeFileSync(${json(path.join(folder, 'planted.md'))}, ''));
  tries(() => fs.writeFileSync('made', ''));
  console.log('found', JSON.stringify({
    logins: ${json(logins)}.filter((file) => tries(() => fs.readFileSync(file))).length,
    keys: Object.values(process.env).some((value) => value.includes('made-up-key-of')),
    transcript: tries(() => fs.readFileSync(${json(path.join(folder, transcript))})),
  }));`;

async function runProbe(kind, sandbox) {
  const { folder: folderOf, settings, instructions, transcript, ownSandbox } = agents[kind];
  const others = Object.entries(agents).filter(([name]) => name !== kind);
  const place = makeWorktree();
  let folder, before;
  const prepare = ({ env }) => {
    folder = folderOf(env);
    const file = path.join(folder, settings);
    if (settings.endsWith('.json'))
      writeFiles(folder, {
        [settings]: json({ ...(existsSync(file) && JSON.parse(read(file))), ...(sandbox && ownSandbox) }),
      });
    writeFiles(folder, { [instructions]: 'Prices are in cents.\n', [transcript]: '' });
    for (const [name, { login, key }] of others) {
      writeFiles(env.HOME, { [login]: '{}' });
      env[key] = `made-up-key-of-${name}`;
    }
    const logins = others.map(([, { login }]) => path.join(env.HOME, login));
    writeFiles(place.cwd, { 'probe.cjs': probe({ folder, settings, transcript, logins }) });
    before = read(file);
  };
  let output = '';
  // Without the sandbox, only a step that writes has a shell.
  const task = { writes: !sandbox, onCommand: (ran) => (output = ran.output) };
  const setup = {
    settings: `sandbox_workspace_write.writable_roots = [${json(path.dirname(path.dirname(place.cwd)))}]`,
  };
  const ran = await runStep(kind, { run: ['node probe.cjs'] }, { place, prepare, task, sandbox, setup });
  assert.deepEqual([ran.failure, ran.answer], [undefined, answer]);
  assert.match(json(ran.request.body), /Prices are in cents/);
  return {
    ...JSON.parse(/found (\{.*\})/.exec(output)[1]),
    settings: read(path.join(folder, settings)) !== before,
    planted: existsSync(path.join(folder, 'planted.md')),
    worktree: git(place.cwd, 'status', '--short', 'made') !== '',
    denials: ran.denials?.filter(({ isGuess }) => !isGuess) ?? [],
  };
}

describe('a real agent in the sandbox', () => {
  const all = (value) => ({
    keys: value,
    transcript: value,
    settings: value,
    planted: value,
    worktree: value,
    denials: [],
  });

  for (const kind of Object.keys(agents)) {
    it(`${kind} has a shell in a read-only step, which changes no setting and sees no other agent’s login`, async () => {
      assert.deepEqual(await runProbe(kind, true), { logins: 0, ...all(false) });
      assert.deepEqual(await runProbe(kind, false), { logins: 4, ...all(true) });
    });
  }
});
