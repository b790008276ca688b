// Reads the output of minitest and test-unit, which have no report of their own. With `-v`, both name every test.
import { countWords, type Status, type TestCase } from '../cases.ts';
import { RunTracker, type Reader } from '../collector.ts';

const statusOf = (mark: string): Status =>
  mark === '.' ? 'passed' : 'FE'.includes(mark) ? 'failed' : 'skipped';

function totalsOf(line: string) {
  const { failed, skipped } = countWords(line, {
    passed: [],
    failed: ['failures', 'errors'],
    skipped: ['skips', 'pendings', 'omissions'],
  });
  return { passed: Math.max(0, parseInt(line) - failed - skipped), failed, skipped };
}

export const readMinitest: Reader = (collector) => {
  const tracker = new RunTracker(collector);
  /** What a test prints comes between its name and its result. */
  let running: string | undefined;
  let isAfterHeading = false;
  const fail = (name: string) =>
    tracker.open().failures.get(name) ?? tracker.add({ name, status: 'failed' }, name);
  return {
    onLine(text, stream) {
      if (stream === 'stderr') return;
      if (/^Run options:.* --seed \d+/.test(text)) tracker.open();
      if (/^\d+ runs, \d+ assertions, \d+ failures, \d+ errors, \d+ skips$/.test(text)) {
        tracker.endMessage();
        return tracker.end(totalsOf(text));
      }
      if (!tracker.isOpen()) return;
      const wasAfterHeading = isAfterHeading;
      isAfterHeading = /^(?: *\d+\) )?(?:Failure|Error):$/.test(text);
      if (isAfterHeading || /^ *\d+\) Skipped:$/.test(text)) return tracker.endMessage();
      const [, failure, place = ''] = (wasAfterHeading && /^(.+#.+?)(?: \[(.+:\d+)\])?:$/.exec(text)) || [];
      if (failure !== undefined) {
        tracker.beginMessage(fail(failure));
        return tracker.addToMessage(place);
      }
      running = /^(\S.*?#test_.*?) =(?: [\d.]+ s = .$| |$)/.exec(text)?.[1] ?? running;
      const mark = /[\d.]+ s = ([.FES])$/.exec(text)?.[1];
      if (mark === undefined || running === undefined) return tracker.addToMessage(text);
      tracker.endMessage();
      tracker.add({ name: running, status: statusOf(mark) }, running);
      running = undefined;
    },
    finish: tracker.endMessage,
  };
};

export const readTestUnit: Reader = (collector) => {
  const tracker = new RunTracker(collector);
  /** The names of the test case and of those around it, by their depth. */
  let suites: string[] = [];
  let running: string | undefined;
  let last: TestCase | undefined;
  let isInDetails = false;

  function onDetails(text: string): void {
    const [, method, suite = ''] = /^(?:Failure|Error): (.+?)\(([^()]+)\)(?::.*)?$/.exec(text) ?? [];
    // Without `-v`, this line is the first to name the test.
    if (method !== undefined && !tracker.isInMessage())
      tracker.beginMessage(last ?? tracker.add({ name: `${suite}#${method}`, status: 'failed' }));
    tracker.addToMessage(text);
  }

  return {
    onLine(text, stream) {
      if (stream === 'stderr') return;
      if (/^Loaded suite \S/.test(text)) tracker.open();
      if (/^\d+ tests, \d+ assertions, \d+ failures, \d+ errors, \d+ pendings, \d+ omissions/.test(text))
        return tracker.end(totalsOf(text));
      if (!tracker.isOpen()) return;
      if (/^={40,}$/.test(text)) {
        isInDetails = !isInDetails;
        return tracker.endMessage();
      }
      if (isInDetails) return onDetails(text);
      const [, indent = '', name, rest] = /^((?: {2})*)(\S.*?):(\t.*)?$/.exec(text) ?? [];
      if (name !== undefined && rest === undefined && running === undefined)
        suites = [...suites.slice(0, indent.length / 2), name];
      if (name !== undefined && rest !== undefined)
        running = `${suites.slice(0, indent.length / 2).join('::')}#${name}`;
      const mark = /(?:^|\t)([FEPO])$|(\.): \([\d.]+\)$/.exec(text);
      if (!mark || running === undefined) return;
      last = tracker.add({ name: running, status: statusOf(mark[1] ?? '.') });
      running = undefined;
    },
    finish: tracker.endMessage,
  };
};
