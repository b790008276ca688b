// Learns which files the build and the checks write, so that they stay out of commits when an agent runs the same
// commands. It looks at the gate's worktree after a run on a ticket's starting commit, where every new file must
// be an output.
import path from 'node:path';
import * as z from 'zod';
import { failed } from '../../../model/failure.ts';
import { writeAtomically } from '../../../support/files.ts';
import type { GitContext } from '../context.ts';
import { isAtOrBelow, parentsOf, readJsonFile } from '../paths.ts';
import { stampSubmoduleEdits } from '../worktree/submodules.ts';
import { readExtras, wholeFolder } from './extras.ts';
import { findRecord, readPoolRecords } from './leases.ts';
import { isIntact } from './pool-worktree.ts';

const outputsSchema = z.object({
  commit: z.string(),
  files: z.array(z.string()),
  /** Patterns such as `coverage/*.json`, for folders without tracked files, where the names can differ on each run. */
  kinds: z.array(z.string()),
});

const outputsFile = ({ dataDir }: GitContext) => path.join(dataDir, 'outputs.json');
const patternOf = (file: string, folder = path.posix.dirname(file)) =>
  `${folder}/*${path.posix.extname(file)}`;
/** The path without the numbers and hashes in its name, so that `data/run-1.json` stands for `data/run-2.json`. */
const numberedPatternOf = (file: string) =>
  `${path.posix.dirname(file)}/${path.posix.basename(file).replace(/[\da-f][\da-f-]{7,}|\d+/gi, '#')}`;
/** Nobody writes these by hand, so if the checks leave one anywhere, every new one is an output. */
const compiledFile = /\.(pyc|o|class|beam|gcda|gcno|tsbuildinfo)$/;
/**
 * People also write in folders such as `docs` or `data`. A file stands for all that have its extension only if
 * it is in a typical output folder.
 */
const typicalOutput =
  /(^|\/)(\.\w[^/]*|_?(build|dist|out|outputs?|obj|debug|release|target|te?mp|logs?|htmlcov)|[^/]*(cache|coverage|reports?|results)[^/]*)\//i;

export async function readOutputMatcher(context: GitContext): Promise<(file: string) => boolean> {
  const outputs = await readJsonFile(outputsFile(context), outputsSchema);
  const [files, kinds] = [new Set(outputs?.files), new Set(outputs?.kinds)];
  return (file) =>
    files.has(file) ||
    kinds.has(numberedPatternOf(file)) ||
    ['', ...parentsOf(file)].some((folder) => kinds.has(patternOf(file, folder)));
}

/** Call this before the holder's gate worktree is reset or released. It does nothing if git cannot read it. */
export async function learnOutputs(context: GitContext, holder: string): Promise<void> {
  const records = await readPoolRecords(context);
  const worktree = findRecord(records, 'gate', holder);
  const commit = worktree?.lease?.commit;
  const isStartCommit = records.some(
    ({ pool, lease }) => pool === 'work' && lease?.commit === commit && !lease?.partOf,
  );
  if (!worktree || commit === undefined || !isStartCommit) return;
  if (context.gateWorktreeCommits.get(worktree.name) !== commit || !(await isIntact(worktree))) return;
  const listUntrackedArgs = ['ls-files', '-z', '--others', '--exclude-standard'];
  const [untracked, topLevel, inSubmodules, extras, stored] = await Promise.all([
    worktree.git.list(listUntrackedArgs),
    worktree.git.list([...listUntrackedArgs, '--directory']),
    stampSubmoduleEdits(worktree),
    readExtras(worktree),
    readJsonFile(outputsFile(context), outputsSchema),
  ]);
  if (failed(untracked) || failed(topLevel) || failed(inSubmodules)) return;
  const notOutputs = new Set([...extras.copied, ...extras.made.map(([file]) => file)]);
  const installed = new Set(extras.made.flatMap(([file, stamp]) => (stamp === wholeFolder ? file : [])));
  const files = untracked.filter((file) => !notOutputs.has(file) && !isAtOrBelow(installed, file));
  const newFolders = new Set(topLevel.flatMap((name) => (name.endsWith('/') ? name.slice(0, -1) : [])));
  const kinds = files.flatMap((file) => {
    if (compiledFile.test(file)) return patternOf(file, '');
    if (!isAtOrBelow(newFolders, file)) return [];
    return typicalOutput.test(file) ? patternOf(file) : numberedPatternOf(file);
  });
  const newInSubmodules = inSubmodules.map(([file]) => file);
  const earlier = stored?.commit === commit ? stored : { files: [], kinds: [] };
  const outputs = {
    commit,
    files: [...new Set([...earlier.files, ...files, ...newInSubmodules])],
    kinds: [...new Set([...earlier.kinds, ...kinds])],
  };
  await writeAtomically(outputsFile(context), JSON.stringify(outputs));
}
