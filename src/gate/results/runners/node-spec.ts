// Reads node:test's `spec` reporter: a tree of results, the totals, and then the failures with their files.
import {
  detached,
  isFilePlaceholder,
  loadFailure,
  noTotals,
  separator,
  type Status,
  type TestCase,
} from '../cases.ts';
import {
  FailureMessage,
  RecentLines,
  type ResultCollector,
  type RunnerReader,
  type TestRun,
} from '../collector.ts';

const entry = /^((?: {2}){0,50})([▶✔✖﹣⚠]) (.*)$/;
const ending = / \([\d.]+ms\)( # .*)?$|( # (?:SKIP|TODO))$/;
const counted: Record<string, Status | undefined> = {
  pass: 'passed',
  fail: 'failed',
  cancelled: 'failed',
  skipped: 'skipped',
  todo: 'skipped',
};

export function readNodeSpec(collector: ResultCollector): RunnerReader {
  const message = new FailureMessage(collector);
  const printed = new RecentLines();
  let run: TestRun | undefined;
  let suites: { name: string; failedBefore: number }[] = [];
  let totals = noTotals();
  /** The failed tests by their names without suites, in order, for matching with the list at the end. */
  let failures = new Map<string, TestCase[]>();
  let failedCount = 0;
  let isInClosingList = false;
  let place: Partial<TestCase> = {};

  function openRun(): TestRun {
    if (run?.state === 'open') return run;
    [suites, totals, failures, isInClosingList] = [[], noTotals(), new Map<string, TestCase[]>(), false];
    return (run = collector.begin({ isTentative: true }));
  }

  function onResult(depth: number, mark: string, name: string, isSkipped: boolean): void {
    const into = openRun();
    const closed = suites[depth]?.name === name ? suites[depth] : undefined;
    suites.splice(depth);
    const status = isSkipped || mark === '﹣' ? 'skipped' : mark === '✖' ? 'failed' : 'passed';
    const before = printed.take();
    if (closed && (status !== 'failed' || failedCount > closed.failedBefore)) return;
    if (!closed && depth === 0 && isFilePlaceholder(collector.paths, name, collector.hint)) {
      totals[status]--;
      if (status !== 'failed') return;
      return collector.explain(
        collector.add(into, loadFailure(collector.paths.relative(name), collector.resolve(name))),
        before,
      );
    }
    const fullName = [...suites.map((suite) => suite.name), name].join(separator);
    const test = collector.add(into, { name: fullName, status });
    if (status !== 'failed' || !collector.canKeepName(name.length)) return;
    failedCount++;
    const sameName = failures.get(name);
    if (sameName) sameName.push(test);
    else failures.set(detached(name), [test]);
  }

  function onEntry(depth: number, mark: string, rest: string): void {
    const end = ending.exec(rest);
    const name = rest.slice(0, end?.index);
    if (isInClosingList && (mark === '✖' || depth > 0)) {
      if (depth > 0) return message.add(rest);
      const test = failures.get(name)?.shift();
      message.open(...(test ? [Object.assign(test, place)] : []));
    } else if (depth > 0 && run?.state !== 'open') return;
    else if (mark === '▶' && !end) {
      openRun();
      suites.splice(depth, Infinity, { name, failedBefore: failedCount });
    } else if (end || mark === '✖') onResult(depth, mark, name, Boolean(end?.[1] ?? end?.[2]));
  }

  function onTotal(word: string, count: number): void {
    const into = openRun();
    const status = counted[word];
    if (status) totals[status] += count;
    if (word === 'todo') collector.end(into, totals);
  }

  return {
    onLine(text, stream) {
      if (stream === 'stderr') return;
      if (/^\S/.test(text)) message.close();
      if (text === '✖ failing tests:') return void (isInClosingList = true);
      const [, indent = '', mark, rest = ''] = entry.exec(text) ?? [];
      // eslint's closing line starts with the same mark.
      if (mark && !/^\d+ problems? \(/.test(rest)) return onEntry(indent.length / 2, mark, rest);
      const [, word, count] = /^ℹ (tests|pass|fail|cancelled|skipped|todo) (\d+)$/.exec(text) ?? [];
      if (word) return onTotal(word, Number(count));
      const [, path, line] = (isInClosingList && /^test at (.+):(\d+):\d+$/.exec(text)) || [];
      if (path) {
        const file = collector.resolve(path);
        place = file ? { file, line: Number(line) } : {};
      }
      message.add(text.slice(2));
      printed.add(text);
    },
    finish: () => message.close(),
  };
}
