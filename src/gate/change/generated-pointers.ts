// Passing for generated may keep a file out of the reviewer's diff.
import { failed, type Result } from '../../model/failure.ts';
import type { ChangedLines } from '../../model/ports/git.ts';
import type { Pointer } from '../../model/proof.ts';
import { hasGeneratedMark, isSurelyGenerated } from '../../support/generated.ts';
import type { Change } from './types.ts';
import { readVersions } from './versions.ts';

/**
 * Lists files that look generated, since the reviewer's diff may leave them out. There are two lists, so that
 * many files with generated names cannot crowd out a new file that only claims to be generated.
 */
export async function generatedPointers(
  change: Change,
  linesOf: ReadonlyMap<string, ChangedLines>,
): Promise<Result<Pointer[][]>> {
  const files = change.files.filter((file) => file.change !== 'deleted' && linesOf.has(file.path));
  const versions = await readVersions(
    change,
    files.filter((file) => file.change !== 'added'),
  );
  if (failed(versions)) return versions;
  const oldTexts = new Map(versions.map(({ file, old }) => [file.path, old]));
  const marked: Pointer[] = [];
  const hidden: Pointer[] = [];
  for (const { path, change: how } of files) {
    // The diff has a new file's text even when that is too large to read.
    const text = oldTexts.get(path) ?? (linesOf.get(path)?.added ?? []).map((line) => line.text).join('\n');
    if (how === 'added' && hasGeneratedMark(text))
      marked.push({ message: `${path} is new, and calls itself generated.`, file: path });
    else if (isSurelyGenerated(path, text))
      hidden.push({ message: `${path} looks generated, so the diff may leave it out.`, file: path });
  }
  return [marked, hidden];
}
