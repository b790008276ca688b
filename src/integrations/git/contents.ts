// Reads files from commits: as text, as a stream, or by searching them.
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { FileAt, PathList } from '../../model/ports/repository.ts';
import { exists } from '../../support/files.ts';
import { commitId } from './branches.ts';
import type { GitContext } from './context.ts';
import { commandFailure } from './failures.ts';
import type { Git } from './git.ts';
import { joinLines } from './output.ts';

const maxFileBytes = 5 * 2 ** 20;
const maxBatchBytes = 32 * 2 ** 20;
/** Git looks this far into a file for the zero byte that marks it as binary. */
const binaryProbeLength = 8000;

export async function listFiles({ git, cache }: GitContext, commit: string): Promise<Result<PathList>> {
  const id = await commitId(git, commit);
  if (failed(id)) return id;
  return cache.files(id, () => git.paths(['ls-tree', '-r', '-z', '--name-only', '--full-tree', id]));
}

export async function readFiles(git: Git, files: readonly FileAt[]): Promise<Result<(string | undefined)[]>> {
  if (files.length === 0) return [];
  const names = await objectNames(git, files);
  if (failed(names)) return names;
  const listed = await git.with({ input: joinLines(names) }).read(['cat-file', '--batch-check']);
  if (failed(listed)) return listed;
  const sizes = new Map<string, number>();
  const ids = listed.split('\n').map((line) => {
    const [, id = '', size] = /^([0-9a-f]+) blob (\d+)$/.exec(line) ?? [];
    if (Number(size) <= maxFileBytes) sizes.set(id, Number(size));
    return id;
  });
  const texts = new Map<string, string | undefined>();
  for (const batch of batchBySize(sizes)) {
    const read = await readBlobs(git, batch);
    if (failed(read)) return read;
    batch.forEach((id, index) => texts.set(id, read[index]));
  }
  return ids.map((id) => texts.get(id));
}

/** Returns the name by which `git cat-file` finds each file. */
async function objectNames(git: Git, files: readonly FileAt[]): Promise<Result<string[]>> {
  const ids = new Map<string, string>();
  const names: string[] = [];
  for (const { commit, path } of files) {
    const id = ids.get(commit) ?? (await commitId(git, commit));
    if (failed(id)) return id;
    ids.set(commit, id);
    // A path outside the repository would make git exit. The commit's id is used instead, which is not a file.
    if (/\0|^\.\.?\//.test(path)) names.push(id);
    else if (!/[\r\n]/.test(path)) names.push(`${id}:${path}`);
    else names.push((await git.find(['rev-parse', '--verify', '--quiet', `${id}:${path}`])) ?? id);
  }
  return names;
}

function batchBySize(sizes: ReadonlyMap<string, number>): string[][] {
  const all: string[][] = [];
  let bytes = Infinity;
  for (const [id, size] of sizes) {
    if (bytes + size > maxBatchBytes) {
      all.push([]);
      bytes = 0;
    }
    all.at(-1)?.push(id);
    bytes += size;
  }
  return all;
}

async function readBlobs(git: Git, ids: readonly string[]): Promise<Result<(string | undefined)[]>> {
  // The output is decoded as text, so sizes in bytes cannot split it. A random separator does that instead.
  const separator = randomUUID();
  const output = await git.with({ input: joinLines(ids) }).read(['cat-file', `--batch=${separator}`]);
  if (failed(output)) return output;
  return `\n${output}`
    .split(`\n${separator}\n`)
    .slice(1)
    .map((text) => (text.slice(0, binaryProbeLength).includes('\0') ? undefined : text));
}

export async function findTexts(
  git: Git,
  commit: string,
  texts: readonly string[],
): Promise<Result<string[]>> {
  const wanted = texts.filter((text) => /^[^\n\0]+$/.test(text));
  if (wanted.length === 0) return [];
  const id = await commitId(git, commit);
  if (failed(id)) return id;
  // The texts go through standard input, since they may be secrets and anyone can read a command line.
  const args = ['grep', '--fixed-strings', '-a', '-h', '--only-matching', '--no-color', '-f', '-', id, '--'];
  const output = await git.with({ input: joinLines(wanted) }).run(args);
  if (failed(output)) return output;
  if (output.exitCode > 1) return commandFailure(args, git.options.cwd, output);
  return wanted.filter((text) => output.stdout.includes(text));
}

export async function findWords(
  git: Git,
  commit: string,
  words: readonly string[],
  except: readonly string[],
): Promise<Result<string[]>> {
  const id = await commitId(git, commit);
  if (failed(id)) return id;
  const paths = [':/', ...except.map((glob) => `:(top,exclude)${glob}`)];
  const args = [
    'grep',
    '-FIhow',
    '--no-color',
    '--no-line-number',
    '--no-column',
    '-f',
    '-',
    id,
    '--',
    ...paths,
  ];
  const output = await git.with({ input: joinLines(words) }).run(args);
  if (failed(output)) return output;
  if (output.exitCode > 1) return commandFailure(args, git.options.cwd, output);
  const found = new Set(output.stdout.split('\n'));
  return words.filter((word) => found.has(word));
}

const maxLfsPointerBytes = 1024;
const lfsPointer = /^version https:\/\/git-lfs\.[^]*\noid sha256:([0-9a-f]{64})\n/;

type OnBytes = (index: number, bytes: Buffer, isLfs?: true) => void;

/**
 * Streams files in bounded memory, so that any size can be scanned. The contents of Git LFS files follow after
 * all the others, since a push sends those too.
 */
export async function streamFiles(
  { git, commonDir }: GitContext,
  files: readonly FileAt[],
  onBytes: OnBytes,
): Promise<Result> {
  const firstBytesByFile = files.map(() => '');
  const problem = await streamBlobs(git, files, (index, bytes) => {
    const firstBytes = firstBytesByFile[index] ?? '';
    firstBytesByFile[index] =
      firstBytes + bytes.toString('latin1', 0, maxLfsPointerBytes - firstBytes.length);
    onBytes(index, bytes);
  });
  if (problem) return problem;
  for (const [index, firstBytes] of firstBytesByFile.entries()) {
    const id = lfsPointer.exec(firstBytes)?.[1];
    const file = id && path.join(commonDir, 'lfs', 'objects', id.slice(0, 2), id.slice(2, 4), id);
    if (file && (await exists(file)))
      for await (const bytes of createReadStream(file)) onBytes(index, bytes as Buffer, true);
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
      const end = rest.indexOf('\n');
      header += rest.toString('latin1', 0, end < 0 ? rest.length : end);
      if (end < 0) return;
      // A file that is missing, such as a submodule, has a line and no bytes.
      bytesLeft = /^\d+$/.test(header) ? Number(header) + 1 : 0;
      [index, header, rest] = [index + 1, '', rest.subarray(end + 1)];
    }
  };
  return git.with({ input: joinLines(names), onStdout }).do(['cat-file', '--batch=%(objectsize)']);
}
