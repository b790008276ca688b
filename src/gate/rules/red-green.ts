// The `red-green` rule looks for a test that fails without the change and passes with it. It runs the commit's
// tests on the base's code. A bug or a feature must have such a test.
import { listTargets, uniqueDenials } from '../../model/denials.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/settings.ts';
import type { TicketType } from '../../model/ticket.ts';
import { plural } from '../../support/text.ts';
import { touches, type Change } from '../change/change.ts';
import { isDependency, isOutsideProduct } from '../change/conventions.ts';
import { withNewTests } from '../change/overlays.ts';
import type { TestOrigins } from '../change/test-origins.ts';
import { resultFor } from '../checks/check-runner.ts';
import { denialsBehind } from '../checks/denials.ts';
import { commandRuns, failuresIn, lastRun, passesIn } from '../checks/outcomes.ts';
import type { CheckResult } from '../checks/types.ts';
import { among, findCheckFailures, findNewFailures } from '../compare.ts';
import { separator, type TestCase } from '../results/cases.ts';
import { notShown, type Rule, type RuleInput, type Verdict } from '../rule.ts';
import { errorLine, testLabel } from '../wording.ts';

const rule = 'red-green';
const typesNeedingTest: TicketType[] = ['bug', 'feature'];

/** A test that calls code which does not exist yet never reaches its assertions. A call on nil is a real crash. */
const missingCode =
  /undefined (local variable or )?method (?!.* for nil)|uninitialized constant|Call to undefined (method|function)|Class .+ not found|(?<!NoneType. object )has no attribute|cannot import name|is not (a function|a constructor|defined)\b|NoSuchMethod/;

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
function changesNoSource(change: Change): boolean {
  const hasTests = touches(change, 'test');
  return change.files.every((file) => isOutsideProduct(file) || (hasTests && isDependency(file.path)));
}

export const redGreen: Rule = {
  name: rule,
  async apply(input) {
    const { type, change, checkRunner, origins } = input;
    if (change.settings.checks.test === false) return notShown('The project has no tests');
    // This applies only to features. A bug always needs its failing test.
    if (type === 'feature' && changesNoSource(change)) {
      const message = 'This feature changes no source code, so no test had to fail first.';
      return { ...notShown('No source code changed, so no failing test is needed'), pointers: [{ message }] };
    }
    if (!typesNeedingTest.includes(type) && type !== 'code')
      return notShown(`A ${type} needs no failing test`);
    const overlay = await withNewTests(change);
    if (failed(overlay)) return overlay;
    const context = { ...origins, changesSupport: touches(change, 'support', 'setting') };

    const byTests = await gatherEvidence(input, overlay, checkRunner.test ? [checkRunner.test] : [], context);
    if (failed(byTests)) return byTests;
    const confirmed = await confirmUnplaced(input, overlay, byTests[0], context);
    if (failed(confirmed)) return confirmed;
    if (confirmed) byTests[0] = confirmed;
    // The other checks run only if the ticket would otherwise be blocked.
    const hasFixedTest = byTests.some((each) => findFixedFailures(each, context).length > 0);
    const others = checkRunner.checks.filter((check) => check !== checkRunner.test);
    const needsMore = typesNeedingTest.includes(type) && !hasFixedTest;
    const byOthers = await gatherEvidence(input, overlay, needsMore ? others : [], context);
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
  const now = await checkRunner.onCommit();
  if (failed(now)) return now;
  const base = await checkRunner.onBase(checks.filter((check) => check === checkRunner.test));
  if (failed(base)) return base;
  const before = await (overlay === undefined
    ? checkRunner.onBase(checks)
    : checkRunner.onOverlay({ tree: 'new-tests', commit: overlay, checks, onlyFiles }));
  if (failed(before)) return before;
  return checks.map((check) => ({
    before: resultFor(before, check),
    now: resultFor(now, check),
    base: check === checkRunner.test ? resultFor(base, check) : undefined,
  }));
}

/**
 * Some runners, such as CTest, do not say which file a test is in. An old test that fails with the edited files may
 * then be one of the edited ones, or merely flaky. A second run tells.
 */
async function confirmUnplaced(
  input: RuleInput,
  overlay: string | undefined,
  evidence: Evidence | undefined,
  context: Context,
): Promise<Result<Evidence | undefined>> {
  const { checkRunner, origins } = input;
  const hasUnplaced = evidence && failuresIn(evidence.before.run).some(({ file }) => file === undefined);
  const editsTests = origins.changedTestFiles.some(({ before }) => before);
  if (!hasUnplaced || !editsTests || !checkRunner.test || findFixedFailures(evidence, context).length > 0)
    return undefined;
  const again = await gatherEvidence(input, overlay, [checkRunner.test], context);
  return failed(again)
    ? again
    : { ...evidence, before: { ...evidence.before, repeat: again[0]?.before.run } };
}

export function judgeRedGreen(evidence: readonly Evidence[], type: TicketType, context: Context): Verdict {
  const fixed = evidence.flatMap((each) => findFixedFailures(each, context));
  const runs = commandRuns(...evidence.map(({ before }) => before).filter(({ run }) => run.tree !== 'base'));
  if (fixed.length === 0) {
    const blocking = typesNeedingTest.includes(type);
    const denials = uniqueDenials(evidence.flatMap(({ before, now }) => denialsBehind(before, now)));
    const denied =
      denials.length > 0
        ? ` A failure that follows the sandbox's denial of ${listTargets(denials)} does not count.`
        : '';
    const message = `No test fails on the base and passes now${blocking ? `, and a ${type} needs one` : ''}.${denied}`;
    const summary = 'No test fails without this change and passes with it';
    return { summary, runs, findings: [{ rule, blocking, message }], isNotShown: !blocking };
  }
  const [fail, pass] = fixed.length === 1 ? ['fails', 'passes'] : ['fail', 'pass'];
  const summary = fixed.every(({ isTest }) => isTest)
    ? `${plural(fixed.length, 'test')} ${fail} without this change and ${pass} with it`
    : `This change fixes ${plural(fixed.length, 'failure')} that the checks report without it`;
  const message =
    'Without this change the checks only crash, fail to load or call code that does not exist yet, so no assertion was seen to fail.';
  const pointers = fixed.every(({ isWeak }) => isWeak) ? [{ message }] : [];
  return { summary, runs, findings: [], redToGreen: fixed.map(({ name }) => name), pointers };
}

function findFixedFailures(evidence: Evidence, context: Context): FixedFailure[] {
  const [before, now] = [findCheckFailures(evidence.before), findCheckFailures(evidence.now)];
  const { run } = before;
  // A failed `setup` or service says nothing about the code.
  if (!before.isFailing || run.faults.length > 0 || ['setup', 'services.up'].includes(run.name)) return [];
  const isDenied = (test?: TestCase) => denialsBehind(evidence.before, evidence.now, test).length > 0;
  const { followRename } = context;
  const fixed = findNewFailures(now, before, followRename);
  if (before.failing.length + before.errors.length === 0) {
    const isOnlyThreshold = run.missedThreshold && !run.tests.totals?.failed;
    return now.isFailing || isOnlyThreshold || isDenied()
      ? []
      : [{ name: `"${run.name}" as a whole`, isWeak: !run.tests.totals?.failed }];
  }

  const isSeenToPass = among(passesIn(now.run), followRename);
  const isOnBase = among(evidence.base?.run.tests.tests ?? [], followRename);
  const failsOnBase = among(evidence.base ? findCheckFailures(evidence.base).failing : [], followRename);
  // A test that threw stands for the assertions or subtests that it never got to.
  const hasPassesInside = ({ name, file }: TestCase) =>
    passesIn(now.run).some(
      (each) => each.name.startsWith(name + separator) || (name === file && each.file === file),
    );
  const passesNow = (test: TestCase) =>
    test.isLoadFailure
      ? runsNow(test, evidence, context)
      : !now.run.tests.namesAll || isSeenToPass(test) || hasPassesInside(test);
  // If an unchanged test passes on the base but fails here, it is flaky and proves nothing.
  const isCausedByChange = (test: TestCase) =>
    context.changesSupport ||
    test.isLoadFailure === true ||
    failsOnBase(test) ||
    context.changedFileOf(test) !== undefined ||
    (test.file === undefined && (!isOnBase(test) || evidence.before.repeat !== undefined));
  return [
    ...fixed.failing
      .filter((test) => passesNow(test) && isCausedByChange(test) && !isDenied(test))
      .map((test) => ({
        name: testLabel(test),
        isWeak: test.isLoadFailure ?? missingCode.test(test.message ?? ''),
        isTest: true,
      })),
    ...(isDenied() ? [] : fixed.errors).map((error) => ({
      name: errorLine(error),
      isWeak: evidence.base !== undefined,
    })),
  ];
}

/** A new test file that did not load on the base counts only if a test in it passes on the commit. */
function runsNow(file: TestCase, { now, base }: Evidence, context: Context): boolean {
  const { totals } = lastRun(now).tests;
  const before = base && lastRun(base).tests.totals;
  if (context.changedFileOf(file)?.isAdded !== true || !totals || !before) return true;
  const isInThatFile = (test: TestCase) => context.changedFileOf(test)?.path === file.file;
  return totals.passed > before.passed || passesIn(lastRun(now)).some(isInThatFile);
}
