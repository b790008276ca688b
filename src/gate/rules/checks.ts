// The `checks` rule requires the project's checks to pass on the commit. Failures that the base has too, and
// old flaky tests, are reported but do not block.
import { failed } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import { plural } from '../../support/text.ts';
import { findEarlyStop } from '../change/early-stop.ts';
import type { Origins } from '../change/origins.ts';
import { trialOf } from '../checks/check-runner.ts';
import { commandRuns, isGreen } from '../checks/outcomes.ts';
import type { CheckResult } from '../checks/types.ts';
import { except, keyOf, missingFor, newSince, troubleOf, type Trouble } from '../compare.ts';
import { relevantOutput } from '../relevant-output.ts';
import { notShown, type Rule, type Verdict } from '../rule.ts';
import { aboutErrors, aboutTests, errorLine, howItEnded, labelOf, some, subjectOf } from '../wording.ts';

const rule = 'checks';
const maxRedOnBase = 10;

export interface Evidence {
  now: CheckResult;
  /** The check on the base. It is run only if `now` did not pass. */
  base?: CheckResult;
  /** Why a failing test may keep others from running, although the output does not say so. */
  earlyStop?: string;
}

type Context = Origins & { touchesTests: boolean };
type Judged = Required<Pick<Verdict, 'findings' | 'flaky' | 'alreadyRed'>>;

export const checks: Rule = {
  name: rule,
  async apply({ lab, origins, change }) {
    if (Object.keys(change.settings.checks).length === 0) return notShown('No check is set');
    if (lab.checks.length === 0) return notShown('No check covers the paths that changed');
    const now = await lab.onCommit();
    if (failed(now)) return now;
    const suspect = lab.checks.filter((check) => !isGreen(trialOf(now, check).run));
    // A cached pass of the base is not used if the machine may be at fault, as when a database has gone down
    // since.
    const base = await lab.onBase(
      suspect,
      suspect.filter((check) => mayBeTheMachine(troubleOf(trialOf(now, check)))),
    );
    if (failed(base)) return base;
    // After a failed build all checks share one result, which is judged once.
    const evidence = new Map<CheckResult, Evidence>();
    for (const check of lab.checks) {
      const onBase = suspect.includes(check) ? trialOf(base, check) : undefined;
      const hasOldFailures = onBase && !isGreen(onBase.run) && onBase.run.tests.tests.length > 0;
      const earlyStop = hasOldFailures ? await findEarlyStop(change, check) : undefined;
      if (failed(earlyStop)) return earlyStop;
      evidence.set(trialOf(now, check), { now: trialOf(now, check), base: onBase, earlyStop });
    }
    const touchesTests = change.files.some(({ kinds }) => kinds.includes('test'));
    return judgeChecks([...evidence.values()], { ...origins, touchesTests });
  },
};

export function judgeChecks(evidence: readonly Evidence[], context: Context): Verdict {
  const judged = evidence.map(({ now, base, earlyStop }) =>
    base ? judgeCheck({ now, base, earlyStop }, context) : { findings: [], flaky: [], alreadyRed: [] },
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

function judgeCheck(
  { now: trial, base: onBase, earlyStop }: Evidence & { base: CheckResult },
  context: Context,
): Judged {
  const [now, base] = [troubleOf(trial), troubleOf(onBase)];
  const flakiness = judgeFlakiness(trial, now, base, context);
  if (!now.isRed) return { ...flakiness, alreadyRed: [] };
  const fresh = newSince(base, now, context.follow);
  const hasNothingNew = now.isExplained && fresh.failing.length + fresh.errors.length === 0;
  const isAllOld = hasNothingNew && (base.isRed || base.flaky.length > 0);
  const hidden =
    isAllOld && (earlyStop !== undefined || hidesTests(trial, now))
      ? `the same failure on the base keeps tests from running${earlyStop ? ` (${earlyStop})` : ''}`
      : undefined;
  const doubt = (base.isRed ? (lackOf(now, base, context) ?? doubtAbout(now, base)) : undefined) ?? hidden;
  if (doubt !== undefined) {
    const message = `${subjectOf(now.run)} ${howItEnded(now.run)}, and ${doubt}, so tflo cannot tell whether the change is at fault.`;
    return {
      findings: [{ rule, blocking: true, isUndecided: true, message, output: now.run.output }],
      flaky: [],
      alreadyRed: [],
    };
  }

  const old = [
    ...except(now.failing, fresh.failing).map(labelOf),
    ...except(now.errors, fresh.errors).map(errorLine),
  ];
  const listed =
    old.length > 0 ? [{ rule, blocking: false, message: `Failing on the base too: ${some(old)}.` }] : [];
  return {
    findings: [...(isAllOld ? [] : [failureOf(now, fresh)]), ...flakiness.findings, ...listed],
    flaky: flakiness.flaky,
    alreadyRed: old,
  };
}

function failsWidely({ run, failing }: Trouble): boolean {
  const { passed = 0, failed: count = failing.length } = run.tests.totals ?? {};
  return count > maxRedOnBase || (count > 0 && count >= passed);
}

function mayBeTheMachine(trouble: Trouble): boolean {
  return trouble.isRed && (!trouble.isExplained || failsWidely(trouble));
}

/** Whether the failure kept other tests from running. If so, it is not harmless even when the base has it too. */
function hidesTests({ isBlocked }: CheckResult, { run, failing }: Trouble): boolean {
  if (isBlocked) return true;
  return failing.length > 0 ? run.isCutShort === true || !run.tests.totals?.passed : run.name === 'test';
}

/** A test that cannot find a file or a module never really ran, so its old failure could hide a regression. */
function lackOf(now: Trouble, base: Trouble, context: Context): string | undefined {
  const fixed = newSince(now, base, context.follow);
  const left = { failing: except(base.failing, fixed.failing), errors: except(base.errors, fixed.errors) };
  if (base.isExplained && left.failing.length + left.errors.length === 0) return undefined;
  const missing = missingFor({ ...base, ...left });
  return missing && `on the base it cannot find ${missing}, which a fresh worktree lacks`;
}

/** Says in one sentence why no change could be proven on this base, unless the change repairs the check. */
export function faultOfBase(trial: CheckResult): string | undefined {
  const base = troubleOf(trial);
  const { run, failing } = base;
  if (!base.isRed) return undefined;
  const start = `On the base, ${subjectOf(run)} ${howItEnded(run)}`;
  const missing = missingFor(base);
  if (missing) return `${start}: it cannot find ${missing}, which a fresh worktree lacks.`;
  // A few failed assertions show that the tests do run, and many tickets are about fixing exactly those.
  const areAssertions =
    failing.length > 0 &&
    failing.length <= maxRedOnBase &&
    failing.every(
      ({ message = '', isLoadFailure }) => !isLoadFailure && /assert|expect|\bwant/i.test(message),
    );
  const isUsable = base.isExplained && (areAssertions || !(failsWidely(base) || hidesTests(trial, base)));
  if (isUsable) return undefined;
  return failing.length > 0 ? `${start}, and these fail: ${some(failing.map(labelOf))}.` : `${start}.`;
}

/** Says why the base's failures cannot be compared, if so. A database that is down fails both sides alike. */
function doubtAbout(now: Trouble, base: Trouble): string | undefined {
  const { run } = base;
  if (!base.isExplained)
    return `on the base ${run.name === now.run.name ? 'it' : `"${run.name}"`} ${howItEnded(run)} too`;
  // If only the commit hangs or loses its report, the change is at fault.
  const kindsOf = ({ run: { name, ended, faults } }: Trouble) => [
    name,
    ended,
    ...faults.map(({ kind }) => kind),
  ];
  if (kindsOf(now).some((kind) => !kindsOf(base).includes(kind)) || !failsWidely(base)) return undefined;
  const { totals } = run.tests;
  return totals
    ? `${totals.failed} of ${plural(totals.failed + totals.passed, 'test')} fail on the base`
    : 'tests fail on the base too, in a run that does not count those that pass';
}

function failureOf({ run }: Trouble, { failing, errors }: Pick<Trouble, 'failing' | 'errors'>): Finding {
  const common = { rule, blocking: true };
  if (run.ended === 'exited' && run.faults.length === 0 && failing.length > 0) {
    return {
      ...common,
      ...aboutTests(failing, run),
      message: `In "${run.name}", ${plural(failing.length, 'test')} failed: ${some(failing.map(({ name }) => name))}.`,
    };
  }
  const message = `${subjectOf(run)} ${howItEnded(run)}${errors[0] ? `, with ${plural(errors.length, 'new error')}, such as ${errorLine(errors[0]).replace(/\.$/, '')}` : ''}.`;
  return {
    ...common,
    message,
    ...aboutErrors(errors),
    output: [aboutErrors(errors).output, run.output].join('\n\n').trim(),
  };
}

function judgeFlakiness(
  { run }: CheckResult,
  now: Trouble,
  base: Trouble,
  context: Context,
): Omit<Judged, 'alreadyRed'> {
  const listed = (flaky: string[]) => ({
    flaky,
    findings:
      flaky.length > 0 ? [{ rule, blocking: false, message: `Flaky, and not new: ${some(flaky)}.` }] : [],
  });
  if (now.flaky.length === 0) {
    if (now.isRed) return listed([]);
    if (!context.touchesTests) return listed([`some test of "${run.name}"`]);
    const message = `${subjectOf(run)} failed and then passed. It does not name its tests, so the flaky one may be new.`;
    return { flaky: [], findings: [{ rule, blocking: true, message, output: run.output }] };
  }
  const { follow } = context;
  const known = new Set(base.run.tests.tests.map((test) => keyOf(test, follow)));
  const fresh = now.flaky.filter(
    (test) =>
      !known.has(keyOf(test, follow)) &&
      (context.looksNew(test) ||
        (base.run.tests.namesAll &&
          !context.changedFileOf(test) &&
          context.touchesTests &&
          test.file === undefined)),
  );
  const old = listed(except(now.flaky, fresh).map(labelOf));
  if (fresh.length === 0) return old;
  const message = `A new test is flaky, as it both failed and passed: ${some(fresh.map(({ name }) => name))}.`;
  return {
    ...old,
    findings: [{ rule, blocking: true, message, ...aboutTests(fresh, run) }, ...old.findings],
  };
}

/** A commit hook counts as one more check, although it runs before there is a commit to prove. */
export function judgeHookRefusal(hook: string, output: string): Verdict {
  const message = `The ${hook} hook refused the code.`;
  return { summary: message, findings: [{ rule, blocking: true, message, output: relevantOutput(output) }] };
}
