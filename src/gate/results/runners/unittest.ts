// Reads the output of Python's unittest, and of Django's runner, which is built on it.
import { loadFailure, separator, type Status, type TestCase } from '../cases.ts';
import { RunTracker, type Reader } from '../collector.ts';
import { resolveDotted } from '../paths.ts';

export const readUnittest: Reader = (collector) => {
  let ranCount: number | undefined;
  let isAfterDivider = false;
  let last: TestCase | undefined;
  /** Each subtest that fails has a heading and a count of its own, though its test ran once. */
  let repeatCount = 0;
  const runs = new RunTracker(collector, () => ([last, repeatCount] = [undefined, 0]));

  function toTestCase(method: string, className: string, status: Status): TestCase {
    if (className.includes('loader._FailedTest'))
      return loadFailure(method, resolveDotted(collector.paths, method, collector.hint)?.file);
    const dotted = className.endsWith(`.${method}`) ? className.slice(0, -method.length - 1) : className;
    const { file, rest = [] } = resolveDotted(collector.paths, dotted, collector.hint) ?? {};
    return { name: [...rest, method].join(separator), group: file ?? dotted, file, status };
  }

  function onFailure(method: string, className: string): void {
    const run = runs.open();
    const test = toTestCase(method, className, 'failed');
    if (last?.name === test.name && last.group === test.group) repeatCount++;
    else runs.beginMessage((last = collector.add(run, test)));
  }

  function close(ran: number, counts: string): void {
    const run = runs.open();
    const count = (word: string) => Number(new RegExp(`(?:^|, )${word}=(\\d+)`).exec(counts)?.[1] ?? 0);
    const failureCount = count('failures') + count('errors') + count('unexpected successes') - repeatCount;
    const skipped = count('skipped') + count('expected failures');
    const failed = Math.max(0, failureCount - run.tests.filter((test) => test.isLoadFailure).length);
    collector.end(run, { passed: Math.max(0, ran - failureCount - skipped), failed, skipped });
  }

  return {
    onLine(text) {
      const [, method, className] =
        (isAfterDivider && /^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)/.exec(text)) || [];
      isAfterDivider = text === '='.repeat(70);
      if (method && className) return onFailure(method, className);
      const [, listed, listedClass, outcome] =
        /^(\w+) \(([\w.]+)\) \.\.\. (ok$|skipped|expected failure)/.exec(text) ?? [];
      if (listed && listedClass)
        runs.add(toTestCase(listed, listedClass, outcome === 'ok' ? 'passed' : 'skipped'));
      const ran = /^Ran (\d+) tests? in [\d.]+s$/.exec(text);
      const verdict = ranCount !== undefined && /^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$/.exec(text);
      if (verdict) close(ranCount ?? 0, verdict[1] ?? '');
      if (ran ?? verdict) ranCount = ran ? Number(ran[1]) : undefined;
      if (ran ?? isAfterDivider) runs.endMessage();
      else if (!text.startsWith('-----')) runs.addToMessage(text);
    },
    finish: runs.endMessage,
  };
};
