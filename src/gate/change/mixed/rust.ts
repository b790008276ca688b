// Separates the tests inside a Rust source file from its code.
import { lineFinder } from '../../lines.ts';
import { countOf, readSource } from '../source.ts';
import type { Mixture } from './types.ts';

interface TestItem {
  /** The item's name, and a number that tells items of the same name apart. */
  key: string;
  start: number;
  end: number;
  isNested: boolean;
}

const item =
  /((?:#\[(?:[^[\]]|\[[^[\]]*\])*\]\s*){1,20})(?:pub(?:\([^)]*\))?\s+)?(?:async\s+)?(mod|fn)\s+(\w+)/g;
const forTests = { mod: /#\[cfg\(\s*(all\(([^()]*,\s*)?)?test\s*[,)]/, fn: /#\[(\w+::)*(rs)?test\b/ };

/** Finds the `#[cfg(test)]` modules, and the `#[test]` functions outside them, with their attributes. */
function testItems(text: string): TestItem[] {
  const { code } = readSource(text, 'rust');
  const items: TestItem[] = [];
  const names = new Map<string, number>();
  let [position, depth] = [0, 0];
  for (const { 0: head, 1: attributes = '', 2: sort, 3: name = '', index: start } of code.matchAll(item)) {
    if (start < position || !forTests[sort === 'mod' ? 'mod' : 'fn'].test(attributes)) continue;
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

function replaceItems(text: string, items: readonly TestItem[], by: (item: TestItem) => string): string {
  let [result, position] = ['', 0];
  for (const found of items) {
    result += text.slice(position, found.start) + by(found);
    position = found.end;
  }
  return result + text.slice(position);
}

export const rustSource: Mixture = {
  kind: 'test',
  standsAlone: false,
  split(text) {
    const items = testItems(text);
    return {
      part: items.map(({ start, end }) => text.slice(start, end)).join('\n'),
      rest: replaceItems(text, items, () => '')
        .replace(/\n\s*\n/g, '\n')
        .trim(),
    };
  },
  graft(onto, from, keepsNew) {
    const unused = new Map(testItems(from).map((found) => [found.key, found]));
    const replaced = replaceItems(onto, testItems(onto), ({ key, start, end }) => {
      const twin = unused.get(key);
      unused.delete(key);
      if (twin) return from.slice(twin.start, twin.end);
      return keepsNew ? onto.slice(start, end) : '';
    });
    // A nested item is left out, because it would mean something else at the end of the file.
    const added = [...unused.values()].filter(({ isNested }) => !isNested);
    return replaced + added.map(({ start, end }) => `\n${from.slice(start, end)}\n`).join('');
  },
};

/**
 * Returns a function that says whether a line belongs to a Rust file's own tests. It is always false for other
 * files.
 */
export function testLines(path: string, text: string): (line: number) => boolean {
  if (!path.endsWith('.rs')) return () => false;
  const lineAt = lineFinder(text);
  const spans = testItems(text).map(({ start, end }) => ({ first: lineAt(start), last: lineAt(end - 1) }));
  return (line) => spans.some(({ first, last }) => first <= line && line <= last);
}
