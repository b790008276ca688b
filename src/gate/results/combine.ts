import { noTotals, tally } from './cases.ts';
import type { Run } from './lane.ts';
import type { TestResults } from './types.ts';

const statuses = ['passed', 'failed', 'skipped'] as const;

/** Adds up the test runs in one output. If any of them did not finish, the result has no totals. */
export function combine(all: readonly Run[]): TestResults {
  const certain = all.filter((run) => !run.isTentative);
  // Any program may print a tick or a numbered list, but few print a TAP line by accident.
  const runs = certain.length > 0 ? certain : all.filter((run) => run.source === 'tap');
  const tests = runs.flatMap((run) => run.tests);
  const isWhole = runs.length > 0 && runs.every((run) => run.totals);
  const isTap = runs.length > 0 && runs.every((run) => run.source === 'tap');
  if (!isWhole) {
    const hasNothing = tests.length === 0 && !isTap;
    return { source: hasNothing ? 'exit-code' : isTap ? 'tap' : 'totals', tests, namesAll: false };
  }
  const totals = noTotals();
  for (const run of runs) for (const status of statuses) totals[status] += run.totals?.[status] ?? 0;
  return { source: isTap ? 'tap' : 'totals', totals, tests, namesAll: runs.every(namesAddUp) };
}

function namesAddUp(run: Run): boolean {
  const named = tally(run.tests);
  return statuses.every((status) => named[status] === run.totals?.[status]);
}
