// Streams files out of commits, so that one of any size or type can be scanned in bounded memory.
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { FileAt } from '../../model/ports/git.ts';
import { exists } from '../../support/files.ts';
import { objectNames } from './contents.ts';
import type { Context } from './context.ts';
import type { Git } from './git.ts';

const lineFeed = 0x0a;

const maxPointerBytes = 1024;
const lfsPointer = /^version https:\/\/git-lfs\.[^]*\noid sha256:([0-9a-f]{64})\n/;

type OnBytes = (index: number, bytes: Buffer) => void;

/** The contents of Git LFS files follow after all the others, since a push sends those too. */
export async function streamFiles(
  { git, commonDir }: Context,
  files: readonly FileAt[],
  onBytes: OnBytes,
): Promise<Result> {
  const starts = files.map(() => '');
  const problem = await streamBlobs(git, files, (index, bytes) => {
    const start = starts[index] ?? '';
    starts[index] = start + bytes.toString('latin1', 0, maxPointerBytes - start.length);
    onBytes(index, bytes);
  });
  if (problem) return problem;
  for (const [index, start] of starts.entries()) {
    const id = lfsPointer.exec(start)?.[1];
    const file = id && path.join(commonDir, 'lfs', 'objects', id.slice(0, 2), id.slice(2, 4), id);
    if (file && (await exists(file)))
      for await (const bytes of createReadStream(file)) onBytes(index, bytes as Buffer);
  }
  return undefined;
}

async function streamBlobs(git: Git, files: readonly FileAt[], onBytes: OnBytes): Promise<Result> {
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
