#!/usr/bin/env node
// The entry point of the CLI, which is built as dist/cli.cjs. It connects program.ts to this process.
import { existsSync, realpathSync } from 'node:fs';
import nodeModule from 'node:module';
import path from 'node:path';
import { tfloHome } from '../support/paths.ts';
import { proxyVariables } from '../support/proxy.ts';
import { exitCodes } from './reply.ts';
import type { Terminal } from './terminal.ts';

// Node 22 and later can cache compiled code. The default place is the temporary folder, where a sandboxed agent
// could change it. The `repositories` folder exists only after tflo has checked that TFLO_HOME is a suitable place.
const home = tfloHome(process.env);
const { enableCompileCache } = nodeModule as { enableCompileCache?: (folder: string) => unknown };
if (existsSync(path.join(home, 'repositories'))) enableCompileCache?.(path.join(home, 'compiled'));

// A reader that closes the pipe, as `head` does, must not end a ticket halfway.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

proxyVariables.env = process.env;

void import('./configure-zod.ts').then(async () => {
  const { run } = await import('./program.ts');
  process.exitCode = await run(process.argv.slice(2), {
    cwd: process.cwd(),
    env: process.env,
    stdout: process.stdout,
    stderr: process.stderr,
    packageRoot: path.resolve(realpathSync(process.argv[1] ?? '.'), '..', '..'),
    pauseSignal,
  });
});

/** The first signal pauses cleanly. A second Ctrl-C exits at once, and the next command recovers the ticket. */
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
