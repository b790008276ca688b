// Extends the `checks` rule, so that it also shows that the tests ran the commit's code and not another copy.
// To find out, the gate breaks one area (one package of the source) on purpose, and runs the tests again.
import { failed, type Result } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import type { Check } from '../../model/settings.ts';
import type { Area } from '../change/areas.ts';
import { resultFor } from '../checks/check-runner.ts';
import { verifyLoading } from '../checks/loading.ts';
import { commandRuns } from '../checks/outcomes.ts';
import type { CheckRun } from '../checks/types.ts';
import { blocker, type Rule, type RuleInput, type Verdict } from '../rule.ts';
import { quoteFirst, describeCommand } from '../wording.ts';
import { checks } from './checks.ts';

export const checksOfLoadedCode: Rule = {
  name: checks.name,
  async apply(input) {
    const { environment, change, checkRunner } = input;
    const verdict = await checks.apply(input);
    if (failed(verdict) || !checkRunner.test || verdict.findings.some(({ isUndecided }) => isUndecided))
      return verdict;
    const now = await checkRunner.onCommit();
    if (failed(now)) return now;
    const intact = resultFor(now, checkRunner.test);
    const loading = await verifyLoading(environment, change, checkRunner.test, intact);
    if (failed(loading)) return loading;
    const runs = [...(verdict.runs ?? []), ...commandRuns(...loading.brokenRuns)];
    const area = loading.loadedElsewhere;
    if (area) return judgeOtherCopy(input, verdict, { test: checkRunner.test, run: intact.run, area });
    if (verdict.findings.some(({ blocking }) => blocking)) return verdict;
    const pointers = loading.unused.map(({ files }) => ({
      message: `No test loads ${quoteFirst(files)}: the tests give the same result with that code broken on purpose.`,
    }));
    if (loading.notShown.length === 0) return { ...verdict, runs, pointers };
    const doubt = findDoubt(checkRunner.test, intact.run, loading.notShown);
    if (doubt) return { summary: "The tests may not load the commit's code", runs, findings: [doubt] };
    const summary = `${verdict.summary}, and tflo.json says that the tests load the worktree, which tflo cannot show`;
    return { ...verdict, summary, runs, pointers, isNotShown: true };
  },
};

/** The change is at fault if the base's tests do load that code. Otherwise the project's set-up is. */
async function judgeOtherCopy(
  { environment, change, checkRunner }: RuleInput,
  verdict: Verdict,
  { test, run, area }: { test: Check; run: CheckRun; area: Area },
): Promise<Result<Verdict>> {
  const base = await checkRunner.onBase([test]);
  if (failed(base)) return base;
  const logFile = (name: string) => environment.logFile(`base-${name}`);
  const onBase = { ...change, commit: change.base };
  const baseLoading = await verifyLoading({ ...environment, logFile }, onBase, test, resultFor(base, test));
  if (failed(baseLoading)) return baseLoading;
  const finding = otherCopyFinding(run, area);
  const summary = "The tests do not load the commit's code";
  // Other failures are left out, because they did not come from the commit's code.
  if (!baseLoading.loaded.has(area.id)) return { summary, runs: verdict.runs, findings: [finding] };
  if (verdict.findings.some(({ blocking }) => blocking)) return verdict;
  const message = `${finding.message} On the base they do load it, so the change has turned them off or pointed them elsewhere.`;
  return {
    ...verdict,
    summary,
    findings: [{ rule: finding.rule, blocking: true, message }],
    runsLaterRules: true,
  };
}

export function otherCopyFinding(run: CheckRun, { files }: Area): Finding {
  const message = `The tests do not load the worktree's code: they give the same result with ${quoteFirst(files)} broken on purpose.`;
  const advice = [
    `${describeCommand(run)} runs in a worktree, but either runs no tests, or uses another copy of the code, such as your checkout.`,
    'Look for an editable install (pip install -e), npm link, PYTHONPATH, NODE_PATH or an absolute path.',
    'Use relative paths in tflo.json, as in "PYTHONPATH=src pytest". If the tests use a build output, set "build".',
  ];
  return blocker(checks.name, message, { isUndecided: true, output: advice.join('\n') });
}

/** Asks about source whose breakage no test was seen to run, unless the user has vouched for the check. */
export function findDoubt(test: Check, run: CheckRun, areas: readonly Area[]): Finding | undefined {
  if (areas.length === 0 || test.loadsWorktree) return undefined;
  const files = quoteFirst(areas.flatMap((area) => area.files));
  const message = `tflo cannot tell whether the tests load ${files} from the worktree: with that code broken on purpose, the check fails before any test runs it.`;
  const advice = [
    `A compiler or a linter in ${describeCommand(run)} refuses the broken code, and the tests after it could use another copy, such as your checkout.`,
    'If it is a linter, make it a check of its own.',
    'If the command tests exactly what it compiles, say so in tflo.json: "test": { "run": "…", "loadsWorktree": true }.',
  ];
  return blocker(checks.name, message, { isUndecided: true, output: advice.join('\n') });
}
