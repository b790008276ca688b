import { constants, copyFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { digest } from '../../../support/text.ts';
import { fileDigest, gitPath, remove } from '../paths.ts';
import type { Site } from './site.ts';

export async function digestFiles(root: string, files: readonly string[]): Promise<string> {
  const digests: string[] = [];
  for (const file of files) digests.push(file, await fileDigest(path.join(root, file)));
  return digest(digests.join('\0'));
}

export async function copyFiles({ context, root }: Site, files: readonly string[]): Promise<void> {
  for (const file of files) {
    const target = path.join(root, file);
    // Through a linked folder the file would land under a name that nothing keeps out of commits.
    if ((await gitPath(root, path.dirname(target))) !== path.posix.dirname(file).replace(/^\.$/, ''))
      continue;
    await mkdir(path.dirname(target), { recursive: true });
    await remove(target);
    await copyFile(path.join(context.root, file), target, constants.COPYFILE_FICLONE);
  }
}
