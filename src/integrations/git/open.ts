// The entry point of the git integration. It opens a repository, and returns the `Repository` and `Worktrees` ports.
import path from 'node:path';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { Worktrees } from '../../model/ports/worktrees.ts';
import { diskFailure, exists, isInside } from '../../support/files.ts';
import { followLinks } from '../../support/paths.ts';
import { usualFolders, withFoldersOnPath } from '../process/locate.ts';
import { thisMachine } from '../process/machine.ts';
import { createCache, type GitContext, type GitOptions } from './context.ts';
import { findDataDir, findRepositoryPaths } from './discover.ts';
import { gitEnvironment } from './environment.ts';
import { catchDiskErrors, noGit } from './failures.ts';
import { createGit } from './git.ts';
import { learnSecrets } from './learn-secrets.ts';
import { findCopyFiles } from './pool/copy.ts';
import { createWorktrees } from './pool/worktrees.ts';
import { findRemote, resolveRemote } from './remote-config.ts';
import { createRepository } from './repository.ts';

/** Opening does not contact the remote or change the repository. */
export async function openGit(
  options: GitOptions,
): Promise<Result<{ repository: Repository; worktrees: Worktrees }>> {
  const context = await catchDiskErrors(openContext(options));
  if (failed(context)) return context;
  const copied = await findCopyFiles(context);
  // A failure is ignored here: the same work is repeated, and reported, before a worktree is handed out.
  void (await learnSecrets(context, failed(copied) ? [] : copied).catch(diskFailure));
  return { repository: createRepository(context), worktrees: createWorktrees(context) };
}

async function openContext(options: GitOptions): Promise<Result<GitContext>> {
  const { folder, env, processes } = options;
  const [binary, usual] = await Promise.all([processes.locate('git'), usualFolders(env, thisMachine)]);
  if (binary === undefined) return noGit();
  if (!(await exists(folder))) {
    return failure('settings', `The folder ${folder} does not exist.`, 'Run tflo in your project’s folder.');
  }
  // With a minimal PATH, git must still find git-lfs, gpg and credential helpers.
  const baseEnv = withFoldersOnPath(gitEnvironment(env), usual, thisMachine);
  const git = createGit({ binary, cwd: folder, baseEnv, processes });
  const [paths, remote, home] = await Promise.all([
    findRepositoryPaths(git),
    findRemote(git),
    followLinks(path.resolve(options.home)),
  ]);
  if (failed(paths)) return paths;
  if (failed(remote)) return remote;
  const { root, commonDir } = paths;
  const main = path.basename(commonDir) === '.git' ? path.dirname(commonDir) : commonDir;
  if (isInside(root, home) || isInside(main, home)) {
    const cause = `tflo keeps its worktrees in ${home}, which is inside the repository.`;
    return failure('settings', cause, 'Set TFLO_HOME to a folder outside the repository.');
  }
  const atRoot = git.with({ cwd: root });
  const [dataDir, resolved] = await Promise.all([
    findDataDir(home, commonDir, main),
    resolveRemote(atRoot, remote, env),
  ]);
  return {
    ...paths,
    ...remote,
    remote: resolved,
    options,
    dataDir,
    cache: createCache(),
    cleanedGates: new Map(),
    checkedPushes: new Map(),
    git: atRoot,
  };
}
