// The `checks` rule requires the project's checks to pass on the commit. Failures that the base has too, and
// old flaky tests, are reported but do not block. A finding is undecided if tflo cannot tell whether the
// change caused it.
import { failed } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import { checksOf } from '../../model/settings.ts';
import { plural } from '../../support/text.ts';
import { touches } from '../change/change.ts';
import { findEarlyStop } from '../change/early-stop.ts';
import type { TestOrigins } from '../change/test-origins.ts';
import { resultFor } from '../checks/check-runner.ts';
import { commandRuns, didPass } from '../checks/outcomes.ts';
import type { CheckResult, CheckRun } from '../checks/types.ts';
import { among, except, findCheckFailures, findMissingFile, findNewFailures } from '../compare.ts';
import type { CheckFailures } from '../compare.ts';
import { relevantOutput } from '../relevant-output.ts';
import type { TestCase } from '../results/cases.ts';
import { blocker, notShown, type Rule, type Verdict } from '../rule.ts';
import {
  describeCommand,
  errorDetails,
  errorLine,
  howItEnded,
  quoteFirst,
  quoteTests,
  testDetails,
  testLabel,
} from '../wording.ts';

const rule = 'checks';
const maxFailuresOnBase = 10;

export interface Evidence {
  now: CheckResult;
  /** The check on the base. It is run only if `now` did not pass. */
  base?: CheckResult;
  /** Why a failing test may keep others from running, although the output does not say so. */
  earlyStop?: string;
}

type Context = TestOrigins & { touchesTests: boolean };
type Judged = Required<Pick<Verdict, 'findings' | 'flaky' | 'alreadyRed'>>;

export const checks: Rule = {
  name: rule,
  async apply({ checkRunner, origins, change }) {
    if (checksOf(change.settings).length === 0) return notShown('No check is set');
    if (checkRunner.checks.length === 0) return notShown('No check covers the paths that changed');
    const now = await checkRunner.onCommit();
    if (failed(now)) return now;
    const notPassed = checkRunner.checks.filter((check) => !didPass(resultFor(now, check).run));
    // The base is run again if the machine may be at fault, as when a database has gone down.
    const uncached = notPassed.filter((check) => mayBeMachineFault(findCheckFailures(resultFor(now, check))));
    const base = await checkRunner.onBase(notPassed, uncached);
    if (failed(base)) return base;
    // After a failed build all checks share one result, which is judged once.
    const evidence = new Map<CheckResult, Evidence>();
    for (const check of checkRunner.checks) {
      const onBase = notPassed.includes(check) ? resultFor(base, check) : undefined;
      const hasOldFailures = onBase && !didPass(onBase.run) && onBase.run.tests.tests.length > 0;
      const earlyStop = hasOldFailures ? await findEarlyStop(change, check) : undefined;
      if (failed(earlyStop)) return earlyStop;
      evidence.set(resultFor(now, check), { now: resultFor(now, check), base: onBase, earlyStop });
    }
    const touchesTests = touches(change, 'test');
    return judgeChecks([...evidence.values()], { ...origins, touchesTests });
  },
};

export function judgeChecks(evidence: readonly Evidence[], context: Context): Verdict {
  const judged = evidence.map(({ now, base, earlyStop }) =>
    base ? judgeCheck(now, base, context, earlyStop) : { findings: [], flaky: [], alreadyRed: [] },
  );
  const passed = judged.filter(({ findings }) => !findings.some(({ blocking }) => blocking)).length;
  return {
    summary: `${passed} of ${plural(evidence.length, 'check')} passed`,
    runs: commandRuns(...evidence.flatMap(({ now, base }) => [now, base])),
    results: evidence.find(({ now }) => now.run.name === 'test')?.now.run.tests.source,
    findings: judged.flatMap(({ findings }) => findings),
    flaky: judged.flatMap(({ flaky }) => flaky),
    alreadyRed: judged.flatMap(({ alreadyRed }) => alreadyRed),
  };
}

function judgeCheck(result: CheckResult, onBase: CheckResult, context: Context, earlyStop?: string): Judged {
  const [now, base] = [findCheckFailures(result), findCheckFailures(onBase)];
  const flakiness = judgeFlakiness(result, now, base, context);
  if (!now.isFailing) return { ...flakiness, alreadyRed: [] };
  const newFailures = findNewFailures(base, now, context.followRename);
  const hasNothingNew = now.isExplained && newFailures.failing.length + newFailures.errors.length === 0;
  const isAllOld = hasNothingNew && (base.isFailing || base.flaky.length > 0);
  const hiddenTestsReason =
    isAllOld && (earlyStop !== undefined || hidesTests(result, now))
      ? `the same failure on the base keeps tests from running${earlyStop ? ` (${earlyStop})` : ''}`
      : undefined;
  const baseProblem = () => explainMissingFile(now, base, context) ?? explainUnusableBase(now, base);
  const unclearReason = (base.isFailing ? baseProblem() : undefined) ?? hiddenTestsReason;
  if (unclearReason) {
    const message = `${describeCommand(now.run)} ${howItEnded(now.run)}, and ${unclearReason}, so tflo cannot tell whether the change is at fault.`;
    const finding = blocker(rule, message, { isUndecided: true, output: now.run.output });
    return { findings: [finding], flaky: [], alreadyRed: [] };
  }

  const old = [
    ...except(now.failing, newFailures.failing).map(testLabel),
    ...except(now.errors, newFailures.errors).map(errorLine),
  ];
  const blocking = isAllOld ? [] : [failureFinding(now.run, newFailures)];
  const findings = [...blocking, ...flakiness.findings, ...infoFinding('Failing on the base too', old)];
  return { findings, flaky: flakiness.flaky, alreadyRed: old };
}

/** Lists names in a finding that does not block, if there are any. */
function infoFinding(heading: string, names: string[]): Finding[] {
  return names.length > 0 ? [{ rule, blocking: false, message: `${heading}: ${quoteFirst(names)}.` }] : [];
}

function failsWidely({ run, failing }: CheckFailures): boolean {
  const { passed = 0, failed: count = failing.length } = run.tests.totals ?? {};
  return count > maxFailuresOnBase || (count > 0 && count >= passed);
}

function mayBeMachineFault(failures: CheckFailures): boolean {
  return failures.isFailing && (!failures.isExplained || failsWidely(failures));
}

/** Whether the failure kept other tests from running. If so, it is not harmless even when the base has it too. */
function hidesTests({ isBlocked }: CheckResult, { run, failing }: CheckFailures): boolean {
  if (isBlocked) return true;
  return failing.length > 0 ? run.isCutShort === true || !run.tests.totals?.passed : run.name === 'test';
}

/** A test that cannot find a file or a module never really ran, so its old failure could hide a regression. */
function explainMissingFile(now: CheckFailures, base: CheckFailures, context: Context): string | undefined {
  const fixed = findNewFailures(now, base, context.followRename);
  const unfixed = { failing: except(base.failing, fixed.failing), errors: except(base.errors, fixed.errors) };
  if (base.isExplained && unfixed.failing.length + unfixed.errors.length === 0) return undefined;
  const missing = findMissingFile({ ...base, ...unfixed });
  return missing && `on the base it cannot find ${missing}, which a fresh worktree lacks`;
}

/** Says in one sentence why no change could be proven on this base, unless the change repairs the check. */
export function findBaseFault(result: CheckResult): string | undefined {
  const base = findCheckFailures(result);
  const { run, failing } = base;
  if (!base.isFailing) return undefined;
  const start = `On the base, ${describeCommand(run)} ${howItEnded(run)}`;
  const missing = findMissingFile(base);
  if (missing) return `${start}: it cannot find ${missing}, which a fresh worktree lacks.`;
  // A few failed assertions show that the tests do run, and many tickets are about fixing exactly those.
  const isAssertion = (test: TestCase) =>
    !test.isLoadFailure && /assert|(?<!un)expect|\bwant/i.test(test.message ?? '');
  const areAssertions =
    failing.length > 0 && failing.length <= maxFailuresOnBase && failing.every(isAssertion);
  const isUsable = base.isExplained && (areAssertions || !(failsWidely(base) || hidesTests(result, base)));
  if (isUsable) return undefined;
  return failing.length > 0
    ? `${start}, and these fail: ${quoteFirst(failing.map(testLabel))}.`
    : `${start}.`;
}

/** Says why the base's failures cannot be compared, if so. A database that is down fails both sides alike. */
function explainUnusableBase(now: CheckFailures, base: CheckFailures): string | undefined {
  const { run } = base;
  if (!base.isExplained)
    return `on the base ${run.name === now.run.name ? 'it' : `"${run.name}"`} ${howItEnded(run)} too`;
  // If only the commit hangs or loses its report, the change is at fault.
  const symptomsOf = ({ name, ended, faults }: CheckRun) => [name, ended, ...faults.map(({ kind }) => kind)];
  if (symptomsOf(now.run).some((kind) => !symptomsOf(run).includes(kind)) || !failsWidely(base))
    return undefined;
  const { totals } = run.tests;
  return totals
    ? `${totals.failed} of ${plural(totals.failed + totals.passed, 'test')} fail on the base`
    : 'tests fail on the base too, in a run that does not count those that pass';
}

function failureFinding(run: CheckRun, { failing, errors }: ReturnType<typeof findNewFailures>): Finding {
  if (run.ended === 'exited' && run.faults.length === 0 && failing.length > 0) {
    const message = `In "${run.name}", ${plural(failing.length, 'test')} failed: ${quoteTests(failing)}.`;
    return blocker(rule, message, testDetails(failing, run));
  }
  const message = `${describeCommand(run)} ${howItEnded(run)}${errors[0] ? `, with ${plural(errors.length, 'new error')}, such as ${errorLine(errors[0]).replace(/\.$/, '')}` : ''}.`;
  const details = errorDetails(errors);
  return blocker(rule, message, { ...details, output: [details.output, run.output].join('\n\n').trim() });
}

function judgeFlakiness({ run }: CheckResult, now: CheckFailures, base: CheckFailures, context: Context) {
  const listed = (flaky: string[]) => ({ flaky, findings: infoFinding('Flaky, and not new', flaky) });
  if (now.flaky.length === 0) {
    if (now.isFailing) return listed([]);
    if (!context.touchesTests) return listed([`some test of "${run.name}"`]);
    const message = `${describeCommand(run)} failed and then passed. It does not name its tests, so the flaky one may be new.`;
    return { flaky: [], findings: [{ rule, blocking: true, message, output: run.output }] };
  }
  const isOnBase = among(base.run.tests.tests, context.followRename);
  // A test that the base does not list, and that no file can be found for, may have a generated name.
  const mayBeNew = (test: TestCase) =>
    base.run.tests.namesAll &&
    context.touchesTests &&
    test.file === undefined &&
    !context.changedFileOf(test);
  const isNew = (test: TestCase) => !isOnBase(test) && (context.looksNew(test) || mayBeNew(test));
  const newFlaky = now.flaky.filter(isNew);
  const old = listed(except(now.flaky, newFlaky).map(testLabel));
  if (newFlaky.length === 0) return old;
  const message = `A new test is flaky, as it both failed and passed: ${quoteTests(newFlaky)}.`;
  return { ...old, findings: [blocker(rule, message, testDetails(newFlaky, run)), ...old.findings] };
}

/** A commit hook counts as one more check, although it runs before there is a commit to prove. */
export function judgeHookRefusal(hook: string, output: string): Verdict {
  const message = `The ${hook} hook refused the code.`;
  return { summary: message, findings: [{ rule, blocking: true, message, output: relevantOutput(output) }] };
}
