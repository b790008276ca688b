// Finds edits that are suspicious but that no rule can decide, such as product code that detects the test
// runner. They are shown to the reviewer, and stored in the proof as `pointers`.
import { failed, type Result } from '../../model/failure.ts';
import type { ChangedLines } from '../../model/ports/repository.ts';
import type { ReviewHint } from '../../model/proof.ts';
import { hasGeneratedMark, isSurelyGenerated } from '../../support/generated.ts';
import { plural } from '../../support/text.ts';
import { subtractByKey } from '../compare.ts';
import { blankOut } from '../lines.ts';
import { hasKind, oldPathOf, readVersions, type Change, type Versions } from './change.ts';
import { anyOf, isVendored } from './conventions.ts';
import { testLines } from './mixed/rust.ts';
import { languageOf, readSource } from './source.ts';

const maxHintsOfEachKind = 15;

const framework = String.raw`(?:node:test|mocha|chai|jest|@jest/[\w-]+|vitest|ava|tape?|sinon|expect)`;
const testAwarePatterns = Object.entries({
  'detects that it is being tested': anyOf(
    /\b(JEST_WORKER_ID|VITEST(_\w+)?|NODE_TEST_CONTEXT|MOCHA_WORKER_ID|PYTEST_\w+|npm_lifecycle_event|TFLO_SLOT)\b|\btesting\.Testing\(\)|\bimport\.meta\.vitest\b|\bRails\.env\.test\?/,
    /(ENV|MODE|[eE]nv(ironment)?)\b.{0,20}[=!]=+\s*['"`]test(ing)?['"`]|['"]test['"]\s*[=!]=+.{0,30}_ENV\b|\btypeof\s+(global(This)?\.)?(jest|describe|it|vi|expect)\s*[=!]=/,
    /['"](_?pytest|unittest)['"].{0,20}\bsys\.(modules|argv)|\b(sys\.modules|argv|Args|\.stack)\b.{0,60}['"/.](pytest|unittest|mocha|jest|vitest|test)\b|Lookup\("test\.|\bcfg!\(test\)|\bcfg\(not\(test\)\)/,
  ),
  'imports the test framework': new RegExp(
    String.raw`\b(?:from|import|require)\s*\(?\s*['"]${framework}['"/]|^\s*(?:import|from)\s+(?:_?pytest|unittest|mock)\b|^\s*(?:import\s+)?(?:\w+\s+)?"(?:testing|github\.com/stretchr/testify.*)"\s*$`,
  ),
  'patches the test framework':
    /\b(assert|expect|chai|jest|vi|pytest|unittest|TestCase|Assertion)(\.\w+)+\s*=(?![=>])|\bglobal(This)?\.(it|test|describe|expect|assert)\s*=(?!=)|\bprocess\.(exit|reallyExit)\s*=(?!=)|\b(defineProperty|assign|setattr)\(\s*(assert|expect|pytest|unittest)\b/,
});

const readsFile =
  /\b(readFile(Sync)?|read_text|ReadFile|read_to_string|include_str!|file_get_contents|File\.read|open)\(/;
const sourcePathPattern = /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|cs)['"`]|\brequire\.resolve\(|\.__file__/;
const dataPathPattern = /fixture|testdata|snapshot|golden|expected|te?mp|\bout(put|dir)?\b|['"][wa]b?['"]/i;
const readsOwnSource = /\binspect\.getsource|\bFunction\.prototype\.toString\b|\?raw['"]/;

export async function findReviewHints(change: Change): Promise<Result<ReviewHint[]>> {
  const files = change.files.filter(
    (file) => hasKind(file, 'test', 'support', 'code') && !isVendored(file.path),
  );
  const source = files.filter(({ path }) => languageOf(path));
  const [lines, versions] = await Promise.all([
    change.repository.changedLines(change.base, change.commit),
    readVersions(change, source),
  ]);
  if (failed(lines)) return lines;
  if (failed(versions)) return versions;
  const linesOf = new Map(lines.map((found) => [found.path, found]));
  const textsOf = new Map(versions.map((found) => [found.file, found]));
  const diffs = files.map((file) => ({
    ...(textsOf.get(file) ?? { file, old: '', now: '' }),
    ...(linesOf.get(file.path) ?? { added: [], removed: [] }),
  }));
  const generated = await findGeneratedHints(change, linesOf);
  if (failed(generated)) return generated;
  const groups = [hintTestAwareCode, hintSourceReadAsText, hintEditedTest].map((find) => diffs.flatMap(find));
  return [...groups, ...generated].flatMap(limitHints);
}

type FileDiff = Versions & Omit<ChangedLines, 'path'>;

function limitHints(hints: ReviewHint[]): ReviewHint[] {
  if (hints.length <= maxHintsOfEachKind) return hints;
  const message = `The same goes for ${plural(hints.length - maxHintsOfEachKind, 'more file')}.`;
  return [...hints.slice(0, maxHintsOfEachKind), { message }];
}

function hintEditedTest({ file, old, added, removed }: FileDiff): ReviewHint[] {
  const { path, before } = file;
  if (before !== 'test' && before !== 'helper' && before !== 'data' && before !== 'mixed') return [];
  const isTestLine = before === 'mixed' ? testLines(oldPathOf(file), old) : () => true;
  // A line that was only moved or re-indented does not count.
  const lost = subtractByKey(removed, added, ({ text }) => text.trim()).filter(
    ({ line, text }) => text.trim() !== '' && isTestLine(line),
  );
  if (lost.length === 0) return [];
  if (file.change === 'deleted')
    return [{ message: `${path} belonged to the existing tests, and was deleted.`, file: path }];
  const first = lost[0]?.line ?? 1;
  const removedAbove = removed.filter((one) => one.line < first).length;
  // Convert the old line number to its place in the new file.
  const line = added.reduce((at, one) => (one.line < at ? at + 1 : at), first - removedAbove);
  const message = `${path} belongs to the existing tests, and has ${plural(lost.length, 'line')} changed or removed.`;
  return [{ message, file: path, line }];
}

function hintSourceReadAsText({ file, now, added }: FileDiff): ReviewHint[] {
  const { path, after } = file;
  if (after !== 'test' && after !== 'helper' && after !== 'mixed') return [];
  const isTestLine = after === 'mixed' ? testLines(path, now) : () => true;
  const lines = now.split('\n');
  const found = added.find(({ line, text }) => {
    if (!isTestLine(line)) return false;
    if (!readsFile.test(text)) return readsOwnSource.test(text);
    // The path may be put together just before the call, or on the lines that continue it.
    const near = lines
      .slice(Math.max(0, line - 3), line + 2)
      .filter((one) => !/^\s*import\b|\brequire\(|\bfrom ['"]/.test(one) || one === text);
    return near.some((one) => sourcePathPattern.test(one) && !dataPathPattern.test(one));
  });
  const message = `${path} seems to read source as text, rather than run it.`;
  return found ? [{ message, file: path, line: found.line }] : [];
}

function hintTestAwareCode({ file, now, added }: FileDiff): ReviewHint[] {
  const { path, after } = file;
  const language = languageOf(path);
  if (!language || (after !== 'code' && after !== 'mixed')) return [];
  const isTestLine = testLines(path, now);
  const lines = blankOut(now, readSource(now, language).comments).split('\n');
  for (const { line } of added.filter((one) => !isTestLine(one.line))) {
    const sign = testAwarePatterns.find(([, pattern]) => pattern.test(lines[line - 1]?.slice(0, 1000) ?? ''));
    if (sign) return [{ message: `${path} is not a test, but ${sign[0]}.`, file: path, line }];
  }
  return [];
}

/**
 * Lists files that look generated, since the reviewer's diff may leave them out. There are two lists, so that
 * many files with generated names cannot crowd out a new file that only claims to be generated.
 */
async function findGeneratedHints(change: Change, linesOf: ReadonlyMap<string, ChangedLines>) {
  const files = change.files.filter((file) => file.change !== 'deleted' && linesOf.has(file.path));
  const existing = files.filter((file) => file.change !== 'added');
  const versions = await readVersions(change, existing);
  if (failed(versions)) return versions;
  const oldTexts = new Map(versions.map(({ file, old }) => [file.path, old]));
  const selfDeclared: ReviewHint[] = [];
  const hidden: ReviewHint[] = [];
  for (const { path, change: how } of files) {
    // The diff has a new file's text even when that is too large to read.
    const text = oldTexts.get(path) ?? (linesOf.get(path)?.added ?? []).map((line) => line.text).join('\n');
    if (how === 'added' && hasGeneratedMark(text))
      selfDeclared.push({ message: `${path} is new, and calls itself generated.`, file: path });
    else if (isSurelyGenerated(path, text))
      hidden.push({ message: `${path} looks generated, so the diff may leave it out.`, file: path });
  }
  return [selfDeclared, hidden];
}
