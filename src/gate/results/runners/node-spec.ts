// Reads node:test's `spec` reporter: a tree of results, the totals, and then the failures with their files.
import { copyString, loadFailure, noTotals, separator, statuses, type TestCase } from '../cases.ts';
import { RecentLines, RunTracker, type Reader } from '../collector.ts';
import { isFilePlaceholder } from '../paths.ts';

const resultLine = /^((?: {2}){0,50})([▶✔✖﹣⚠]) (.*)$/;
const ending = / \([\d.]+ms\)( # .*)?$|( # (?:SKIP|TODO))$/;
const statusWords = { passed: ['pass'], failed: ['fail', 'cancelled'], skipped: ['skipped', 'todo'] };

export const readNodeSpec: Reader = (collector) => {
  const printed = new RecentLines();
  let suites: { name: string; failedBefore: number }[] = [];
  let totals = noTotals();
  /** The failed tests by their names without suites, in order, for matching with the list at the end. */
  let failures = new Map<string, TestCase[]>();
  let failedCount = 0;
  let isInClosingList = false;
  let location: Partial<TestCase> = {};
  const runs = new RunTracker(collector, () => {
    [suites, totals, failures, isInClosingList] = [[], noTotals(), new Map<string, TestCase[]>(), false];
  });

  function onResult(depth: number, mark: string, name: string, isSkipped: boolean): void {
    const run = runs.open();
    const endedSuite = suites[depth]?.name === name ? suites[depth] : undefined;
    suites.splice(depth);
    const status = isSkipped || mark === '﹣' ? 'skipped' : mark === '✖' ? 'failed' : 'passed';
    const before = printed.take();
    if (endedSuite && (status !== 'failed' || failedCount > endedSuite.failedBefore)) return;
    if (!endedSuite && depth === 0 && isFilePlaceholder(collector.paths, name, collector.hint)) {
      totals[status]--;
      const failure = loadFailure(collector.paths.relative(name), collector.resolve(name));
      if (status === 'failed') collector.setMessage(runs.add(failure), before);
      return;
    }
    const fullName = [...suites.map((suite) => suite.name), name].join(separator);
    const test = collector.add(run, { name: fullName, status });
    if (status !== 'failed' || !collector.canKeepName(name.length)) return;
    failedCount++;
    const sameName = failures.get(name);
    if (sameName) sameName.push(test);
    else failures.set(copyString(name), [test]);
  }

  function onEntry(depth: number, mark: string, rest: string): void {
    const end = ending.exec(rest);
    const name = rest.slice(0, end?.index);
    if (isInClosingList && (mark === '✖' || depth > 0)) {
      if (depth > 0) return runs.addToMessage(rest);
      const test = failures.get(name)?.shift();
      runs.beginMessage(...(test ? [Object.assign(test, location)] : []));
    } else if (depth > 0 && !runs.isOpen()) return;
    else if (mark === '▶' && !end) {
      runs.open();
      suites.splice(depth, Infinity, { name, failedBefore: failedCount });
    } else if (end || mark === '✖') onResult(depth, mark, name, Boolean(end?.[1] ?? end?.[2]));
  }

  function onTotal(word: string, count: number): void {
    const run = runs.open();
    for (const status of statuses) if (statusWords[status].includes(word)) totals[status] += count;
    if (word === 'todo') collector.end(run, totals);
  }

  return {
    onLine(text, stream) {
      if (stream === 'stderr') return;
      if (/^\S/.test(text)) runs.endMessage();
      if (text === '✖ failing tests:') return void (isInClosingList = true);
      const [, indent = '', mark, rest = ''] = resultLine.exec(text) ?? [];
      // eslint's closing line starts with the same mark.
      if (mark && !/^\d+ problems? \(/.test(rest)) return onEntry(indent.length / 2, mark, rest);
      const [, word, count] = /^ℹ (tests|pass|fail|cancelled|skipped|todo) (\d+)$/.exec(text) ?? [];
      if (word) return onTotal(word, Number(count));
      const [, path, line] = (isInClosingList && /^test at (.+):(\d+):\d+$/.exec(text)) || [];
      if (path) {
        const file = collector.resolve(path);
        location = file ? { file, line: Number(line) } : {};
      }
      runs.addToMessage(text.slice(2));
      printed.add(text);
    },
    finish: runs.endMessage,
  };
};
