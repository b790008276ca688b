// Runs the peer, Agent Orchestrator, with stand-ins for `gh` and `claude` on a bare PATH and its own tmux server.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, rmSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { installIfNeeded } from '../../../scripts/npm.mjs';
import { bareEnvironment, eventually, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { settle } from './timing.js';

const folder = path.join(import.meta.dirname, 'peer');
const issue =
  '{"number":%s,"title":"Sums are wrong","body":"","url":"","state":"OPEN","labels":[],"assignees":[]}';

function findTmux() {
  const places = process.env.PATH.split(path.delimiter).map((dir) => path.join(dir, 'tmux'));
  const found = places.find(existsSync);
  if (!found) throw new Error('The peer needs tmux. Install it, as with `apt-get install tmux`.');
  return found;
}

/** Returns a function that runs the peer once, and gives the times until its agent starts and has its prompt. */
export function openPeer({ dir }) {
  installIfNeeded(folder);
  const bin = scratchFolder('peer-bin');
  const [started, prompted] = ['started', 'prompted'].map((name) => path.join(bin, name));
  writeFiles(bin, {
    gh: `#!/bin/sh\nprintf '${issue}' "$3"\n`,
    // The peer types the prompt into the agent's terminal. The first line that is not empty counts as its arrival.
    claude: `#!/bin/sh\n: > '${started}'\nwhile read -r line; do [ -z "$line" ] || { : > '${prompted}'; break; }; done\nexec sleep 60\n`,
  });
  for (const name of ['gh', 'claude']) chmodSync(path.join(bin, name), 0o755);
  symlinkSync(findTmux(), path.join(bin, 'tmux'));
  const env = bareEnvironment({ TMUX_TMPDIR: scratchFolder('tmux'), SHELL: '/bin/sh' });
  env.PATH = `${bin}${path.delimiter}${env.PATH}`;
  const config = path.join(env.HOME, 'agent-orchestrator.yaml');
  writeFiles(env.HOME, {
    // A login shell would put the machine's own PATH back.
    '.tmux.conf': 'set -g default-command "exec bash --noprofile --norc"\n',
    [path.basename(config)]: JSON.stringify({
      defaults: { runtime: 'tmux', agent: 'claude-code', workspace: 'worktree', notifiers: [] },
      projects: { shop: { repo: 'acme/shop', path: dir, tracker: { plugin: 'github' } } },
    }),
  });
  let issues = 0;

  return async function runPeer() {
    for (const file of [started, prompted]) rmSync(file, { force: true });
    settle();
    const beganAt = Date.now();
    const args = [path.join(folder, 'spawn.js'), config, String(++issues)];
    const child = spawn(process.execPath, args, { cwd: dir, env, stdio: ['ignore', 'ignore', 'inherit'] });
    const ended = once(child, 'exit');
    try {
      await eventually("the prompt of the peer's agent", () => existsSync(prompted));
      return { startMs: statSync(started).mtimeMs - beganAt, promptMs: statSync(prompted).mtimeMs - beganAt };
    } finally {
      child.kill();
      await ended;
      execFileSync('tmux', ['kill-server'], { env, stdio: 'ignore' });
      rmSync(path.join(env.HOME, '.worktrees'), { recursive: true, force: true });
      git(dir, 'worktree', 'prune');
    }
  };
}
