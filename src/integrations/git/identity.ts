// The author of new commits.
import type { Result } from '../../model/failure.ts';
import { noIdentity } from './failures.ts';
import type { Git } from './git.ts';

/** The settings for commits that tflo must be able to make even if the user has no identity. */
export const tfloIdentity = ['user.name=tflo', 'user.email=tflo@localhost'];

/** Reads the name and email address that git would put on a commit. */
export async function readIdentity(git: Git): Promise<Result<{ name: string; email: string }>> {
  const [author, committer] = await Promise.all([
    git.find(['var', 'GIT_AUTHOR_IDENT']),
    git.find(['var', 'GIT_COMMITTER_IDENT']),
  ]);
  const [, name, email] = /^(.+) <(.+)> /.exec(author ?? '') ?? [];
  return name && email && committer ? { name, email } : noIdentity();
}
