// The entry point of the git integration. It opens a repository, or explains why a folder cannot be used as one, and
// returns the `Repository` and `Worktrees` ports.
import { readFile, realpath } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { PathList, Repository } from '../../model/ports/repository.ts';
import type { Worktrees } from '../../model/ports/worktrees.ts';
import { diskFailure, exists, isInside, listFolder } from '../../support/files.ts';
import { memoize } from '../../support/memoize.ts';
import { followLinks } from '../../support/paths.ts';
import { digest } from '../../support/text.ts';
import { linkedGitDir } from '../../support/worktree-pointer.ts';
import { installerFolders, withFoldersOnPath } from '../process/locate.ts';
import { thisMachine } from '../process/machine.ts';
import type { GitContext, GitOptions } from './context.ts';
import { gitEnvironment } from './environment.ts';
import { catchDiskErrors, gitErrorText, noGit } from './failures.ts';
import { createGit, type Git, type GitOutput } from './git.ts';
import { learnSecrets } from './learn-secrets.ts';
import { findCopyFiles } from './pool/copy.ts';
import { createWorktrees } from './pool/worktrees.ts';
import { findRemote, resolveRemote } from './remote-config.ts';
import { worktreeName } from './repository-lock.ts';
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

export async function openContext(options: GitOptions): Promise<Result<GitContext>> {
  const { folder, env, processes } = options;
  const [binary, binFolders] = await Promise.all([
    processes.locate('git'),
    installerFolders(env, thisMachine),
  ]);
  if (binary === undefined) return noGit();
  if (!(await exists(folder))) {
    return failure('settings', `The folder ${folder} does not exist.`, 'Run tflo in your project’s folder.');
  }
  // With a minimal PATH, git must still find git-lfs, gpg and credential helpers.
  const baseEnv = withFoldersOnPath(gitEnvironment(env), binFolders, thisMachine);
  const git = createGit({ binary, cwd: folder, baseEnv, processes });
  const [paths, remote, home] = await Promise.all([
    findPaths(git),
    findRemote(git),
    followLinks(path.resolve(options.home)),
  ]);
  if (failed(paths)) return paths;
  if (failed(remote)) return remote;
  const { root, commonDir } = paths;
  const mainCheckout = path.basename(commonDir) === '.git' ? path.dirname(commonDir) : commonDir;
  if (isInside(root, home) || isInside(mainCheckout, home)) {
    const cause = `tflo keeps its worktrees in ${home}, which is inside the repository.`;
    return failure('settings', cause, 'Set TFLO_HOME to a folder outside the repository.');
  }
  const atRoot = git.with({ cwd: root });
  const [dataDir, resolved] = await Promise.all([
    findDataDir(home, commonDir, mainCheckout),
    resolveRemote(atRoot, remote, env),
  ]);
  return {
    ...paths,
    ...remote,
    remote: resolved,
    options,
    dataDir,
    // Only two file lists are kept, because one for a large repository takes megabytes.
    cache: { trees: memoize<string>({ size: 20 }), files: memoize<PathList>({ size: 3 }) },
    gateWorktreeCommits: new Map(),
    checkedPushes: new Map(),
    git: atRoot,
  };
}

const absolute = '--path-format=absolute';

/** One git process answers every question. More are started only to explain a failure. */
async function findPaths(git: Git): Promise<Result<Pick<GitContext, 'root' | 'prefix' | 'commonDir'>>> {
  const questions = ['--git-common-dir', '--show-toplevel', '--show-prefix', '--verify', '--quiet', 'HEAD'];
  const output = await git.run(['rev-parse', absolute, ...questions]);
  if (failed(output)) return output;
  const [commonDir, root, prefix] = output.stdout.split('\n');
  // A git that does not know an option prints it back.
  if (commonDir === absolute) {
    const cause = `tflo needs git 2.31 or later, and found ${(await git.find(['version'])) ?? 'an older one'}.`;
    return failure('settings', cause, 'Install a newer git from https://git-scm.com/downloads.');
  }
  if (output.exitCode > 1 || !commonDir || !root || prefix === undefined) return explainUnusable(git, output);
  if (output.exitCode === 1 && !(await git.find(['rev-list', '--max-count=1', '--all']))) {
    const fix = 'Make the first one: `git add -A && git commit -m "First commit"`.';
    return failure('settings', `The repository at ${root} has no commits yet.`, fix);
  }
  return {
    root: await realpath(root),
    prefix: prefix.replace(/\/$/, ''),
    commonDir: await realpath(commonDir),
  };
}

async function explainUnusable(git: Git, output: GitOutput): Promise<Failure> {
  const trustCommand = /git config --global --add safe\.directory .*/.exec(output.stderr)?.[0];
  if (trustCommand) {
    const cause = `Git does not trust the repository at ${git.options.cwd}, as another user owns it.`;
    return failure('settings', cause, `If you trust it, run \`${trustCommand}\`.`);
  }
  if (output.stderr.includes('not a git repository')) {
    const fix = 'Go to your project’s folder, or run `git init` here and make a first commit.';
    return failure('settings', `${git.options.cwd} is not in a git repository.`, fix);
  }
  if ((await git.find(['rev-parse', '--is-inside-git-dir'])) === 'true') {
    const cause = `${git.options.cwd} is a bare repository or a \`.git\` folder, so it has no files to work on.`;
    return failure('settings', cause, 'Run tflo in a checkout, which `git clone` makes.');
  }
  const cause = `Git cannot read the repository at ${git.options.cwd}:\n${gitErrorText(output)}`;
  return failure('settings', cause, 'Repair it until `git status` works there.');
}

/**
 * Finds the folder for a repository's worktrees, leases and locks. It is named after the shared git folder, so
 * that all checkouts of one repository take the same locks. A moved repository keeps the folder that its
 * worktrees are in. A copy gets a new one, because the original still owns those worktrees.
 */
async function findDataDir(home: string, commonDir: string, mainCheckout: string): Promise<string> {
  const dataDirs = path.join(home, 'repositories');
  const entries = path.join(commonDir, 'worktrees');
  for (const name of (await listFolder(entries)).filter((each) => worktreeName.test(each)).sort()) {
    const entry = path.join(entries, name);
    const link = await readFile(path.join(entry, 'gitdir'), 'utf8').catch(() => '');
    const root = path.dirname(path.resolve(entry, link.trim()));
    const linkedEntry = path.dirname(path.dirname(root)) === dataDirs ? await linkedGitDir(root) : undefined;
    if (linkedEntry === undefined) continue;
    if (linkedEntry === entry || !(await exists(linkedEntry))) return path.dirname(root);
  }
  const label =
    path.basename(mainCheckout).replace(/\W+/g, '-').slice(0, 20).replace(/^-|-$/g, '') || 'repository';
  return path.join(dataDirs, `${label}-${digest(commonDir).slice(0, 10)}`);
}
