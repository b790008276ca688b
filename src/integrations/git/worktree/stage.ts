import { failed, type Result } from '../../../model/failure.ts';
import type { Git } from '../git.ts';
import { rawChanges, terminated } from '../output.ts';
import type { Site } from '../pool/site.ts';
import { filesOfNested } from './nested.ts';
import type { Status } from './status.ts';
import { untouchedFiles } from './untouched.ts';
import type { Withheld } from './withheld.ts';

/** Makes the index hold all the work, and says whether that differs from `parent`. */
export async function stageAll(
  site: Site,
  { changes }: Status,
  withheld: Withheld,
  parent: string,
): Promise<Result<boolean>> {
  const unstaged = changes.filter((change) => change.unstaged !== '.');
  const plain = unstaged.filter((change) => /[AM]/.test(change.unstaged));
  // `add` looks at every file again. It is needed for a conflict, and where a link may now stand for a folder.
  const updated = plain.length === unstaged.length ? undefined : await site.git.do(['add', '--update']);
  const files = plain.filter((change) => !withheld(change.path, change.unstaged)).map(({ path }) => path);
  return updated ?? (await addFiles(site, files, withheld)) ?? unstageWithheld(site, withheld, parent);
}

async function addFiles(site: Site, paths: readonly string[], withheld: Withheld): Promise<Result> {
  for (const folder of paths.filter((path) => path.endsWith('/'))) {
    const files = await filesOfNested(site, folder);
    if (failed(files)) return files;
    const problem = await addFiles(
      site,
      files.filter((path) => path !== folder && !withheld(path, 'A')),
      withheld,
    );
    if (problem) return problem;
  }
  // With --remove, a temporary file that has gone since it was listed is no error.
  return updateIndex(
    site.git,
    ['--add', '--remove', '--stdin'],
    paths.filter((path) => !path.endsWith('/')),
  );
}

/** Takes back what an agent or a hook staged and should not have. Says whether anything else is staged. */
export async function unstageWithheld(
  site: Site,
  withheld: Withheld,
  parent: string,
): Promise<Result<boolean>> {
  const raw = await site.git.list([
    'diff-index',
    '-z',
    '--cached',
    '--no-renames',
    '--ignore-submodules=dirty',
    parent,
    '--',
  ]);
  if (failed(raw)) return raw;
  const changes = rawChanges(raw);
  const untouched = await untouchedFiles(site, changes);
  const originals = changes
    .filter(({ path, change }) => withheld(path, change) || untouched.has(path))
    // For a new file the mode is 0, which removes the entry.
    .map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`);
  return (await updateIndex(site.git, ['--index-info'], originals)) ?? originals.length < changes.length;
}

async function updateIndex(git: Git, options: string[], lines: string[]): Promise<Result> {
  if (lines.length === 0) return undefined;
  return git.with({ input: terminated(lines) }).do(['update-index', '-z', ...options]);
}
