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

let isCommandRunningHere = false;

/**
 * Runs a command in this process if it can. It starts the built CLI instead if the command's variables need a
 * new process, or if another command is running here: commands that overlap must contend for locks as two
 * real processes do. TFLO_TEST_SPAWN forces the built CLI.
 */
export function runCli(args, { cwd, env }) {
  const hasProcessVariable = Object.keys(env).some((name) => needsOwnProcess.test(name));
  if (hasProcessVariable || isCommandRunningHere || process.env.TFLO_TEST_SPAWN)
    return spawnCli(args, { cwd, env });
  isCommandRunningHere = true;
  const output = { stdout: '', stderr: '' };
  const pause = new AbortController();
  const onOutput = (name, text) => (output[name] += text);
  const ended = runInProcess(args, { cwd, env, signal: pause.signal, onOutput })
    .finally(() => (isCommandRunningHere = false))
    .then((code) => [code, null]);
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
