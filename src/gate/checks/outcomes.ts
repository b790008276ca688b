// Says whether a command passed, and describes its runs for the proof.
import { failure, type Failure } from '../../model/failure.ts';
import type { CommandRun } from '../../model/proof.ts';
import type { CheckResult, CheckRun, Tree } from './types.ts';

/** Describes each version of the files that a check can run on. */
export const treeNames: Record<Tree, string> = {
  commit: 'the commit',
  base: 'the base',
  'base-tests': "the commit with the base's tests",
  'new-tests': "the base with the commit's tests",
  broken: 'a copy with its source broken on purpose',
  challenge: 'the commit with a challenge',
  'base-challenge': 'the base with a challenge',
};

/** The exit code is not enough: a run also fails if it reports a failed test or has `faults` (reasons to distrust it). */
export function didPass(run: CheckRun): boolean {
  const { ended, exitCode, tests, faults } = run;
  const hasFailure = failuresIn(run).length > 0 || Boolean(tests.totals?.failed);
  return ended === 'exited' && exitCode === 0 && faults.length === 0 && !hasFailure;
}

/** Lists each run of these checks once, in the form that the proof stores. */
export function commandRuns(...results: (CheckResult | undefined)[]): CommandRun[] {
  const runs = new Set(results.flatMap((result) => (result ? [result.run, lastRun(result)] : [])));
  return [...runs].map(({ name, command, tree, exitCode, durationMs, tests, isCached }) => {
    return { name, command, on: treeNames[tree], exitCode, durationMs, counts: tests.totals, isCached };
  });
}

/** A command that cannot start says nothing about the change, so this is a `Failure` and costs no attempt. */
export function notStarted(name: string, reason: string): Failure {
  const fix = 'Check that this machine has a working shell.';
  return failure('missing', `"${name}" could not be started: ${reason}`, fix);
}

/** The run whose outcome counts, which is the repeat if there was one. */
export const lastRun = ({ run, repeat }: CheckResult) => repeat ?? run;

export const passedCount = (run: CheckRun) => run.tests.totals?.passed ?? 0;
export const passesIn = ({ tests }: CheckRun) => tests.tests.filter(({ status }) => status === 'passed');
export const failuresIn = ({ tests }: CheckRun) => tests.tests.filter(({ status }) => status === 'failed');
