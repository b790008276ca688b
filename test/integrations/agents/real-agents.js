// Runs one step of a pinned agent in a git worktree, wired as the CLI wires it, against the scripted model.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { agentFor } from '../../../src/api/wiring/agents.ts';
import { answer, makeTask } from '../../contracts/agent.js';
import { startModel } from '../../doubles/model.js';
import { acpEnvironment, programOf } from '../../helpers/acp-agents.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { claudeEnvironment } from '../../helpers/agents.js';
import { codexEnvironment } from '../../helpers/codex.js';
import { bareEnvironment, git, makeRepository, scratchFolder } from '../../helpers/scratch.js';

export function makeWorktree(files = { 'total.js': 'old\n' }) {
  const { dir: checkout } = makeRepository(files, { remote: false });
  const cwd = path.join(scratchFolder('worktrees'), 'ticket');
  git(checkout, 'worktree', 'add', '-q', '-b', 'ticket', cwd);
  return { checkout, cwd };
}

export function makeMcpServer() {
  const flag = path.join(scratchFolder('mcp'), 'started');
  const args = [path.join(import.meta.dirname, 'mcp-server.js'), flag];
  const sandbox = { agent: { read: [args[0]], write: [path.dirname(flag)] } };
  const wasStarted = () => existsSync(flag);
  const wasCalled = () => wasStarted() && readFileSync(flag, 'utf8') !== '';
  return { command: process.execPath, args, sandbox, wasStarted, wasCalled };
}

const ownEnvironments = { claude: claudeEnvironment, codex: codexEnvironment };

export const environmentFor = (kind, model, setup) =>
  ownEnvironments[kind]?.(model, setup) ?? acpEnvironment(kind, model, setup);

/** The value of `agent` in tflo.json. */
export const settingFor = (kind) => ({ kind, ...(!ownEnvironments[kind] && { command: [programOf(kind)] }) });

/**
 * `prepare({ env, model, place })` sets up the user's files and may change `env`. `setting` adds to `agent` in
 * tflo.json, `setup` goes to the agent's environment helper, and `adjust` changes each process's spec.
 * `sandbox` is the setting of that name.
 */
export async function openAgent(
  kind,
  model,
  { place, prepare, setting, setup, adjust = (spec) => spec, sandbox },
) {
  const env = bareEnvironment(environmentFor(kind, model, setup));
  prepare?.({ env, model, place });
  const { processes: real, user } = agentOptions(env, { checkout: place.checkout, sandbox });
  const agent = await agentFor(
    { folder: place.checkout, host: { env: user.env } },
    { ...settingFor(kind), ...setting },
    {
      ...real,
      runTrusted: (spec) => real.runTrusted(adjust(spec)),
      runUntrusted: (spec) => real.runUntrusted(adjust(spec)),
    },
  );
  return { agent, env };
}

/** The options are those of `openAgent`, with `task` for changes to the task, and `checks` to check the login first. */
export async function runStep(kind, plan, { place = makeWorktree(), task, checks, ...options } = {}) {
  const model = await startModel(() => ({ answer, ...plan }));
  try {
    const { agent, env } = await openAgent(kind, model, { place, ...options });
    const checked = checks && (await agent.check());
    const ran = await agent.run(makeTask({ cwd: place.cwd, ...task }));
    return {
      ...ran,
      ...place,
      checked,
      env,
      request: model.requests.at(-1),
      refusedHosts: model.refusedHosts,
    };
  } finally {
    await model.close();
  }
}
