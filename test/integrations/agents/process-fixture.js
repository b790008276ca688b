// A scratch folder with small servers in it, and the means to run processes there.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { createProcesses } from '../../../src/api/wiring/processes.ts';
import { identify } from '../../../src/support/process-identity.ts';
import {
  bareEnvironment,
  eventually,
  projectRoot,
  scratchFolder,
  writeFiles,
} from '../../helpers/scratch.js';

// Every process here ends by itself in the end, so that a failing test leaves nothing for long.
export const lingerSeconds = 100;

const scripts = {
  // Puts its id in the file that it is given, once it is listening.
  'server.cjs': `
    const fs = require('fs'), [file, mood] = process.argv.slice(2);
    process.on('SIGTERM', () => { fs.writeFileSync(file + '.asked', ''); if (mood !== 'stubborn') process.exit(); });
    require('net').createServer().listen(0, '127.0.0.1', () => fs.writeFileSync(file, String(process.pid)));
    setTimeout(process.exit, ${lingerSeconds * 1000});`,
  // Starts a server in a session of its own, and exits.
  'daemon.cjs': `
    require('child_process')
      .spawn(process.execPath, ['server.cjs', ...process.argv.slice(2)], { detached: true, stdio: 'inherit' }).unref();`,
};

export const until = (file) => `until [ -s ${file} ]; do sleep 0.02; done`;

export function setUp(extraEnv) {
  const cwd = scratchFolder('work');
  writeFiles(cwd, scripts);
  const env = bareEnvironment(extraEnv);
  const recordsDir = path.join(scratchFolder(), 'records');
  const logFile = path.join(cwd, 'logs/run.log');
  const marker = randomUUID();
  const controller = new AbortController();
  const processes = createProcesses({ env, recordsDir });
  const spec = { kind: 'build', worktree: cwd, cwd, logFile, timeoutMs: 100_000 };
  const read = (name) =>
    existsSync(path.resolve(cwd, name)) ? readFileSync(path.resolve(cwd, name), 'utf8') : '';
  return {
    ...{ cwd, env, recordsDir, logFile, marker, controller, processes, read },
    run: (command, changes) =>
      processes.runUntrusted({
        ...spec,
        command,
        scope: { processTag: marker, signal: controller.signal },
        ...changes,
      }),
    pidIn: async (name) => Number(await eventually(name, () => read(name))),
    records: () =>
      existsSync(recordsDir) ? readdirSync(recordsDir).filter((name) => name.endsWith('.child')) : [],
    /** Node's arguments for another tflo, whose `code` has `processes` and `spec`. */
    otherTflo: (code) => [
      '--import=tsx',
      '--input-type=module',
      '-e',
      `import { createProcesses } from './src/api/wiring/processes.ts';
       const processes = createProcesses({ env: process.env, recordsDir: ${JSON.stringify(recordsDir)} });
       const spec = { ...${JSON.stringify(spec)}, scope: { processTag: '${marker}/12.0', signal: new AbortController().signal } };
       ${code}`,
    ],
  };
}

export const runNode = (args, env) => promisify(execFile)(process.execPath, args, { cwd: projectRoot, env });
export const isRunning = async (pid) => (await identify(pid)) !== undefined;
