// Finds a repository's folders, and explains why a folder cannot be used as a repository.
import { readFile, realpath } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { exists, listFolder } from '../../support/files.ts';
import { digest } from '../../support/text.ts';
import { linkedGitDir } from '../../support/worktree-pointer.ts';
import { gitErrorText } from './failures.ts';
import type { Git, GitOutput } from './git.ts';
import { worktreeName } from './repository-lock.ts';

export interface RepositoryPaths {
  root: string;
  prefix: string;
  /** The git folder that the checkout shares with every worktree. */
  commonDir: string;
}

const absolute = '--path-format=absolute';

/** One git process answers every question. More are started only to explain a failure. */
export async function findRepositoryPaths(git: Git): Promise<Result<RepositoryPaths>> {
  const questions = ['--git-common-dir', '--show-toplevel', '--show-prefix', '--verify', '--quiet', 'HEAD'];
  const output = await git.run(['rev-parse', absolute, ...questions]);
  if (failed(output)) return output;
  const [commonDir, root, prefix] = output.stdout.split('\n');
  // A git that does not know an option prints it back.
  if (commonDir === absolute) return tooOld(git);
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

async function tooOld(git: Git): Promise<Failure> {
  const version = (await git.find(['version'])) ?? 'an older one';
  const fix = 'Install a newer git from https://git-scm.com/downloads.';
  return failure('settings', `tflo needs git 2.31 or later, and found ${version}.`, fix);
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
export async function findDataDir(home: string, commonDir: string, main: string): Promise<string> {
  const dataDirs = path.join(home, 'repositories');
  const entries = path.join(commonDir, 'worktrees');
  for (const name of (await listFolder(entries)).filter((each) => worktreeName.test(each)).sort()) {
    const entry = path.join(entries, name);
    const link = await readFile(path.join(entry, 'gitdir'), 'utf8').catch(() => '');
    const root = path.dirname(path.resolve(entry, link.trim()));
    const ownerEntry = path.dirname(path.dirname(root)) === dataDirs ? await linkedGitDir(root) : undefined;
    if (ownerEntry === undefined) continue;
    if (ownerEntry === entry || !(await exists(ownerEntry))) return path.dirname(root);
  }
  const label = path.basename(main).replace(/\W+/g, '-').slice(0, 20).replace(/^-|-$/g, '') || 'repository';
  return path.join(dataDirs, `${label}-${digest(commonDir).slice(0, 10)}`);
}
