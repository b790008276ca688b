// Divides a project's source into areas. An area is code that tests load from one place: a package in one
// language, or a top-level import package in Python. checks/loading.ts breaks one area at a time.
import { failed, type Result } from '../../model/failure.ts';
import type { PathList } from '../../model/ports/repository.ts';
import { groupBy } from '../../support/collections.ts';
import { pathsWhere } from '../../support/path-list.ts';
import { familyOf } from './breakage.ts';
import type { Change, ChangeFile } from './change.ts';
import { isDependency, isVendored, isOutsideProduct, likelyTestName } from './conventions.ts';
import { folderOf, foldersAbove, nameOf } from './paths.ts';
import { readLayout } from './read.ts';
import { findTestFolders, roleOf } from './roles.ts';

export interface Area {
  /** The id stays the same from commit to commit. */
  id: string;
  /** A group of languages whose files can load each other. */
  family: string;
  /** Relative to the repository's root. */
  folder: string;
  /** The folder is a search path for modules, such as `src`, and is not imported by its own name. */
  isSearchPath: boolean;
  files: string[];
}

type AreaLocation = Omit<Area, 'files'>;

interface ClassifiedSource {
  areas: Area[];
  /** Source files that are not the product: tests, their helpers and the checks' scripts. */
  testFiles: string[];
}

/** Paths are classified only on demand, because that is slow in a large repository. */
export interface SourceAreas {
  /** Classifies the files of one language family, or of all families if none is given. */
  inFamily(family?: string): ClassifiedSource;
  /** The area that a path belongs to, whether or not the commit has that file. */
  areaOf(path: string): Area | undefined;
  /**
   * The areas that probably read a data file: those in the nearest folder above it that has source. The root
   * folder counts only for files directly in it.
   */
  areasReading(path: string): Area[];
}

/** Build scripts are in no area. Breaking one would fail the run wherever the tests load the product from. */
const buildScript =
  /\.(config|conf)\.\w+$|^(\..*|(gulpfile|gruntfile|esbuild|manage|noxfile|version)\.\w+|build\.(rs|zig|clj)|project\.clj|mix\.exs|Setup\.hs|Package\.swift|.*\.gradle\.kts)$/i;

/** A check that names such a file passes it to a compiler, so the file is not a script of the check. */
const compiledSource =
  /\.(c|cc|cpp|cxx|h|hpp|mm?|java|kt|scala|cs|swift|dart|groovy|ex|erl|go|rs|hs|ml|zig|f90|nim|cr|fs|vb|adb|pas|vala|cu)$/;

export const isBuildScript = (path: string) => buildScript.test(nameOf(path));

export async function readSourceAreas(change: Change): Promise<Result<SourceAreas>> {
  const { repository, commit } = change;
  const [files, fullLayout] = await Promise.all([
    repository.listFiles(commit),
    readLayout(change, change.files),
  ]);
  if (failed(files)) return files;
  if (failed(fullLayout)) return fullLayout;
  const { possibleScripts, ...common } = fullLayout;
  const { packages } = common;
  const changed = new Map(change.files.map((file) => [file.path, file.after]));
  const locations = new Map<string, AreaLocation>();
  const locate = (path: string) =>
    cached(locations, `${familyOf(path) ?? ''}:${folderOf(path)}`, () => locateArea(path, packages, files));

  const classify = (isWanted: (path: string) => boolean): ClassifiedSource => {
    const sourceFiles = pathsWhere(files, (path) => isWanted(path) && !isVendored(path));
    const onePerFolder = [...new Map(sourceFiles.map((path) => [folderOf(path), path])).values()];
    const testFolders = findTestFolders(onePerFolder, files, packages, repository.prefix);
    const layout = { ...common, testFolders };
    const isProduct = (path: string) => {
      // Only changed files have been read. Any other file with a test's name is assumed to be a test.
      const role =
        changed.get(path) ?? (likelyTestName.test(nameOf(path)) ? 'test' : roleOf(path, '', layout));
      const isScript =
        (possibleScripts.get(path)?.likelihood ?? 'possible') !== 'possible' && !compiledSource.test(path);
      const isCode = role === 'code' || role === 'mixed';
      return isCode && !isScript && !isDependency(path) && !isBuildScript(path);
    };
    const groups = groupBy(sourceFiles, (path) => (isProduct(path) ? locate(path).id : ''));
    const testFiles = groups.get('') ?? [];
    groups.delete('');
    const areas = Array.from(groups.values(), (members) => ({ ...locate(members[0] ?? ''), files: members }));
    return { areas, testFiles };
  };

  const families = new Map<string | undefined, ClassifiedSource>();
  const areas = new Map<string, Area | undefined>();
  const inFamily = (family?: string) =>
    cached(families, family, () =>
      classify((path) => (family ? familyOf(path) === family : familyOf(path) !== undefined)),
    );
  return {
    inFamily,
    areaOf(path) {
      const { id, family, folder } = locate(path);
      const isMember = (other: string) =>
        other.startsWith(folder) && familyOf(other) === family && locate(other).id === id;
      return cached(areas, id, () => classify(isMember).areas[0]);
    },
    areasReading(path) {
      const areasIn = (folder: string) =>
        inFamily().areas.filter((area) => area.files.some((file) => folderOf(file) === folder));
      const folders = foldersAbove(path).filter((folder) => folder !== '' || !path.includes('/'));
      return folders.map(areasIn).findLast((found) => found.length > 0) ?? [];
    },
  };
}

function cached<K, V>(known: Map<K, V>, key: K, compute: () => V): V {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key) as V;
}

function locateArea(path: string, packages: ReadonlySet<string>, files: PathList): AreaLocation {
  const family = familyOf(path) ?? '';
  const above = foldersAbove(path);
  const packageIndex = above.findLastIndex((folder) => packages.has(folder));
  const subfolders = above.slice(packageIndex + 1);
  const importPackage =
    family === 'python'
      ? (subfolders.find((folder) => files.has(`${folder}/__init__.py`)) ??
        subfolders.find((folder) => !/^(src|lib)$/.test(nameOf(folder))) ??
        subfolders[0])
      : undefined;
  const folder = importPackage ?? above[packageIndex] ?? '';
  const isSearchPath = packages.has(folder) || /(^|\/)(src|lib)$/.test(folder);
  return { id: `${family}:${folder}`, family, folder, isSearchPath };
}

/** Product data, such as a table or a template, is read from the same copy as the source near it. */
export function isProductData(file: ChangeFile): boolean {
  return familyOf(file.path) === undefined && !isOutsideProduct(file) && !isDependency(file.path);
}
