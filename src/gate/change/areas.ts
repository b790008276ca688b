// A project's source, divided into the parts that a test run loads from one place: a package in one
// language, or in Python a top-level import package.
import { failed, type Result } from '../../model/failure.ts';
import type { PathList } from '../../model/ports/git.ts';
import { groupBy } from '../../support/collections.ts';
import { pathsWhere } from '../../support/path-list.ts';
import { familyOf } from './breakage.ts';
import { isDependency, isVendored, likelyTestName } from './conventions.ts';
import { folderOf, foldersAbove, nameOf } from './paths.ts';
import { survey } from './read.ts';
import { findTestFolders, roleOf } from './roles.ts';
import type { Change } from './types.ts';

export interface Area {
  /** The same from commit to commit. */
  id: string;
  family: string;
  /** From the repository's root. */
  folder: string;
  /** The folder is a place to look for modules in, such as `src`, and is not itself imported. */
  isSearched: boolean;
  files: string[];
}

export interface Source {
  areas: Area[];
  /** Programs that are not the product: tests, their helpers and the checks' scripts. */
  testing: string[];
  /** The area that a path belongs to, whether or not the commit has that file. */
  areaOf(path: string): Area | undefined;
}

/** If one of these were broken, the run would fail wherever the tests load the product from. */
const buildScript =
  /\.(config|conf)\.\w+$|^(\..*|(gulpfile|gruntfile|esbuild|manage|noxfile|version)\.\w+)$/i;

export const isBuildScript = (path: string) => buildScript.test(nameOf(path));

export async function readSourceAreas(change: Change): Promise<Result<Source>> {
  const { repository, commit } = change;
  const [files, surveyed] = await Promise.all([repository.listFiles(commit), survey(change, change.files)]);
  if (failed(files)) return files;
  if (failed(surveyed)) return surveyed;
  const { packages, doubtful } = surveyed;
  const programs = pathsWhere(files, (path) => familyOf(path) !== undefined && !isVendored(path));
  const onePerFolder = [...new Map(programs.map((path) => [folderOf(path), path])).values()];
  const around = {
    ...surveyed,
    testFolders: findTestFolders(onePerFolder, files, packages, repository.prefix),
  };
  const changed = new Map(change.files.map((file) => [file.path, file.after]));
  const isProduct = (path: string) => {
    // Only a changed file's text has been read. Any other that is named like a test is taken for one.
    const role = changed.get(path) ?? (likelyTestName.test(nameOf(path)) ? 'test' : roleOf(path, '', around));
    const isScript = (doubtful.get(path)?.likelihood ?? 'possible') !== 'possible';
    return (role === 'code' || role === 'mixed') && !isScript && !isDependency(path) && !isBuildScript(path);
  };
  const product = new Set(programs.filter(isProduct));
  const areas = new Map(
    [...groupBy(product, (path) => placeOf(path, packages, files).id)].map(([id, members]) => [
      id,
      { ...placeOf(members[0] ?? '', packages, files), files: members },
    ]),
  );
  return {
    areas: [...areas.values()],
    testing: programs.filter((path) => !product.has(path)),
    areaOf: (path) => areas.get(placeOf(path, packages, files).id),
  };
}

function placeOf(path: string, packages: ReadonlySet<string>, files: PathList): Omit<Area, 'files'> {
  const family = familyOf(path) ?? '';
  const above = foldersAbove(path);
  const home = above.findLastIndex((folder) => packages.has(folder));
  const inner = above.slice(home + 1);
  const importPackage =
    family === 'python'
      ? (inner.find((folder) => files.has(`${folder}/__init__.py`)) ??
        inner.find((folder) => !/^(src|lib)$/.test(nameOf(folder))) ??
        inner[0])
      : undefined;
  const folder = importPackage ?? above[home] ?? '';
  return {
    id: `${family}:${folder}`,
    family,
    folder,
    isSearched: packages.has(folder) || /(^|\/)(src|lib)$/.test(folder),
  };
}
