// Lends a conversation to the user's own OpenCode. Its database also holds permissions and accounts, so one that a
// sandboxed process has written is opened only in the sandbox, and only the session's messages leave it.
import { lstat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { failed, failure, type Result } from '../../../model/failure.ts';
import { readIfExists } from '../../../support/files.ts';
import { parseJson } from '../../../support/json.ts';
import { crashFailure, profileOf } from '../failures.ts';
import { askProgram, inTemporaryFolder, locateProgram } from '../program.ts';
import type { Lend } from '../sandbox/records.ts';

const profile = profileOf('opencode');
const fix = 'Update OpenCode, or go on in the worktree without the conversation.';

/** Any other field of `info`, such as the session's own permissions, is dropped. */
const exportedSession = (id: string) =>
  z.object({
    info: z.object({
      id: z.literal(id),
      slug: z.string(),
      title: z.string(),
      version: z.string(),
      time: z.unknown(),
    }),
    messages: z.array(z.unknown()),
  });

export const lendSession: Lend = async ({ id }, { program, cwd }) => {
  const found = await locateProgram(program, profile);
  if (failed(found)) return found;
  const { command } = found;

  /** Runs `words` in the sandbox, with the conversation's database, or outside it, with the user's. */
  async function run(isInside: boolean, folder: string, words: readonly string[]): Promise<Result> {
    const sandbox = {
      worktree: cwd,
      access: { mounts: [{ kind: 'write', path: folder } as const], programs: command },
    };
    const options = { cwd, ...(isInside && sandbox) };
    const reply = await askProgram({ ...program, command: words }, profile, [], options);
    if (failed(reply)) return reply;
    return reply.exitCode === 0 ? undefined : crashFailure(profile, reply.exitCode, reply.output, fix);
  }

  // With `--pure`, OpenCode loads no plugin.
  const carry = ({ isOutward }: { isOutward: boolean }) =>
    inTemporaryFolder(async (folder): Promise<Result> => {
      const file = path.join(folder, 'session.json');
      const toFile = ['/bin/sh', '-c', 'exec "$@" > "$0"', file];
      const problem = await run(isOutward, folder, [...toFile, ...command, 'export', '--pure', id]);
      if (problem) return problem;
      const session =
        (await lstat(file)).isFile() && parseJson(await readIfExists(file), exportedSession(id));
      if (!session) return failure('crashed', 'OpenCode did not export the conversation.', fix);
      await writeFile(file, JSON.stringify(session));
      return run(!isOutward, folder, [...command, 'import', '--pure', file]);
    });

  return (
    (await carry({ isOutward: true })) ?? {
      finish: async () =>
        (await carry({ isOutward: false })) ??
        run(false, cwd, [...command, 'session', 'delete', '--pure', id]),
    }
  );
};
