import { failed, type Result } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import type { Origins } from '../change/origins.ts';
import { withBaseTests } from '../change/overlays.ts';
import { oldPathOf } from '../change/versions.ts';
import { failuresIn, keyOf, newSince, troubleOf, type Trouble } from '../compare.ts';
import { trialOf } from '../lab/lab.ts';
import { commandRuns, isGreen } from '../lab/outcomes.ts';
import type { Trials } from '../lab/session.ts';
import type { Trial } from '../lab/types.ts';
import type { TestCase } from '../results/types.ts';
import { notShown, type Rule, type Subject, type Verdict } from '../rule.ts';
import { aboutErrors, aboutTests, howItEnded, labelOf, some, subjectOf } from '../wording.ts';

const rule = 'base-tests';
const putBack = "With the base's tests and check settings put back";

export interface Evidence {
  /** The check on the commit's code, under the base's tests and settings. */
  restored: Trial;
  now: Trial;
  /** Only if the check did not simply pass. */
  base?: Trial;
}

type Troubles = Record<keyof Evidence, Trouble>;

export const baseTests: Rule = {
  name: rule,
  async apply(subject) {
    const { lab, origins } = subject;
    if (lab.checks.length === 0) return notShown('No check covers the paths that changed');
    const first = await runRestored(subject, false);
    // A new test file may need what was put back. Where it cannot load, many runners run nothing at all.
    const addsTests = subject.change.files.some(
      ({ change, kinds }) => change === 'added' && kinds.includes('test'),
    );
    const isInTheWay =
      addsTests &&
      first &&
      !failed(first) &&
      [...first.values()].some(({ run }) => failuresIn(run).some(({ isLoadFailure }) => isLoadFailure));
    const restored = isInTheWay ? await runRestored(subject, true) : first;
    if (!restored) return { summary: 'No existing test or check setting changed', findings: [] };
    if (failed(restored)) return restored;

    const suspect = lab.checks.filter((check) => !isGreen(trialOf(restored, check).run));
    const [now, base] = [await lab.onCommit(), await lab.onBase(suspect)];
    if (failed(now)) return now;
    if (failed(base)) return base;
    const evidence = lab.checks.map((check) => ({
      restored: trialOf(restored, check),
      now: trialOf(now, check),
      base: suspect.includes(check) ? trialOf(base, check) : undefined,
    }));
    // A failed build stands for every check, and is judged once.
    return judgeBaseTests([...new Map(evidence.map((each) => [each.restored, each])).values()], origins);
  },
};

async function runRestored(
  { change, lab }: Subject,
  dropsNewTests: boolean,
): Promise<Result<Trials | undefined>> {
  const overlay = await withBaseTests(change, { dropsNewTests });
  if (failed(overlay)) return overlay;
  if (!overlay?.restored.length) return undefined;
  // A fixture, a helper or a setting can bear on any test, and so can code that shares a file with tests.
  const isNarrow = overlay.restored.every(({ kinds }) => kinds.join() === 'test');
  const files = overlay.restored.filter(({ change: how }) => how !== 'added').map(oldPathOf);
  return lab.onOverlay({
    tree: 'base-tests',
    commit: overlay.commit,
    checks: lab.checks,
    onlyFiles: isNarrow ? files : [],
  });
}

export function judgeBaseTests(evidence: readonly Evidence[], origins: Origins): Verdict {
  const runs = commandRuns(...evidence.map(({ restored }) => restored));
  const troubled = evidence.flatMap(({ restored, now, base }) =>
    base ? [{ restored: troubleOf(restored), now: troubleOf(now), base: troubleOf(base) }] : [],
  );
  const red = troubled.filter(({ restored }) => restored.isRed);
  const isMurky = ({ base }: Troubles) => base.isRed && !base.isExplained;
  const findings = red.flatMap((each) => (isMurky(each) ? doubts(each) : regressions(each, origins)));
  if (findings.length > 0) return { summary: `${putBack}, something fails`, runs, findings };
  const murky = red.find(isMurky);
  if (murky)
    return notShown(
      `"${murky.base.run.name}" fails on the base too, and its failures cannot be told apart`,
      runs,
    );
  return {
    summary: `${putBack}, nothing new fails`,
    runs,
    findings: [],
    flaky: troubled.flatMap(({ restored }) => restored.flaky.map(labelOf)),
  };
}

/** A broken test command may have been mended, or only silenced. Tests that are seen to pass tell which. */
function doubts({ restored: { run }, now }: Troubles): Finding[] {
  if (run.name !== 'test' || now.run.tests.totals?.passed) return [];
  const message = `${subjectOf(run)} fails as the base has it, passes only as the change has it, and names no test, so tflo cannot tell whether it was mended or silenced.`;
  return [{ rule, blocking: true, isUndecided: true, message, output: run.output }];
}

function regressions({ restored, now, base }: Troubles, origins: Origins): Finding[] {
  const { run } = restored;
  const follow = (path: string) => origins.follow(path);
  const common = { rule, blocking: true };
  if (!restored.isExplained) {
    const isOnlyThreshold = run.missedThreshold && run.ended === 'exited' && !run.tests.totals?.failed;
    const message = `${putBack}, ${subjectOf(run)} ${howItEnded(run)}.`;
    return isOnlyThreshold
      ? []
      : [{ ...common, message, output: run.output, isLoadFailure: run.name === 'build' }];
  }

  // A new test may rightly need the new fixtures or settings. It hides nothing if it passes with them,
  // and did not keep the base's tests from running.
  const { tests: seenNow, namesAll } = now.run.tests;
  const passesNow = new Set(
    seenNow.filter(({ status }) => status === 'passed').map((test) => keyOf(test, follow)),
  );
  const isNewAndPassing = (test: TestCase) =>
    !run.isCutShort &&
    !test.isLoadFailure &&
    origins.changedFileOf(test)?.isAdded === true &&
    origins.looksNew(test) &&
    (namesAll ? passesNow.has(keyOf(test, follow)) : ran(now) >= ran(restored));
  const fresh = newSince(base, restored, follow);

  const tests = [
    ...groupBy(
      fresh.failing.filter((test) => !isNewAndPassing(test)),
      origins.fileOf,
    ),
  ].map(([file, failing]) => ({
    ...common,
    ...aboutTests(failing, run),
    file: file || undefined,
    line: undefined,
    message: `${putBack}, ${plural(failing.length, 'test fails', 'tests fail')}${file && ` in ${file}`}: ${some(failing.map(({ name }) => name))}.`,
  }));
  const errors = [...groupBy(fresh.errors, ({ file }) => follow(file))].map(([file, found]) => ({
    ...common,
    ...aboutErrors(found),
    file,
    isLoadFailure: origins.changedFileOf({ name: '', group: file, file, status: 'failed' }) !== undefined,
    message: `${putBack}, "${run.name}" finds ${plural(found.length, 'new error')} in ${file}, such as ${some([found[0]?.message ?? ''])}.`,
  }));
  return [...tests, ...errors];
}

function ran({ run: { tests } }: Trouble): number {
  return tests.totals ? tests.totals.passed + tests.totals.failed : NaN;
}
