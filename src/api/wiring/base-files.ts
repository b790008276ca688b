// Reads files of the base branch as it was last fetched, for the sandbox. It never contacts the remote.
import type { ReadBase } from '../../isolation/sandbox/packages.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { Git } from '../../model/services.ts';
import { pathsWhere } from '../../support/path-list.ts';

const usualBases = ['main', 'master', 'develop', 'trunk'];

/** If the base cannot be read there are no files, and the sandbox then allows less. */
export function baseFilesOf(openGit: () => Promise<Result<Git>>, base: string | undefined): ReadBase {
  return async (isWanted) => {
    const git = await openGit();
    if (failed(git)) return [];
    const { repository } = git;
    const commit = await findBase(repository, base);
    const all = commit === undefined ? undefined : await repository.listFiles(commit);
    if (commit === undefined || all === undefined || failed(all)) return [];
    const files = pathsWhere(all, isWanted).map((path) => ({ commit, path, chunks: [] as Buffer[] }));
    // A lockfile can be too large for `readFiles`.
    const problem = await repository.streamFiles(files, (index, bytes) => files[index]?.chunks.push(bytes));
    return problem ? [] : files.map(({ path, chunks }) => ({ path, text: Buffer.concat(chunks).toString() }));
  };
}

async function findBase(repository: Repository, base: string | undefined): Promise<string | undefined> {
  const { remote } = repository;
  const prefix = remote ? `refs/remotes/${remote.name}/` : 'refs/heads/';
  const guesses = remote ? ['HEAD', ...usualBases] : ['main', 'master', await repository.currentBranch()];
  for (const name of base === undefined ? guesses : [base]) {
    const commit = name && (await repository.resolve(prefix + name));
    if (commit) return commit;
  }
  return undefined;
}
