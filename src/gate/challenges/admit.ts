// Decides whether a challenge may be run. Its path and its text come from a model that has read outside text.
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { Challenge } from '../../model/proof.ts';
import { pathsWhere } from '../../support/path-list.ts';
import type { Change } from '../change/change.ts';
import { readChange } from '../change/read.ts';
import { looksLikeTestFile } from '../results/paths.ts';

export const maxChallenges = 5;
export const maxChallengeLength = 20_000;

/** The reviewer gives paths from the project's folder, and the gate works from the repository's root. */
export function pathFromRoot(file: string, prefix: string): string {
  const given = file.trim().replaceAll('\\', '/');
  return path.posix.isAbsolute(given) ? given : path.posix.join(prefix, given);
}

/** Says why the challenge at `index` may not be run, in words that complete "The challenge …". */
export async function findObjection(
  { commit, settings, repository }: Pick<Change, 'commit' | 'settings' | 'repository'>,
  challenges: readonly Challenge[],
  index: number,
): Promise<Result<string | undefined>> {
  const { file = '', content = '' } = challenges[index] ?? {};
  if (index >= maxChallenges) return `is one more than the ${maxChallenges} that tflo runs`;
  if (content.length > maxChallengeLength)
    return `is over ${maxChallengeLength.toLocaleString('en')} characters long`;
  const isPlain = (part: string) => /^(?!\.+$|\.git$|git~)[^\p{Cc}:"%]{1,200}(?<![. ])$/iu.test(part);
  const isInProject = repository.prefix === '' || file.startsWith(path.posix.join(repository.prefix, '/'));
  if (!isInProject || file.length > 500 || !file.split('/').every(isPlain))
    return 'is not at a plain path inside the project';

  const files = await repository.listFiles(commit);
  if (failed(files)) return files;
  // Some file systems ignore case. A file or a link in the place of one of its folders would be replaced too.
  const own = `${file.toLowerCase()}/`;
  const clashes = (other: string) =>
    own.startsWith(`${other.toLowerCase()}/`) || other.toLowerCase().startsWith(own);
  const [replaced] = pathsWhere([...files, ...challenges.slice(0, index).map((each) => each.file)], clashes);
  if (replaced !== undefined) return `would replace ${replaced}`;

  const overlay = await repository.compose(commit, [{ path: file, text: content }]);
  if (failed(overlay)) return overlay;
  const change = await readChange({ base: commit, commit: overlay ?? commit, settings, repository });
  if (failed(change)) return change;
  // The gate takes a test for a helper if it knows no test library in it, as in a C program with a `main`.
  const role = change.files[0]?.after;
  return role === 'test' || (role === 'helper' && looksLikeTestFile(path.posix.basename(file)))
    ? undefined
    : 'is not a test file, by its name and place';
}
