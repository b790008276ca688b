import { failed, failure, type Result } from '../../model/failure.ts';
import {
  isParcelPath,
  maxParcelBytes,
  maxParcelFileBytes,
  maxParcelFiles,
  type StateBundle,
} from '../../model/ports/refs.ts';
import { oneLine } from '../../support/text.ts';
import { readFiles } from './contents.ts';
import { importCommits, withText } from './fast-import.ts';
import type { Git } from './git.ts';

/** One process for any number of files and commits, as there is a parcel before every effect. */
export async function writeParcels(git: Git, parcels: readonly StateBundle[]): Promise<Result<string[]>> {
  const drafts = parcels.map(({ message, files, parents = [] }) => ({
    time: Math.floor(Date.now() / 1000),
    message,
    lines: [
      // With `merge` alone a commit has its parents, and none of their files.
      ...[...new Set(parents)].map((parent) => `merge ${parent}`),
      ...[...files].map(([file, text]) => {
        if (!isParcelPath(file)) throw new Error(`A parcel cannot hold "${file}".`);
        return withText(file, '100644', text);
      }),
    ],
  }));
  return importCommits(git, drafts);
}

export async function readParcel(git: Git, commit: string): Promise<Result<Map<string, string>>> {
  const listed = await git.list(['ls-tree', '-r', '-z', '--long', '--full-tree', commit]);
  if (failed(listed)) return listed;
  const refuse = (problem: string) => failure('damaged', `it ${problem}`, 'Delete that ref on the remote.');
  if (listed.length > maxParcelFiles) return refuse('has too many files');
  const paths: string[] = [];
  let totalBytes = 0;
  for (const line of listed) {
    const path = line.slice(line.indexOf('\t') + 1);
    const bytes = Number(/^100644 blob \w+ +(\d+)\t/.exec(line)?.[1]);
    totalBytes += bytes;
    if (Number.isNaN(bytes) || !isParcelPath(path))
      return refuse(`has "${oneLine(path, 80)}", which is no plain file with a plain name`);
    if (bytes > maxParcelFileBytes || totalBytes > maxParcelBytes) return refuse('is too large');
    paths.push(path);
  }
  const texts = await readFiles(
    git,
    paths.map((path) => ({ commit, path })),
  );
  if (failed(texts)) return texts;
  if (texts.includes(undefined)) return refuse('has a file that is not text');
  return new Map(paths.map((path, index) => [path, texts[index] ?? '']));
}
