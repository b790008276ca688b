// What went wrong in a trial, and how much of that the base has too. Pure.
import type { Origins } from './change/origins.ts';
import { isGreen } from './checks/outcomes.ts';
import type { Run, CheckResult } from './checks/types.ts';
import { maxMessageLength } from './results/cases.ts';
import { missingIn } from './results/missing.ts';
import type { Diagnostic, TestCase } from './results/types.ts';

const maxMessagesRead = 200;

export type Follow = Origins['follow'];

export const keyOf = (test: TestCase, follow: Follow) => `${follow(test.group)}\0${test.name}`;

/** `items` without one for each of `others` that has its key. Names repeat, so they are counted. */
export function without<T>(items: readonly T[], others: readonly T[], key: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const other of others) counts.set(key(other), (counts.get(key(other)) ?? 0) + 1);
  return items.filter((item) => {
    const left = counts.get(key(item)) ?? 0;
    counts.set(key(item), left - 1);
    return left <= 0;
  });
}

/** `items` without the very objects in `others`. */
export function except<T>(items: readonly T[], others: readonly T[]): T[] {
  const left = new Set(others);
  return items.filter((item) => !left.has(item));
}

export function failuresIn({ tests }: Run): TestCase[] {
  return tests.tests.filter(({ status }) => status === 'failed');
}

export interface Trouble {
  /** The run to show, and to count from. */
  run: Run;
  isRed: boolean;
  /** Tests that failed every time, and those that failed only once. */
  failing: TestCase[];
  flaky: TestCase[];
  errors: Diagnostic[];
  /** Whether `failing` and `errors` are the whole reason that it is red. */
  isExplained: boolean;
}

export function troubleOf({ run, repeat }: CheckResult): Trouble {
  const last = repeat ?? run;
  const key = (test: TestCase) => keyOf(test, (path) => path);
  const [first, second] = [failuresIn(run), failuresIn(last)];
  const namesItsFailures = (each: Run) =>
    failuresIn(each).length > 0 && failuresIn(each).length >= (each.tests.totals?.failed ?? 0);
  // A run that crashed names few of its failures, so their absence from it shows nothing.
  const areComparable = [run, last].every(
    (each) => isGreen(each) || (namesItsFailures(each) && each.tests.totals !== undefined),
  );
  const flaky = isGreen(last)
    ? first
    : areComparable
      ? [...without(first, second, key), ...without(second, first, key)]
      : [];
  const failing = except(second, flaky);
  const errors = second.length > 0 || isGreen(last) ? [] : errorsIn(last);
  const isClean = last.ended === 'exited' && last.faults.length === 0;
  const isOnlyFlaky = isClean && second.length > 0 && failing.length === 0;
  return {
    run: last,
    isRed: !isGreen(last) && !isOnlyFlaky,
    failing,
    flaky,
    errors,
    isExplained: isClean && (namesItsFailures(last) || errors.length > 0),
  };
}

/** Warnings matter only where they are all that a failing linter has to say. */
function errorsIn({ diagnostics }: Run): Diagnostic[] {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  return errors.length > 0 ? errors : diagnostics;
}

/** What `now` has and `before` has not. */
export function newSince(before: Trouble, now: Trouble, follow: Follow): Pick<Trouble, 'failing' | 'errors'> {
  return {
    failing: without(now.failing, [...before.failing, ...before.flaky], (test) => keyOf(test, follow)),
    errors: without(now.errors, before.run.diagnostics, ({ file, message }) => `${follow(file)}\0${message}`),
  };
}

/** What these failures could not find, if that is why any of them failed. It completes "cannot find …". */
export function missingFor({
  run,
  failing,
  errors,
}: Pick<Trouble, 'run' | 'failing' | 'errors'>): string | undefined {
  // Passing tests print such words too, so the whole output is read only where a failure's own may be lost.
  const saysLittle =
    failing.length + errors.length === 0 ||
    failing.some(
      ({ message, isLoadFailure }) =>
        isLoadFailure === true || !message || message.length >= maxMessageLength,
    );
  const texts = [...failing, ...errors].slice(0, maxMessagesRead).map(({ message }) => message ?? '');
  return missingIn([...texts, saysLittle ? run.output : ''].join('\n'));
}
