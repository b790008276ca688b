// A merge of the base can move a submodule's pointer, and leaves its folder at the old commit. The next commit
// would then move the pointer back, though no step touched it.
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { exists } from '../../../support/files.ts';
import { ownCredentials } from '../environment.ts';
import { runRemotely, transferTimeoutMs } from '../network.ts';
import { literal } from '../paths.ts';
import type { Site } from '../pool/site.ts';
import { declaredSubmodules } from './submodules.ts';

/** Checks out the new commit in each such submodule. `start` is the commit that the worktree began at. */
export async function followMovedSubmodules(site: Site, start: string): Promise<Result> {
  const online = site.git.with({ env: ownCredentials(site.context.options.env, false) });
  for (const folder of await declaredSubmodules(site.git)) {
    if (!(await isLeftBehind(site, start, folder))) continue;
    const args = ['submodule', '--quiet', 'update', '--checkout', '--', literal(folder)];
    const updated = await runRemotely(
      online,
      `the remote of the submodule ${folder}`,
      args,
      transferTimeoutMs,
    );
    if (failed(updated)) return updated;
  }
  return undefined;
}

async function isLeftBehind({ git, root }: Site, start: string, folder: string): Promise<boolean> {
  if (!(await exists(path.join(root, folder, '.git')))) return false;
  const [here, pointers] = await Promise.all([
    git.with({ cwd: path.join(root, folder) }).find(['rev-parse', 'HEAD']),
    git.find(['rev-parse', `HEAD:${folder}`, `${start}:${folder}`]),
  ]);
  const [wanted, first] = pointers?.split('\n') ?? [];
  if (here === undefined || wanted === undefined || here === wanted) return false;
  const log = (...range: string[]) =>
    git.find(['log', '--format=', '--raw', '--no-abbrev', '--no-merges', ...range, '--', literal(folder)]);
  const [sinceStart, byTicket] = await Promise.all([
    log(`${start}..HEAD`),
    log('HEAD', '--not', start, '--remotes'),
  ]);
  // If the ticket moved the pointer itself, a step may be taking that back.
  return byTicket === '' && (here === first || sinceStart?.includes(here) === true);
}
