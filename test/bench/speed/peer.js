// The peer, with stand-ins for `gh` and `claude` on a bare PATH and a tmux server of its own.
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

/** `startMs()` gives the time from the peer's process starting to its agent starting. */
export function openPeer({ dir }) {
  installIfNeeded(folder);
  const bin = scratchFolder('peer-bin');
  const started = path.join(bin, 'started');
  writeFiles(bin, {
    gh: `#!/bin/sh\nprintf '${issue}' "$3"\n`,
    claude: `#!/bin/sh\n: > '${started}'\nexec sleep 60\n`,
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

  return async function startMs() {
    rmSync(started, { force: true });
    settle();
    const beganAt = Date.now();
    const args = [path.join(folder, 'spawn.js'), config, String(++issues)];
    const child = spawn(process.execPath, args, { cwd: dir, env, stdio: ['ignore', 'ignore', 'inherit'] });
    const ended = once(child, 'exit');
    try {
      await eventually("the peer's agent", () => existsSync(started));
      return statSync(started).mtimeMs - beganAt;
    } finally {
      // It would now sleep for five seconds before it sends the prompt.
      child.kill();
      await ended;
      execFileSync('tmux', ['kill-server'], { env, stdio: 'ignore' });
      rmSync(path.join(env.HOME, '.worktrees'), { recursive: true, force: true });
      git(dir, 'worktree', 'prune');
    }
  };
}
