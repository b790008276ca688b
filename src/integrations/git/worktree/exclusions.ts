// Decides which changes stay out of commits: tflo's own folder, copied files, and byproducts. A byproduct is a
// file left by `setup`, a check or a hook, which is nobody's work even if no ignore rule covers it.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { gitPath, isAtOrBelow, onDisk } from '../paths.ts';
import { readExtras, stampOf, wholeFolder, type Extras } from '../pool/extras.ts';
import { readOutputMatcher } from '../pool/outputs.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

/**
 * Whether a change stays out of commits. `change` is git's letter for it: `A`, `M`, `D` and so on.
 * A path that ends in a slash is a repository inside the worktree.
 */
export type IsExcluded = (path: string, change: string) => boolean;

/** This goes by path and not by ignore rules, since an agent can change those. */
export async function readExclusions(worktree: PoolWorktree): Promise<IsExcluded> {
  const { root, options } = worktree.context;
  const extras = await readExtras(worktree);
  // The path itself may be a link, which must not be followed.
  const paths = await Promise.all(
    options.neverCommit.map(async (file) => {
      const folder = await gitPath(root, path.dirname(file));
      return folder === undefined ? undefined : path.posix.join(folder, path.basename(file));
    }),
  );
  const neverCommitted = new Set(paths.filter((file) => file !== undefined));
  const copied = new Set(extras.copied);
  const isByproduct = await readByproductMatcher(worktree, extras);
  return (file, change) =>
    isAtOrBelow(neverCommitted, file) ||
    (change !== 'D' && copied.has(file)) ||
    isByproduct(file, change) ||
    (file.endsWith('/') && isLinkedWorktree(worktree, file));
}

const maxReportBytes = 200 * 2 ** 20;
const fixtureFolder = /(^|\/)_*(fixtures?|test[-_]?data)_*\//;

export async function readByproductMatcher(
  worktree: PoolWorktree,
  { made, leftByHooks = [] }: Extras,
): Promise<IsExcluded> {
  const [isOutput, stamps] = await Promise.all([
    readOutputMatcher(worktree.context),
    Promise.all(leftByHooks.map(([file]) => stampOf(worktree.root, file))),
  ]);
  // If someone has edited a hook's file since, it counts as their work.
  const uneditedHookFiles = leftByHooks.filter(([, stamp], index) => stamps[index] === stamp);
  const files = new Set([...made, ...uneditedHookFiles].map(([file]) => file));
  const folders = new Set(made.filter(([, stamp]) => stamp === wholeFolder).map(([file]) => file));
  const isReport = reportMatcher(worktree);
  return (file, change) =>
    (change !== 'D' && isReport(file)) ||
    (change === 'A' && (files.has(file) || isAtOrBelow(folders, file) || isOutput(file)));
}

/** Recognises the checks' reports. A glob can match too much, such as `pom.xml`, so the content is checked too. */
export function reportMatcher({ context, root }: PoolWorktree): (file: string) => boolean {
  const globs = (context.options.reports ?? []).map((glob) => path.posix.normalize(glob));
  const dir = path.posix.join('/', context.prefix);
  return (file) => {
    const name = path.posix.relative(dir, `/${file}`);
    return (
      globs.includes(name) ||
      (name !== '' &&
        !fixtureFolder.test(name) &&
        picomatch.isMatch(name, globs, { dot: true }) &&
        looksLikeReport(onDisk(root, file)))
    );
  };
}

function looksLikeReport(file: Buffer): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > maxReportBytes) return false;
  const bytes = readFileSync(file);
  // Only the first element counts, since `phpunit.xml` lists suites too. Without its zeros, UTF-16 reads as ASCII.
  const start = bytes.toString('latin1', 0, 2 ** 16).replaceAll('\0', '');
  return /<(\w+)/.exec(start.replace(/<!--[^]*?-->/g, ''))?.[1]?.startsWith('testsuite') === true;
}

/** Whether the folder is another worktree of this repository, such as some agents create for their subagents. */
export function isLinkedWorktree({ context, root }: PoolWorktree, folder: string): boolean {
  const file = path.join(root, folder, '.git');
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const target = path.resolve(root, folder, readFileSync(file, 'utf8').replace('gitdir:', '').trim());
  return path.dirname(target) === path.join(context.commonDir, 'worktrees');
}
