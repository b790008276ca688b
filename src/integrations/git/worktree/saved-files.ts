// What no branch can hold is kept in the store, and the person is told where.
import { mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { move } from '../../../support/files.ts';
import type { Context } from '../context.ts';

export const savedFolder = ({ store }: Context) => path.join(store, 'saved');

/** Gives the new place. */
export async function moveToSaved(
  context: Context,
  file: string,
  name = path.basename(file),
): Promise<string> {
  await mkdir(savedFolder(context), { recursive: true });
  const place = path.join(await mkdtemp(path.join(savedFolder(context), 'files-')), name);
  await move(file, place);
  return place;
}
