import { realpathSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Host } from '../model/host.ts';
import { proxyVariables } from '../support/proxy-variables.ts';
import { run } from './program.ts';
import { exitCodes } from './reply.ts';
import type { Terminal } from './terminal.ts';

// Compiling a schema takes longer than the few values that a command checks with it.
z.config({ jitless: true });

// A reader that goes away, as `head` does, must not end a ticket halfway.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

proxyVariables.env = process.env;

const packageRoot = path.resolve(realpathSync(process.argv[1] ?? '.'), '..', '..');

export async function main(memo: Host['memo']): Promise<void> {
  process.exitCode = await run(process.argv.slice(2), {
    cwd: process.cwd(),
    env: process.env,
    stdout: process.stdout,
    stderr: process.stderr,
    packageRoot,
    memo,
    pauseSignal,
  });
}

/** The first signal pauses cleanly. A second one does not wait, and leaves the rest to recovery. */
function pauseSignal(terminal: Terminal): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (controller.signal.aborted && name === 'SIGINT') process.exit(exitCodes.paused);
      if (name === 'SIGINT') terminal.sayStopping();
      controller.abort();
    });
  }
  return controller.signal;
}
