// The `tests-kept` rule requires every test that ran on the base to run on the commit too. If the runner does
// not name every test, the rule compares the counts.
import { failed } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { plural } from '../../support/text.ts';
import { touches } from '../change/change.ts';
import { shortTestName, skipsOldTest, wasMovedOut, type TestOrigins } from '../change/test-origins.ts';
import { resultFor } from '../checks/check-runner.ts';
import { commandRuns, lastRun } from '../checks/outcomes.ts';
import { except, subtractByKey, testKey } from '../compare.ts';
import type { TestCase, TestResults, Totals } from '../results/cases.ts';
import { blocker, notShown, type Rule, type Verdict } from '../rule.ts';
import { quoteTests, testLabel } from '../wording.ts';

const rule = 'tests-kept';

interface Evidence {
  base: TestResults;
  now: TestResults;
  origins: TestOrigins;
  changesSettings: boolean;
}

export const testsKept: Rule = {
  name: rule,
  async apply({ checkRunner, origins, change }) {
    if (!checkRunner.test) return notShown('The tests did not run');
    const now = await checkRunner.onCommit();
    if (failed(now)) return now;
    const base = await checkRunner.onBase([checkRunner.test]);
    if (failed(base)) return base;
    const [onBase, onCommit] = [resultFor(base, checkRunner.test), resultFor(now, checkRunner.test)];
    const tests = { base: lastRun(onBase).tests, now: lastRun(onCommit).tests };
    const verdict = judgeTestsKept({ ...tests, origins, changesSettings: touches(change, 'setting') });
    return { ...verdict, runs: commandRuns(onBase) };
  },
};

const countRan = ({ passed, failed: failures }: Totals) => passed + failures;

export function judgeTestsKept({ base, now, origins, changesSettings }: Evidence): Verdict {
  const block = (message: string): Finding[] => [{ rule, blocking: true, message }];
  if (!base.totals && !now.totals) return notShown('The test command prints no totals');
  if (!base.totals) return notShown('The base gave no totals to compare with');
  if (!now.totals) {
    const message =
      'The test run ended without its totals, which the base prints: something ends it early, or hides its output.';
    return { summary: 'The run ended without its totals', findings: block(message) };
  }
  const summary = `${plural(countRan(now.totals), 'test')} ran, and ${countRan(base.totals)} on the base`;
  if (base.namesAll && now.namesAll) return { summary, findings: lostTests(base.tests, now.tests, origins) };
  if (countRan(now.totals) < countRan(base.totals)) return { summary, findings: block(`Only ${summary}.`) };
  const skipped = now.totals.skipped - base.totals.skipped;
  const maySkipOldTests = skipped > 0 && (changesSettings || origins.changedTestFiles.some(skipsOldTest));
  const message = `${plural(skipped, 'more test is', 'more tests are')} skipped than on the base.`;
  return { summary, findings: maySkipOldTests ? block(message) : [] };
}

/** Tests get renamed and moved, so a missing test is reported only if no new test could be the same one. */
function lostTests(before: readonly TestCase[], after: readonly TestCase[], origins: TestOrigins): Finding[] {
  const { followRename } = origins;
  const key = (test: TestCase) => testKey(test, followRename);
  const group = (test: TestCase) => followRename(test.group);
  const hasRun = ({ status, isLoadFailure }: TestCase) => status !== 'skipped' && !isLoadFailure;
  const isSkipped = ({ status }: TestCase) => status === 'skipped';

  let gone = subtractByKey(before.filter(hasRun), after.filter(hasRun), key);
  let added = subtractByKey(after.filter(hasRun), before.filter(hasRun), key);
  const newlySkipped = subtractByKey(after.filter(isSkipped), before.filter(isSkipped), key);
  const notSkipped = subtractByKey(gone, newlySkipped, key);
  const skipped = subtractByKey(gone, notSkipped, key);
  gone = notSkipped;

  const [oldGroups, newGroups] = [new Set(before.map(group)), new Set(after.map(group))];
  const matchKeys: ((test: TestCase) => string)[] = [
    // The test may have been moved, or renamed within its file, or its whole file may have been replaced.
    ({ name }) => shortTestName(name),
    group,
    (test) => (oldGroups.has(group(test)) && newGroups.has(group(test)) ? key(test) : ''),
  ];
  for (const matchKey of matchKeys)
    [gone, added] = [subtractByKey(gone, added, matchKey), subtractByKey(added, gone, matchKey)];

  // Only the files' text can show that a test was both moved and renamed.
  const moved = [...groupBy(added.length > 0 ? gone : [], origins.fileOf)].flatMap(([file, tests]) =>
    wasMovedOut(file, origins.changedTestFiles) ? tests : [],
  );
  gone = except(gone, moved.slice(0, added.length));

  const report = (tests: TestCase[], what: string) =>
    [...groupBy(tests, origins.fileOf)].map(([file, lost]) => {
      const message = `${plural(lost.length, 'test')} that ran on the base ${what}${file && ` in ${file}`}: ${quoteTests(lost)}.`;
      return blocker(rule, message, { file: file || undefined, tests: lost.map(testLabel) });
    });
  return [...report(skipped, 'came up skipped'), ...report(gone, 'did not run')];
}
