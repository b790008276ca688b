// Maps the paths that runners and linters print to the repository's tracked files, and finds the file
// that a failed test is in.
import { posix } from 'node:path';
import type { PathList } from '../../model/ports/repository.ts';
import { groupBy } from '../../support/collections.ts';
import type { TestCase } from './cases.ts';

/** Where a command ran, for turning the paths that it prints into the repository's. */
export interface CommandLocation {
  /** The top of the worktree. */
  root: string;
  /** The folder that the command ran in. */
  dir: string;
  /** The files that git tracks there, relative to `root`. */
  files: PathList;
}

/** What is known of the workspace package that printed a path. */
export interface PackageHint {
  /** The package's folder, either absolute or relative to the command's. */
  folder?: string;
  /** The package's name, which is often also its folder's. */
  name?: string;
}

export interface Paths {
  /** The tracked file that a printed path means, if it means exactly one. */
  resolve(printed: string, hint?: PackageHint): string | undefined;
  /** The tracked files that a message or a stack mentions, in order. */
  mentioned(text: string, hint?: PackageHint): { file: string; line?: number }[];
  /** Removes the worktree's own path from a text, so that results from two worktrees can be compared. */
  relative(text: string): string;
}

const maxPathLength = 1000;
const maxCached = 10_000;
const maxMentions = 200;

const slashed = (path: string) =>
  path.replaceAll('\\', '/').replace(/^\/?([a-z]):\//i, (_, drive: string) => `${drive.toUpperCase()}:/`);

const isAbsolute = (path: string) => /^(?:[a-z]:)?[\\/]/i.test(path);

export const looksLikeTestFile = (file: string) =>
  /(?:^|[\\/._-])(?:tests?|specs?)(?:[\\/._-]|$)/i.test(file);

export function createPaths(location: CommandLocation): Paths {
  const root = slashed(location.root).replace(/\/$/, '');
  // On macOS the temporary folder is a symbolic link into /private, and programs print either path.
  const roots = [`/private${root}`, root, root.replace(/^\/private\//, '/')];
  const worktreePath = patternOf([`file://${encodeURI(root.replace(/^\/?/, '/'))}`, ...roots, location.root]);
  const fromRoot = (path: string) => {
    const top = roots.find((each) => `${path}/`.startsWith(`${each}/`));
    return top === undefined ? undefined : posix.normalize(path.slice(top.length + 1));
  };
  const dir = (isAbsolute(location.dir) ? fromRoot(slashed(location.dir)) : slashed(location.dir)) ?? '';
  const tracked = (file?: string) => (file !== undefined && location.files.has(file) ? file : undefined);
  const cache = new Map<string, string | undefined>();
  let byName: Map<string, string[]> | undefined;

  function search(path: string, { folder, name }: PackageHint): string | undefined {
    if (isAbsolute(path)) return tracked(fromRoot(path));
    const packageFolder =
      folder && (isAbsolute(folder) ? fromRoot(slashed(folder)) : posix.join(dir, slashed(folder)));
    const inPackage = packageFolder ? tracked(posix.join(packageFolder, path)) : undefined;
    if (inPackage) return inPackage;
    byName ??= groupBy(location.files, (file) => posix.basename(file));
    const suffix = `/${posix.normalize(path)}`;
    const suffixMatches = (byName.get(posix.basename(path)) ?? []).filter((file) => file.endsWith(suffix));
    const named = name ? suffixMatches.filter((file) => isFolderOf(name, file.slice(0, -suffix.length))) : [];
    return only(named) ?? tracked(posix.join(dir, path)) ?? tracked(suffix.slice(1)) ?? only(suffixMatches);
  }

  function resolve(printed: string, hint: PackageHint = {}): string | undefined {
    if (printed === '' || printed.length > maxPathLength) return undefined;
    const key = `${hint.folder ?? ''}\0${hint.name ?? ''}\0${printed}`;
    if (cache.size >= maxCached) cache.clear();
    if (!cache.has(key)) cache.set(key, search(slashed(fromFileUrl(printed)), hint));
    return cache.get(key);
  }

  return {
    resolve,
    mentioned: (text, hint) =>
      text
        .split(/[\s'"`()[\],]+/)
        .filter((word) => word.includes('.'))
        .slice(0, maxMentions)
        .flatMap((word) => {
          const [, path = '', line] = /^(.*?)(?:\?[\w=.&-]*)?(?::(\d+))?(?::\d+)?:?$/.exec(word) ?? [];
          const file = resolve(path, hint);
          return file ? [{ file, ...(line && { line: Number(line) }) }] : [];
        }),
    relative: (text) =>
      root === '' ? text : text.replace(worktreePath, (_, slash?: string) => (slash ? '' : '.')),
  };
}

/** Matches a folder only as a whole: `/app` is in neither `src/app` nor `/apple`. */
function patternOf(spellings: string[]): RegExp {
  const any = spellings.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  return new RegExp(String.raw`(?<![\w.-])(?:${any})(?:([\\/])|(?![\w-]))`, 'g');
}

const only = (files: string[]) => (files.length === 1 ? files[0] : undefined);

function isFolderOf(name: string, folder: string): boolean {
  const last = (text: string) => posix.basename(text).replaceAll('_', '-');
  return last(name) === last(folder);
}

function fromFileUrl(path: string): string {
  if (!path.startsWith('file://')) return path;
  try {
    return decodeURIComponent(path.slice('file://'.length));
  } catch {
    return path;
  }
}

/** Splits `tests.test_sum.TestSum` into its module's file and the classes that follow. */
export function resolveDotted(paths: Paths, dotted: string, hint?: PackageHint) {
  const parts = dotted.split('.').slice(0, 30);
  for (let length = parts.length; length > 0; length--) {
    const file = paths.resolve(`${parts.slice(0, length).join('/')}.py`, hint);
    if (file) return { file, rest: parts.slice(length) };
  }
  return undefined;
}

/** Finds the file of a class such as `com.acme.CartTest$Empty`, in a language that names files after classes. */
export function resolveClass(paths: Paths, qualified: string): string | undefined {
  const parts = /^\w+(\.\w+)*(?=[$+]|$)/.exec(qualified)?.[0].split('.') ?? [];
  if (!/^[A-Z]/.test(parts.at(-1) ?? '')) return undefined;
  for (const stem of [parts.join('/'), parts.at(-1) ?? ''])
    for (const ending of ['java', 'kt', 'groovy', 'scala', 'cs']) {
      const file = paths.resolve(`${stem}.${ending}`);
      if (file) return file;
    }
  return undefined;
}

/** Go prints a failure's file without its folder. That folder is some suffix of the package's import path. */
export function resolveInGoPackage(paths: Paths, importPath: string, message: string) {
  const [, name, line] = /(?:^|[\s/])([\w.-]+_test\.go):(\d+)/.exec(message) ?? [];
  if (!name) return undefined;
  const folders = importPath.split('/').slice(0, 30);
  for (let start = 0; start <= folders.length; start++) {
    const file = paths.resolve([...folders.slice(start), name].join('/'));
    if (file) return { file, line: Number(line) };
  }
  return undefined;
}

/**
 * Whether a top-level "test" is really a file. node:test reports a file that way when it has no tests, exits
 * early or does not load. Node 20 uses the absolute path, and later releases the relative one.
 */
export function isFilePlaceholder(paths: Paths, name: string, hint?: PackageHint): boolean {
  if (!/\.[cm]?[jt]sx?$/.test(name)) return false;
  if (isAbsolute(name)) return paths.relative(name) !== name;
  return looksLikeTestFile(name) && paths.resolve(name, hint) !== undefined;
}

/** Sets a failure's file and line from its stack trace, skipping the frames in the code under test. */
export function locateFailure(paths: Paths, test: TestCase, text: string, hint?: PackageHint): void {
  if (test.line !== undefined) return;
  const isTestFile = (file: string) => (test.file ? file === test.file : looksLikeTestFile(file));
  const place = paths.mentioned(text, hint).findLast(({ file, line }) => isTestFile(file) && line);
  Object.assign(test, place);
}

/** A Go test that fails through a subtest names no file, so this gives it the subtest's file. */
export function locateGoParents(tests: readonly TestCase[]): void {
  const failures = tests.filter((test) => test.status === 'failed');
  const keyOf = (test: TestCase) => `${test.group} ${test.name.split('/', 1).join()}`;
  const placed = failures.filter((test) => test.file?.endsWith('.go'));
  const files = new Map(placed.map((test) => [keyOf(test), test.file]));
  for (const test of failures) if (files.has(keyOf(test))) test.file ??= files.get(keyOf(test));
}
