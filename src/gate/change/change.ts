// Describes a change, which is the diff between a base and a commit, and reads both versions of its files.
import { failed, type Result } from '../../model/failure.ts';
import type { ChangedFile, Repository } from '../../model/ports/repository.ts';
import type { Settings } from '../../model/settings.ts';

/**
 * `test` holds test cases. `support` is a fixture, helper, mock or snapshot. `setting` is a script, or the
 * configuration of a runner, linter or compiler. Everything else, dependencies and docs too, is `code`.
 */
export type FileKind = 'test' | 'support' | 'setting' | 'code';

/**
 * What a whole file is for. A `helper` is code that tests load, and `data` is any other support file. A
 * `set-up` file is loaded by the runner before the tests. A `mixed` file has parts of both kinds (see mixed/).
 */
export type FileRole = 'test' | 'helper' | 'data' | 'set-up' | 'setting' | 'mixed' | 'code';

export interface ChangeFile extends ChangedFile {
  /** What the change touches in this file. A mixed file, such as package.json, can have several kinds. */
  kinds: FileKind[];
  /** The file's role on the base and in the commit, where it exists. A rename can change it. */
  before?: FileRole;
  after?: FileRole;
  /**
   * Set for code that a check runs or imports, and that may really be one of its scripts. The number says
   * how many steps from the check's command it was found.
   */
  scriptDepth?: number;
}

/** A change, as far as it can be known without running anything. */
export interface Change {
  base: string;
  commit: string;
  files: ChangeFile[];
  /** The settings come from the user's checkout, so that a branch cannot weaken its own gate. */
  settings: Settings;
  repository: Repository;
  /** A command in the checks for which tflo cannot tell what it runs. */
  opaqueCommand?: string;
}

/** A changed file's text on the base and in the commit. Empty where it is absent, binary or huge. */
export interface Versions<File = ChangeFile> {
  file: File;
  old: string;
  now: string;
}

export function oldPathOf({ path, previousPath }: ChangedFile): string {
  return previousPath ?? path;
}

export async function readVersions<File extends ChangedFile>(
  { base, commit, repository }: Omit<Change, 'files'>,
  files: readonly File[],
): Promise<Result<Versions<File>[]>> {
  const texts = await repository.readFiles(
    files.flatMap((file) => [
      { commit: base, path: oldPathOf(file) },
      { commit, path: file.path },
    ]),
  );
  if (failed(texts)) return texts;
  return files.map((file, index) => ({ file, old: texts[index * 2] ?? '', now: texts[index * 2 + 1] ?? '' }));
}

export const hasKind = (file: Pick<ChangeFile, 'kinds'>, ...kinds: FileKind[]) =>
  file.kinds.some((kind) => kinds.includes(kind));

/** Whether any changed file is of one of these kinds. */
export const touches = ({ files }: Change, ...kinds: FileKind[]) =>
  files.some((file) => hasKind(file, ...kinds));

export function describeEdit({ path, previousPath, change }: ChangedFile): string {
  return previousPath ? `${previousPath} was renamed to ${path}` : `${path} was ${change}`;
}

/** Reads files as the commit has them. A file that is absent, binary or huge gives undefined. */
export function readFromCommit({ repository, commit }: Change, paths: readonly string[]) {
  return repository.readFiles(paths.map((path) => ({ commit, path })));
}
