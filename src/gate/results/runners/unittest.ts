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

  function describe(method: string, owner: string, status: Status): TestCase {
    if (owner.includes('loader._FailedTest'))
      return loadFailure(method, resolveDotted(collector.paths, method, collector.hint)?.file);
    const dotted = owner.endsWith(`.${method}`) ? owner.slice(0, -method.length - 1) : owner;
    const { file, rest = [] } = resolveDotted(collector.paths, dotted, collector.hint) ?? {};
    return { name: [...rest, method].join(separator), group: file ?? dotted, file, status };
  }

  function onFailure(method: string, owner: string): void {
    const into = runs.open();
    const test = describe(method, owner, 'failed');
    if (last?.name === test.name && last.group === test.group) repeatCount++;
    else runs.beginMessage((last = collector.add(into, test)));
  }

  function close(ran: number, counts: string): void {
    const into = runs.open();
    const count = (word: string) => Number(new RegExp(`(?:^|, )${word}=(\\d+)`).exec(counts)?.[1] ?? 0);
    const bad = count('failures') + count('errors') + count('unexpected successes') - repeatCount;
    const skipped = count('skipped') + count('expected failures');
    const failed = Math.max(0, bad - into.tests.filter((test) => test.isLoadFailure).length);
    collector.end(into, { passed: Math.max(0, ran - bad - skipped), failed, skipped });
  }

  return {
    onLine(text) {
      const [, method, owner] = (isAfterDivider && /^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)/.exec(text)) || [];
      isAfterDivider = text === '='.repeat(70);
      if (method && owner) return onFailure(method, owner);
      const [, listed, home, outcome] =
        /^(\w+) \(([\w.]+)\) \.\.\. (ok$|skipped|expected failure)/.exec(text) ?? [];
      if (listed && home) runs.add(describe(listed, home, outcome === 'ok' ? 'passed' : 'skipped'));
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
