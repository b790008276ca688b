// Files that tools leave in a worktree. They are nobody's work, even where no ignore rule covers them.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { isAtOrBelow, onDisk } from '../paths.ts';
import type { Extras } from '../pool/extras.ts';
import { readOutputs } from '../pool/outputs.ts';
import type { Site } from '../pool/site.ts';
import { stampOf, wholeFolder } from '../pool/untracked.ts';

const maxReportBytes = 200 * 2 ** 20;
const fixture = /(^|\/)_*(fixtures?|test[-_]?data)_*\//;

/** `change` is git's letter for what happened to the file: `A`, `M`, `D` and so on. */
export type IsByproduct = (path: string, change: string) => boolean;

export async function readByproducts(site: Site, { made, leftByHooks = [] }: Extras): Promise<IsByproduct> {
  const [isOutput, stamps] = await Promise.all([
    readOutputs(site.context),
    Promise.all(leftByHooks.map(([file]) => stampOf(site.root, file))),
  ]);
  // A hook's file that someone has edited since is their work.
  const untouched = leftByHooks.filter(([, stamp], index) => stamps[index] === stamp);
  const files = new Set([...made, ...untouched].map(([file]) => file));
  const folders = new Set(made.filter(([, stamp]) => stamp === wholeFolder).map(([file]) => file));
  const isReport = reportsIn(site);
  return (file, change) =>
    (change !== 'D' && isReport(file)) ||
    (change === 'A' && (files.has(file) || isAtOrBelow(folders, file) || isOutput(file)));
}

/** A glob can match more than was meant, such as `pom.xml`, so what it matches must also look like a report. */
export function reportsIn({ context, root }: Site): (file: string) => boolean {
  const globs = (context.options.reports ?? []).map((glob) => path.posix.normalize(glob));
  const dir = path.posix.join('/', context.prefix);
  return (file) => {
    const name = path.posix.relative(dir, `/${file}`);
    return (
      globs.includes(name) ||
      (name !== '' &&
        !fixture.test(name) &&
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
