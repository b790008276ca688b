// The `challenges` rule runs the tests with which the reviewer tries to break the change. One that fails is a
// counterexample. Before the next review, the rule requires every earlier counterexample to pass and to be kept.
import { denialKey } from '../../model/denials.ts';
import { failed, type Result } from '../../model/failure.ts';
import { isCounterexample } from '../../model/proof.ts';
import type { Challenge, ChallengeResult, CommandRun, Finding, Proof, SuiteRun } from '../../model/proof.ts';
import { checksOf } from '../../model/settings.ts';
import { clip, oneLine, plural } from '../../support/text.ts';
import { findObjection, maxChallengeLength, maxChallenges, pathFromRoot } from '../challenges/admit.ts';
import { runChallenges, type Outcome } from '../challenges/run.ts';
import { readFromCommit } from '../change/change.ts';
import { resultFor } from '../checks/check-runner.ts';
import { failuresIn, lastRun, passesIn } from '../checks/outcomes.ts';
import { withLogSuffix } from '../checks/run-checks.ts';
import type { CheckResult, GateEnvironment } from '../checks/types.ts';
import type { TestCase } from '../results/cases.ts';
import { blocker, notShown, type Rule, type RuleInput, type Verdict } from '../rule.ts';
import { testLabel } from '../wording.ts';

const rule = 'challenges';
const maxTestsNamed = 10_000;

export const challenges: Rule = {
  name: rule,
  async apply(input) {
    const { checkRunner, environment, change, counterexamples = [] } = input;
    const check = checkRunner.test;
    if (!check) return notShown('There is no test check to run them with');
    const now = await checkRunner.onCommit();
    if (failed(now)) return now;
    const suite = describeSuite(resultFor(now, check), input);
    if (counterexamples.length === 0) return { ...notShown('No reviewer has written any'), suite };

    const runs: CommandRun[] = [];
    const trial = { environment: withLogSuffix(environment, 'earlier'), check, suite, runs, mayBeKept: true };
    const outcomes = await runChallenges(
      { ...trial, tree: 'challenge', commit: change.commit },
      counterexamples,
    );
    if (failed(outcomes)) return outcomes;
    const kept = await readFromCommit(
      change,
      counterexamples.map(({ file }) => file),
    );
    if (failed(kept)) return kept;
    const findings = counterexamples.flatMap(({ file, why, wasUpheld }, index) => {
      const { kind, reason = 'still fails', output } = outcomes[index] ?? {};
      const problem =
        kind !== 'passed' ? reason : kept[index] === undefined && 'passes, but is not in the commit';
      const message = `The reviewer's test ${file} ${problem || ''}. ${sentence(why)}`;
      return problem ? blocker(rule, message, { file, output, wasUpheld }) : [];
    });
    const squeeze = (text: string) => text.replace(/[\s;,'"]/g, '');
    const pointers = counterexamples
      .filter(({ content }, index) => squeeze(kept[index] ?? content) !== squeeze(content))
      .map(({ file }) => ({ file, message: `The developer edited ${file}, an earlier reviewer's test.` }));
    const summary = `${counterexamples.length - findings.length} of ${plural(counterexamples.length, 'earlier counterexample')} now kept and passing`;
    return { summary, runs, findings, pointers, suite };
  },
};

const sentence = (text: string) => oneLine(text, 300).replace(/[^.!?…]$/, '$&.');

function describeSuite(result: CheckResult, { origins }: RuleInput): SuiteRun {
  const run = lastRun(result);
  const isChanged = (test: TestCase) => origins.changedFileOf(test) !== undefined;
  const passes = passesIn(run);
  const named = [...passes.filter(isChanged), ...passes.filter((test) => !isChanged(test))].slice(
    0,
    maxTestsNamed,
  );
  return {
    passed: named.map((test) => ({ name: test.name, file: test.file, label: testLabel(test) })),
    passedCount: run.tests.totals?.passed,
    namesAll: run.tests.namesAll && named.length === passes.length,
    failed: [result.run, run].flatMap(failuresIn).map(testLabel),
    denied: (run.denials ?? []).map(denialKey),
    durationMs: run.durationMs,
  };
}

/** Runs a review's challenges on the commit and on the base. With `keepsBehaviour`, only a regression counts. */
export async function tryChallenges(
  environment: GateEnvironment,
  { base, commit, suite, rules }: Proof,
  given: readonly Challenge[],
  { keepsBehaviour }: { keepsBehaviour: boolean },
): Promise<Result<{ results: ChallengeResult[]; runs: CommandRun[] }>> {
  const { settings, repository } = environment;
  const runs: CommandRun[] = [];
  const check = checksOf(settings).find(({ name }) => name === 'test');
  if (!check || !suite) return { results: [], runs };
  const all = given
    .slice(0, maxChallenges + 1)
    .map((each) => ({ ...each, file: pathFromRoot(each.file, repository.prefix) }));
  // A disputed counterexample may be missing from the commit, but its exception still goes by its path.
  const disputed = rules.find((each) => each.rule === rule)?.findings ?? [];
  const outcomes = new Map<Challenge, Outcome>();
  for (const [index, challenge] of all.entries()) {
    const reason = disputed.some(({ file }) => file?.toLowerCase() === challenge.file.toLowerCase())
      ? "would replace an earlier reviewer's test"
      : await findObjection({ commit, settings, repository }, all, index);
    if (failed(reason)) return reason;
    if (reason !== undefined) outcomes.set(challenge, { kind: 'void', tests: [], reason });
  }
  const trial = { environment, check, suite, runs };
  const admitted = all.filter((each) => !outcomes.has(each));
  const onCommit = await runChallenges({ ...trial, tree: 'challenge', commit }, admitted);
  if (failed(onCommit)) return onCommit;
  for (const [index, outcome] of onCommit.entries()) outcomes.set(admitted[index] as Challenge, outcome);
  const ran = all.filter((each) => outcomes.get(each)?.kind !== 'void');
  const onBase = await runChallenges({ ...trial, tree: 'base-challenge', commit: base }, ran);
  if (failed(onBase)) return onBase;
  // A run that timed out was not repeated, and a busy machine must not cost an attempt.
  for (const [index, challenge] of ran.entries()) {
    if (outcomes.get(challenge)?.kind !== 'hung' || onBase[index]?.kind !== 'passed') continue;
    const again = await runChallenges({ ...trial, tree: 'challenge', commit }, [challenge]);
    if (failed(again)) return again;
    if (again[0]) outcomes.set(challenge, again[0]);
  }

  const results = [...outcomes].map(([challenge, { kind, tests, reason, output }]): ChallengeResult => {
    const { file, content, why } = challenge;
    const result = {
      file: oneLine(file, 500),
      content: clip(content, maxChallengeLength),
      why: sentence(why),
      tests,
    };
    const before = onBase[ran.indexOf(challenge)]?.kind;
    if (kind === 'passed')
      return { ...result, status: kind, failsOnBase: before !== kind && before !== 'void' };
    // If the challenge works on the base, then it is the change that hangs or does not load.
    if (before === 'passed') {
      const how = [reason && `It ${reason}.`, output].filter(Boolean).join('\n');
      return { ...result, status: 'regression', output: how };
    }
    if (kind !== 'failed') return { ...result, status: 'void', reason, output };
    // Code that was moved cannot be loaded on the base, which says nothing about its behaviour there.
    return keepsBehaviour && before !== 'unloaded'
      ? {
          ...result,
          status: 'void',
          reason: 'does not pass on the base either, and this change must not alter behaviour',
        }
      : { ...result, status: 'counterexample', output };
  });
  return { results, runs };
}

/** Adds a review's challenges to what the rule found before that review. */
export function judgeChallenges(
  earlier: Proof['rules'][number],
  results: readonly ChallengeResult[],
  runs: CommandRun[],
): Verdict {
  const findings = results.flatMap(({ status, file, why, reason = '', output, tests }): Finding[] => {
    if (status === 'passed') return [];
    if (status === 'void')
      return [{ rule, blocking: false, message: `The challenge ${file} shows nothing: it ${reason}.` }];
    const what =
      status === 'regression' ? 'A regression: the reviewer’s test' : 'A counterexample: the reviewer’s test';
    const how =
      status === 'regression' ? 'passes on the base, and fails on the commit' : 'fails on the commit';
    return [blocker(rule, `${what} ${file} ${how}. ${why}`, { file, output, tests })];
  });
  const count = (isCounted: (result: ChallengeResult) => boolean) => results.filter(isCounted).length;
  const [passed, failing] = [count(({ status }) => status === 'passed'), count(isCounterexample)];
  const hasEarlier = earlier.status !== 'not-shown';
  const own = results.length > 0 && `${passed} of ${plural(results.length, 'challenge')} passed`;
  return {
    summary: [own, hasEarlier && earlier.summary].filter(Boolean).join('; ') || earlier.summary,
    runs: [...earlier.runs, ...runs],
    findings: [...earlier.findings, ...findings],
    isNotShown: !hasEarlier && passed + failing === 0,
  };
}
