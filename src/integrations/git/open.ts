import path from 'node:path';
import type { Repository } from '../../model/ports/git.ts';
import type { Worktrees } from '../../model/ports/worktrees.ts';
import { diskFailure, exists, isInside } from '../../support/files.ts';
import { followLinks } from '../../support/links.ts';
import { thisHost } from '../process/host.ts';
import { usualFolders, withFoldersOnPath } from '../process/locate.ts';
import type { Context, GitOptions } from './context.ts';
import { findStore } from './data-folder.ts';
import { findLayout } from './discover.ts';
import { gitEnvironment } from './environment.ts';
import { createFacts } from './facts.ts';
import { guarded, noGit } from './failures.ts';
import { createGit } from './git.ts';
import { learnSecrets } from './learn-secrets.ts';
import { createWorktrees } from './pool/worktrees.ts';
import { resolveRemote } from './remote-address.ts';
import { findRemote } from './remote-config.ts';
import { createRepository } from './repository.ts';
import { failed, failure, type Result } from '../../model/failure.ts';

export type { GitOptions };

/** Writes nothing, and connects to nothing. */
export async function openGit(
  options: GitOptions,
): Promise<Result<{ repository: Repository; worktrees: Worktrees }>> {
  const context = await guarded(openContext(options));
  if (failed(context)) return context;
  const copied =
    options.copy.length > 0 ? await (await import('./pool/copy-globs.ts')).findCopyFiles(context) : [];
  // What fails here fails again, and is reported, before a worktree is handed out.
  void (await learnSecrets(context, failed(copied) ? [] : copied).catch(diskFailure));
  return { repository: createRepository(context), worktrees: createWorktrees(context) };
}

async function openContext(options: GitOptions): Promise<Result<Context>> {
  const { folder, env, processes } = options;
  const [binary, usual] = await Promise.all([processes.locate('git'), usualFolders(env, thisHost)]);
  if (binary === undefined) return noGit();
  if (!(await exists(folder))) {
    return failure('settings', `The folder ${folder} does not exist.`, 'Run tflo in your project’s folder.');
  }
  // With a bare PATH, git must still find git-lfs, gpg, a credential helper and what its hooks run.
  const baseEnv = withFoldersOnPath(gitEnvironment(env), usual, thisHost);
  const git = createGit({ binary, cwd: folder, baseEnv, processes });
  const [layout, remote, home] = await Promise.all([
    findLayout(git),
    findRemote(git),
    followLinks(path.resolve(options.home)),
  ]);
  if (failed(layout)) return layout;
  if (failed(remote)) return remote;
  const { root, commonDir } = layout;
  const main = path.basename(commonDir) === '.git' ? path.dirname(commonDir) : commonDir;
  if (isInside(root, home) || isInside(main, home)) {
    const cause = `tflo keeps its worktrees in ${home}, which is inside the repository.`;
    return failure('settings', cause, 'Set TFLO_HOME to a folder outside the repository.');
  }
  const atRoot = git.with({ cwd: root });
  const [store, resolved] = await Promise.all([
    findStore(home, commonDir, main),
    resolveRemote(atRoot, remote, env),
  ]);
  return {
    ...layout,
    ...remote,
    remote: resolved,
    options,
    store,
    facts: createFacts(),
    cleanedGates: new Map(),
    checkedPushes: new Map(),
    git: atRoot,
  };
}
