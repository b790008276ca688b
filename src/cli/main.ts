import { realpathSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Host } from '../app/host.ts';
import { proxyVariables } from '../support/proxy-variables.ts';
import { run } from './program.ts';

// Compiling a schema takes longer than the few values that a command checks with it.
z.config({ jitless: true });

// A reader that goes away, as `head` does, must not end a ticket halfway.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

proxyVariables.env = process.env;

const packageRoot = path.resolve(realpathSync(process.argv[1] ?? '.'), '..', '..');

export async function main(memo: Host['memo']): Promise<void> {
  process.exitCode = await run(process.argv.slice(2), { packageRoot, memo });
}
