// Opens Seatbelt, once a trial has shown that it holds. Apple does not document the language of its profiles, and a
// rule that a version of macOS reads differently could otherwise leave something open without a sign.
import { randomBytes } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failure, type Result } from '../../../model/failure.ts';
import type { ProcessRunner } from '../../../model/ports/processes.ts';
import { diskFailure, exists } from '../../../support/files.ts';
import { oneLine } from '../../../support/text.ts';
import { withoutSandbox, type Backend, type TryBackend } from '../backend.ts';
import { listenOnLoopback, listPorts } from './network.ts';
import { withRunFolder } from './run-folders.ts';
import { seatbeltBackend } from './seatbelt.ts';

export async function openSeatbelt(runner: ProcessRunner, tryBackend: TryBackend): Promise<Result<Backend>> {
  // The path of a Unix socket may have only 103 bytes, and the user's own TMPDIR would take more than half of those.
  const runFolders = `/tmp/tflo-${process.getuid?.() ?? ''}`;
  const backend = seatbeltBackend({
    ...{ program: '/usr/bin/sandbox-exec', runner, runFolders },
    listPorts: (knownPort) => listPorts(runner, knownPort),
  });
  return (await checkThatItHolds(backend, tryBackend, runFolders)) ?? backend;
}

/** The last two lines must work, or a sandbox that refuses everything would pass. */
const trialScript = `
knock() { (exec 3<>"/dev/tcp/127.0.0.1/$1" && /bin/cat <&3); }
{
  /bin/cat ../secret
  echo changed >../written
  echo changed >.git
  /bin/ln .git alias && echo changed >alias
  for port in "\${@:2}"; do knock "$port"; done
} 2>/dev/null
echo changed >allowed || exit
knock "$1"`;

/** Seatbelt has been seen to close some port numbers and not others, so one port would show little. */
const closedPortCount = 10;

/** The trial aims only at files and servers that are made here. */
export function checkThatItHolds(
  backend: Backend,
  tryBackend: TryBackend,
  runFolders: string,
): Promise<Result> {
  return withRunFolder(runFolders, async (folder) => {
    const worktree = path.join(folder, 'worktree');
    const secret = randomBytes(8).toString('hex');
    await mkdir(worktree);
    await writeFile(path.join(folder, 'secret'), secret);
    await writeFile(path.join(worktree, '.git'), '');
    const serve = (text: string) => listenOnLoopback((client) => client.end(text));
    const open = await serve('open port\n');
    const closed = await Promise.all(Array.from({ length: closedPortCount }, () => serve('closed port\n')));
    const servers = [open, ...closed];
    const command = ['/bin/bash', '-c', trialScript, 'trial', ...servers.map(({ port }) => String(port))];
    const trial = { command, worktree, ports: [open.port] };
    const { output, exitCode } = await tryBackend(backend, trial).finally(() => {
      for (const server of servers) server.close();
    });
    const leaks = Object.entries({
      'read a hidden file': output.includes(secret),
      'wrote outside its folder': await exists(path.join(folder, 'written')),
      'changed a read-only file': (await readFile(path.join(worktree, '.git'))).length > 0,
      'reached a closed port': output.includes('closed port'),
    }).flatMap(([leak, happened]) => (happened ? [leak] : []));
    if (leaks.length > 0) {
      const cause = `The sandbox does not hold on this machine: in a trial, a process ${leaks.join(', ')}.`;
      return failure('settings', cause, withoutSandbox);
    }
    if (exitCode === 0 && output.includes('open port')) return undefined;
    const cause = `A trial of the sandbox failed. ${oneLine(output, 400)}`;
    return failure(
      'settings',
      cause,
      `If tflo itself runs in a sandbox, start it outside. ${withoutSandbox}`,
    );
  }).catch(diskFailure);
}
