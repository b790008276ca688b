// Reads the diff between the base and a commit, and classifies each file as test, support, setting or code.
import { failed, type Result } from '../../model/failure.ts';
import type { ChangedFile } from '../../model/ports/repository.ts';
import { checksOf } from '../../model/settings.ts';
import { withPaths } from '../../support/path-list.ts';
import { oldPathOf, readVersions, type Change, type ChangeFile, type Versions } from './change.ts';
import { isDependency, isProse, isVendored } from './conventions.ts';
import { mixedFormatOf } from './mixed/formats.ts';
import { foldersAbove, globMatcher, relativeTo } from './paths.ts';
import { findPackages, findTestFolders, roleOf, type RepositoryLayout } from './roles.ts';
import { looksLikeTesting } from './script-signs.ts';
import { findScripts, type Scripts } from './scripts.ts';
import { languageOf } from './source.ts';

const kindOfRole = {
  test: 'test',
  helper: 'support',
  data: 'support',
  'set-up': 'setting',
  setting: 'setting',
  code: 'code',
} as const;

export async function readChange(range: Omit<Change, 'files'>): Promise<Result<Change>> {
  const changed = await range.repository.changedFiles(range.base, range.commit);
  if (failed(changed)) return changed;
  const isWorthReading = (path: string) =>
    Boolean(languageOf(path) ?? mixedFormatOf(path)) && !isVendored(path);
  const toRead = changed.filter((file) => isWorthReading(file.path) || isWorthReading(oldPathOf(file)));
  const [layout, versions] = await Promise.all([readLayout(range, changed), readVersions(range, toRead)]);
  if (failed(layout)) return layout;
  if (failed(versions)) return versions;
  const read = new Map(versions.map((found) => [found.file, found]));
  const files = changed.map((file) => classify(read.get(file) ?? { file, old: '', now: '' }, layout));
  return { ...range, files, opaqueCommand: layout.opaqueCommands[0] };
}

type LayoutWithScripts = RepositoryLayout & Pick<Scripts, 'possibleScripts' | 'opaqueCommands'>;

/** Finds the repository's packages, its test folders, and the scripts that its checks run. */
export async function readLayout(
  range: Omit<Change, 'files'>,
  changed: readonly ChangedFile[],
): Promise<Result<LayoutWithScripts>> {
  const { repository, settings } = range;
  const { prefix } = repository;
  const listed = await repository.listFiles(range.base);
  if (failed(listed)) return listed;
  const paths = changed.flatMap((file) => [file.path, oldPathOf(file)]);
  const files = withPaths(listed, paths);
  const packages = findPackages(files, prefix);
  const touched = [...new Set(paths.flatMap(foldersAbove))].filter((folder) => packages.has(folder));
  const checks = checksOf(settings);
  const scripts = await findScripts(range, { checks, files, changed: paths, packages: touched });
  if (failed(scripts)) return scripts;
  return {
    packages,
    scripts: scripts.roles,
    possibleScripts: scripts.possibleScripts,
    opaqueCommands: scripts.opaqueCommands,
    testFolders: findTestFolders(paths, files, packages, prefix),
    isConfiguredTest: globMatcher(prefix, settings.gate.tests),
    isConfiguredSetting: globMatcher(prefix, settings.gate.settings),
  };
}

function classify({ file, old, now }: Versions<ChangedFile>, layout: LayoutWithScripts): ChangeFile {
  const text = `${old}\n${now}`;
  const before = file.change === 'added' ? undefined : roleOf(oldPathOf(file), text, layout);
  const after = file.change === 'deleted' ? undefined : roleOf(file.path, text, layout);
  const roles = [before, after].filter((role) => role !== undefined);
  const kinds = new Set<ChangeFile['kinds'][number]>();
  const format = roles.includes('mixed') && mixedFormatOf(after === 'mixed' ? file.path : oldPathOf(file));
  if (format) {
    const oldParts = format.split(before === 'mixed' ? old : '');
    const newParts = format.split(after === 'mixed' ? now : '');
    if (oldParts.part !== newParts.part) kinds.add(format.kind);
    if (oldParts.rest !== newParts.rest || file.change === 'renamed' || kinds.size === 0) kinds.add('code');
  }
  for (const role of roles) if (role !== 'mixed') kinds.add(kindOfRole[role]);
  const possibleScript =
    before === 'code' && !isDependency(file.path) ? layout.possibleScripts.get(oldPathOf(file)) : undefined;
  const packageFolder = foldersAbove(oldPathOf(file)).findLast((folder) => layout.packages.has(folder)) ?? '';
  const isLikely = possibleScript?.likelihood !== 'possible';
  const mayBeScript =
    possibleScript &&
    !isProse(file.path) &&
    (isLikely || looksLikeTesting(relativeTo(packageFolder, oldPathOf(file)), old));
  return {
    ...file,
    kinds: [...kinds],
    ...(before && { before }),
    ...(after && { after }),
    // If only its text suggests a script, it is probably product code, so the extra 0.5 restores it later.
    ...(mayBeScript && { scriptDepth: possibleScript.depth + (isLikely ? 0 : 0.5) }),
  };
}
