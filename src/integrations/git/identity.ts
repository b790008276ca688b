import type { Result } from '../../model/failure.ts';
import { noIdentity } from './failures.ts';
import type { Git } from './git.ts';

/** Reads the name and email address that git would put on a commit. */
export async function readIdentity(git: Git): Promise<Result<{ name: string; email: string }>> {
  const [author, committer] = await Promise.all([
    git.find(['var', 'GIT_AUTHOR_IDENT']),
    git.find(['var', 'GIT_COMMITTER_IDENT']),
  ]);
  const [, name, email] = /^(.+) <(.+)> /.exec(author ?? '') ?? [];
  return name && email && committer ? { name, email } : noIdentity();
}
