// What the text of changed test files shows, where the runner's results cannot.
export interface TestFile {
  path: string;
  before?: string;
  after?: string;
}

/** Shorter lines are mostly brackets, and are the same in every test. */
const minTellingLength = 8;
const skipMark = /\b(skip(if|Now|f|Test)?|x(it|test|describe|fail)|todo|ignore|expectedFailure)\b/i;
const declaration =
  /\b(?:def|fn|func|class)\s+(\w+)|\b(?:x?it|x?test|x?describe)\b[.\w]*\(\s*(['"`].+?['"`])\s*,/;

const linesOf = (text = '') => text.split('\n').map((line) => line.trim());

function onlyIn(text: string | undefined, other: string | undefined): string[] {
  const known = new Set(linesOf(other));
  return linesOf(text).filter((line) => line.length >= minTellingLength && !known.has(line));
}

/** Whether at least half of the lines removed from this file were added to other test files. */
export function wasMovedOut(path: string, tests: readonly TestFile[]): boolean {
  const file = tests.find((each) => each.path === path);
  const left = file ? onlyIn(file.before, file.after) : [];
  const arrived = new Set(
    tests.filter((each) => each !== file).flatMap(({ before, after }) => onlyIn(after, before)),
  );
  return left.length > 0 && left.filter((line) => arrived.has(line)).length * 2 >= left.length;
}

/** Whether the change adds a skip marker to a test that the base has, or to a whole file. */
export function skipsOldTest({ before, after }: TestFile): boolean {
  const old = new Set(linesOf(before));
  const lines = linesOf(after);
  return lines.some((line, index) => {
    if (before === undefined || old.has(line) || !skipMark.test(line)) return false;
    // An attribute applies to the test below it, and a call applies to the test that contains it.
    const near = /^(@|#\[)/.test(line) ? lines.slice(index) : lines.slice(0, index + 1).reverse();
    const [, name, quoted] = declaration.exec(near.find((each) => declaration.test(each)) ?? '') ?? [];
    const owner = quoted ?? (name && `${name}(`);
    return (
      owner === undefined ||
      line.startsWith('pytestmark') ||
      before.includes(owner) ||
      before.includes(`class ${name ?? '\0'}`)
    );
  });
}
