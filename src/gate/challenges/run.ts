// Runs challenges with the project's test check, in the gate's worktree, and works out what each one did.
import { denialKey, listTargets } from '../../model/denials.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Challenge, CommandRun, SuiteRun } from '../../model/proof.ts';
import type { Check } from '../../model/settings.ts';
import { minutesToMs } from '../../support/time.ts';
import { makeUnparsable } from '../change/breakage.ts';
import { resultFor } from '../checks/check-runner.ts';
import { commandRuns, didPass, failuresIn, passesIn } from '../checks/outcomes.ts';
import { runChecksOnCommit, withLogSuffix } from '../checks/run-checks.ts';
import type { CheckResult, CheckRun, GateEnvironment } from '../checks/types.ts';
import { findCheckFailures } from '../compare.ts';
import type { TestCase } from '../results/cases.ts';
import { howItEnded, testDetails, testLabel } from '../wording.ts';

/** One version of the code to run challenges on. */
export interface Trial {
  environment: GateEnvironment;
  check: Check;
  /** What the check did on the commit without any challenge. */
  suite: SuiteRun;
  tree: 'challenge' | 'base-challenge';
  commit: string;
  /** The commit may have these challenges already, so they need not add to the number of tests. */
  mayBeKept?: boolean;
  /** Every command that ran is added to this. */
  runs: CommandRun[];
}

export interface Outcome {
  /** A file that did not load is `unloaded`, and one that timed out is `hung`. What else shows nothing is `void`. */
  kind: 'passed' | 'failed' | 'unloaded' | 'hung' | 'void';
  tests: string[];
  /** Completes "The challenge …". */
  reason?: string;
  output?: string;
}

/** A challenge may take this much longer than three runs of the whole suite. */
const spareMs = 60_000;
const loadError =
  /\b(SyntaxError|ImportError|LoadError|Parse error|Cannot find (module|package))\b|No module named|in ES module scope|\(NameError\)/;

/** Returns an outcome for each challenge. They run together first, since they usually all pass. */
export async function runChallenges(
  trial: Trial,
  challenges: readonly Challenge[],
): Promise<Result<Outcome[]>> {
  const together = challenges.length > 1 ? await runWith(trial, challenges) : undefined;
  if (failed(together)) return together;
  const outcomes: Outcome[] = [];
  for (const challenge of challenges) {
    const outcome =
      (together && readShared(trial, together, challenge)) ?? (await runAlone(trial, challenge));
    if (failed(outcome)) return outcome;
    outcomes.push(outcome);
  }
  return outcomes;
}

async function runWith(trial: Trial, challenges: readonly Challenge[]): Promise<Result<CheckResult>> {
  const { environment, check, suite, tree, commit, runs } = trial;
  const edits = challenges.map(({ file, content }) => ({ path: file, text: content }));
  const overlay = await environment.repository.compose(commit, edits);
  if (failed(overlay)) return overlay;
  const limitMs = minutesToMs(environment.settings.limits.checkMinutes);
  const results = await runChecksOnCommit(withLogSuffix(environment, runs.length + 1), {
    tree,
    commit: overlay ?? commit,
    checks: [check],
    onlyFiles: edits.map(({ path }) => path),
    options: { timeoutMs: Math.min(limitMs, 3 * suite.durationMs + spareMs) },
  });
  if (failed(results)) return results;
  runs.push(...commandRuns(resultFor(results, check)));
  return resultFor(results, check);
}

const namesOf = (tests: readonly TestCase[]) => tests.map(({ name }) => name);

/** One challenge can make another fail, so on the commit a failure counts only when it ran alone. */
function readShared({ tree }: Trial, { run }: CheckResult, { file }: Challenge): Outcome | undefined {
  const [passes, failures] = [passesIn(run), failuresIn(run)].map((all) =>
    all.filter((each) => each.file === file),
  );
  if (run.ended !== 'exited' || run.faults.length > 0 || !passes || !failures) return undefined;
  if (failures.length > 0) return tree === 'challenge' ? undefined : { kind: 'failed', tests: [] };
  return passes.length > 0 && !run.isCutShort ? { kind: 'passed', tests: namesOf(passes) } : undefined;
}

async function runAlone(trial: Trial, challenge: Challenge): Promise<Result<Outcome>> {
  const result = await runWith(trial, [challenge]);
  if (failed(result)) return result;
  const failure = readFailure(trial, result, challenge);
  if (failure) return failure;

  const { run } = result;
  const known = new Set(trial.suite.passed.map(({ label }) => label));
  const isNew = (test: TestCase) => trial.suite.namesAll && !known.has(testLabel(test));
  const own = passesIn(run).filter((test) => (test.file ? test.file === challenge.file : isNew(test)));
  if (own.length > 0) return { kind: 'passed', tests: namesOf(own) };
  const notRun: Outcome = {
    kind: 'void',
    tests: [],
    reason: 'is not run by the test check, or skips its tests',
  };
  const { totals, namesAll, tests } = run.tests;
  const addsNothing =
    trial.tree === 'challenge' &&
    !trial.check.files &&
    !trial.mayBeKept &&
    totals?.passed === trial.suite.passedCount;
  if (totals && (totals.passed === 0 || addsNothing)) return notRun;
  if (namesAll && tests.every(({ file }) => file)) return notRun;
  // The runner does not say where its tests are from, so tflo sees whether it notices a broken file.
  const broken = { ...challenge, content: makeUnparsable(challenge.file, challenge.content) };
  const probe = await runWith({ ...trial, tree: 'base-challenge' }, [broken]);
  if (failed(probe)) return probe;
  return readFailure(trial, probe, broken) ? { kind: 'passed', tests: [] } : notRun;
}

/** Returns undefined if nothing failed that does not also fail without the challenge. */
function readFailure({ suite }: Trial, result: CheckResult, { file }: Challenge): Outcome | undefined {
  const { run, failing, flaky, errors, isFailing, isExplained } = findCheckFailures(result);
  const showsNothing = (reason: string, kind: Outcome['kind'] = 'void'): Outcome => ({
    kind,
    tests: [],
    reason,
    output: run.output,
  });
  if (run.ended === 'timeout') return showsNothing(howItEnded(run), 'hung');
  if (run.ended !== 'exited' || run.faults.length > 0) return showsNothing(howItEnded(run));
  const isNew = (test: TestCase) => test.file === file || !suite.failed.includes(testLabel(test));
  const mayBeOwn = (test: TestCase) => isNew(test) && (test.file ?? file) === file;
  const isUnnamedFlake = !didPass(result.run) && !isFailing && flaky.length === 0;
  if (isUnnamedFlake || flaky.some(mayBeOwn)) return showsNothing('is flaky: it failed once and passed once');
  const added = failing.filter(isNew);
  const isOnlyThreshold = run.missedThreshold && run.tests.totals?.failed === 0 && added.length === 0;
  if (!isFailing || isOnlyThreshold || (isExplained && added.length + errors.length === 0)) return undefined;
  if (result.isBlocked === true || didNotLoad(run, added) || errors.length > 0)
    return showsNothing('does not load or compile', 'unloaded');
  const denials = (run.denials ?? []).filter((each) => !suite.denied.includes(denialKey(each)));
  if (denials.length > 0) return showsNothing(`fails after the sandbox denied it ${listTargets(denials)}`);
  const passed = new Set(suite.passed.map(({ label }) => label));
  const own = added.filter((test) => mayBeOwn(test) && (test.file === file || !passed.has(testLabel(test))));
  if (added.length > 0 && own.length === 0)
    return showsNothing('makes other tests fail, and does not fail itself');
  if (added.length === 0 && ranNoTests(run)) return showsNothing('is not run by the test check');
  return {
    kind: 'failed',
    tests: namesOf(own),
    output: own.length > 0 ? testDetails(own, run).output : run.output,
  };
}

const didNotLoad = ({ output }: CheckRun, failures: readonly TestCase[]) =>
  failures.some(({ isLoadFailure }) => isLoadFailure) || (failures.length === 0 && loadError.test(output));

/** Many runners fail when they are given a file that has no test, or that their settings leave out. */
const ranNoTests = ({ tests: { totals }, output }: CheckRun) =>
  totals?.failed === 0 || /\bno tests? (files? )?(found|ran|were found)\b/i.test(output);
