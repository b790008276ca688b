// Compares two commits, and turns the result into changed files, changed lines or a digest.
import { createHash } from 'node:crypto';
import { mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { ChangedFile, ChangedLines, SourceLine } from '../../model/ports/repository.ts';
import { commitId, commitIds } from './branches.ts';
import type { GitContext } from './context.ts';
import type { Git } from './git.ts';
import { rawChanges, splitAtNul, toBytes, type RawChange } from './output.ts';
import { remove } from './paths.ts';

const changeByLetter: Record<string, ChangedFile['change']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** This uses `diff-tree`, whose output does not depend on the user's settings as that of `diff` does. */
export async function diff(git: Git, base: string, commit: string, flags: string[]): Promise<Result<string>> {
  const ids = await commitIds(git, [base, commit]);
  if (failed(ids)) return ids;
  const precautions = ['--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];
  return git.read(['diff-tree', '-r', '--find-renames', ...precautions, ...flags, ...ids, '--']);
}

export async function changedFiles(git: Git, base: string, commit: string): Promise<Result<ChangedFile[]>> {
  const output = await diff(git, base, commit, ['-z', '--raw', '--numstat']);
  if (failed(output)) return output;
  const fields = splitAtNul(output).reverse();
  const nextField = () => fields.pop() ?? '';
  const files: ChangedFile[] = [];
  // First comes a raw record for each file, and then the counts for each in the same order.
  while (fields.at(-1)?.startsWith(':')) {
    const change = changeByLetter[nextField().split(' ')[4]?.[0] ?? ''] ?? 'modified';
    const previous = change === 'renamed' && { previousPath: nextField() };
    files.push({ path: nextField(), change, ...previous, added: 0, removed: 0 });
  }
  for (const file of files) {
    const [added, removed] = nextField().split('\t');
    file.added = Number(added) || 0;
    file.removed = Number(removed) || 0;
    if (added === '-') file.isBinary = true;
    if (file.change === 'renamed') fields.length -= 2;
  }
  return files;
}

export async function conflictMarkers(git: Git, base: string, commit: string): Promise<Result<SourceLine[]>> {
  // `--text` is needed because lockfiles, where conflicts are most common, are often marked as binary.
  const patch = await diff(git, base, commit, ['--patch', '--unified=0', '--text', '-G^<<<<<<<']);
  if (failed(patch)) return patch;
  return filePatches(patch)
    .map(parseChangedLines)
    .flatMap(({ path, added }) =>
      added.filter(({ text }) => /^<{7}( |\r?$)/.test(text)).map(({ line }) => ({ path, line })),
    );
}

export async function changedLines(git: Git, base: string, commit: string): Promise<Result<ChangedLines[]>> {
  const patch = await diff(git, base, commit, ['--patch', '--unified=0']);
  if (failed(patch)) return patch;
  return filePatches(patch)
    .map(parseChangedLines)
    .filter(({ added, removed }) => added.length + removed.length > 0);
}

export interface FilePatch {
  /** The path is empty if no line changed, as for a pure rename, a mode change or a binary file. */
  path: string;
  header: string;
  hunks: string;
}

export function filePatches(patch: string): FilePatch[] {
  return patch
    .split(/\n(?=diff --git )/)
    .filter(Boolean)
    .map((text) => {
      const start = text.indexOf('\n@@ ');
      const [header, hunks] = start < 0 ? [text, ''] : [text.slice(0, start), text.slice(start + 1)];
      const names = header.split('\n').filter((line) => /^(---|\+\+\+) (?!\/dev\/null)/.test(line));
      return { path: headerPath(names.at(-1)?.slice('+++ '.length) ?? ''), header, hunks };
    });
}

function parseChangedLines({ path, hunks }: FilePatch): ChangedLines {
  const lines: ChangedLines = { path, added: [], removed: [] };
  let [oldLine, newLine] = [0, 0];
  for (const text of hunks.split('\n')) {
    if (text.startsWith('@@ '))
      [oldLine, newLine] = [Number(/-(\d+)/.exec(text)?.[1]), Number(/\+(\d+)/.exec(text)?.[1])];
    else if (text.startsWith('+')) lines.added.push({ line: newLine++, text: text.slice(1) });
    else if (text.startsWith('-')) lines.removed.push({ line: oldLine++, text: text.slice(1) });
    else if (text.startsWith(' ')) [oldLine, newLine] = [oldLine + 1, newLine + 1];
  }
  return lines;
}

const escapes: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Parses a patch header's path. Git quotes an unusual name as in C, and puts a tab after a name with a space. */
function headerPath(header: string): string {
  const name = header.replace(/\t$/, '');
  if (!name.startsWith('"')) return name.slice('b/'.length);
  return name
    .slice('"b/'.length, -1)
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (escapes[code] ?? code),
    );
}

/** Lists how the index differs from `commit`. */
export async function stagedChanges(
  git: Git,
  commit: string,
  ignoreSubmodules: 'none' | 'dirty',
): Promise<Result<RawChange[]>> {
  const options = ['-z', '--cached', '--no-renames', `--ignore-submodules=${ignoreSubmodules}`];
  const raw = await git.list(['diff-index', ...options, commit, '--']);
  return failed(raw) ? raw : rawChanges(raw);
}

/**
 * Computes a digest of a change that stays the same after a clean rebase. An approval is tied to it, so it is a
 * full SHA-256. `git patch-id` would ignore whitespace.
 */
export async function diffId(context: GitContext, base: string, commit: string): Promise<Result<string>> {
  const [from, to] = await Promise.all([commitId(context.git, base), commitId(context.git, commit)]);
  if (failed(from)) return from;
  if (failed(to)) return to;
  await mkdir(context.dataDir, { recursive: true });
  // Git runs in an empty folder without an index, so that no `.gitattributes` affects what counts as binary.
  const cwd = await mkdtemp(path.join(context.dataDir, 'diff-'));
  const none = path.join(cwd, 'none');
  const git = context.git.with({
    cwd,
    env: { GIT_DIR: context.commonDir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: none, GIT_ATTR_NOSYSTEM: '1' },
    config: [`core.attributesFile=${none}`, 'diff.suppressBlankEmpty=false'],
  });
  const format = ['--patch', '--full-index', '--unified=3', '--indent-heuristic', '--submodule=short'];
  const patch = await diff(git, from, to, [...format, '-l1000']).finally(() => remove(cwd));
  if (failed(patch)) return patch;
  const hash = createHash('sha256');
  for (const file of filePatches(patch)) hash.update(toBytes(`${stableLines(file).join('\n')}\n`));
  return hash.digest('hex');
}

/** Drops line numbers and blob ids, which a rebase changes. A binary file has no lines, so it keeps its ids. */
function stableLines({ header, hunks }: FilePatch): string[] {
  const lines = header.split('\n');
  const isBinary = lines.some((line) => line.startsWith('Binary files '));
  return [
    ...lines.filter((line) => isBinary || !/^(similarity )?index /.test(line)),
    ...hunks.split('\n').map((line) => (line.startsWith('@@ ') ? '@@' : line)),
  ];
}
