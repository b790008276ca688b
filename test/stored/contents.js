import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';

/**
 * Reads every file below a `memory.dir` into an object keyed by relative path. Locks and indexes are left
 * out.
 */
export function contentsOf(folder, prefix = '') {
  const names = readdirSync(folder).filter((name) => name !== '.state');
  return Object.assign(
    {},
    ...names.map((name) => {
      const file = path.join(folder, name);
      return statSync(file).isDirectory()
        ? contentsOf(file, `${prefix}${name}/`)
        : { [prefix + name]: readFileSync(file, 'utf8') };
    }),
  );
}
