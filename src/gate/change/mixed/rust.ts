// Separates the tests inside a Rust source file from its code. An item is Rust's word for a module or a
// function. formats.ts explains `split` and `graft`.
import { failed, type Result } from '../../../model/failure.ts';
import { lineFinder } from '../../lines.ts';
import type { Change } from '../change.ts';
import { folderOf, joinPath, nameOf } from '../paths.ts';
import { countOf, readSource } from '../source.ts';
import type { MixedFormat } from './formats.ts';

interface TestItem {
  /** The item's name, and a number that tells items of the same name apart. */
  key: string;
  start: number;
  end: number;
  isNested: boolean;
}

const itemHead =
  /((?:#\[(?:[^[\]]|\[[^[\]]*\])*\]\s*){1,20})(?:pub(?:\([^)]*\))?\s+)?(?:async\s+)?(mod|fn)\s+(\w+)/g;
const testAttribute = { mod: /#\[cfg\(\s*(all\(([^()]*,\s*)?)?test\s*[,)]/, fn: /#\[(\w+::)*(rs)?test\b/ };

/** Finds the `#[cfg(test)]` modules, and the `#[test]` functions outside them, with their attributes. */
function testItems(text: string): TestItem[] {
  const { code } = readSource(text, 'rust');
  const items: TestItem[] = [];
  const names = new Map<string, number>();
  let [position, depth] = [0, 0];
  for (const { 0: head, 1: attributes = '', 2: kind, 3: name = '', index: start } of code.matchAll(
    itemHead,
  )) {
    if (start < position || !testAttribute[kind === 'mod' ? 'mod' : 'fn'].test(attributes)) continue;
    const between = code.slice(position, start);
    depth += countOf(between, /\{/g) - countOf(between, /\}/g);
    position = endOfItem(code, start + head.length);
    names.set(name, (names.get(name) ?? 0) + 1);
    items.push({ key: `${name} ${names.get(name) ?? 0}`, start, end: position, isNested: depth > 0 });
  }
  return items;
}

function endOfItem(code: string, from: number): number {
  let depth = 0;
  for (let index = from; index < code.length; index++) {
    const character = code[index];
    if (character === '{') depth++;
    else if (character === '}' ? --depth <= 0 : character === ';' && depth === 0) return index + 1;
  }
  return code.length;
}

function replaceItems(text: string, items: readonly TestItem[], newText: (item: TestItem) => string): string {
  let [result, position] = ['', 0];
  for (const found of items) {
    result += text.slice(position, found.start) + newText(found);
    position = found.end;
  }
  return result + text.slice(position);
}

export const rustSource: MixedFormat = {
  kind: 'test',
  standsAlone: false,
  split(text) {
    const items = testItems(text);
    const part = items.map(({ start, end }) => text.slice(start, end)).join('\n');
    const rest = replaceItems(text, items, () => '');
    return { part, rest: rest.replace(/\n\s*\n/g, '\n').trim() };
  },
  graft(onto, from, keepsNew) {
    const unused = new Map(testItems(from).map((found) => [found.key, found]));
    const replaced = replaceItems(onto, testItems(onto), ({ key, start, end }) => {
      const counterpart = unused.get(key);
      unused.delete(key);
      if (counterpart) return from.slice(counterpart.start, counterpart.end);
      return keepsNew ? onto.slice(start, end) : '';
    });
    // A nested item is left out, because it would mean something else at the end of the file.
    const added = [...unused.values()].filter(({ isNested }) => !isNested);
    return replaced + added.map(({ start, end }) => `\n${from.slice(start, end)}\n`).join('');
  },
};

/** Returns a function that says whether a line belongs to the tests inside a Rust source file. */
export function testLines(path: string, text: string): (line: number) => boolean {
  if (!path.endsWith('.rs')) return () => false;
  const lineAt = lineFinder(text);
  const spans = testItems(text).map(({ start, end }) => ({ first: lineAt(start), last: lineAt(end - 1) }));
  return (line) => spans.some(({ first, last }) => first <= line && line <= last);
}

const moduleFile = /(?<!\b(lib|main))\.rs$/;
type FileText = Record<'path' | 'text', string>;

/**
 * Adds a `mod` line on the base for each new Rust file. Without it the file's tests would not be compiled. With
 * it they fail for lack of the new code, as a new test file does in any other language.
 */
export async function declareNewModules(
  { base, files, repository }: Change,
  written: FileText[],
): Promise<Result<FileText[]>> {
  const texts = new Map(written.map(({ path, text }) => [path, text]));
  const modules = files
    .filter(({ path, change }) => change === 'added' && texts.has(path) && moduleFile.test(path))
    .map(({ path }) => path.replace(/(\/mod)?\.rs$/, ''));
  const parentsOf = (module: string) => [
    `${folderOf(module)}.rs`,
    ...['mod.rs', 'lib.rs', 'main.rs'].map((name) => joinPath(folderOf(module), name)),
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
