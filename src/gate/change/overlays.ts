// Builds overlays: temporary commits that combine the code of one side of a change with the tests of the other.
// A mixed file, such as package.json, holds both, so only its tests or check settings are swapped.
import { failed, type Result } from '../../model/failure.ts';
import type { FileEdit } from '../../model/ports/repository.ts';
import { pathsWhere } from '../../support/path-list.ts';
import { hasKind, oldPathOf, readVersions, touches } from './change.ts';
import type { Change, ChangeFile, FileRole, Versions } from './change.ts';
import { isDependency, isProse, isVendored, manifestName } from './conventions.ts';
import { mixedFormatOf } from './mixed/formats.ts';
import { declareNewModules } from './mixed/rust.ts';
import { folderOf, nameOf } from './paths.ts';
import { readSource } from './source.ts';

/** Files in these folders, such as the manual's pictures and changelog notes, cannot be a fix to the product. */
const docsOrChangelog = /^(docs?|changelog(\.d)?|\.changeset)\//i;

const isTesting = (role?: FileRole) => role === 'test' || role === 'helper' || role === 'data';
const isSetting = (role?: FileRole) => role === 'setting' || role === 'set-up';
const isTestOrSetting = (role?: FileRole) => isTesting(role) || isSetting(role);
const changesMixedPart = ({ before, after, kinds }: ChangeFile) =>
  (before === 'mixed' || after === 'mixed') && kinds.some((kind) => kind !== 'code');

/**
 * Builds a commit with the new code, but the base's tests, settings and `scripts`. `restored` lists the files
 * that were reverted. Returns undefined if nothing had to be reverted.
 */
export async function withBaseTests(
  change: Change,
  { dropsNewTests = false, scripts = [] }: { dropsNewTests?: boolean; scripts?: readonly ChangeFile[] } = {},
): Promise<Result<{ commit: string; restored: ChangeFile[] } | undefined>> {
  const { base, repository } = change;
  const files = await outsideNewPackages(change);
  if (failed(files)) return files;
  const [mixed, leftOut] = await Promise.all([
    readVersions(change, files.filter(changesMixedPart)),
    testsLeftOut(change, dropsNewTests),
  ]);
  if (failed(mixed)) return mixed;
  if (failed(leftOut)) return leftOut;
  const parts = new Map(mixed.map((versions) => [versions.file, restoreMixedPart(versions, base)]));
  const editsOf = (file: ChangeFile): FileEdit[] => {
    const { path, before, after } = file;
    const isRemoved =
      isSetting(after) || (isTestOrSetting(before) && isTestOrSetting(after)) || leftOut.has(file);
    return [
      ...(isRemoved ? [{ path, remove: true as const }] : []),
      ...(isTestOrSetting(before) || scripts.includes(file) ? [{ path: oldPathOf(file), from: base }] : []),
      ...(parts.get(file) ?? []),
    ];
  };
  const commit = await repository.compose(change.commit, removalsFirst(files.flatMap(editsOf)));
  if (commit === undefined || failed(commit)) return commit;
  return { commit, restored: files.filter((file) => !leftOut.has(file) && editsOf(file).length > 0) };
}

/** Leaves out the files of new packages. Their settings affect no old test, and they cannot build without them. */
async function outsideNewPackages({ base, files, repository }: Change): Promise<Result<ChangeFile[]>> {
  const folders = files.flatMap(({ path, change }) =>
    change === 'added' && path.includes('/') && manifestName.test(nameOf(path)) ? `${folderOf(path)}/` : [],
  );
  const old = folders.length > 0 ? await repository.listFiles(base) : [];
  if (failed(old)) return old;
  const newFolders = folders.filter(
    (folder) => pathsWhere(old, (path) => path.startsWith(folder)).length === 0,
  );
  const takesOldCode = (folder: string) =>
    files.some(({ path, previousPath }) => previousPath !== undefined && path.startsWith(folder));
  const newPackages = newFolders.filter((folder) => !takesOldCode(folder));
  return files.filter(({ path }) => !newPackages.some((folder) => path.startsWith(folder)));
}

/** Returns the edits that restore only the tests or settings inside a mixed file. */
function restoreMixedPart({ file, old, now }: Versions, base: string): FileEdit[] {
  const path = file.after === 'mixed' ? file.path : oldPathOf(file);
  const format = mixedFormatOf(path);
  if (!format) return [];
  if (file.after !== 'mixed' && !format.standsAlone) {
    return nameOf(path) === 'package.json' ? [{ path, from: base }] : [];
  }
  const onto = file.after === 'mixed' ? now : '';
  const text = format.graft(onto, file.before === 'mixed' ? old : '', true);
  if (text === onto) return [];
  return [text.trim() === '' && file.before !== 'mixed' ? { path, remove: true } : { path, text }];
}

/** Finds the new tests that could not load beside the base's, and would make the whole run fail. */
async function testsLeftOut(change: Change, dropsAll: boolean): Promise<Result<Set<ChangeFile>>> {
  const { files } = change;
  const added = files.filter(({ before, after }) => !isTestOrSetting(before) && isTesting(after));
  const losesHelpers = files.some(
    ({ before, after }) => before === 'helper' || before === 'set-up' || after === 'set-up',
  );
  // A Rust module cannot be removed while its `mod` line stays.
  const isRemovable = ({ path, after }: ChangeFile) =>
    after === 'test' && !/(^|\/)src\/.*\.rs$|\/tests\/.+\/.+\.rs$/.test(`/${path}`);
  const leftOut = losesHelpers || dropsAll ? added.filter(isRemovable) : [];
  const isGo = ({ path, before, after }: ChangeFile) => path.endsWith('.go') && (after ?? before) !== 'data';
  const newGo = added.filter(isGo);
  if (newGo.length === 0) return new Set(leftOut);
  const oldGo = files.filter((file) => isGo(file) && isTestOrSetting(file.before));
  const versions = await readVersions(change, [...newGo, ...oldGo]);
  if (failed(versions)) return versions;
  const clashing = clashingGoFiles(versions.slice(newGo.length), versions.slice(0, newGo.length));
  return new Set([...leftOut, ...clashing]);
}

/** Builds a commit with the base's code and the new tests. Returns undefined if no test changed. */
export async function withNewTests(change: Change): Promise<Result<string | undefined>> {
  const { base, commit, files, repository } = change;
  if (!touches(change, 'test', 'support')) return undefined;
  // If no product code changed, a changed setting may be the fix, so it is not copied to the base.
  const copiesSettings = files.some(isProductChange);
  const isCopied = copiesSettings ? isTestOrSetting : isTesting;
  const withParts = files.filter(
    (file) => changesMixedPart(file) && (copiesSettings || hasKind(file, 'test')),
  );
  const mixed = await readVersions(change, withParts);
  if (failed(mixed)) return mixed;
  const edits = files.flatMap((file): FileEdit[] => [
    ...(isCopied(file.before) ? [{ path: oldPathOf(file), remove: true as const }] : []),
    ...(isCopied(file.after) ? [{ path: file.path, from: commit }] : []),
  ]);
  const parts = await declareNewModules(change, mixed.flatMap(copyMixedPart));
  if (failed(parts)) return parts;
  return (await repository.compose(base, removalsFirst([...edits, ...parts]))) ?? base;
}

function copyMixedPart({ file, old, now }: Versions): { path: string; text: string }[] {
  const path = file.before === 'mixed' ? oldPathOf(file) : file.path;
  const format = mixedFormatOf(path);
  if (!format || (file.before !== 'mixed' && format.kind === 'setting' && !format.standsAlone)) return [];
  const text = format.graft(file.before === 'mixed' ? old : '', file.after === 'mixed' ? now : '', false);
  return [{ path, text }];
}

function isProductChange({ path, kinds }: ChangeFile): boolean {
  const isManifest = isDependency(path) || nameOf(path) === 'tox.ini';
  const isDocs = isProse(path) || docsOrChangelog.test(path);
  return kinds.includes('code') && !isManifest && !isDocs && !isVendored(path);
}

/** Removals come first, because one file may be restored to the path that another is removed from. */
function removalsFirst(edits: readonly FileEdit[]): FileEdit[] {
  return [...edits.filter((edit) => 'remove' in edit), ...edits.filter((edit) => !('remove' in edit))];
}

/** Lists the names that a Go file declares and mentions, each in the form `folder package Name`. */
function goNamesIn(path: string, text: string): { declared: string[]; mentioned: string[] } {
  const { code } = readSource(text, 'go');
  const goPackage = `${folderOf(path)} ${/^package\s+(\w+)/m.exec(code)?.[1] ?? ''}`;
  const functions = code.matchAll(/^func\s+(?:\((?:\w+\s+)?\*?(\w+)[^)]*\)\s*)?(\w+)/gm);
  const singles = code.matchAll(/^(?:type|var|const)\s+(\w+(?:,\s*\w+)*)/gm);
  const grouped = [...code.matchAll(/^(?:type|var|const)\s*\(\r?\n([^]*?)^\)/gm)].flatMap(([, body = '']) => [
    ...body.matchAll(/^\t(\w+(?:,\s*\w+)*)/gm),
  ]);
  const declared = [
    ...Array.from(functions, ([, receiver, name = '']) => (receiver ? `${receiver}.${name}` : name)),
    ...[...singles, ...grouped].flatMap(([, names = '']) => names.split(/,\s*/)),
  ].filter((name) => name !== '_' && name !== 'init');
  const inPackage = (names: Iterable<string>) => Array.from(names, (name) => `${goPackage} ${name}`);
  return { declared: inPackage(declared), mentioned: inPackage(new Set(code.match(/\w+/g))) };
}

/**
 * Go compiles a package's tests together, so one bad file stops them all. This finds the added files that, once
 * the others are restored, declare a name twice or use one that is gone.
 */
function clashingGoFiles(restored: Versions[], added: Versions[]): Set<ChangeFile> {
  const restoredNames = new Set(
    restored.flatMap(({ file, old }) => goNamesIn(oldPathOf(file), old).declared),
  );
  const gone = new Set<string>();
  const markGone = (names: string[]) => {
    // A method is mentioned without its type.
    for (const name of names) if (!restoredNames.has(name)) gone.add(name.replace(/\w+\.(?=\w+$)/, ''));
  };
  for (const { file, now } of restored) markGone(goNamesIn(file.path, now).declared);
  const staying = new Map(added.map(({ file, now }) => [file, goNamesIn(file.path, now)]));
  const clashing = new Set<ChangeFile>();
  // Dropping a file removes its declarations too, so repeat until no more files clash.
  for (let count = -1; count < clashing.size;) {
    count = clashing.size;
    for (const [file, { declared, mentioned }] of staying) {
      if (!declared.some((name) => restoredNames.has(name)) && !mentioned.some((name) => gone.has(name)))
        continue;
      clashing.add(file);
      staying.delete(file);
      markGone(declared);
    }
  }
  return clashing;
}
