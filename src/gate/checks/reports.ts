// Finds the JUnit XML reports that a check wrote, and never mistakes an older file for one.
import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import picomatch from 'picomatch';
import { ifExists, isInside } from '../../support/files.ts';
import { staysInside } from '../../support/paths.ts';
import { decodeText } from '../../support/text-file.ts';
import type { TestResults } from '../results/cases.ts';
import type { CommandLocation } from '../results/paths.ts';

const maxReportBytes = 200 * 1024 * 1024;

/** Call this before the check runs. The function that it returns reads the reports written since. */
export async function watchReports(
  glob: string,
  location: CommandLocation,
): Promise<() => Promise<TestResults | { problem: string }>> {
  const before = await stampsOf(glob, location);
  return async () => {
    const after = await stampsOf(glob, location);
    const written = [...after].filter(([file, stamp]) => before.get(file) !== stamp).map(([file]) => file);
    if (after.size === 0) return { problem: `wrote no report at ${glob}` };
    if (written.length === 0)
      return { problem: `did not write its report: what is at ${glob} is stale, from before the run` };
    for (const file of written)
      if (!(await staysInside(location.root, file)))
        return { problem: `left a symbolic link at ${glob} that leads out of the worktree` };
    const sizes = await Promise.all(written.map(async (file) => (await stat(file)).size));
    if (sizes.reduce((sum, size) => sum + size, 0) > maxReportBytes)
      return { problem: `wrote over 200 MB of reports at ${glob}` };
    const reports = [];
    for (const file of written)
      reports.push({ path: path.relative(location.dir, file), xml: decodeText(await readFile(file)).text });
    const { readJUnit } = await import('../results/junit.ts');
    const results = readJUnit(reports, location);
    return 'problem' in results
      ? { problem: `wrote a malformed report. ${results.problem.replace(/\.$/, '')}` }
      : results;
  };
}

/** Maps each matching file to its times and size, which change when it is rewritten. */
async function stampsOf(glob: string, { root, dir }: CommandLocation): Promise<Map<string, string>> {
  const { base, glob: rest } = picomatch.scan(glob);
  const start = path.resolve(dir, base);
  const stamps = new Map<string, string>();
  if (!isInside(root, start)) return stamps;
  for (const file of rest === '' ? [start] : await filesBelow(start, rest)) {
    const found = await ifExists(stat(file, { bigint: true }));
    if (found?.isFile()) stamps.set(file, `${found.mtimeNs} ${found.ctimeNs} ${found.size}`);
  }
  return stamps;
}

async function filesBelow(start: string, glob: string): Promise<string[]> {
  const matches = picomatch(glob, { dot: true });
  const maxDepth = glob.includes('**') ? 20 : glob.split('/').length;
  const visit = async (folder: string, depth: number): Promise<string[]> => {
    const entries = (await ifExists(readdir(path.join(start, folder), { withFileTypes: true }))) ?? [];
    const found = entries.map(async (entry) => {
      const name = path.posix.join(folder, entry.name);
      if (!entry.isDirectory()) return matches(name) ? [path.join(start, name)] : [];
      return depth < maxDepth && !['node_modules', '.git'].includes(entry.name) ? visit(name, depth + 1) : [];
    });
    return (await Promise.all(found)).flat();
  };
  return (await visit('', 1)).sort();
}
