// Whether other files refer to an area of the source, judging by their text.
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import type { Area, Source } from './areas.ts';
import { familyOf } from './breakage.ts';
import { readManifest } from './mixed/package-json.ts';
import { joined, nameOf, within } from './paths.ts';
import type { Change } from './types.ts';

const maxRead = 2000;

const stemOf = (path: string) => nameOf(path).replace(/\..*/, '');
const anyOf = (names: readonly string[]) =>
  [...new Set(names)]
    .filter(Boolean)
    .map((name) => name.replace(/[^\w/@-]/g, '\\$&'))
    .join('|') || '(?!)';

/** The files outside the area that import it by its name, and not by a relative path, as they are loaded. */
export async function importersOf(change: Change, source: Source, area: Area): Promise<Result<string[]>> {
  const others = [...source.testing, ...source.areas.flatMap((each) => (each === area ? [] : each.files))];
  const paths = others.filter((path) => familyOf(path) === area.family).slice(0, maxRead);
  const [names, texts] = await Promise.all([packageNames(change, area), readAll(change, paths)]);
  if (failed(names)) return names;
  if (failed(texts)) return texts;
  const modules = area.files.filter((path) => joined(area.folder, nameOf(path)) === path).map(stemOf);
  const isPackage = area.family !== 'python' || modules.includes('__init__');
  const name = anyOf(isPackage ? names : [...names, ...modules]);
  const imports = new RegExp(
    String.raw`^(?:(?:from|import|use) (?:${name})\b(?!\s+from\b)|(?!import type|[\s/#*]).*\b(?:from|import|require)[ (]+['"](?:${name})['"/])`,
    'm',
  );
  const mocks = new RegExp(String.raw`\bmock\(['"](?:${name})['"/]`);
  return paths.filter((_, index) => imports.test(texts[index] ?? '') && !mocks.test(texts[index] ?? ''));
}

/** Whether a test or the check's command has the name of one of the areas, or of a file in them. */
export async function isMentioned(
  change: Change,
  { run }: Check,
  source: Source,
  areas: readonly Area[],
): Promise<Result<boolean>> {
  if (areas.length === 0) return false;
  if (run.includes(change.repository.root)) return true;
  const names = areas.flatMap(({ files }) => files.slice(0, maxRead).map(stemOf));
  for (const area of areas) {
    const more = await packageNames(change, area);
    if (failed(more)) return more;
    names.push(...more);
  }
  const texts = await readAll(change, source.testing.slice(0, maxRead));
  if (failed(texts)) return texts;
  const mention = new RegExp(
    String.raw`(?:["'\x60/:.]|\b(?:import|from|use|using|-m) )(?:${anyOf(names)})(?![\w(-])`,
  );
  return [run, ...texts].some((text) => mention.test(text ?? ''));
}

function readAll({ repository, commit }: Change, paths: readonly string[]) {
  return repository.readFiles(paths.map((path) => ({ commit, path })));
}

/** What the area is imported or run as. */
async function packageNames(change: Change, { folder, family, files }: Area): Promise<Result<string[]>> {
  if (family === 'python') return [nameOf(folder)];
  if (family !== 'javascript')
    return files.map((path) => /^(?:lib|src)\/([^/.]+)/.exec(within(folder, path))?.[1] ?? '');
  const text = await change.repository.readFile(change.commit, joined(folder, 'package.json'));
  if (failed(text)) return text;
  const { name, bin } = readManifest(text ?? '') ?? {};
  return [typeof name === 'string' ? name : '', ...(typeof bin === 'object' && bin ? Object.keys(bin) : [])];
}
