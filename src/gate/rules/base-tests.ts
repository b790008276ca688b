// The `base-tests` rule runs the commit's code against the base's version of the tests and check settings. A
// change therefore cannot pass by weakening a test. A file is "restored" when it is put back as the base has it.
import { failed, type Result } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { oneLine, plural } from '../../support/text.ts';
import { hasKind, oldPathOf, type Change, type ChangeFile } from '../change/change.ts';
import { isProse } from '../change/conventions.ts';
import { withBaseTests } from '../change/overlays.ts';
import type { TestOrigins } from '../change/test-origins.ts';
import { createCheckRunner, resultFor } from '../checks/check-runner.ts';
import { commandRuns, didPass, failuresIn, passedCount, passesIn } from '../checks/outcomes.ts';
import { withLogSuffix, type CheckResults } from '../checks/run-checks.ts';
import type { CheckResult } from '../checks/types.ts';
import { among, findCheckFailures, findMissingFile, findNewFailures } from '../compare.ts';
import type { CheckFailures } from '../compare.ts';
import type { TestCase } from '../results/cases.ts';
import { blocker, notShown, type Rule, type RuleInput, type Verdict } from '../rule.ts';
import {
  describeCommand,
  errorDetails,
  howItEnded,
  quoteFirst,
  quoteTests,
  testDetails,
  testLabel,
} from '../wording.ts';

const rule = 'base-tests';
const withBaseVersions = "With the base's version of the tests and check settings";

interface Evidence {
  /** The check on the commit's code, under the base's tests and settings. */
  restored: CheckResult;
  now: CheckResult;
  /** The check on the base. It is run only if `restored` did not pass. */
  base?: CheckResult;
}

type FailuresByTree = Record<keyof Evidence, CheckFailures>;

export const baseTests: Rule = {
  name: rule,
  async apply(input) {
    const { checkRunner, change } = input;
    if (checkRunner.checks.length === 0) return notShown('No check covers the paths that changed');
    const verdicts = [await judgeWithKnownFiles(input)];
    for (const scripts of scriptsToTry(change.files)) {
      const last = verdicts.at(-1);
      if (failed(last)) return last;
      // A further run would only repeat these findings.
      if (last?.findings.length) break;
      verdicts.push(await judgeWithScripts(input, scripts));
    }
    const verdict = verdicts.findLast((each) => each !== undefined) ?? nothingToRestore(change);
    if (failed(verdict)) return verdict;
    return {
      ...verdict,
      runs: verdicts.flatMap((each) => (failed(each) ? [] : (each?.runs ?? []))),
      pointers: change.files.filter(mayBeScript).map(({ path }) => ({
        message: `${path} changed, and may be a script of the checks rather than the code that they check.`,
        file: path,
      })),
    };
  },
};

const mayBeScript = ({ scriptDepth }: ChangeFile) => scriptDepth !== undefined;

/**
 * Some changed files may be either check scripts or product code. Restoring product code would hide its bugs,
 * and keeping an edited script would hide the edit. So this returns growing sets of such files to restore,
 * beginning with those that the checks run most directly.
 */
function scriptsToTry(files: readonly ChangeFile[]): ChangeFile[][] {
  const code = files.filter(({ kinds, path }) => kinds.includes('code') && !isProse(path));
  const depths = [...new Set(code.flatMap(({ scriptDepth }) => scriptDepth ?? []))].sort((a, b) => a - b);
  return depths
    .map((depth) => code.filter(({ scriptDepth = Infinity }) => scriptDepth <= depth))
    .filter((scripts) => scripts.length < code.length);
}

function nothingToRestore({ files, opaqueCommand }: Change): Verdict {
  if (files.some(mayBeScript)) return notShown('All the code that changed may belong to the checks');
  if (opaqueCommand === undefined)
    return { summary: 'No existing test or check setting changed', findings: [] };
  const command = oneLine(opaqueCommand, 80);
  return notShown(`tflo cannot tell which files \`${command}\` runs. Name them in "gate.settings"`);
}

async function judgeWithKnownFiles(input: RuleInput): Promise<Result<Verdict | undefined>> {
  const first = await runRestored(input, {});
  // A new test file may fail to load with the base's helpers, and then many runners run nothing. In that case
  // the run is repeated without the new tests.
  if (failed(first) || !first) return first;
  const addsTests = input.change.files.some((file) => file.change === 'added' && hasKind(file, 'test'));
  const failures = [...first.values()].flatMap(({ run }) => failuresIn(run));
  const blocksOldTests = addsTests && failures.some(({ isLoadFailure }) => isLoadFailure);
  return judgeRestored(input, blocksOldTests ? await runRestored(input, { dropsNewTests: true }) : first);
}

async function judgeWithScripts(input: RuleInput, scripts: ChangeFile[]) {
  const { environment, change } = input;
  const checkRunner = createCheckRunner(withLogSuffix(environment, scripts.length), change);
  const restored = await runRestored({ ...input, checkRunner }, { dropsNewTests: true, scripts });
  const verdict = await judgeRestored(input, restored);
  if (failed(verdict) || !verdict) return verdict;
  const note = `That includes ${quoteFirst(scripts.map(oldPathOf))}, which the checks run or load.`;
  const findings = verdict.findings.map((each) => ({ ...each, message: `${each.message} ${note}` }));
  return { ...verdict, findings };
}

async function judgeRestored(
  { checkRunner, origins }: RuleInput,
  restored: Result<CheckResults | undefined>,
) {
  if (failed(restored) || !restored) return restored;
  const checks = checkRunner.checks.filter(({ name }) => restored.has(name));
  const notPassed = checks.filter((check) => !didPass(resultFor(restored, check).run));
  const [now, base] = [await checkRunner.onCommit(), await checkRunner.onBase(notPassed)];
  if (failed(now)) return now;
  if (failed(base)) return base;
  const evidence = checks.map((check) => ({
    restored: resultFor(restored, check),
    now: resultFor(now, check),
    base: notPassed.includes(check) ? resultFor(base, check) : undefined,
  }));
  // After a failed build all checks share one result, which is judged once.
  return judgeBaseTests([...new Map(evidence.map((each) => [each.restored, each])).values()], origins);
}

async function runRestored({ change, checkRunner }: RuleInput, options: Parameters<typeof withBaseTests>[1]) {
  const overlay = await withBaseTests(change, options);
  if (failed(overlay)) return overlay;
  if (!overlay?.restored.length) return undefined;
  // A restored fixture, helper or setting can affect any test. Otherwise only the restored tests need to run.
  const restoresOnlyTests = overlay.restored.every(({ kinds }) => kinds.join() === 'test');
  const files = overlay.restored.filter(({ change: how }) => how !== 'added').map(oldPathOf);
  // The style of the old test files says nothing about the change.
  const checks = checkRunner.checks.filter(
    ({ name }) => !restoresOnlyTests || !/^(lint|format)\b/.test(name),
  );
  const onlyFiles = restoresOnlyTests ? files : [];
  return checkRunner.onOverlay({
    tree: 'base-tests',
    commit: overlay.commit,
    checks,
    onlyFiles,
    editedFiles: files,
  });
}

export function judgeBaseTests(evidence: readonly Evidence[], origins: TestOrigins): Verdict {
  const runs = commandRuns(...evidence.map(({ restored }) => restored));
  const compared = evidence.flatMap(({ restored, now, base }) => {
    if (!base) return [];
    return {
      restored: findCheckFailures(restored),
      now: findCheckFailures(now),
      base: findCheckFailures(base),
    };
  });
  const stillFailing = compared.filter(({ restored }) => restored.isFailing);
  const isUnexplained = ({ base }: FailuresByTree) => base.isFailing && !base.isExplained;
  const findings = stillFailing.flatMap((each) =>
    isUnexplained(each)
      ? findDisabledCheck(each)
      : [...findRegressions(each, origins), ...findNeverRunTests(each)],
  );
  if (findings.length > 0) {
    const count = findings.flatMap(({ tests = [], isUndecided }) => (isUndecided ? [] : tests)).length;
    const summary = count > 0 ? failUnlessEdited(count, origins) : `${withBaseVersions}, a check fails`;
    return { summary, runs, findings };
  }
  const unexplained = stillFailing.find(isUnexplained)?.base.run.name;
  if (unexplained)
    return notShown(`"${unexplained}" fails on the base too, and its failures cannot be told apart`, runs);
  const flaky = compared.flatMap(({ restored }) => restored.flaky.map(testLabel));
  return { summary: `${withBaseVersions}, nothing new fails`, runs, findings: [], flaky };
}

/** A failing test command that now passes may only have been disabled, unless tests are seen to pass. */
function findDisabledCheck({ restored: { run }, now }: FailuresByTree): Finding[] {
  if (run.name !== 'test' || now.run.tests.totals?.passed) return [];
  const message = `${describeCommand(run)} fails as the base has it, passes only as the change has it, and names no test, so tflo cannot tell whether it was fixed or disabled.`;
  return [{ rule, blocking: true, isUndecided: true, message, output: run.output }];
}

/** A test that cannot find a file on the base must be repaired, and not deleted or skipped. */
function findNeverRunTests({ restored, now, base }: FailuresByTree): Finding[] {
  const missing = base.failing.length > 0 && findMissingFile(base) && findMissingFile(restored);
  if (!missing || passedCount(now.run) > passedCount(base.run)) return [];
  const message = `${quoteFirst(base.failing.map(testLabel))} cannot find ${missing} on the base, and the change stops running it instead of making it pass.`;
  return [{ ...testDetails(base.failing, base.run), rule, blocking: true, isUndecided: true, message }];
}

function findRegressions({ restored, now, base }: FailuresByTree, origins: TestOrigins): Finding[] {
  const { run } = restored;
  const { followRename } = origins;
  if (!restored.isExplained) {
    const isOnlyThreshold = run.missedThreshold && run.ended === 'exited' && !run.tests.totals?.failed;
    const message = `${withBaseVersions}, ${describeCommand(run)} ${howItEnded(run)}.`;
    if (isOnlyThreshold) return [];
    return [blocker(rule, message, { output: run.output, isLoadFailure: run.name === 'build' })];
  }

  // A new test may rightly need the new fixtures or settings. Its failure here is harmless if it passes on the
  // commit, and did not keep the base's tests from running.
  const passesNow = among(passesIn(now.run), followRename);
  const isNewAndPassing = (test: TestCase) =>
    !run.isCutShort &&
    !test.isLoadFailure &&
    origins.changedFileOf(test)?.isAdded === true &&
    origins.looksNew(test) &&
    (now.run.tests.namesAll ? passesNow(test) : countTestsRun(now) >= countTestsRun(restored));
  const newFailures = findNewFailures(base, restored, followRename);

  const regressed = newFailures.failing.filter((test) => !isNewAndPassing(test));
  const tests = [...groupBy(regressed, origins.fileOf)].map(([file, failing]) => {
    const message = `${failUnlessEdited(failing.length, origins, file)}: ${quoteTests(failing)}.`;
    return blocker(rule, message, { ...testDetails(failing, run), file: file || undefined, line: undefined });
  });
  const errors = [...groupBy(newFailures.errors, ({ file }) => followRename(file))].map(([file, found]) => {
    const message = `${withBaseVersions}, "${run.name}" finds ${plural(found.length, 'new error')} in ${file}, such as ${quoteFirst([found[0]?.message ?? ''])}.`;
    const isLoadFailure = origins.changedTestFiles.some(({ path }) => path === followRename(file));
    return blocker(rule, message, { ...errorDetails(found), file, isLoadFailure });
  });
  return [...tests, ...errors];
}

function failUnlessEdited(count: number, origins: TestOrigins, file = ''): string {
  const [fail, they, their] = count === 1 ? ['fails', 'it is', 'its'] : ['fail', 'they are', 'their'];
  const wasEdited = origins.changedTestFiles.some(({ path, before }) => before && (!file || path === file));
  const edited = wasEdited ? they : `${their} settings or support files are`;
  return `${plural(count, 'existing test')}${file && ` in ${file}`} ${fail} unless ${edited} edited`;
}

function countTestsRun({ run: { tests } }: CheckFailures): number {
  return tests.totals ? tests.totals.passed + tests.totals.failed : NaN;
}
