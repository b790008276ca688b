// Gives a sandboxed process git: a cleaned global config and, in one of tflo's worktrees, a private git folder at the
// path that the worktree's `.git` file names. No variable is set, so a test can still make repositories of its own.
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { GitAccess, UntrustedSpec } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import { listConfig } from '../config-guard/settings.ts';
import type { GitContext } from '../context.ts';
import { catchDiskErrors } from '../failures.ts';
import { readPoolRecords } from '../pool/leases.ts';
import { globalConfigMounts } from './config.ts';
import { keepOnDisk } from './kept-folders.ts';
import { detachNewSubmodules } from './linked-folders.ts';
import { describePrivateFolders, type PrivateFolder } from './private-folder.ts';

export function gitAccess(context: GitContext, spec: UntrustedSpec): Promise<Result<GitAccess>> {
  return catchDiskErrors(prepare(context, spec));
}

async function prepare(context: GitContext, spec: UntrustedSpec): Promise<Result<GitAccess>> {
  const worktree = (await readPoolRecords(context)).find(({ root }) => root === spec.worktree);
  if (!worktree) {
    const config = await listConfig(context.git);
    return failed(config) ? config : { mounts: globalConfigMounts(context, config) };
  }
  const folders = await describePrivateFolders(worktree, spec.kind);
  if (failed(folders)) return folders;
  const { gitDir } = worktree;
  // A mount point below the private folder could be swapped for a link, and nothing real shows there anyway.
  const shared = [
    ...globalConfigMounts(context, folders[0]?.config ?? []).filter((each) => !each.path.startsWith(gitDir)),
    ...folders.flatMap(({ mounts }) => mounts),
  ];
  if (spec.isReadOnly || !['agent', 'git-hook', 'setup'].includes(spec.kind)) {
    const finish = () => catchDiskErrors(detachNewSubmodules(worktree).then(() => undefined));
    return { mounts: [...shared, { kind: 'temporary', path: gitDir }, ...inMemory(gitDir, folders)], finish };
  }
  const { source, finish } = await keepOnDisk(worktree, folders, spec);
  return { mounts: [...shared, { kind: 'write', path: gitDir, source }], finish };
}

function inMemory(gitDir: string, folders: readonly PrivateFolder[]): Mount[] {
  return folders.flatMap(({ module, entries }) =>
    Object.entries(entries).map(([name, entry]): Mount => {
      const file = path.join(gitDir, module, name);
      return 'target' in entry
        ? { kind: 'link', path: file, target: entry.target }
        : { kind: 'file', path: file, content: entry.content };
    }),
  );
}
