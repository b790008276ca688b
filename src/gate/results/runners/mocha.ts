// Reads mocha's console output. The `spec` reporter prints a tree of results, and every reporter prints the
// totals and the failures.
import { loadFailure, separator, cleanText } from '../cases.ts';
import { Excerpt, indentOf, RecentLines, RunTracker } from '../collector.ts';
import type { Reader, Stream, TestRun } from '../collector.ts';
import { looksLikeTestFile } from '../paths.ts';
import { packageFromBanner } from '../prefixes.ts';

const resultLine = /^(?:[✔✓√]|(-)|(\d+)\)) (.*)$/;
const duration = / \(\d+ms\)$/;
/** Stack frames and the insides of logged objects are indented just as a suite's title is. */
const loggedText = /^(?:at .*(?:\d|\))|[\]}].?|.*[,{[]|['"]?[\w$-]+['"]?: (?:['"[{\d].*|true|false|null))$/;
const maxDepth = 50;

export const readMocha: Reader = (collector) => {
  let suites: string[] = [];
  let ticks = 0;
  let hasDots = false;
  let previous = '';
  // pnpm leaves out blank lines when it adds a package prefix.
  const isAfterGap = () => previous === '' || collector.group !== '';
  /** Set once the totals have appeared: how many failures have been described, and the title being read. */
  let epilogue: { seen: number; title?: string[] } | undefined;
  const runs: RunTracker = new RunTracker(collector, () => {
    runs.endMessage();
    [ticks, epilogue] = [0, undefined];
  });

  function onResultLine(body: string, depth: number): void {
    const [, dash, number, title] = resultLine.exec(body) ?? [];
    if (title === undefined) {
      const canBeSuite = depth > 0 ? depth <= suites.length : isAfterGap() || suites.length === 0;
      if (canBeSuite && !loggedText.test(body)) suites.splice(depth, Infinity, body);
      return;
    }
    // A diff in a failure's message has lines that start with a dash.
    if (depth > suites.length || (dash && runs.isInMessage())) return;
    const status = dash ? 'skipped' : number ? 'failed' : 'passed';
    const { failures } = runs.open();
    if (number && Number(number) !== failures.size + 1) return;
    const name = [...suites.slice(0, depth), title.replace(duration, '')].join(separator);
    runs.add({ name, status }, number);
    if (status === 'passed') ticks++;
  }

  function onPassing(claimed: number): void {
    // If a TAP run is still open, a test printed this line and then exited.
    if (collector.runs.at(-1)?.source === 'tap' && collector.runs.at(-1)?.state === 'open') return;
    const run = runs.open();
    // A test can print this line too, so the count may not exceed the ticks that were seen.
    const passed = ticks > 0 && !hasDots ? Math.min(claimed, ticks) : claimed;
    collector.end(run, { passed, failed: 0, skipped: 0 });
    [epilogue, suites, hasDots] = [{ seen: 0 }, [], false];
  }

  function onEpilogue(text: string, ended: TestRun, state: NonNullable<typeof epilogue>): boolean {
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
      runs.addToMessage(text.replace(/^ {1,6}/, ''));
      return false;
    }
    if (!text.endsWith(':') && text !== '' && state.title.length < maxDepth) return true;
    const name = state.title.filter(Boolean).join(separator).replace(/:$/, '');
    const test = ended.failures.get(String(state.seen)) ?? collector.add(ended, { name, status: 'failed' });
    test.name = cleanText(collector.paths, name.replace(duration, ''));
    runs.beginMessage(test);
    state.title = undefined;
    return true;
  }

  function read(text: string): void {
    if (text.startsWith('> ')) runs.endMessage();
    if (epilogue && runs.run?.state === 'ended' && onEpilogue(text, runs.run, epilogue)) return;
    if (!text.startsWith('  ')) return;
    const passing = isAfterGap() ? /^ {2}(\d+) passing \(\d+\w+\)$/.exec(text) : null;
    if (passing) return onPassing(Number(passing[1]));
    if (/^ {2}[․.,!]+$/.test(text) && text !== '  ...') hasDots = true;
    const depth = indentOf(text) / 2 - 1;
    if (Number.isInteger(depth) && depth < maxDepth) onResultLine(text.trimStart(), depth);
  }

  return {
    onLine(text, stream) {
      if (stream === 'stderr') return;
      // When a test writes without a line break, its tick appears further along the line.
      if (runs.isOpen() && /^\S.* {2}[✔✓√] /.test(text)) ticks++;
      read(text);
      previous = text;
    },
    finish: runs.endMessage,
  };
};

/** Before 10.5, mocha prints no heading for a crash. Only the stack frames that load files show it. */
const loadingFrame =
  /^ +at .*(?:loadFiles|formattedImport|requireOrImport|handleRequires).*[\\/]mocha[\\/]lib[\\/]/;

/** mocha stops at the first file that does not load, and prints the error without any totals. */
export const readMochaCrash: Reader = (collector) => {
  const recent = new RecentLines();
  const error = new Excerpt();
  let crash: { run: TestRun; stream: Stream } | undefined;

  function close(): void {
    if (!crash) return;
    const text = error.take();
    // A module may log a stack as it loads. If the tests then ran, nothing crashed.
    crash.run.isTentative = collector.runs.at(-1) !== crash.run && collector.runs.at(-1)?.state === 'ended';
    const files = collector.paths.mentioned(text, collector.hint).map(({ file }) => file);
    const failure = loadFailure('The test files', files.findLast(looksLikeTestFile));
    collector.setMessage(collector.add(crash.run, failure), text);
    crash = undefined;
  }

  return {
    onLine(text, stream) {
      if (crash && (crash.run.state === 'dropped' || packageFromBanner(text))) close();
      if (crash) return void (stream === crash.stream && error.add(text));
      const heading = /^.{0,3}Exception during run: (.*)$/.exec(text);
      if (heading || (stream === 'stderr' && loadingFrame.test(text))) {
        crash = { run: collector.begin(), stream };
        error.add(heading?.[1] ?? recent.take());
      } else if (stream === 'stderr') recent.add(text);
    },
    finish: close,
  };
};
