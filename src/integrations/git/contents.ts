import { randomUUID } from 'node:crypto';
import { failed, type Result } from '../../model/failure.ts';
import type { FileAt, PathList } from '../../model/ports/git.ts';
import { commitId } from './branches.ts';
import type { Context } from './context.ts';
import { commandFailure } from './failures.ts';
import type { Git } from './git.ts';

const maxFileBytes = 5 * 2 ** 20;
const maxBatchBytes = 32 * 2 ** 20;
/** As far as git itself looks for a zero byte. */
const binaryProbeLength = 8000;

export async function listFiles({ git, facts }: Context, commit: string): Promise<Result<PathList>> {
  const id = await commitId(git, commit);
  if (failed(id)) return id;
  return facts.files(id, () => git.paths(['ls-tree', '-r', '-z', '--name-only', '--full-tree', id]));
}

export async function readFiles(git: Git, files: readonly FileAt[]): Promise<Result<(string | undefined)[]>> {
  if (files.length === 0) return [];
  const names = await objectNames(git, files);
  if (failed(names)) return names;
  const listed = await git.with({ input: `${names.join('\n')}\n` }).read(['cat-file', '--batch-check']);
  if (failed(listed)) return listed;
  const sizes = new Map<string, number>();
  const ids = listed.split('\n').map((line) => {
    const [, id = '', size] = /^([0-9a-f]+) blob (\d+)$/.exec(line) ?? [];
    if (Number(size) <= maxFileBytes) sizes.set(id, Number(size));
    return id;
  });
  const texts = new Map<string, string | undefined>();
  for (const batch of batches(sizes)) {
    const read = await readBlobs(git, batch);
    if (failed(read)) return read;
    batch.forEach((id, index) => texts.set(id, read[index]));
  }
  return ids.map((id) => texts.get(id));
}

/** One line for each file, that `cat-file` takes for it. */
export async function objectNames(git: Git, files: readonly FileAt[]): Promise<Result<string[]>> {
  const ids = new Map<string, string>();
  const names: string[] = [];
  for (const { commit, path } of files) {
    const id = ids.get(commit) ?? (await commitId(git, commit));
    if (failed(id)) return id;
    ids.set(commit, id);
    // Git dies of a path that leaves the repository. The commit stands in, which is no file.
    if (/\0|^\.\.?\//.test(path)) names.push(id);
    else if (!/[\r\n]/.test(path)) names.push(`${id}:${path}`);
    else names.push((await git.find(['rev-parse', '--verify', '--quiet', `${id}:${path}`])) ?? id);
  }
  return names;
}

function batches(sizes: ReadonlyMap<string, number>): string[][] {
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
  // The output arrives as text, where sizes in bytes are no use. So a mark that no file holds parts them.
  const mark = randomUUID();
  const output = await git.with({ input: `${ids.join('\n')}\n` }).read(['cat-file', `--batch=${mark}`]);
  if (failed(output)) return output;
  return `\n${output}`
    .split(`\n${mark}\n`)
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
  // By standard input, since the texts may be secrets, and anyone can read a command line.
  const args = ['grep', '--fixed-strings', '-a', '-h', '--only-matching', '--no-color', '-f', '-', id, '--'];
  const output = await git.with({ input: `${wanted.join('\n')}\n` }).run(args);
  if (failed(output)) return output;
  if (output.exitCode > 1) return commandFailure(args, git.options.cwd, output);
  return wanted.filter((text) => output.stdout.includes(text));
}
