// Searches the text of tests and other files for references to an area (one package of the source).
// checks/loading.ts uses this to tell unused code from code that the tests load from another copy.
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import { parseJsonObject } from '../../support/json.ts';
import { pathsWhere } from '../../support/path-list.ts';
import { isBuildScript, type Area, type SourceAreas } from './areas.ts';
import { familyOf } from './breakage.ts';
import { readFromCommit, type Change } from './change.ts';
import { isVendored, testCase } from './conventions.ts';
import { folderOf, joinPath, nameOf, relativeTo } from './paths.ts';

const maxFilesRead = 2000;

const stemOf = (path: string) => nameOf(path).replace(/\..*/, '');
const namesPattern = (names: readonly string[]) =>
  [...new Set(names)]
    .filter(Boolean)
    .map((name) => name.replace(/[^\w/@-]/g, '\\$&'))
    .join('|') || '(?!)';

/** Code in these folders is often named after the library that it demonstrates. */
const sampleFolder = /(^|\/)(docs?|examples?|samples?|demos?|bench(marks?)?|templates?|stubs)(\/|$)/;
/** TypeScript drops an import that only gives it types, which are usually the names with a capital. */
const typeImport =
  /^(?:import|export) (?:type\b[^'"]*|\{(?:\s*(?:type \w+|[A-Z]\w*)(?: as \w+)?\s*(?:,|(?=\})))*\s*\} from )['"].*/gm;

/**
 * Finds the files outside the area that import it by its name, and not by a relative path. For Python it also
 * returns `line`, a pattern that finds each such import, so that the caller can insert a failing line before it.
 */
export async function importersOf(
  change: Change,
  source: SourceAreas,
  area: Area,
): Promise<Result<{ paths: string[]; line?: RegExp }>> {
  if (sampleFolder.test(relativeTo(change.repository.prefix, area.folder))) return { paths: [] };
  const { areas, testFiles } = source.inFamily(area.family);
  const others = areas.flatMap(({ id, files }) => (id === area.id ? [] : files));
  const paths = [...testFiles, ...others].slice(0, maxFilesRead);
  const [names, texts] = await Promise.all([packageNames(change, area), readFromCommit(change, paths)]);
  if (failed(names)) return names;
  if (failed(texts)) return texts;
  const name = namesPattern(area.family === 'python' ? pythonImports(area, names) : names);
  const imports = new RegExp(
    area.family === 'python'
      ? String.raw`^[ \t]*(?=(?:from|import) (?:${name})\b)`
      : String.raw`^(?![\s/#*]).*\b(?:from|import|require)[ (]+['"](?:${name})(?:/[^'".]*(?:\.[cm]?[jt]s)?)?['"]`,
    'm',
  );
  const mocks = new RegExp(String.raw`\bmock\(['"](?:${name})['"/]`);
  const found = paths.filter((path, index) => {
    const text = texts[index] ?? '';
    return imports.test(/\.[cm]?tsx?$/.test(path) ? text.replace(typeImport, '') : text) && !mocks.test(text);
  });
  return { paths: found, ...(area.family === 'python' && { line: new RegExp(imports, 'gm') }) };
}

/** A folder without `__init__.py`, such as `alembic`, may share its name with a library. Only its own modules count. */
function pythonImports({ folder, files, isSearchPath }: Area, names: readonly string[]): readonly string[] {
  if (isSearchPath || files.includes(`${folder}/__init__.py`)) return names;
  const modules = files.map((path) => relativeTo(folder, path).replace(/[/.].*/, ''));
  return modules.flatMap((module) => [`${nameOf(folder)}.${module}`, `${nameOf(folder)} import ${module}`]);
}

/** Whether a test or the check's command names one of the areas or its files, or can use it without naming it. */
export async function isMentioned(
  change: Change,
  { run: command }: Check,
  source: SourceAreas,
  areas: readonly Area[],
): Promise<Result<boolean>> {
  if (areas.length === 0) return false;
  if (command.includes(change.repository.root)) return true;
  const names = areas.flatMap(({ files }) => files.slice(0, maxFilesRead).map(stemOf));
  for (const area of areas) {
    const isTested = await hasImplicitTests(change, area);
    if (isTested !== false) return isTested;
    const more = await packageNames(change, area);
    if (failed(more)) return more;
    names.push(...more);
  }
  const tests = source
    .inFamily()
    .testFiles.filter((path) => !/build|bundle|compile|config/i.test(stemOf(path)) && !isBuildScript(path));
  const texts = await readFromCommit(change, tests.slice(0, maxFilesRead));
  if (failed(texts)) return texts;
  const name = String.raw`(?:${namesPattern(names)})(?![\w(-])`;
  const inTest = new RegExp(String.raw`(?:["'\x60/:.(]|\b(?:import|from|use|using) )${name}`);
  // Relative paths in the command are ignored, since they cannot lead to another copy of the code.
  const inCommand = new RegExp(String.raw`(?:^|["'(]|[;&|] |-m |import |from )${name}|\s/\S*/${name}`);
  return inCommand.test(command) || texts.some((text) => inTest.test(text ?? ''));
}

/** Matches the name in a top-level declaration, which need not be its file's name. */
const declaration =
  /\b(?=\w)(?<=^(?:[a-z]+ ){0,4}(?:class|object|struct|record|enum|defmodule|func?|def) )[\w.]+/gm;

/** In most compiled languages, and with an autoloader, a test uses the code around it without naming a file. */
async function hasImplicitTests(change: Change, { family, folder, files }: Area): Promise<Result<boolean>> {
  if (['javascript', 'python', 'ruby', 'shell'].includes(family)) return false;
  const product = files.filter((path) => !sampleFolder.test(relativeTo(folder, path))).slice(0, maxFilesRead);
  const paths = await change.repository.listFiles(change.commit);
  if (failed(paths)) return paths;
  const isPerl = family === 'pm';
  const isTest = (path: string) =>
    isPerl
      ? path.endsWith('.t')
      : familyOf(path) === family && /(^|[/_])tests?[/_.]|Tests?\.\w+$/.test(relativeTo(folder, path));
  const tests = pathsWhere(paths, (path) => path.startsWith(folder) && !isVendored(path) && isTest(path));
  // Go and Rust tests can use a package without naming its files, so any test counts.
  if (tests.length > 0 && product.length > 0 && (family === 'go' || family === 'rust')) return true;
  const own = product.filter((path) => family === 'rust' || !isTest(path));
  const sources = await readFromCommit(change, own);
  if (failed(sources)) return sources;
  if (family === 'rust') return sources.some((text) => testCase.test(text ?? ''));
  const texts = await readFromCommit(change, tests.slice(0, maxFilesRead));
  if (failed(texts)) return texts;
  const stems = own.map(stemOf);
  // In OCaml, for example, the file sums.ml is the module Sums.
  const modules = stems.map((stem) => stem.replace(/^./, (letter) => letter.toUpperCase()));
  const declared = sources.flatMap((text) => Array.from(text?.matchAll(declaration) ?? [], ([name]) => name));
  const names = namesPattern([...stems, ...modules, ...declared].filter((name) => !/^main$/i.test(name)));
  const use = new RegExp(String.raw`^(?![ \t]*(?:/?\*|//)).*\b(?:${names})\b`, 'm');
  return texts.some((text) => use.test(text ?? ''));
}

/** Returns the names by which the area is imported or run. */
async function packageNames(change: Change, area: Area): Promise<Result<string[]>> {
  const { folder, family, files, isSearchPath } = area;
  if (family === 'python')
    return isSearchPath ? files.filter((path) => folderOf(path) === folder).map(stemOf) : [nameOf(folder)];
  if (family !== 'javascript')
    return files.map((path) => /^(?:lib|src)\/([^/.]+)/.exec(relativeTo(folder, path))?.[1] ?? '');
  const text = await change.repository.readFile(change.commit, joinPath(folder, 'package.json'));
  if (failed(text)) return text;
  const { name, bin } = parseJsonObject(text) ?? {};
  return [typeof name === 'string' ? name : '', ...(typeof bin === 'object' && bin ? Object.keys(bin) : [])];
}
