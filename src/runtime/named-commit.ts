import { failure, type Result } from '../model/failure.ts';
import type { Repository } from '../model/ports/repository.ts';
import type { Project } from '../model/project.ts';
import { isInside } from '../support/files.ts';
import { oneLine } from '../support/text.ts';

/** Resolves a branch or commit that the user typed. It tries the local name first, then the remote's. */
export async function namedCommit(
  { root, startedIn }: Project,
  repository: Repository,
  ref: string,
): Promise<Result<string>> {
  // tflo runs git in the user's checkout, so HEAD would not mean the commit of the worktree that they are in.
  if (/^(HEAD\b|@)/.test(ref) && !isInside(root, startedIn))
    return failure(
      'usage',
      `In a ticket's worktree, ${oneLine(ref, 80)} would be taken from the checkout at ${root}.`,
      'Name a branch or a commit. `tflo verify` proves the ticket itself.',
    );
  const commit =
    (await repository.resolve(ref)) ??
    (repository.remote && (await repository.resolve(`${repository.remote.name}/${ref}`)));
  const cause = `"${oneLine(ref, 80)}" is not a commit or a branch of this repository.`;
  return commit ?? failure('usage', cause, 'Check its spelling, or fetch it first.');
}
