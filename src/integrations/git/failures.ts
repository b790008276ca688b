// Turns the errors of local git commands into failures with a cause and a fix.
import { statfsSync } from 'node:fs';
import { failure, type Failure, type Result } from '../../model/failure.ts';
import { diskFailure } from '../../support/files.ts';
import { cleanOutput } from './output.ts';

/** Git's error output, cleaned for quoting in a failure. */
export function gitErrorText({ stderr, exitCode }: { stderr: string; exitCode: number }): string {
  const text = stderr.replace(/^(hint:|error: unable to read askpass response from 'false').*\n?/gm, '');
  return cleanOutput(text, 1500) || `It printed nothing, and exited with ${exitCode}.`;
}

/** Explains the failure of a local command that was expected to work. */
export function commandFailure(
  args: readonly string[],
  cwd: string,
  output: { stderr: string; exitCode: number },
): Failure {
  const cause = `\`git ${args[0] ?? ''}\` failed in ${cwd}:\n${gitErrorText(output)}`;
  if (/No space left on device|Disk quota exceeded/.test(output.stderr)) {
    return failure('disk', cause, 'Free some disk space, then try again.');
  }
  if (/Permission denied|Read-only file system|insufficient permission/.test(output.stderr)) {
    return failure('disk', cause, 'Check that you may write to the repository and to TFLO_HOME.');
  }
  // For some writes git does not pass on the reason.
  if (/Out of diskspace|couldn't write '|unable to write (new|file|loose)/i.test(output.stderr)) {
    return failure('disk', cause, 'Check that there is disk space left, then try again.');
  }
  if (/\.lock': File exists/.test(output.stderr)) {
    return failure('busy', cause, 'Wait for the other git to finish. If none runs, delete that lock file.');
  }
  if (output.stderr.includes('exists; cannot create')) {
    const fix = 'Rename the branch that is in the way, then try again.';
    return failure('refused', cause, fix);
  }
  // On a full disk git can report something unrelated, such as that a commit has no message.
  if (isDiskFull(cwd)) return failure('disk', cause, 'Free some disk space, then try again.');
  return failure('crashed', cause, `Check that \`git status\` works in ${cwd}, then try again.`);
}

/** Explains the failure of a command that makes commits, when no hook caused it. */
export function commitFailure(
  args: readonly string[],
  root: string,
  output: { stderr: string; exitCode: number },
): Failure {
  if (/identity unknown|Please tell me who you are|empty ident name/.test(output.stderr)) return noIdentity();
  const genericFailure = commandFailure(args, root, output);
  const signingError = /failed to write commit object|failed to sign|user\.signingkey|gpg\.format/i;
  // tflo uses `commit-tree` here only to sign, and it prints nothing but the signing program's own words.
  const isSigning = args[0] === 'commit-tree' || signingError.test(output.stderr);
  if (!isSigning || genericFailure.kind === 'disk') return genericFailure;
  const fix = 'Unlock your signing key (`ssh-add`, or sign something once with gpg), then run `tflo resume`.';
  return failure('refused', `Git could not sign the commit:\n${gitErrorText(output)}`, fix);
}

function isDiskFull(folder: string): boolean {
  try {
    const { blocks, bavail, bsize } = statfsSync(folder);
    // Some network file systems report no size at all.
    return blocks > 0 && bavail * bsize < 2 ** 20;
  } catch {
    return false;
  }
}

export function noIdentity(): Failure {
  return failure(
    'settings',
    'Git does not know who you are, so it cannot commit.',
    'Run `git config --global user.name "Your Name"` and `git config --global user.email you@example.com`.',
  );
}

export function noGit(): Failure {
  return failure(
    'settings',
    'Git is not installed, or is not on the PATH.',
    'Install git 2.31 or later from https://git-scm.com/downloads, then try again.',
  );
}

/** Turns an exception from the file system into a failure. */
export function catchDiskErrors<T>(work: Promise<Result<T>>): Promise<Result<T>> {
  return work.catch(diskFailure);
}
