// Reads vitest's console output. Results go to stdout and failures to stderr, so either may come first.
import { countWords, loadFailure, separator, tally, type Status, type TestCase } from '../cases.ts';
import { RunTracker, type Reader, type Stream, type TestRun } from '../collector.ts';

const statusWords = { passed: ['passed'], failed: ['failed'], skipped: ['skipped', 'todo', 'expected'] };
const marks: Record<string, Status> = { '✓': 'passed', '×': 'failed', '↓': 'skipped', '□': 'skipped' };
const statsSuffix = /(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$/;

export const readVitest: Reader = (collector) => {
  const runs = new RunTracker(collector);
  /** vitest prints each failure twice, in its list and in detail. These have been seen only in detail so far. */
  const unlisted = new Set<string>();
  /** Failures with the same error share one message, below the last of their headings. */
  let headings: TestCase[] = [];
  /** A second heading is either another error of the same test, or another test with the same title. */
  const detailed = new WeakSet<TestCase>();
  const repeats: { run: TestRun; test: TestCase }[] = [];
  let failureStream: Stream | undefined;
  let isAfterFileTotals = false;

  function add(run: TestRun, title: string, status: Status): TestCase {
    const [first = '', ...names] = title.split(separator);
    // A project's name may come before the path, between bars or in colour.
    const printed = first.replace(/ \[ .* \]$/, '').replace(/^(?:\|[^|]*\|| \S+ ) /, '');
    const file = collector.resolve(printed.replace(/:\d+(?::\d+)?$/, ''));
    const test = { name: names.join(separator), group: file ?? printed, file, status };
    return collector.add(run, names.length > 0 ? test : loadFailure(printed, file), title);
  }

  function onResult(run: TestRun, text: string): void {
    const [, mark = '', rest = ''] = /^ ([✓×↓□]) (.+ > .+)$/.exec(text) ?? [];
    const [status, title] = [marks[mark], rest.replace(statsSuffix, '')];
    if (status && !(status === 'failed' && unlisted.delete(title))) add(run, title, status);
  }

  function onFailureLine(run: TestRun, text: string, stream: Stream): void {
    if (text.startsWith(' FAIL  ')) {
      failureStream = stream;
      const title = text.slice(' FAIL  '.length);
      const known = run.failures.get(title);
      const test = known ?? add(run, title, 'failed');
      if (!known && run.failures.has(title)) unlisted.add(title);
      if (detailed.has(test) && repeats.length < 1000) repeats.push({ run, test });
      detailed.add(test);
      if (headings.length < 1000) headings.push(test);
    } else if (stream !== failureStream) return;
    else if (text.startsWith('⎯')) runs.endMessage();
    else {
      if (headings.length > 0) runs.beginMessage(...headings);
      headings = [];
      runs.addToMessage(text);
    }
  }

  return {
    onLine(text, stream) {
      const folder = /^ RUN {2}v\d\S* (.+)$/.exec(text)?.[1];
      if (folder) {
        collector.hint = { ...collector.hint, folder };
        runs.run = collector.begin();
        unlisted.clear();
      } else if (/^ Test Files {2}\S/.test(text)) isAfterFileTotals = true;
      else if (isAfterFileTotals && /^ {6}Tests {2}\S/.test(text)) {
        runs.end(countWords(text, statusWords));
        isAfterFileTotals = false;
      } else if (runs.run) {
        if (runs.isOpen()) onResult(runs.run, text);
        // In colour, jest's FAIL headings look the same, but they do not follow this "Failed Tests" banner.
        if (/^⎯+ Failed (?:Tests|Suites) \d/.test(text)) failureStream = stream;
        if (runs.isOpen() || stream === failureStream) onFailureLine(runs.run, text, stream);
      }
    },
    finish() {
      runs.endMessage();
      // Only the totals tell those two apart.
      for (const { run, test } of repeats)
        if (tally(run.tests).failed < (run.totals?.failed ?? 0)) collector.add(run, test);
    },
  };
};
