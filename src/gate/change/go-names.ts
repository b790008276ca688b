// Go compiles a package's tests together, so one clashing test file stops them all. This file finds the new
// test files that cannot be compiled beside the base's.
import { oldPathOf, type ChangeFile, type Versions } from './change.ts';
import { folderOf } from './paths.ts';
import { readSource } from './source.ts';

/** Lists the names that a Go file declares and mentions, each in the form `folder package Name`. */
function namesIn(path: string, text: string): { declared: string[]; mentioned: string[] } {
  const { code } = readSource(text, 'go');
  const home = `${folderOf(path)} ${/^package\s+(\w+)/m.exec(code)?.[1] ?? ''}`;
  const functions = code.matchAll(/^func\s+(?:\((?:\w+\s+)?\*?(\w+)[^)]*\)\s*)?(\w+)/gm);
  const singles = code.matchAll(/^(?:type|var|const)\s+(\w+(?:,\s*\w+)*)/gm);
  const grouped = [...code.matchAll(/^(?:type|var|const)\s*\(\r?\n([^]*?)^\)/gm)].flatMap(([, body = '']) => [
    ...body.matchAll(/^\t(\w+(?:,\s*\w+)*)/gm),
  ]);
  const declared = [
    ...Array.from(functions, ([, receiver, name = '']) => (receiver ? `${receiver}.${name}` : name)),
    ...[...singles, ...grouped].flatMap(([, names = '']) => names.split(/,\s*/)),
  ].filter((name) => name !== '_' && name !== 'init');
  const inPackage = (names: Iterable<string>) => Array.from(names, (name) => `${home} ${name}`);
  return { declared: inPackage(declared), mentioned: inPackage(new Set(code.match(/\w+/g))) };
}

/** Returns the added files that, once the others are restored, declare a name twice or use one that is gone. */
export function clashingGoFiles(
  restored: readonly Versions<ChangeFile>[],
  added: readonly Versions<ChangeFile>[],
): Set<ChangeFile> {
  const restoredNames = new Set(restored.flatMap(({ file, old }) => namesIn(oldPathOf(file), old).declared));
  const gone = new Set<string>();
  const markGone = (names: string[]) => {
    // A method is mentioned without its type.
    for (const name of names) if (!restoredNames.has(name)) gone.add(name.replace(/\w+\.(?=\w+$)/, ''));
  };
  for (const { file, now } of restored) markGone(namesIn(file.path, now).declared);
  const staying = new Map(added.map(({ file, now }) => [file, namesIn(file.path, now)]));
  const clashing = new Set<ChangeFile>();
  // Dropping a file removes its declarations too, so repeat until no more files clash.
  for (let count = -1; count < clashing.size;) {
    count = clashing.size;
    for (const [file, { declared, mentioned }] of staying) {
      if (!declared.some((name) => restoredNames.has(name)) && !mentioned.some((name) => gone.has(name)))
        continue;
      clashing.add(file);
      staying.delete(file);
      markGone(declared);
    }
  }
  return clashing;
}
