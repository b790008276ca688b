// Reads mocha's console output. The `spec` reporter prints a tree of results, and every reporter prints the
// totals and the failures.
import { noTotals, separator, tidyName } from '../cases.ts';
import { Explanation, indentOf, type Lane, type Run, type RunnerReader } from '../lane.ts';
import type { TestCase } from '../types.ts';

const result = /^(?:[✔✓√]|(-)|(\d+)\)) (.*)$/;
const duration = / \(\d+ms\)$/;
/** Stack frames and the insides of logged objects are indented just as a suite's title is. */
const logged = /^(?:at .*(?:\d|\))|[\]}].?|.*[,{[]|['"]?[\w$-]+['"]?: (?:['"[{\d].*|true|false|null))$/;
const maxDepth = 50;

export function readMocha(lane: Lane): RunnerReader {
  const explanation = new Explanation(lane);
  let run: Run | undefined;
  let suites: string[] = [];
  let numbered = new Map<number, TestCase>();
  let ticks = 0;
  let hasDots = false;
  let previous = '';
  // pnpm leaves out blank lines when it adds a package prefix.
  const isAfterGap = () => previous === '' || lane.group !== '';
  /** Set once the totals have appeared: how many failures have been described, and the title being read. */
  let closing: { seen: number; title?: string[] } | undefined;

  function current(): Run {
    if (run?.state === 'open') return run;
    explanation.close();
    [numbered, ticks, closing] = [new Map<number, TestCase>(), 0, undefined];
    return (run = lane.begin({ isTentative: true }));
  }

  function onTree(body: string, depth: number): void {
    const [, dash, number, title] = result.exec(body) ?? [];
    if (title === undefined) {
      const canBeSuite = depth > 0 ? depth <= suites.length : isAfterGap() || suites.length === 0;
      if (canBeSuite && !logged.test(body)) suites.splice(depth, Infinity, body);
      return;
    }
    // A diff in a failure's message has lines that start with a dash.
    if (depth > suites.length || (dash && explanation.isOpen)) return;
    const status = dash ? 'skipped' : number ? 'failed' : 'passed';
    const into = current();
    if (number && Number(number) !== numbered.size + 1) return;
    const name = [...suites.slice(0, depth), title.replace(duration, '')].join(separator);
    const test = lane.add(into, { name, status });
    if (status === 'passed') ticks++;
    if (number && lane.affords(0)) numbered.set(Number(number), test);
  }

  function onPassing(claimed: number): void {
    // If a TAP run is still open, a test printed this line and then exited.
    if (lane.runs.at(-1)?.source === 'tap' && lane.runs.at(-1)?.state === 'open') return;
    const into = current();
    // A test can print this line too, so the count may not exceed the ticks that were seen.
    lane.end(into, { ...noTotals(), passed: ticks > 0 && !hasDots ? Math.min(claimed, ticks) : claimed });
    [closing, suites, hasDots] = [{ seen: 0 }, [], false];
  }

  function onClosing(text: string, ended: Run, state: NonNullable<typeof closing>): boolean {
    const [, count, word] = /^ {2}(\d+) (pending|failing)$/.exec(text) ?? [];
    if (word && ended.totals && state.seen === 0) {
      ended.totals[word === 'pending' ? 'skipped' : 'failed'] = Number(count);
      return true;
    }
    const heading = `  ${state.seen + 1}) `;
    if (state.seen < (ended.totals?.failed ?? 0) && text.startsWith(heading)) {
      state.seen++;
      state.title = [text.slice(heading.length)];
    } else if (state.title) state.title.push(text.trim());
    else {
      explanation.add(text.replace(/^ {1,6}/, ''));
      return false;
    }
    if (!text.endsWith(':') && text !== '' && state.title.length < maxDepth) return true;
    const name = state.title.filter(Boolean).join(separator).replace(/:$/, '');
    const test = numbered.get(state.seen) ?? lane.add(ended, { name, status: 'failed' });
    test.name = tidyName(lane.paths, name.replace(duration, ''));
    explanation.open(test);
    state.title = undefined;
    return true;
  }

  function read(text: string): void {
    if (text.startsWith('> ')) explanation.close();
    if (closing && run?.state === 'ended' && onClosing(text, run, closing)) return;
    if (!text.startsWith('  ')) return;
    const passing = isAfterGap() ? /^ {2}(\d+) passing \(\d+\w+\)$/.exec(text) : null;
    if (passing) return onPassing(Number(passing[1]));
    if (/^ {2}[․.,!]+$/.test(text) && text !== '  ...') hasDots = true;
    const depth = indentOf(text) / 2 - 1;
    if (Number.isInteger(depth) && depth < maxDepth) onTree(text.trimStart(), depth);
  }

  return {
    onLine(text, stream) {
      if (stream === 'stderr') return;
      // When a test writes without a line break, its tick appears further along the line.
      if (run?.state === 'open' && /^\S.* {2}[✔✓√] /.test(text)) ticks++;
      read(text);
      previous = text;
    },
    finish: () => explanation.close(),
  };
}
