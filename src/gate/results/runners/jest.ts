// Reads jest's console output: a heading for each file, its tests if verbose, its failures, and the totals.
import { countWords, loadFailure, separator, type Status, type TestCase } from '../cases.ts';
import {
  FailureMessage,
  indentOf,
  type ResultCollector,
  type RunnerReader,
  type Stream,
  type TestRun,
} from '../collector.ts';

const fileHeading = /^ ?(?:PASS|FAIL) {1,2}(\S.*\.\w+)(?: \([^()]*\))?$/;
const listed = /^(?:([✓√])|([✕×])|○ skipped|✎ todo) (.*)$/;
const words = { passed: ['passed'], failed: ['failed'], skipped: ['skipped', 'todo'] };

export function readJest(collector: ResultCollector): RunnerReader {
  const message = new FailureMessage(collector);
  let run: TestRun | undefined;
  let section: { stream: Stream; group: string; file?: string; failures: Map<string, TestCase> } | undefined;
  /** Defined while the file's tests are being listed. */
  let suites: string[] | undefined;
  let isRepeating = false;
  let isAfterSuiteTotals = false;

  function openRun(): TestRun {
    if (run?.state === 'open') return run;
    isRepeating = false;
    return (run = collector.begin({ isTentative: true }));
  }

  function onFile(printed: string, stream: Stream): void {
    message.close();
    // A project's display name may come before the path.
    const file = collector.resolve(printed) ?? collector.resolve(printed.slice(printed.lastIndexOf(' ') + 1));
    const into = openRun();
    if (file) into.isTentative = false;
    const group = file ?? collector.paths.relative(printed);
    section = isRepeating ? undefined : { stream, group, file, failures: new Map() };
    suites = [];
  }

  function add(name: string, status: Status): TestCase {
    const test = collector.add(openRun(), { name, group: section?.group, file: section?.file, status });
    if (status === 'failed' && collector.canKeepName(name.length)) section?.failures.set(name, test);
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
    if (title === 'Console' || title.startsWith(' ')) message.close();
    else if (title === 'Test suite failed to run')
      message.open(collector.add(openRun(), loadFailure(group, file)));
    else message.open(failures.get(name) ?? add(name, 'failed'));
  }

  return {
    onLine(text, stream) {
      const heading = fileHeading.exec(text)?.[1];
      if (heading && !/ > | \[ /.test(heading)) return onFile(heading, stream);
      if (text === 'Summary of all failing tests') isRepeating = true;
      if (/^Test Suites: .*\d+ total$/.test(text)) {
        message.close();
        [section, isAfterSuiteTotals] = [undefined, true];
      } else if (isAfterSuiteTotals && /^Tests: +.*\d+ total$/.test(text)) {
        collector.end(openRun(), countWords(text, words));
        isAfterSuiteTotals = false;
      }
      if (stream !== section?.stream || run?.state !== 'open') return;
      if (!text.startsWith('  ') || text.startsWith('  ● ')) suites = undefined;
      if (suites) onListing(text, suites);
      else if (text.startsWith('  ● ')) onFailure(text.slice(4), section);
      else if (/^\S/.test(text)) message.close();
      else message.add(text.slice(4));
    },
    finish: () => message.close(),
  };
}
