// The part of `checks` that shows that the tests ran the commit's code, and not another copy of it.
import { failed } from '../../model/failure.ts';
import type { Finding } from '../../model/proof.ts';
import type { Area } from '../change/areas.ts';
import { trialOf } from '../lab/lab.ts';
import { showLoading } from '../lab/loading.ts';
import { commandRuns } from '../lab/outcomes.ts';
import type { Run } from '../lab/types.ts';
import type { Rule } from '../rule.ts';
import { some, subjectOf } from '../wording.ts';
import { checks } from './checks.ts';

export const checksOfLoadedCode: Rule = {
  name: checks.name,
  async apply(subject) {
    const { bench, change, lab } = subject;
    const verdict = await checks.apply(subject);
    if (failed(verdict) || !lab.test || verdict.findings.some(({ isUndecided }) => isUndecided))
      return verdict;
    const now = await lab.onCommit();
    if (failed(now)) return now;
    const intact = trialOf(now, lab.test);
    const loading = await showLoading(bench, change, lab.test, intact);
    if (failed(loading)) return loading;
    const runs = [...(verdict.runs ?? []), ...commandRuns(...loading.trials)];
    // Whatever else failed, it did so on other code than the commit's.
    if (loading.elsewhere) {
      const findings = [loadedElsewhere(intact.run, loading.elsewhere)];
      return { summary: "The tests do not load the commit's code", runs: verdict.runs, findings };
    }
    if (verdict.findings.some(({ blocking }) => blocking)) return verdict;
    const pointers = loading.unused.map(({ files }) => ({
      message: `No test loads ${some(files)}: the tests give the same result with that code broken on purpose.`,
    }));
    return { ...verdict, runs, pointers };
  },
};

export function loadedElsewhere(run: Run, { files }: Area): Finding {
  return {
    rule: checks.name,
    blocking: true,
    isUndecided: true,
    message: `The tests do not load the worktree's code: they give the same result with ${some(files)} broken on purpose.`,
    output: [
      `${subjectOf(run)} runs in a worktree, but either runs no tests, or uses another copy of the code, such as your checkout.`,
      'Look for an editable install (pip install -e), npm link, PYTHONPATH, NODE_PATH or an absolute path.',
      'Use relative paths in tflo.json, as in "PYTHONPATH=src pytest". If the tests use a build output, set "build".',
    ].join('\n'),
  };
}
