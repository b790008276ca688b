// Reads vitest's console output. Results and totals go to stdout and failures to stderr, so either may come
// first.
import { countWords, loadFailure, separator, type Status } from '../cases.ts';
import { Explanation, type Lane, type Run, type RunnerReader, type Stream } from '../lane.ts';
import type { TestCase } from '../types.ts';

const words = { passed: ['passed'], failed: ['failed'], skipped: ['skipped', 'todo', 'expected'] };
const marks: Record<string, Status | undefined> = {
  '✓': 'passed',
  '×': 'failed',
  '↓': 'skipped',
  '□': 'skipped',
};
const measures = /(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$/;

export function readVitest(lane: Lane): RunnerReader {
  const explanation = new Explanation(lane);
  let run: Run | undefined;
  /** vitest prints each failure twice, in its list and in detail. These have been seen only once so far. */
  const halves = { listed: new Map<string, TestCase>(), detailed: new Map<string, TestCase>() };
  /** Failures with the same error share one message, below the last of their headings. */
  let headings: TestCase[] = [];
  let failureStream: Stream | undefined;
  let isAfterFileTotals = false;

  function add(into: Run, title: string, status: Status): TestCase {
    const [first = '', ...names] = title.split(separator);
    // A project's name may come before the path, between bars or in colour.
    const printed = first.replace(/ \[ .* \]$/, '').replace(/^(?:\|[^|]*\|| \S+ ) /, '');
    const file = lane.resolve(printed.replace(/:\d+(?::\d+)?$/, ''));
    if (names.length === 0) return lane.add(into, loadFailure(printed, file));
    return lane.add(into, { name: names.join(separator), group: file ?? printed, file, status });
  }

  function addFailure(into: Run, title: string, half: keyof typeof halves): TestCase {
    const other = halves[half === 'listed' ? 'detailed' : 'listed'];
    const known = other.get(title) ?? (half === 'detailed' ? halves.detailed.get(title) : undefined);
    const test = known ?? add(into, title, 'failed');
    if (!other.delete(title) && lane.affords(title.length)) halves[half].set(title, test);
    return test;
  }

  function onResult(into: Run, text: string): void {
    const [, mark = '', rest] = /^ ([✓×↓□]) (.+ > .+)$/.exec(text) ?? [];
    const status = marks[mark];
    if (!rest || !status) return;
    const title = rest.replace(measures, '');
    if (status === 'failed') addFailure(into, title, 'listed');
    else add(into, title, status);
  }

  function onFailureLine(into: Run, text: string, stream: Stream): void {
    if (text.startsWith(' FAIL  ')) {
      failureStream = stream;
      const test = addFailure(into, text.slice(' FAIL  '.length), 'detailed');
      if (headings.length < 1000) headings.push(test);
    } else if (stream !== failureStream) return;
    else if (text.startsWith('⎯')) explanation.close();
    else {
      if (headings.length > 0) explanation.open(...headings);
      headings = [];
      explanation.add(text);
    }
  }

  return {
    onLine(text, stream) {
      const folder = /^ RUN {2}v\d\S* (.+)$/.exec(text)?.[1];
      if (folder) {
        lane.hint = { ...lane.hint, folder };
        run = lane.begin();
        halves.listed.clear();
        halves.detailed.clear();
      } else if (/^ Test Files {2}\S/.test(text)) isAfterFileTotals = true;
      else if (isAfterFileTotals && /^ {6}Tests {2}\S/.test(text)) {
        if (run?.state !== 'open') run = lane.begin();
        lane.end(run, countWords(text, words));
        isAfterFileTotals = false;
      } else if (run) {
        if (run.state === 'open') onResult(run, text);
        // In colour, jest's FAIL headings look the same, but they do not follow this "Failed Tests" banner.
        if (/^⎯+ Failed (?:Tests|Suites) \d/.test(text)) failureStream = stream;
        if (run.state === 'open' || stream === failureStream) onFailureLine(run, text, stream);
      }
    },
    finish: () => explanation.close(),
  };
}
