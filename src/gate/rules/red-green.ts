// The `red-green` rule looks for a test that fails without the change and passes with it. It runs the commit's
// tests on the base's code. A bug or a feature must have such a test.
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import type { TicketType } from '../../model/ticket.ts';
import { plural } from '../../support/text.ts';
import { isDependency, leavesProductAlone } from '../change/conventions.ts';
import { withNewTests } from '../change/overlays.ts';
import type { TestOrigins } from '../change/test-origins.ts';
import { resultFor } from '../checks/check-runner.ts';
import { commandRuns } from '../checks/outcomes.ts';
import type { CheckResults } from '../checks/session.ts';
import type { CheckResult } from '../checks/types.ts';
import { findCheckFailures, findNewFailures, testKey } from '../compare.ts';
import type { TestCase } from '../results/types.ts';
import { notShown, type Rule, type RuleInput, type Verdict } from '../rule.ts';
import { errorLine, testLabel } from '../wording.ts';

const rule = 'red-green';
const typesNeedingTest: TicketType[] = ['bug', 'feature'];

interface Evidence {
  /** The check on the base's code with the commit's tests. */
  before: CheckResult;
  now: CheckResult;
  /** The test check on the unchanged base, which helps to tell a flaky test from a real failure. */
  base?: CheckResult;
}

/** Something that fails without the change, and not with it. */
interface FixedFailure {
  name: string;
  /** No test ran and failed: it was a crash or a failure to load, which is weaker evidence. */
  isWeak: boolean;
  /** False for a linter's error, or a check that fails as a whole. */
  isTest?: boolean;
}

type Context = TestOrigins & { changesSupport: boolean };

/** New tests may add the dependencies that they need without counting as a source change. */
function changesNoSource({ files }: RuleInput['change']): boolean {
  const hasTests = files.some(({ kinds }) => kinds.includes('test'));
  return files.every((file) => leavesProductAlone(file) || (hasTests && isDependency(file.path)));
}

export const redGreen: Rule = {
  name: rule,
  async apply(input) {
    const { type, change, checkRunner, origins } = input;
    // This applies only to features. A bug always needs its failing test.
    if (type === 'feature' && changesNoSource(change)) {
      const message = 'This feature changes no source code, so no test had to fail first.';
      return { ...notShown('No source code changed, so no failing test is needed'), pointers: [{ message }] };
    }
    if (!typesNeedingTest.includes(type) && type !== 'code')
      return notShown(`A ${type} needs no failing test`);
    const overlay = await withNewTests(change);
    if (failed(overlay)) return overlay;
    const context = {
      ...origins,
      changesSupport: change.files.some(
        ({ kinds }) => kinds.includes('support') || kinds.includes('setting'),
      ),
    };

    const byTests = await gatherEvidence(input, overlay, checkRunner.test ? [checkRunner.test] : [], context);
    if (failed(byTests)) return byTests;
    // The other checks run only if the ticket would otherwise be blocked.
    const needsMore =
      typesNeedingTest.includes(type) &&
      byTests.flatMap((each) => findFixedFailures(each, context)).length === 0;
    const byOthers = await gatherEvidence(
      input,
      overlay,
      needsMore ? checkRunner.checks.filter((check) => check !== checkRunner.test) : [],
      context,
    );
    return failed(byOthers) ? byOthers : judgeRedGreen([...byTests, ...byOthers], type, context);
  },
};

async function gatherEvidence(
  { checkRunner, change }: RuleInput,
  overlay: string | undefined,
  checks: Check[],
  { changesSupport }: Context,
): Promise<Result<Evidence[]>> {
  if (checks.length === 0) return [];
  const tests = change.files.filter(({ kinds, change: how }) => kinds.includes('test') && how !== 'deleted');
  const onlyFiles =
    changesSupport || tests.some(({ kinds }) => kinds.length > 1) ? [] : tests.map(({ path }) => path);
  const run = (): Promise<Result<CheckResults>> =>
    overlay === undefined
      ? checkRunner.onBase(checks)
      : checkRunner.onOverlay({ tree: 'new-tests', commit: overlay, checks, onlyFiles });
  const now = await checkRunner.onCommit();
  if (failed(now)) return now;
  const base = await checkRunner.onBase(checks.filter((check) => check === checkRunner.test));
  if (failed(base)) return base;
  const before = await run();
  if (failed(before)) return before;
  return checks.map((check) => ({
    before: resultFor(before, check),
    now: resultFor(now, check),
    base: check === checkRunner.test ? resultFor(base, check) : undefined,
  }));
}

export function judgeRedGreen(evidence: readonly Evidence[], type: TicketType, context: Context): Verdict {
  const fixedFailures = evidence.flatMap((each) => findFixedFailures(each, context));
  const runs = commandRuns(...evidence.map(({ before }) => before).filter(({ run }) => run.tree !== 'base'));
  if (fixedFailures.length > 0) {
    const message =
      'Without this change the tests only crash or fail to load, so no assertion was seen to fail.';
    const pointers = fixedFailures.every(({ isWeak }) => isWeak) ? [{ message }] : [];
    const [fail, pass] = fixedFailures.length === 1 ? ['fails', 'passes'] : ['fail', 'pass'];
    return {
      summary: fixedFailures.every(({ isTest }) => isTest)
        ? `${plural(fixedFailures.length, 'test')} ${fail} without this change and ${pass} with it`
        : `This change fixes ${plural(fixedFailures.length, 'failure')} that the checks report without it`,
      runs,
      findings: [],
      redToGreen: fixedFailures.map(({ name }) => name),
      pointers,
    };
  }
  const blocking = typesNeedingTest.includes(type);
  const message = `No test fails on the base and passes now${blocking ? `, and a ${type} needs one` : ''}.`;
  return {
    summary: 'No test fails without this change and passes with it',
    runs,
    findings: [{ rule, blocking, message }],
    isNotShown: !blocking,
  };
}

function findFixedFailures(evidence: Evidence, context: Context): FixedFailure[] {
  const [before, now] = [findCheckFailures(evidence.before), findCheckFailures(evidence.now)];
  const { run } = before;
  // A failed `setup` or service says nothing about the code.
  if (!before.isFailing || run.faults.length > 0 || ['setup', 'services.up'].includes(run.name)) return [];
  const { follow } = context;
  const fixed = findNewFailures(now, before, follow);
  if (before.failing.length + before.errors.length === 0) {
    const isOnlyThreshold = run.missedThreshold && !run.tests.totals?.failed;
    return now.isFailing || isOnlyThreshold
      ? []
      : [{ name: `"${run.name}" as a whole`, isWeak: !run.tests.totals?.failed }];
  }

  const keysOf = (tests: readonly TestCase[]) => new Set(tests.map((test) => testKey(test, follow)));
  const passing = keysOf(now.run.tests.tests.filter(({ status }) => status === 'passed'));
  const failingOnBase = keysOf(evidence.base ? findCheckFailures(evidence.base).failing : []);
  const passesNow = (test: TestCase) =>
    test.isLoadFailure
      ? runsNow(test, evidence, context)
      : !now.run.tests.namesAll || passing.has(testKey(test, follow));
  // If an unchanged test passes on the base but fails here, it is flaky and proves nothing.
  const isCausedByChange = (test: TestCase) =>
    context.changesSupport ||
    test.isLoadFailure === true ||
    failingOnBase.has(testKey(test, follow)) ||
    context.changedFileOf(test) !== undefined ||
    !isKnown(test);
  const onBase = keysOf(evidence.base?.run.tests.tests ?? []);
  const isKnown = (test: TestCase) => test.file !== undefined || onBase.has(testKey(test, follow));
  return [
    ...fixed.failing
      .filter((test) => passesNow(test) && isCausedByChange(test))
      .map((test) => ({ name: testLabel(test), isWeak: test.isLoadFailure === true, isTest: true })),
    ...fixed.errors.map((error) => ({ name: errorLine(error), isWeak: evidence.base !== undefined })),
  ];
}

/** A new test file that did not load on the base counts only if a test in it passes on the commit. */
function runsNow(file: TestCase, { now, base }: Evidence, context: Context): boolean {
  const { tests, totals } = findCheckFailures(now).run.tests;
  const before = base && findCheckFailures(base).run.tests.totals;
  if (context.changedFileOf(file)?.isAdded !== true || !totals || !before) return true;
  const isInThatFile = (test: TestCase) =>
    test.status === 'passed' && context.changedFileOf(test)?.path === file.file;
  return totals.passed > before.passed || tests.some(isInThatFile);
}
