// Reads pytest's console output, for checks that do not ask it for a JUnit report.
import { countWords, copyString, loadFailure, separator, statuses, type TestCase } from '../cases.ts';
import { Excerpt, type Reader, type TestRun } from '../collector.ts';

const statusWords = {
  passed: ['passed', 'xpassed', 'xpass'],
  failed: ['failed', 'error', 'errors'],
  skipped: ['skipped', 'xfailed', 'xfail'],
};
const totalsLine =
  /^(=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;
const verboseLine = /^([^\s:]+::.+?) (?:<- \S+ )?(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: |$)/;
const workerLine = /^\[gw\d+\] (?:\[[ \d%/]+\] )?([A-Z]+) (\S+::.+)$/;
/** A test's parameters may contain the dash that otherwise starts the message. */
const summaryLine = /^(FAILED|ERROR) ([^\s[][^[]*?(?:\[.*?\])?)(?: - (.*))?$/;

interface Session {
  run: TestRun;
  hasHeader: boolean;
  /** The title of the part of the report that is being read. */
  part: string;
  /** How many sessions are open that a test started, and whose output it captured. */
  innerCount: number;
  isInterrupted: boolean;
  /** Each traceback, by its title: the lines that give the error, and those that give a place. */
  tracebacks: Map<string, Excerpt>;
  traceback?: Excerpt;
}

export const readPytest: Reader = (collector) => {
  let session: Session | undefined;

  function begin(hasHeader: boolean): Session {
    const run = collector.begin({ isTentative: !hasHeader });
    return (session = {
      run,
      hasHeader,
      part: '',
      innerCount: 0,
      isInterrupted: false,
      tracebacks: new Map(),
    });
  }

  function add({ run }: Session, id: string, status: TestCase['status']): TestCase {
    const known = status === 'failed' ? run.failures.get(id) : undefined;
    if (known) return known;
    const [, path = id, names, parameters = ''] = /^(.*?)::([^[]*)(.*)$/.exec(id) ?? [];
    const file = collector.resolve(path);
    const name = names && names.replaceAll('::', separator) + parameters;
    const test = name ? { name, group: file ?? path, file, status } : loadFailure(path, file);
    return collector.add(run, test, id);
  }

  /** Gives each failure its traceback. Options such as `-rs` leave the tracebacks as the only list of failures. */
  function explainAll(open: Session): void {
    const titleOf = (test: TestCase) =>
      test.name.replace(/^[^[]*/, (names) => names.replaceAll(separator, '.'));
    const byTitle = new Map<string, TestCase>();
    for (const [id, test] of open.run.failures) byTitle.set(test.isLoadFailure ? id : titleOf(test), test);
    for (const [title, excerpt] of open.tracebacks) {
      const text = excerpt.take();
      const path = /^(\S+\.py):\d+:/m.exec(text)?.[1] ?? '';
      const names = title.replace(/^[^[]*/, (dotted) => dotted.replaceAll('.', '::'));
      const id = title.endsWith('.py') ? title : `${path}::${names}`;
      const test = byTitle.size === 0 ? add(open, id, 'failed') : byTitle.get(title);
      if (test) collector.setMessage(test, text);
    }
    open.tracebacks.clear();
  }

  function onTraceback(open: Session, text: string): void {
    const title = /^_+ (?:ERROR (?:collecting|at \w+ of) )?([^_ ].*) _+$/.exec(text)?.[1];
    if (title && !open.tracebacks.has(title) && collector.canKeepPendingText()) {
      open.tracebacks.set(copyString(title), (open.traceback = new Excerpt()));
    } else if (title || text.startsWith('---')) open.traceback = undefined;
    else if (text.startsWith('E ')) open.traceback?.add(text.slice(1).trim());
    else if (collector.resolve(/^(\S+\.py):\d+:/.exec(text)?.[1] ?? '')) open.traceback?.add(text);
  }

  function onBody(open: Session, text: string): void {
    if (/^!+ (?:Interrupted|KeyboardInterrupt|_pytest\.outcomes\.Exit)/.test(text)) open.isInterrupted = true;
    else if (open.part === 'FAILURES' || open.part === 'ERRORS') onTraceback(open, text);
    else if (open.part === 'short test summary info') {
      const [, , id, message] = summaryLine.exec(text) ?? [];
      const test = id && add(open, id, 'failed');
      if (test && message && open.tracebacks.size === 0) collector.setMessage(test, message);
    } else if (open.part === '') {
      const folder = /^rootdir: ([^,]+)/.exec(text)?.[1];
      if (folder && collector.paths.relative(folder) !== '.') collector.hint = { ...collector.hint, folder };
      const [verbose, worker] = [verboseLine.exec(text), workerLine.exec(text)];
      const [id, outcome = ''] = [verbose?.[1] ?? worker?.[2], verbose?.[2] ?? worker?.[1]];
      const status = statuses.find((each) => statusWords[each].includes(outcome.toLowerCase()));
      if (id && status) add(open, id, status);
    }
  }

  function close(open: Session, counts: string): void {
    explainAll(open);
    const totals = countWords(counts, statusWords);
    totals.failed = Math.max(0, totals.failed - open.run.tests.filter((test) => test.isLoadFailure).length);
    collector.end(open.run, open.isInterrupted ? undefined : totals);
    session = undefined;
  }

  return {
    onLine(text, stream) {
      const conftest = /^ImportError while loading conftest '(.+)'\.$/.exec(text)?.[1];
      const failure = conftest && loadFailure('conftest.py', collector.resolve(conftest));
      if (failure) collector.setMessage(collector.add(collector.begin(), failure), text);
      if (stream === 'stderr') return;
      if (session?.run.state === 'dropped') session = undefined;
      const [, divider, counts] = totalsLine.exec(text) ?? [];
      const part = counts ? undefined : /^=+ (.+) =+$/.exec(text)?.[1];
      if (part === 'test session starts') {
        if (session && (session.hasHeader || session.part !== '')) session.innerCount++;
        else begin(true);
      } else if (session && session.innerCount > 0) session.innerCount -= counts ? 1 : 0;
      else if (counts && /passed|failed|error|skipped|deselected|no tests/.test(counts)) {
        if (divider ?? !session?.hasHeader) close(session ?? begin(false), counts);
      } else if (part && (session ?? /^(?:ERRORS|FAILURES|short test summary info)$/.test(part))) {
        (session ?? begin(false)).part = part;
      } else if (session) onBody(session, text);
      else if (/^[.FEsxX]+ +\[ *\d+%\]$/.test(text)) begin(false);
    },
    finish: () => session && explainAll(session),
  };
};
