// The `red-green` rule looks for a test that fails without the change and passes with it. It runs the commit's
// tests on the base's code. A bug or a feature must have such a test.
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import type { TicketType } from '../../model/ticket.ts';
import { plural } from '../../support/text.ts';
import { isDependency } from '../change/conventions.ts';
import type { Origins } from '../change/origins.ts';
import { withNewTests } from '../change/overlays.ts';
import { leavesProductAlone } from '../change/product.ts';
import { trialOf } from '../checks/check-runner.ts';
import { commandRuns } from '../checks/outcomes.ts';
import type { Trials } from '../checks/session.ts';
import type { CheckResult } from '../checks/types.ts';
import { keyOf, newSince, troubleOf } from '../compare.ts';
import type { TestCase } from '../results/types.ts';
import { notShown, type Rule, type Subject, type Verdict } from '../rule.ts';
import { errorLine, labelOf } from '../wording.ts';

const rule = 'red-green';
const required: TicketType[] = ['bug', 'feature'];

export interface Evidence {
  /** The check on the base's code with the commit's tests. */
  before: CheckResult;
  now: CheckResult;
  /** The test check on the unchanged base, which helps to tell a flaky test from a real failure. */
  base?: CheckResult;
}

/** Something that fails without the change, and not with it. */
interface Red {
  name: string;
  /** No test ran and failed: it was a crash or a failure to load, which is weaker evidence. */
  isWeak: boolean;
  /** False for a linter's error, or a check that fails as a whole. */
  isTest?: boolean;
}

type Context = Origins & { changesSupport: boolean };

/** New tests may add the dependencies that they need without counting as a source change. */
function changesNoSource({ files }: Subject['change']): boolean {
  const hasTests = files.some(({ kinds }) => kinds.includes('test'));
  return files.every((file) => leavesProductAlone(file) || (hasTests && isDependency(file.path)));
}

export const redGreen: Rule = {
  name: rule,
  async apply(subject) {
    const { type, change, lab, origins } = subject;
    // This applies only to features. A bug always needs its failing test.
    if (type === 'feature' && changesNoSource(change)) {
      const message = 'This feature changes no source code, so no test had to fail first.';
      return { ...notShown('No source code changed, so no failing test is needed'), pointers: [{ message }] };
    }
    if (!required.includes(type) && type !== 'code') return notShown(`A ${type} needs no failing test`);
    const overlay = await withNewTests(change);
    if (failed(overlay)) return overlay;
    const context = {
      ...origins,
      changesSupport: change.files.some(
        ({ kinds }) => kinds.includes('support') || kinds.includes('setting'),
      ),
    };

    const byTests = await gather(subject, overlay, lab.test ? [lab.test] : [], context);
    if (failed(byTests)) return byTests;
    // The other checks run only if the ticket would otherwise be blocked.
    const needsMore =
      required.includes(type) && byTests.flatMap((each) => redsIn(each, context)).length === 0;
    const byOthers = await gather(
      subject,
      overlay,
      needsMore ? lab.checks.filter((check) => check !== lab.test) : [],
      context,
    );
    return failed(byOthers) ? byOthers : judgeRedGreen([...byTests, ...byOthers], type, context);
  },
};

async function gather(
  { lab, change }: Subject,
  overlay: string | undefined,
  checks: Check[],
  { changesSupport }: Context,
): Promise<Result<Evidence[]>> {
  if (checks.length === 0) return [];
  const tests = change.files.filter(({ kinds, change: how }) => kinds.includes('test') && how !== 'deleted');
  const onlyFiles =
    changesSupport || tests.some(({ kinds }) => kinds.length > 1) ? [] : tests.map(({ path }) => path);
  const run = (): Promise<Result<Trials>> =>
    overlay === undefined
      ? lab.onBase(checks)
      : lab.onOverlay({ tree: 'new-tests', commit: overlay, checks, onlyFiles });
  const now = await lab.onCommit();
  if (failed(now)) return now;
  const base = await lab.onBase(checks.filter((check) => check === lab.test));
  if (failed(base)) return base;
  const before = await run();
  if (failed(before)) return before;
  return checks.map((check) => ({
    before: trialOf(before, check),
    now: trialOf(now, check),
    base: check === lab.test ? trialOf(base, check) : undefined,
  }));
}

export function judgeRedGreen(evidence: readonly Evidence[], type: TicketType, context: Context): Verdict {
  const reds = evidence.flatMap((each) => redsIn(each, context));
  const runs = commandRuns(...evidence.map(({ before }) => before).filter(({ run }) => run.tree !== 'base'));
  if (reds.length > 0) {
    const message =
      'Without this change the tests only crash or fail to load, so no assertion was seen to fail.';
    const pointers = reds.every(({ isWeak }) => isWeak) ? [{ message }] : [];
    const [fail, pass] = reds.length === 1 ? ['fails', 'passes'] : ['fail', 'pass'];
    return {
      summary: reds.every(({ isTest }) => isTest)
        ? `${plural(reds.length, 'test')} ${fail} without this change and ${pass} with it`
        : `This change fixes ${plural(reds.length, 'failure')} that the checks report without it`,
      runs,
      findings: [],
      redToGreen: reds.map(({ name }) => name),
      pointers,
    };
  }
  const blocking = required.includes(type);
  const message = `No test fails on the base and passes now${blocking ? `, and a ${type} needs one` : ''}.`;
  return {
    summary: 'No test fails without this change and passes with it',
    runs,
    findings: [{ rule, blocking, message }],
    isNotShown: !blocking,
  };
}

function redsIn(evidence: Evidence, context: Context): Red[] {
  const [before, now] = [troubleOf(evidence.before), troubleOf(evidence.now)];
  const { run } = before;
  // A failed `setup` or service says nothing about the code.
  if (!before.isRed || run.faults.length > 0 || ['setup', 'services.up'].includes(run.name)) return [];
  const { follow } = context;
  const fixed = newSince(now, before, follow);
  if (before.failing.length + before.errors.length === 0) {
    const isOnlyThreshold = run.missedThreshold && !run.tests.totals?.failed;
    return now.isRed || isOnlyThreshold
      ? []
      : [{ name: `"${run.name}" as a whole`, isWeak: !run.tests.totals?.failed }];
  }

  const keysOf = (tests: readonly TestCase[]) => new Set(tests.map((test) => keyOf(test, follow)));
  const passing = keysOf(now.run.tests.tests.filter(({ status }) => status === 'passed'));
  const redOnBase = keysOf(evidence.base ? troubleOf(evidence.base).failing : []);
  const passesNow = (test: TestCase) =>
    test.isLoadFailure
      ? runsNow(test, evidence, context)
      : !now.run.tests.namesAll || passing.has(keyOf(test, follow));
  // If an unchanged test passes on the base but fails here, it is flaky and proves nothing.
  const isDue = (test: TestCase) =>
    context.changesSupport ||
    test.isLoadFailure === true ||
    redOnBase.has(keyOf(test, follow)) ||
    context.changedFileOf(test) !== undefined ||
    !isKnown(test);
  const onBase = keysOf(evidence.base?.run.tests.tests ?? []);
  const isKnown = (test: TestCase) => test.file !== undefined || onBase.has(keyOf(test, follow));
  return [
    ...fixed.failing
      .filter((test) => passesNow(test) && isDue(test))
      .map((test) => ({ name: labelOf(test), isWeak: test.isLoadFailure === true, isTest: true })),
    ...fixed.errors.map((error) => ({ name: errorLine(error), isWeak: evidence.base !== undefined })),
  ];
}

/** A new test file that did not load on the base counts only if a test in it passes on the commit. */
function runsNow(file: TestCase, { now, base }: Evidence, context: Context): boolean {
  const { tests, totals } = troubleOf(now).run.tests;
  const before = base && troubleOf(base).run.tests.totals;
  if (context.changedFileOf(file)?.isAdded !== true || !totals || !before) return true;
  const isItsOwn = (test: TestCase) =>
    test.status === 'passed' && context.changedFileOf(test)?.path === file.file;
  return totals.passed > before.passed || tests.some(isItsOwn);
}
