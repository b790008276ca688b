import { createHash } from 'node:crypto';
import { mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { commitId } from './branches.ts';
import type { Context } from './context.ts';
import { diff, filePatches, type FilePatch } from './diff.ts';
import { toBytes } from './output.ts';
import { remove } from './paths.ts';

const options = [
  '--patch',
  '--full-index',
  '--unified=3',
  '--indent-heuristic',
  '--submodule=short',
  '-l1000',
];

/** An approval rests on this, so it is a whole SHA-256. `git patch-id` would overlook whitespace. */
export async function diffId(context: Context, base: string, commit: string): Promise<Result<string>> {
  const [from, to] = await Promise.all([commitId(context.git, base), commitId(context.git, commit)]);
  if (failed(from)) return from;
  if (failed(to)) return to;
  await mkdir(context.store, { recursive: true });
  // In an empty folder without an index, no `.gitattributes` has a say in what is binary.
  const cwd = await mkdtemp(path.join(context.store, 'diff-'));
  const none = path.join(cwd, 'none');
  const git = context.git.with({
    cwd,
    env: { GIT_DIR: context.commonDir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: none, GIT_ATTR_NOSYSTEM: '1' },
    config: [`core.attributesFile=${none}`, 'diff.suppressBlankEmpty=false'],
  });
  const patch = await diff(git, from, to, options).finally(() => remove(cwd));
  if (failed(patch)) return patch;
  const hash = createHash('sha256');
  for (const file of filePatches(patch)) hash.update(toBytes(`${lastingLines(file).join('\n')}\n`));
  return hash.digest('hex');
}

/** Where git shows no lines, for whatever reason, the ids of the contents stand for them. */
function lastingLines({ header, hunks }: FilePatch): string[] {
  const lines = header.split('\n');
  const isBinary = lines.some((line) => line.startsWith('Binary files '));
  return [
    ...lines.filter((line) => isBinary || !/^(similarity )?index /.test(line)),
    ...hunks.split('\n').map((line) => (line.startsWith('@@ ') ? '@@' : line)),
  ];
}
