// Decides what a file is for (test, helper, setting, code and so on) from its path and text. This is
// the file's role, which has nothing to do with an agent's role.
import type { PathList } from '../../model/ports/repository.ts';
import { pathsWhere } from '../../support/path-list.ts';
import type { FileRole } from './change.ts';
import * as usual from './conventions.ts';
import { mixedFormatOf } from './mixed/formats.ts';
import { folderOf, foldersAbove, nameOf } from './paths.ts';
import { languageOf } from './source.ts';

/** What is known of the repository, beyond the file in question. */
export interface RepositoryLayout {
  /** The folders that have a manifest such as package.json, plus the root and the project's folder. */
  packages: ReadonlySet<string>;
  testFolders: ReadonlySet<string>;
  /** The files that the checks certainly run or load. */
  scripts: ReadonlyMap<string, FileRole>;
  /** These two match the `gate.tests` and `gate.settings` settings. */
  isConfiguredTest(path: string): boolean;
  isConfiguredSetting(path: string): boolean;
}

/** `text` joins the file's old and new text, so that emptying a test file does not change its role. */
export function roleOf(path: string, text: string, layout: RepositoryLayout): FileRole {
  const name = nameOf(path);
  const isConfiguredTest = layout.isConfiguredTest(path);
  const isConfiguredSetting = layout.isConfiguredSetting(path);
  const testSubfolders = foldersBelowTests(path, layout) ?? (isConfiguredTest ? [] : undefined);
  if (usual.isVendored(path) && !testSubfolders && !isConfiguredSetting) return 'code';
  if (!isConfiguredSetting && isData(path, testSubfolders, layout)) return 'data';
  if (!name.endsWith('.rs') && mixedFormatOf(path)) return 'mixed';
  if (usual.isDependency(path)) return 'code';
  if ((usual.testName.test(name) || usual.isTestInC(path, text)) && !isConfiguredSetting) return 'test';
  if (usual.setUpName.test(name)) return 'set-up';
  if (isConfiguredSetting || isSetting(path, text)) return 'setting';
  const hasTestName = usual.likelyTestName.test(name);
  const mayBeTest = testSubfolders !== undefined || hasTestName || `/${path}`.includes('/test/');
  if (mayBeTest && usual.testCase.test(text) && !isRustProduct(path, text, testSubfolders)) {
    // Tests that other files import and run, such as a shared contract suite, count as helpers.
    const isShared =
      usual.exportsCode.test(text) ||
      [...(testSubfolders ?? []), name].some((part) => usual.innerHelperName.test(part));
    return !hasTestName && isShared ? 'helper' : 'test';
  }
  if (testSubfolders && usual.innerSetUpName.test(name)) return 'set-up';
  const script = layout.scripts.get(path);
  const isInTestLocation =
    testSubfolders !== undefined || (hasTestName && layout.packages.has(folderOf(path)));
  if (isInTestLocation && script !== 'set-up' && usual.assertion.test(text) && !usual.exportsCode.test(text))
    return 'test';
  if (script) return script;
  if (usual.helperFolder.test(name.replace(/\.\w+$/, '')) && usual.testLibrary.test(text)) return 'helper';
  if (testSubfolders) return languageOf(path) && !/\.(html|s?css|less)$/.test(name) ? 'helper' : 'data';
  return name.endsWith('.rs') ? 'mixed' : 'code';
}

/** A Rust file such as `test_runner.rs` is product code if its tests are only in a nested module. */
function isRustProduct(path: string, text: string, testSubfolders: string[] | undefined): boolean {
  return !testSubfolders && path.endsWith('.rs') && !/^#\[(\w+::)*(rs)?test\b/m.test(text);
}

function isSetting(path: string, text: string): boolean {
  const name = nameOf(path);
  if (usual.viteConfig.test(name)) return /\btest\s*:/.test(text);
  return usual.settingName.test(name) || usual.settingPath.test(path);
}

function isData(path: string, testSubfolders: string[] | undefined, layout: RepositoryLayout): boolean {
  const folders = path.split('/').slice(0, -1);
  if (usual.snapshotName.test(path) || folders.some((name) => usual.dataFolder.test(name))) return true;
  const name = nameOf(path);
  if (usual.setUpName.test(name)) return false;
  // tests/data may also hold the tests of a product module that is called `data`.
  const isTest = usual.testName.test(name) || usual.likelyTestName.test(name);
  const isDataFolder = (folder: string) =>
    usual.innerDataFolder.test(folder) && (!isTest || folder.includes('fixture'));
  if (!testSubfolders?.some(isDataFolder)) return false;
  // Code directly in tests/fixtures is usually imported, so it is a helper and not data.
  return isTest || !(languageOf(path) && testSubfolders.length === 1 && !layout.packages.has(folderOf(path)));
}

/** Returns the folder names between the outermost test folder and the file, or undefined outside test folders. */
function foldersBelowTests(path: string, { testFolders }: RepositoryLayout): string[] | undefined {
  const folders = foldersAbove(path);
  const outermost = folders.findIndex((folder) => testFolders.has(folder));
  return outermost < 0 ? undefined : folders.slice(outermost + 1).map(nameOf);
}

export function findPackages(files: Iterable<string>, prefix: string): Set<string> {
  const manifests = pathsWhere(files, (path) => usual.manifestName.test(nameOf(path)));
  return new Set(['', prefix, ...manifests.map(folderOf)]);
}

/** Returns the test folders among the folders above `paths`. `files` lists the whole repository. */
export function findTestFolders(
  paths: readonly string[],
  files: PathList,
  packages: ReadonlySet<string>,
  prefix: string,
): Set<string> {
  const isTestFolder = (folder: string) => {
    const [name, parent] = [nameOf(folder), folderOf(folder)];
    // A folder that contains the whole project is not a test folder, even if it is called `tests`.
    if (`${prefix}/`.startsWith(`${folder}/`)) return false;
    // A package called `test-utils` is a product in its own right.
    if (usual.helperFolder.test(name)) return !packages.has(folder);
    if (usual.testFolder.test(name)) return true;
    if (!usual.ambiguousFolder.test(name)) return false;
    const isAtTop = packages.has(parent);
    if (name === 'test' && (isAtTop || (nameOf(parent) === 'src' && packages.has(folderOf(parent)))))
      return true;
    return (isAtTop || name === 'test' || name === 'e2e') && holdsTestsOfOtherCode(folder, files);
  };
  return new Set([...new Set(paths.flatMap(foldersAbove))].filter(isTestFolder));
}

/** A product folder may hold tests too, but then most of them are beside the file that they test. */
function holdsTestsOfOtherCode(folder: string, files: PathList): boolean {
  const tests = pathsWhere(files, (path) => {
    if (!path.startsWith(`${folder}/`) || /\/(tests|__tests__)\//.test(path.slice(folder.length)))
      return false;
    const name = nameOf(path);
    const isBare = /^(tests?|spec)\.\w+$/.test(name);
    return usual.testName.test(name) || (usual.likelyTestName.test(name) && !isBare);
  });
  const testedFileOf = (path: string) =>
    path.replace(/[-_.](test|spec)(?=\.\w+$)|(?<=\/)test_(?=[^/]+$)/, '');
  const beside = tests.filter((path) => testedFileOf(path) !== path && files.has(testedFileOf(path)));
  return beside.length * 2 < tests.length;
}
