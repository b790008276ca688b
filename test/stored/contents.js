import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';

/** The text of each file below a `memory.dir`, by its path there. Locks and indexes are left out. */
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
