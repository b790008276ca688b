import type { Environment } from '../../model/ports/processes.ts';
import { withoutSecrets } from '../../support/secrets.ts';
import { terminalEnvironment } from '../../support/terminal-environment.ts';
import type { Host } from './host.ts';

export type Variables = Record<string, string>;

/** Windows takes `Path` and `PATH` for one name, but a copy of its environment is an ordinary object. */
function keyOf(env: Environment, name: string, platform: NodeJS.Platform): string {
  if (platform !== 'win32') return name;
  return Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase()) ?? name;
}

export function variable(env: Environment, name: string, platform: NodeJS.Platform): string | undefined {
  return env[keyOf(env, name, platform)];
}

/** A name that `extra` sets to undefined is taken away. */
export function childEnvironment(
  base: Environment,
  extra: Environment,
  platform: NodeJS.Platform,
): Variables {
  const merged: Record<string, string | undefined> = withoutSecrets(terminalEnvironment(base));
  for (const [name, value] of Object.entries(extra)) merged[keyOf(merged, name, platform)] = value;
  return Object.fromEntries(
    Object.entries(merged).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}

/** The folders in a list such as `PATH`. A relative one is left out: it would let a worktree supply the program. */
export function foldersIn(list: string | undefined, { path }: Host): string[] {
  return (list ?? '')
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => path.isAbsolute(folder));
}

/** New folders go last, so that they never change which program the person's own `PATH` picks. */
export function withFoldersOnPath(env: Variables, folders: readonly string[], host: Host): Variables {
  const key = keyOf(env, 'PATH', host.platform);
  const present = new Set(foldersIn(env[key], host));
  const added = [...new Set(folders)].filter((folder) => !present.has(folder));
  return { ...env, [key]: [env[key], ...added].filter(Boolean).join(host.path.delimiter) };
}
