// Reads jest's console output: a heading for each file, its tests if it is verbose, its failures, and the
// totals.
import { countWords, loadFailure, separator, type Status } from '../cases.ts';
import { Explanation, indentOf, type Lane, type Run, type RunnerReader, type Stream } from '../lane.ts';
import type { TestCase } from '../types.ts';

const fileHeading = /^ ?(?:PASS|FAIL) {1,2}(\S.*\.\w+)(?: \([^()]*\))?$/;
const listed = /^(?:([✓√])|([✕×])|○ skipped|✎ todo) (.*)$/;
const words = { passed: ['passed'], failed: ['failed'], skipped: ['skipped', 'todo'] };

export function readJest(lane: Lane): RunnerReader {
  const explanation = new Explanation(lane);
  let run: Run | undefined;
  let section: { stream: Stream; group: string; file?: string; failures: Map<string, TestCase> } | undefined;
  /** Defined while the file's tests are being listed. */
  let suites: string[] | undefined;
  let isRepeating = false;
  let isAfterSuiteTotals = false;

  function current(): Run {
    if (run?.state === 'open') return run;
    isRepeating = false;
    return (run = lane.begin({ isTentative: true }));
  }

  function onFile(printed: string, stream: Stream): void {
    explanation.close();
    // A project's display name may come before the path.
    const file = lane.resolve(printed) ?? lane.resolve(printed.slice(printed.lastIndexOf(' ') + 1));
    const into = current();
    if (file) into.isTentative = false;
    const group = file ?? lane.paths.relative(printed);
    section = isRepeating ? undefined : { stream, group, file, failures: new Map() };
    suites = [];
  }

  function add(name: string, status: Status): TestCase {
    const test = lane.add(current(), { name, group: section?.group, file: section?.file, status });
    if (status === 'failed' && lane.affords(name.length)) section?.failures.set(name, test);
    return test;
  }

  function onListing(text: string, stack: string[]): void {
    const depth = Math.max(0, Math.floor(indentOf(text) / 2) - 1);
    const [, tick, cross, title] = listed.exec(text.trimStart()) ?? [];
    if (title === undefined) return void stack.splice(Math.min(depth, 50), Infinity, text.trim());
    const name = [...stack.slice(0, depth), title.replace(/ \([\d.]+ ?m?s\)$/, '')].join(separator);
    add(name, tick ? 'passed' : cross ? 'failed' : 'skipped');
  }

  function onFailure(title: string, { group, file, failures }: NonNullable<typeof section>): void {
    const name = title.replaceAll(' › ', separator);
    if (title === 'Console' || title.startsWith(' ')) explanation.close();
    else if (title === 'Test suite failed to run')
      explanation.open(lane.add(current(), loadFailure(group, file)));
    else explanation.open(failures.get(name) ?? add(name, 'failed'));
  }

  return {
    onLine(text, stream) {
      const heading = fileHeading.exec(text)?.[1];
      if (heading && !/ > | \[ /.test(heading)) return onFile(heading, stream);
      if (text === 'Summary of all failing tests') isRepeating = true;
      if (/^Test Suites: .*\d+ total$/.test(text)) {
        explanation.close();
        [section, isAfterSuiteTotals] = [undefined, true];
      } else if (isAfterSuiteTotals && /^Tests: +.*\d+ total$/.test(text)) {
        lane.end(current(), countWords(text, words));
        isAfterSuiteTotals = false;
      }
      if (stream !== section?.stream || run?.state !== 'open') return;
      if (!text.startsWith('  ') || text.startsWith('  ● ')) suites = undefined;
      if (suites) onListing(text, suites);
      else if (text.startsWith('  ● ')) onFailure(text.slice(4), section);
      else if (/^\S/.test(text)) explanation.close();
      else explanation.add(text.slice(4));
    },
    finish: () => explanation.close(),
  };
}
