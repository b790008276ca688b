// Stops a push of secret files that should have been encrypted. In a checkout that git-crypt or transcrypt has
// not unlocked, git stores a new secret file as plain text.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { FileAt } from '../../model/ports/repository.ts';
import { oneLine } from '../../support/text.ts';
import { streamFiles } from './contents.ts';
import type { GitContext } from './context.ts';
import { history } from './history.ts';
import { joinWithNul } from './output.ts';
import { literal, remove } from './paths.ts';

/** The first bytes of a file encrypted by git-crypt, transcrypt or age. */
const cipherPrefixes = ['\0GITCRYPT', 'U2FsdGVk', 'age-encryption.org'];
const startBytes = 32;

/** Refuses unpushed commits that hold, in the clear, a file that `.gitattributes` marks to be encrypted. */
export async function checkEncrypted(context: GitContext, commit: string): Promise<Result> {
  const { git } = context;
  const search = ['grep', '--quiet', '-E', 'filter=[^[:space:]]*crypt'];
  if ((await git.find([...search, commit, '--', ':(top,glob)**/.gitattributes'])) === undefined)
    return undefined;
  const unpushed = await git.read(['rev-list', '--boundary', commit, '--not', '--remotes', '--']);
  const commits = failed(unpushed)
    ? unpushed
    : await history(git, commit, unpushed.match(/(?<=^-)\w+/gm) ?? []);
  if (failed(commits)) return commits;
  const changed = commits.flatMap((each) => each.paths.map((file) => ({ commit: each.commit, path: file })));
  const filters = await filtersOf(context, commit, changed);
  if (failed(filters)) return filters;
  // Files of other tools cannot be recognised by their first bytes, so tflo trusts such a filter if it is configured.
  const filesToCheck = changed.filter((_file, index) => {
    const filter = filters[index] ?? '';
    return (
      filter.includes('crypt') && (filter.startsWith('git-crypt') || !context.cryptFilters.includes(filter))
    );
  });
  const prefixes = filesToCheck.map(() => '');
  const readFailure = await streamFiles(context, filesToCheck, (index, bytes) => {
    prefixes[index] = `${prefixes[index] ?? ''}${bytes.toString('latin1', 0, startBytes)}`.slice(
      0,
      startBytes,
    );
  });
  if (readFailure) return readFailure;
  const isUnencrypted = (prefix = '') =>
    prefix !== '' && !cipherPrefixes.some((cipher) => prefix.startsWith(cipher));
  const files = new Set<string>();
  for (const file of filesToCheck.filter((_file, index) => isUnencrypted(prefixes[index]))) {
    // Git runs no filter on a symbolic link.
    const entry = await git.find(['ls-tree', '--full-tree', file.commit, '--', literal(file.path)]);
    if (!entry?.startsWith('120000 ')) files.add(file.path);
  }
  if (files.size === 0) return undefined;
  return failure(
    'refused',
    `These files are marked to be encrypted, and were committed in the clear, so nothing was pushed: ${oneLine([...files].join(', '), 500)}.`,
    'Run `tflo abort`, make sure that the checkout is unlocked (`git-crypt unlock`), and start the ticket again.',
  );
}

/** The `filter` attribute of each file, as `commit` sets it. */
async function filtersOf({ git, commonDir }: GitContext, commit: string, files: readonly FileAt[]) {
  if (files.length === 0) return [];
  const index = path.join(commonDir, `tflo-index-${randomUUID()}`);
  const atCommit = git.with({ env: { GIT_INDEX_FILE: index } });
  const input = joinWithNul(files.map((file) => file.path));
  const answers =
    (await atCommit.do(['read-tree', commit])) ??
    (await atCommit.with({ input }).list(['check-attr', '-z', '--cached', '--stdin', 'filter']));
  await remove(index);
  // Each answer has three fields: the path, the attribute and its value.
  return failed(answers) ? answers : answers.filter((_field, position) => position % 3 === 2);
}
