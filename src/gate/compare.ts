// Works out what failed in a check, and which of those failures are new compared with another run.
import type { TestOrigins } from './change/test-origins.ts';
import { didPass, failuresIn } from './checks/outcomes.ts';
import type { CheckResult, CheckRun } from './checks/types.ts';
import { maxMessageLength, type Diagnostic, type TestCase } from './results/cases.ts';
import { findMissingName } from './results/phrases.ts';

const maxMessagesRead = 200;

type FollowRename = TestOrigins['followRename'];

/** Identifies a test across commits, even if its file was renamed. */
export const testKey = (test: TestCase, followRename: FollowRename) =>
  `${followRename(test.group)}\0${test.name}`;

/** Returns a function that says whether a test is one of `tests`. */
export function among(tests: readonly TestCase[], followRename: FollowRename): (test: TestCase) => boolean {
  const keys = new Set(tests.map((test) => testKey(test, followRename)));
  return (test) => keys.has(testKey(test, followRename));
}

/** Removes one of `items` for each of `others` with the same key. Keys may repeat, so they are counted. */
export function subtractByKey<T>(items: readonly T[], others: readonly T[], key: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const other of others) counts.set(key(other), (counts.get(key(other)) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(key(item)) ?? 0;
    counts.set(key(item), left - 1);
    return left <= 0;
  });
}

/** Removes from `items` the objects that are in `others`, compared by identity. */
export function except<T>(items: readonly T[], others: readonly T[]): T[] {
  const left = new Set(others);
  return items.filter((item) => !left.has(item));
}

export interface CheckFailures {
  /** The last run, which is the one to show and to count from. */
  run: CheckRun;
  isFailing: boolean;
  /** Tests that failed every time, and those that failed only once. */
  failing: TestCase[];
  flaky: TestCase[];
  errors: Diagnostic[];
  /** Whether `failing` and `errors` fully explain why the check fails. */
  isExplained: boolean;
}

export function findCheckFailures({ run, repeat }: CheckResult): CheckFailures {
  const last = repeat ?? run;
  const key = (test: TestCase) => testKey(test, (path) => path);
  const [first, second] = [failuresIn(run), failuresIn(last)];
  const namesItsFailures = (each: CheckRun) =>
    failuresIn(each).length > 0 && failuresIn(each).length >= (each.tests.totals?.failed ?? 0);
  // A run that crashed names only some of its failures, so it cannot show that a test is flaky.
  const areComparable = [run, last].every(
    (each) => didPass(each) || (namesItsFailures(each) && each.tests.totals !== undefined),
  );
  const failedOnce = [...subtractByKey(first, second, key), ...subtractByKey(second, first, key)];
  const flaky = didPass(last) ? first : areComparable ? failedOnce : [];
  const failing = except(second, flaky);
  const errors = second.length > 0 || didPass(last) ? [] : errorsIn(last);
  const endedNormally = last.ended === 'exited' && last.faults.length === 0;
  const isOnlyFlaky = endedNormally && second.length > 0 && failing.length === 0;
  const isExplained = endedNormally && (namesItsFailures(last) || errors.length > 0);
  return { run: last, isFailing: !didPass(last) && !isOnlyFlaky, failing, flaky, errors, isExplained };
}

/** Warnings count only if a failing linter reports nothing else. */
function errorsIn({ diagnostics }: CheckRun): Diagnostic[] {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  return errors.length > 0 ? errors : diagnostics;
}

/** Returns the failures and errors that `now` has and `before` does not. */
export function findNewFailures(before: CheckFailures, now: CheckFailures, followRename: FollowRename) {
  const known = [...before.failing, ...before.flaky];
  const errorKey = ({ file, message }: Diagnostic) => `${followRename(file)}\0${message}`;
  return {
    failing: subtractByKey(now.failing, known, (test) => testKey(test, followRename)),
    errors: subtractByKey(now.errors, before.run.diagnostics, errorKey),
  };
}

/** If a failure is about a missing file or module, returns the words that complete "cannot find …". */
export function findMissingFile({ run, failing, errors }: CheckFailures): string | undefined {
  // Passing tests print such words too, so the whole output is searched only if the messages say too little.
  const lacksDetail = ({ message, isLoadFailure }: TestCase) =>
    isLoadFailure === true || !message || message.length >= maxMessageLength;
  const saysLittle = failing.length + errors.length === 0 || failing.some(lacksDetail);
  const texts = [...failing, ...errors].slice(0, maxMessagesRead).map(({ message }) => message ?? '');
  return findMissingName([...texts, saysLittle ? run.output : ''].join('\n'));
}
