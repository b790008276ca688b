// Reads the diff between the base and a commit, and classifies each changed file as test, support, setting or
// code.
import { failed, type Result } from '../../model/failure.ts';
import type { ChangedFile } from '../../model/ports/git.ts';
import { checksOf } from '../../model/settings.ts';
import { withPaths } from '../../support/path-list.ts';
import { isDependency, isProse, isVendored } from './conventions.ts';
import { mixtureOf } from './mixed/mixture.ts';
import { foldersAbove, globMatcher, within } from './paths.ts';
import { findPackages, findTestFolders, roleOf, type Surroundings } from './roles.ts';
import { looksLikeTesting } from './script-signs.ts';
import { findScripts, type Scripts } from './scripts.ts';
import { languageOf } from './source.ts';
import type { Change, ChangeFile, FileKind, Role } from './types.ts';
import { oldPathOf, readVersions, type Versions } from './versions.ts';

const kindOfRole: Record<Role, FileKind> = {
  test: 'test',
  helper: 'support',
  data: 'support',
  'set-up': 'setting',
  setting: 'setting',
  mixed: 'code',
  code: 'code',
};

export async function readChange(sight: Omit<Change, 'files'>): Promise<Result<Change>> {
  const changed = await sight.repository.changedFiles(sight.base, sight.commit);
  if (failed(changed)) return changed;
  const isWorthReading = (path: string) => Boolean(languageOf(path) ?? mixtureOf(path)) && !isVendored(path);
  const [around, versions] = await Promise.all([
    survey(sight, changed),
    readVersions(
      sight,
      changed.filter((file) => isWorthReading(file.path) || isWorthReading(oldPathOf(file))),
    ),
  ]);
  if (failed(around)) return around;
  if (failed(versions)) return versions;
  const read = new Map(versions.map((found) => [found.file, found]));
  return {
    ...sight,
    files: changed.map((file) => classify(read.get(file) ?? { file, old: '', now: '' }, around)),
    unreadCommand: around.unread[0],
  };
}

export type Survey = Surroundings & Pick<Scripts, 'doubtful' | 'unread'>;

/** Finds the repository's packages, its test folders, and the scripts that its checks run. */
export async function survey(
  sight: Omit<Change, 'files'>,
  changed: readonly ChangedFile[],
): Promise<Result<Survey>> {
  const { repository, settings } = sight;
  const { prefix } = repository;
  const listed = await repository.listFiles(sight.base);
  if (failed(listed)) return listed;
  const paths = changed.flatMap((file) => [file.path, oldPathOf(file)]);
  const files = withPaths(listed, paths);
  const packages = findPackages(files, prefix);
  const touched = [...new Set(paths.flatMap(foldersAbove))].filter((folder) => packages.has(folder));
  const scripts = await findScripts(sight, {
    checks: checksOf(settings),
    files,
    changed: paths,
    packages: touched,
  });
  if (failed(scripts)) return scripts;
  return {
    packages,
    scripts: scripts.roles,
    doubtful: scripts.doubtful,
    unread: scripts.unread,
    testFolders: findTestFolders(paths, files, packages, prefix),
    isGivenTest: globMatcher(prefix, settings.gate.tests),
    isGivenSetting: globMatcher(prefix, settings.gate.settings),
  };
}

function classify({ file, old, now }: Versions<ChangedFile>, around: Survey): ChangeFile {
  const text = `${old}\n${now}`;
  const before = file.change === 'added' ? undefined : roleOf(oldPathOf(file), text, around);
  const after = file.change === 'deleted' ? undefined : roleOf(file.path, text, around);
  const roles = [before, after].filter((role) => role !== undefined);
  const kinds = new Set<FileKind>();
  const mixture = roles.includes('mixed') && mixtureOf(after === 'mixed' ? file.path : oldPathOf(file));
  if (mixture) {
    const [first, second] = [
      mixture.split(before === 'mixed' ? old : ''),
      mixture.split(after === 'mixed' ? now : ''),
    ];
    if (first.part !== second.part) kinds.add(mixture.kind);
    if (first.rest !== second.rest || file.change === 'renamed' || kinds.size === 0) kinds.add('code');
  }
  for (const role of roles) if (role !== 'mixed') kinds.add(kindOfRole[role]);
  const doubt =
    before === 'code' && !isDependency(file.path) ? around.doubtful.get(oldPathOf(file)) : undefined;
  const home = foldersAbove(oldPathOf(file)).findLast((folder) => around.packages.has(folder)) ?? '';
  const isLikely = doubt?.likelihood !== 'possible';
  const mayBeScript =
    doubt && !isProse(file.path) && (isLikely || looksLikeTesting(within(home, oldPathOf(file)), old));
  return {
    ...file,
    kinds: [...kinds],
    ...(before && { before }),
    ...(after && { after }),
    // A file that only its text suggests is a script is more likely product code. The extra 0.5 restores it
    // last.
    ...(mayBeScript && { scriptDepth: doubt.depth + (isLikely ? 0 : 0.5) }),
  };
}
