// Reads and changes a copy of an environment. Windows ignores the case of a variable's name, but a copy is an
// ordinary object, in which `Path` and `PATH` would be two keys.
import type { Environment } from '../model/ports/processes.ts';

export type Variables = Record<string, string>;

function keyOf(env: Environment, name: string, platform: NodeJS.Platform): string {
  if (platform !== 'win32') return name;
  return Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase()) ?? name;
}

export function readVariable(env: Environment, name: string, platform: NodeJS.Platform): string | undefined {
  return env[keyOf(env, name, platform)];
}

/** A variable that `changes` sets to undefined is removed. */
export function withVariables(env: Environment, changes: Environment, platform: NodeJS.Platform): Variables {
  const merged = { ...env };
  for (const [name, value] of Object.entries(changes)) merged[keyOf(merged, name, platform)] = value;
  return Object.fromEntries(
    Object.entries(merged).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
