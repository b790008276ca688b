// Finds bubblewrap and tries it. If it cannot start, this names the cause and the one command that fixes it.
import { readFile } from 'node:fs/promises';
import { failure, type Failure, type Result } from '../../../model/failure.ts';
import type { ProcessRunner } from '../../../model/ports/processes.ts';
import { oneLine } from '../../../support/text.ts';
import { withoutSandbox, type Backend, type TryBackend } from '../backend.ts';
import { bubblewrapBackend } from './bubblewrap.ts';

const readText = (file: string) => readFile(file, 'utf8').catch(() => '');

export async function openBubblewrap(
  runner: ProcessRunner,
  tryBackend: TryBackend,
): Promise<Result<Backend>> {
  const program = await runner.locate('bwrap');
  if (program === undefined) {
    const fix = `${installAdvice(await readText('/etc/os-release'))} ${withoutSandbox}`;
    return failure('settings', 'The sandbox needs bubblewrap, which is not installed.', fix);
  }
  let output = '';
  // Some containers forbid changes to the network's settings, even in a namespace.
  for (const hasLowPorts of [true, false]) {
    const backend = bubblewrapBackend({ program, runner, hasLowPorts });
    const result = await tryBackend(backend);
    if (result.exitCode === 0) return backend;
    output = result.output;
  }
  return explainStartFailure(output, async (name) =>
    (await readText(`/proc/sys/${name.replace('.', '/')}`)).trim(),
  );
}

const installCommands: [system: RegExp, command: string][] = [
  [/debian|ubuntu/, 'apt install'],
  [/fedora|rhel|centos/, 'dnf install'],
  [/arch/, 'pacman -S'],
  [/suse/, 'zypper install'],
  [/alpine/, 'apk add'],
];

export function installAdvice(osRelease: string): string {
  const ids = osRelease.match(/^ID(_LIKE)?=.*/gm)?.join(' ') ?? '';
  const command = installCommands.find(([system]) => system.test(ids))?.[1];
  return command ? `Run \`sudo ${command} bubblewrap\`.` : "Install your system's bubblewrap package.";
}

/** Each row has a kernel setting, the value with which it forbids user namespaces, and one that allows them. */
const namespaceSettings = [
  ['user.max_user_namespaces', '0', '15000'],
  ['kernel.unprivileged_userns_clone', '0', '1'],
  ['kernel.apparmor_restrict_unprivileged_userns', '1', '0'],
] as const;

export async function explainStartFailure(
  output: string,
  readSetting: (name: string) => Promise<string>,
): Promise<Failure> {
  const said = oneLine(output, 400);
  if (!/namespace|[ug]id map|RTM_NEW|not permitted|Permission denied/i.test(output))
    return failure(
      'settings',
      said,
      `Check that \`bwrap --unshare-all --ro-bind / / true\` works. ${withoutSandbox}`,
    );
  const cause = `This machine does not allow the user namespaces that the sandbox needs. ${said}`;
  for (const [name, forbidding, allowing] of namespaceSettings)
    if ((await readSetting(name)) === forbidding)
      return failure('settings', cause, `Run \`sudo sysctl -w ${name}=${allowing}\`. ${withoutSandbox}`);
  const inContainer =
    'In a container, start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.';
  return failure('settings', cause, `${inContainer} ${withoutSandbox}`);
}
