import { chmod, cp, mkdir, readdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import { failure, type Result } from '../../model/failure.ts';
import { ifExists, isInside, removeAll } from '../../support/files.ts';
import { maxEntries, walk } from './walk.ts';

/**
 * Makes a fresh copy of the skill at `top`, and an empty temporary folder. Both arguments must be absolute
 * paths.
 */
export async function copySkill(
  dir: string,
  scratch: string,
): Promise<Result<{ top: string; temporary: string; scripts: string[] }>> {
  // The user may choose `scratch`, so tflo only ever replaces a subfolder that has its own name.
  const own = path.join(scratch, `tflo-${path.basename(dir)}`);
  if (isInside(dir, own) || isInside(own, dir))
    return failure('usage', `The scratch folder ${scratch} overlaps the skill's.`, 'Name another one.');
  const source = await ifExists(realpath(dir));
  if (source === undefined) return failure('missing', `There is no skill at ${dir}.`, 'Check its path.');
  const entries = await walk(source);
  if (entries === undefined)
    return failure(
      'refused',
      `${dir} holds more than ${maxEntries} files and folders, too many for a skill.`,
      'Remove what the skill does not need.',
    );

  const [top, temporary] = [path.join(own, 'copy', path.basename(dir)), path.join(own, 'tmp')];
  const clear = () => removeAll(own);
  await clear().catch(() => unlock(own).then(clear));
  await mkdir(temporary, { recursive: true });
  await cp(source, top, { recursive: true, verbatimSymlinks: true });
  const scripts = entries.filter(({ file, kind }) => kind === 'file' && file.endsWith('.test.sh'));
  return { top, temporary, scripts: scripts.map(({ file }) => file) };
}

/** A skill's test may leave a read-only folder behind, which cannot be emptied until it is writable. */
async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (entry.isDirectory()) await unlock(path.join(folder, entry.name));
}
