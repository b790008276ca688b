// tflo only infers that a new file is an output of the build or the checks. In case someone wrote it by hand, the user
// is told that it is left out of the commit, and gets a copy that outlives the worktree.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { ifExists, removeOldest } from '../../../support/files.ts';
import { oneLine } from '../../../support/text.ts';
import { readOutputMatcher } from '../pool/outputs.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import type { Status } from './status.ts';

const ticketsKept = 20;

export async function setOutputsAside(
  { context, root, folder }: PoolWorktree,
  { changes }: Status,
): Promise<void> {
  const isOutput = await readOutputMatcher(context);
  const files = changes.flatMap((each) =>
    /A/.test(each.staged + each.unstaged) && isOutput(each.path) ? each.path : [],
  );
  if (files.length === 0) return;
  const copies = path.join(context.dataDir, 'left-out', folder);
  for (const file of files)
    await ifExists(
      cp(path.join(root, file), path.join(copies, file), { verbatimSymlinks: true, recursive: true }),
    );
  await removeOldest(path.dirname(copies), ticketsKept);
  context.options.notify?.(
    `The build or the checks write these files, so they are not committed: ${oneLine(files.join(', '), 500)}. There are copies in ${copies}`,
  );
}
