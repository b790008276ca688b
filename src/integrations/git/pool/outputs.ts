// What the build and the checks write. It is learned from the gate's runs on a commit that a ticket starts
// from: no step has worked there, so every new file is theirs. An agent that runs them leaves the same files.
import path from 'node:path';
import * as z from 'zod';
import { failed } from '../../../model/failure.ts';
import { writeAtomically } from '../../../support/files.ts';
import type { Context } from '../context.ts';
import { isAtOrBelow, parentsOf } from '../paths.ts';
import { stampSubmoduleEdits } from '../worktree/submodules.ts';
import { readExtras } from './extras.ts';
import { memberOf, readMembers, readRecord } from './leases.ts';
import { hasEntry, hasFiles, siteOf } from './site.ts';
import { wholeFolder } from './untracked.ts';

const outputsSchema = z.object({
  commit: z.string(),
  files: z.array(z.string()),
  /** Such as `coverage/*.json`, for a folder that holds no tracked file: its files' names can differ each time. */
  kinds: z.array(z.string()),
});

const outputsFile = ({ store }: Context) => path.join(store, 'outputs.json');
const kindOf = (file: string, folder = path.posix.dirname(file)) => `${folder}/*${path.posix.extname(file)}`;
/** Nobody writes these by hand, so if the checks leave one anywhere, every new one is theirs. */
const compiled = /\.(pyc|o|class|beam|gcda|gcno|tsbuildinfo)$/;
/** People also write in a folder such as `docs` or `data`. It stands for more files only if a name is numbered. */
const hasRelatives =
  /(^|\/)(\.\w[^/]*|_?(build|dist|out|outputs?|obj|debug|release|target|te?mp|logs?|htmlcov)|[^/]*(cache|coverage|reports?|results)[^/]*)\/|\d[^/]*\.\w+$/i;

export async function readOutputs(context: Context): Promise<(file: string) => boolean> {
  const outputs = await readRecord(outputsFile(context), outputsSchema);
  const [files, kinds] = [new Set(outputs?.files), new Set(outputs?.kinds)];
  return (file) =>
    files.has(file) || ['', ...parentsOf(file)].some((folder) => kinds.has(kindOf(file, folder)));
}

/** To be called before the holder's gate worktree is reset or released. One that git cannot read teaches nothing. */
export async function learnOutputs(context: Context, holder: string): Promise<void> {
  const members = await readMembers(context);
  const member = memberOf(members, 'gate', holder);
  const commit = member?.lease?.commit;
  const isStart = members.some(
    ({ pool, lease }) => pool === 'work' && lease?.commit === commit && !lease?.partOf,
  );
  if (!member || commit === undefined || !isStart || context.cleanedGates.get(member.name) !== commit) return;
  const site = siteOf(context, member);
  if (!(await hasFiles(site)) || !(await hasEntry(site))) return;
  const others = ['ls-files', '-z', '--others', '--exclude-standard'];
  const [found, tops, inSubmodules, extras, known] = await Promise.all([
    site.git.list(others),
    site.git.list([...others, '--directory']),
    stampSubmoduleEdits(site),
    readExtras(site),
    readRecord(outputsFile(context), outputsSchema),
  ]);
  if (failed(found) || failed(tops) || failed(inSubmodules)) return;
  const given = new Set([...extras.copied, ...extras.made.map(([file]) => file)]);
  const installed = new Set(extras.made.flatMap(([file, stamp]) => (stamp === wholeFolder ? file : [])));
  const files = found.filter((file) => !given.has(file) && !isAtOrBelow(installed, file));
  const newFolders = new Set(tops.flatMap((top) => (top.endsWith('/') ? top.slice(0, -1) : [])));
  const kinds = files.flatMap((file) =>
    compiled.test(file)
      ? kindOf(file, '')
      : isAtOrBelow(newFolders, file) && hasRelatives.test(file)
        ? kindOf(file)
        : [],
  );
  const newInSubmodules = inSubmodules.map(([file]) => file);
  const earlier = known?.commit === commit ? known : { files: [], kinds: [] };
  const outputs = {
    commit,
    files: [...new Set([...earlier.files, ...files, ...newInSubmodules])],
    kinds: [...new Set([...earlier.kinds, ...kinds])],
  };
  await writeAtomically(outputsFile(context), JSON.stringify(outputs));
}
