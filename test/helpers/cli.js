// Runs a tflo command, either in the test's process or as the built CLI. Both ways return a promise of
// `{ code, signal, stdout, stderr, all, json }`. While the command runs, the promise has `printed()`, which
// returns the output so far, and `stop()`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { runInProcess } from './in-process.js';
import { projectRoot } from './scratch.js';

export const cli = path.join(projectRoot, 'dist', 'cli.cjs');

/** These variables kill the process, or are read only when a process starts. */
const needsOwnProcess = /^(TFLO_FAULT.*|NODE_.*|TZ|DEBUG|.*_PROXY)$/i;

function withOutput(ended, output, stop) {
  const printed = () => output.stdout + output.stderr;
  const result = ended.then(([code, signal]) => ({
    code,
    signal,
    ...output,
    all: printed(),
    get json() {
      return JSON.parse(output.stdout);
    },
  }));
  return Object.assign(result, { printed, stop });
}

/** Starts the built CLI. The promise also has `child`, for sending signals. */
export function spawnCli(args, { cwd, env }) {
  const child = spawn(process.execPath, [cli, ...args], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const stop = () => child.kill('SIGKILL');
  return Object.assign(withOutput(once(child, 'close'), output, stop), { child });
}

/** Runs a command in this process, unless its variables need a process of its own or TFLO_TEST_SPAWN is set. */
export function runCli(args, { cwd, env }) {
  if (process.env.TFLO_TEST_SPAWN || Object.keys(env).some((name) => needsOwnProcess.test(name)))
    return spawnCli(args, { cwd, env });
  const output = { stdout: '', stderr: '' };
  const pause = new AbortController();
  const onOutput = (name, text) => (output[name] += text);
  const ended = runInProcess(args, { cwd, env, signal: pause.signal, onOutput }).then((code) => [code, null]);
  function stop() {
    pause.abort();
    return ended;
  }
  return Object.defineProperty(withOutput(ended, output, stop), 'child', {
    get() {
      throw new Error('This command runs in the test process. To send it a signal, start it with `spawn`.');
    },
  });
}
