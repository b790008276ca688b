// Streams files out of commits, so that one of any size or type can be scanned in bounded memory.
import { failed, type Result } from '../../model/failure.ts';
import type { FileAt } from '../../model/ports/git.ts';
import { objectNames } from './contents.ts';
import type { Git } from './git.ts';

const lineFeed = 0x0a;

export async function streamFiles(
  git: Git,
  files: readonly FileAt[],
  onBytes: (index: number, bytes: Buffer) => void,
): Promise<Result> {
  if (files.length === 0) return undefined;
  const names = await objectNames(git, files);
  if (failed(names)) return names;
  // For each name git prints a line with the size, and then that many bytes and a line feed.
  let [index, header, bytesLeft] = [-1, '', 0];
  const onStdout = (chunk: Buffer) => {
    for (let rest = chunk; rest.length > 0;) {
      if (bytesLeft > 0) {
        const length = Math.min(bytesLeft, rest.length);
        onBytes(index, rest.subarray(0, Math.min(length, bytesLeft - 1)));
        bytesLeft -= length;
        rest = rest.subarray(length);
        continue;
      }
      const end = rest.indexOf(lineFeed);
      header += rest.toString('latin1', 0, end < 0 ? rest.length : end);
      if (end < 0) return;
      // A file that is missing, such as a submodule, has a line and no bytes.
      bytesLeft = /^\d+$/.test(header) ? Number(header) + 1 : 0;
      [index, header, rest] = [index + 1, '', rest.subarray(end + 1)];
    }
  };
  return git.with({ input: `${names.join('\n')}\n`, onStdout }).do(['cat-file', '--batch=%(objectsize)']);
}
