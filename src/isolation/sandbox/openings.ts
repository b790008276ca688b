// Checks the openings in the `sandbox` setting against this machine.
import { failure, type Result } from '../../model/failure.ts';
import type { Openings } from '../../model/sandbox.ts';
import { statOf } from './mounts.ts';
import { expandPath, type Places } from './places.ts';

/** A socket may be missing, because the service that creates it may start only with `services.up`. */
export function checkOpenedPaths(openings: readonly Openings[], places: Places): Result {
  for (const list of ['read', 'write'] as const) {
    const missing = openings.flatMap((each) => each[list]).find((each) => !statOf(expandPath(each, places)));
    if (missing === undefined) continue;
    return failure(
      'settings',
      `"sandbox.${list}" in tflo.json names ${missing}, but ${expandPath(missing, places)} does not exist.`,
      'Create it, or correct or remove that entry. An entry names one file or folder, and is not a glob.',
    );
  }
  return undefined;
}
