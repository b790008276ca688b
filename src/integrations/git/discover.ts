import { realpath } from 'node:fs/promises';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { gitSaid } from './failures.ts';
import type { Git } from './git.ts';
import type { GitOutput } from './run.ts';

export interface Layout {
  root: string;
  prefix: string;
  /** The git folder that the checkout shares with every worktree. */
  commonDir: string;
}

const absolute = '--path-format=absolute';

/** One process answers every question; more run only to explain a failure. */
export async function findLayout(git: Git): Promise<Result<Layout>> {
  const questions = ['--git-common-dir', '--show-toplevel', '--show-prefix', '--verify', '--quiet', 'HEAD'];
  const output = await git.run(['rev-parse', absolute, ...questions]);
  if (failed(output)) return output;
  const [commonDir, root, prefix] = output.stdout.split('\n');
  // A git that does not know an option prints it back.
  if (commonDir === absolute) return tooOld(git);
  if (output.exitCode > 1 || !commonDir || !root || prefix === undefined) return unusable(git, output);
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

async function unusable(git: Git, output: GitOutput): Promise<Failure> {
  const trust = /git config --global --add safe\.directory .*/.exec(output.stderr)?.[0];
  if (trust) {
    const cause = `Git does not trust the repository at ${git.options.cwd}, as another user owns it.`;
    return failure('settings', cause, `If you trust it, run \`${trust}\`.`);
  }
  if (output.stderr.includes('not a git repository')) {
    const fix = 'Go to your project’s folder, or run `git init` here and make a first commit.';
    return failure('settings', `${git.options.cwd} is not in a git repository.`, fix);
  }
  if ((await git.find(['rev-parse', '--is-inside-git-dir'])) === 'true') {
    const cause = `${git.options.cwd} is a bare repository or a \`.git\` folder, so it has no files to work on.`;
    return failure('settings', cause, 'Run tflo in a checkout, which `git clone` makes.');
  }
  const cause = `Git cannot read the repository at ${git.options.cwd}:\n${gitSaid(output)}`;
  return failure('settings', cause, 'Repair it until `git status` works there.');
}
