// Tracks and stops the processes of one launch of the editor. They leave their process group and outlive
// their parents, so they are found by a variable that they all inherit.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import { eventually } from '../scratch.js';

const variable = 'TFLO_TEST_LAUNCH';
const maxLogLength = 20_000;

function carries(pid, mark) {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(mark);
  } catch {
    return false;
  }
}

function findMarked(mark) {
  if (process.platform === 'linux') {
    return readdirSync('/proc').filter((name) => /^\d+$/.test(name) && carries(name, mark));
  }
  return execFileSync('/bin/ps', ['-axwwE', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 })
    .split('\n')
    .filter((line) => line.includes(mark));
}

/** Returns the number of processes that it found. */
function killMarked(mark) {
  const pids = findMarked(mark).map((text) => parseInt(text));
  for (const pid of pids) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
  return pids.length;
}

/** Returns an object that starts and stops one launch's processes, and keeps the end of their output. */
export function trackProcesses() {
  const id = randomUUID();
  const kill = () => killMarked(`${variable}=${id}`);
  const closers = [];
  let log = '';
  // This listener goes first, so that nothing still writes to the scratch folders when they are removed.
  process.prependListener('exit', kill);

  const processes = {
    mark: (env) => ({ ...env, [variable]: id }),
    note: (text) => void (log = `${log}${text}`.slice(-maxLogLength)),
    log: () => log,
    onStop: (close) => void closers.push(close),

    /** Starts a program, and returns `{ hasEnded }`. */
    start(program, args, env) {
      const options = { env: processes.mark(env), extendEnv: false, stdin: 'ignore', buffer: false };
      const child = execa(program, args, { ...options, reject: false });
      child.stdout.on('data', processes.note);
      child.stderr.on('data', processes.note);
      let hasEnded = false;
      child.on('exit', () => (hasEnded = true));
      child.on('error', (error) => {
        processes.note(`${error.message}\n`);
        hasEnded = true;
      });
      return { hasEnded: () => hasEnded };
    },

    /** Starts a server, waits until it prints `pattern`, and returns the pattern's first group. */
    serve(program, args, env, pattern) {
      const { hasEnded } = processes.start(program, args, env);
      return eventually(`${program} to start`, () => {
        if (hasEnded()) throw new Error(`${program} ended as it started`);
        return pattern.exec(log)?.[1];
      });
    },

    async stop() {
      for (const close of closers.splice(0)) await close().catch((error) => processes.note(`${error}\n`));
      await eventually("the editor's processes to end", () => kill() === 0);
      process.off('exit', kill);
    },

    /** Stops everything, and returns an error that includes what the editor printed. */
    async abandon(cause) {
      const message = `${cause.message}\n\nThe editor printed:\n${log}`;
      await processes.stop();
      return new Error(message, { cause });
    },
  };
  return processes;
}
