// Runs one step of a pinned agent in a git worktree, wired as the CLI wires it, against the scripted model.
import { existsSync } from 'node:fs';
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
  return { command: process.execPath, args, sandbox, wasStarted: () => existsSync(flag) };
}

/**
 * `prepare({ env, model })` sets up the user's files and may change `env`. `setting` adds to `agent` in
 * tflo.json, `setup` goes to the agent's environment helper, and `adjust` changes each process's spec.
 * `sandbox` is the setting of that name.
 */
export async function runStep(kind, plan, options = {}) {
  const { place = makeWorktree(), task, prepare, setting, setup, adjust = (spec) => spec, checks } = options;
  const model = await startModel(() => ({ answer, ...plan }));
  try {
    const environmentOf = { claude: claudeEnvironment, codex: codexEnvironment }[kind];
    const env = bareEnvironment(environmentOf?.(model, setup) ?? acpEnvironment(kind, model, setup));
    prepare?.({ env, model });
    const { processes: real, user } = agentOptions(env, {
      checkout: place.checkout,
      sandbox: options.sandbox,
    });
    const agent = await agentFor(
      { folder: place.checkout, host: { env: user.env } },
      { kind, ...(!environmentOf && { command: [programOf(kind)] }), ...setting },
      {
        ...real,
        runTrusted: (spec) => real.runTrusted(adjust(spec)),
        runUntrusted: (spec) => real.runUntrusted(adjust(spec)),
      },
    );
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
