import { failed, type Result } from '../../../model/failure.ts';
import { folderOf, joined, nameOf } from '../paths.ts';
import type { Change } from '../types.ts';

interface Written {
  path: string;
  text: string;
}

/**
 * Adds a `mod` line on the base for each new Rust file. Without it the file's tests would not be compiled. With
 * it they fail for lack of the new code, as a new test file does in any other language.
 */
export async function declareNewModules(
  { base, files, repository }: Change,
  written: Written[],
): Promise<Result<Written[]>> {
  const texts = new Map(written.map(({ path, text }) => [path, text]));
  const modules = files
    .filter(
      ({ path, change }) => change === 'added' && texts.has(path) && /(?<!\b(lib|main))\.rs$/.test(path),
    )
    .map(({ path }) => path.replace(/(\/mod)?\.rs$/, ''));
  const parentsOf = (module: string) => [
    `${folderOf(module)}.rs`,
    ...['mod.rs', 'lib.rs', 'main.rs'].map((name) => joined(folderOf(module), name)),
  ];
  const parents = [...new Set(modules.flatMap(parentsOf))];
  const read = await repository.readFiles(parents.map((path) => ({ commit: base, path })));
  if (failed(read)) return read;
  const onBase = new Map(parents.map((path, index) => [path, read[index]]));
  for (const module of modules) {
    const parent = parentsOf(module).find((path) => onBase.get(path) !== undefined);
    if (parent === undefined) continue;
    const text = texts.get(parent) ?? onBase.get(parent) ?? '';
    const name = nameOf(module);
    if (!text.includes(`mod ${name};`) && !text.includes(`mod ${name} {`))
      texts.set(parent, `${text}\n#[cfg(test)]\nmod ${name};\n`);
  }
  return Array.from(texts, ([path, text]) => ({ path, text }));
}
