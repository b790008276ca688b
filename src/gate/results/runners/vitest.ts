// Reads vitest's console output. Results go to stdout and failures to stderr, so either may come first.
import { countWords, loadFailure, separator, type Status, type TestCase } from '../cases.ts';
import {
  FailureMessage,
  type ResultCollector,
  type RunnerReader,
  type Stream,
  type TestRun,
} from '../collector.ts';

const words = { passed: ['passed'], failed: ['failed'], skipped: ['skipped', 'todo', 'expected'] };
const marks: Record<string, Status | undefined> = {
  '✓': 'passed',
  '×': 'failed',
  '↓': 'skipped',
  '□': 'skipped',
};
const measures = /(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$/;

export function readVitest(collector: ResultCollector): RunnerReader {
  const message = new FailureMessage(collector);
  let run: TestRun | undefined;
  /** vitest prints each failure twice, in its list and in detail. These have been seen only once so far. */
  const seenOnce = { listed: new Map<string, TestCase>(), detailed: new Map<string, TestCase>() };
  /** Failures with the same error share one message, below the last of their headings. */
  let headings: TestCase[] = [];
  let failureStream: Stream | undefined;
  let isAfterFileTotals = false;

  function add(into: TestRun, title: string, status: Status): TestCase {
    const [first = '', ...names] = title.split(separator);
    // A project's name may come before the path, between bars or in colour.
    const printed = first.replace(/ \[ .* \]$/, '').replace(/^(?:\|[^|]*\|| \S+ ) /, '');
    const file = collector.resolve(printed.replace(/:\d+(?::\d+)?$/, ''));
    if (names.length === 0) return collector.add(into, loadFailure(printed, file));
    return collector.add(into, { name: names.join(separator), group: file ?? printed, file, status });
  }

  function addFailure(into: TestRun, title: string, form: keyof typeof seenOnce): TestCase {
    const other = seenOnce[form === 'listed' ? 'detailed' : 'listed'];
    const known = other.get(title) ?? (form === 'detailed' ? seenOnce.detailed.get(title) : undefined);
    const test = known ?? add(into, title, 'failed');
    if (!other.delete(title) && collector.canKeepName(title.length)) seenOnce[form].set(title, test);
    return test;
  }

  function onResult(into: TestRun, text: string): void {
    const [, mark = '', rest] = /^ ([✓×↓□]) (.+ > .+)$/.exec(text) ?? [];
    const status = marks[mark];
    if (!rest || !status) return;
    const title = rest.replace(measures, '');
    if (status === 'failed') addFailure(into, title, 'listed');
    else add(into, title, status);
  }

  function onFailureLine(into: TestRun, text: string, stream: Stream): void {
    if (text.startsWith(' FAIL  ')) {
      failureStream = stream;
      const test = addFailure(into, text.slice(' FAIL  '.length), 'detailed');
      if (headings.length < 1000) headings.push(test);
    } else if (stream !== failureStream) return;
    else if (text.startsWith('⎯')) message.close();
    else {
      if (headings.length > 0) message.open(...headings);
      headings = [];
      message.add(text);
    }
  }

  return {
    onLine(text, stream) {
      const folder = /^ RUN {2}v\d\S* (.+)$/.exec(text)?.[1];
      if (folder) {
        collector.hint = { ...collector.hint, folder };
        run = collector.begin();
        seenOnce.listed.clear();
        seenOnce.detailed.clear();
      } else if (/^ Test Files {2}\S/.test(text)) isAfterFileTotals = true;
      else if (isAfterFileTotals && /^ {6}Tests {2}\S/.test(text)) {
        if (run?.state !== 'open') run = collector.begin();
        collector.end(run, countWords(text, words));
        isAfterFileTotals = false;
      } else if (run) {
        if (run.state === 'open') onResult(run, text);
        // In colour, jest's FAIL headings look the same, but they do not follow this "Failed Tests" banner.
        if (/^⎯+ Failed (?:Tests|Suites) \d/.test(text)) failureStream = stream;
        if (run.state === 'open' || stream === failureStream) onFailureLine(run, text, stream);
      }
    },
    finish: () => message.close(),
  };
}
