// Runs the project's checks for the gate's rules. It keeps the results on the commit and on the base, so
// that several rules can ask for them. If a check fails after the sandbox denied it something, the answer is a failure.
import { failed, type Result } from '../../model/failure.ts';
import { checksOf, type Check } from '../../model/settings.ts';
import { oldPathOf, type Change } from '../change/change.ts';
import { globMatcher } from '../change/paths.ts';
import { createBaseCache } from './base-cache.ts';
import { explainDenials } from './denials.ts';
import { didPass, failuresIn, lastRun } from './outcomes.ts';
import { runChecksOnCommit, type CheckRequest, type CheckResults } from './run-checks.ts';
import type { CheckResult, CheckRun, GateEnvironment } from './types.ts';

export interface CheckRunner {
  /** The checks that apply to this change, given their `paths` settings. */
  checks: readonly Check[];
  /** The check named `test`, if it applies. */
  test: Check | undefined;
  onCommit(): Promise<Result<CheckResults>>;
  /** The checks in `uncached` are run even if an earlier gate run has cached their result. */
  onBase(checks: readonly Check[], uncached?: readonly Check[]): Promise<Result<CheckResults>>;
  /** An overlay is a commit that the gate composes, such as the new code with the base's tests. */
  onOverlay(request: CheckRequest): Promise<Result<CheckResults>>;
}

export function createCheckRunner(environment: GateEnvironment, change: Change): CheckRunner {
  const checks = checksOf(environment.settings).filter((check) => appliesTo(check, change));
  const onBase: CheckResults = new Map();
  let onCommit: Promise<Result<CheckResults>> | undefined;

  async function runUnlessDenied(request: CheckRequest): Promise<Result<CheckResults>> {
    const results = await runChecksOnCommit(environment, request);
    if (failed(results) || request.tree === 'new-tests') return results;
    // The base shows whether a check can pass despite the same denials.
    const denied = request.checks.filter(
      (check) => !didPass(lastRun(resultFor(results, check))) && lastRun(resultFor(results, check)).denials,
    );
    const base = await runner.onBase(denied);
    return failed(base) ? base : ((await explainDenials(environment, results.values())) ?? results);
  }

  /** A `files` command may run a file that the whole suite leaves out. Its failure must not count for anything. */
  async function runOverlay(request: CheckRequest): Promise<Result<CheckResults>> {
    const results = await runUnlessDenied(request);
    if (failed(results)) return results;
    const failing = request.checks.filter((check) => {
      const { run, isBlocked } = resultFor(results, check);
      return !isBlocked && run.command !== check.run && !didPass(run);
    });
    const whole = await (request.tree === 'base-tests' ? runner.onBase(failing) : runner.onCommit());
    if (failed(whole)) return whole;
    const checks = failing.filter(
      (check) => !isPartOf(resultFor(results, check).run, resultFor(whole, check).run),
    );
    const again = checks.length > 0 ? await runUnlessDenied({ ...request, checks, onlyFiles: [] }) : [];
    return failed(again) ? again : new Map([...results, ...again]);
  }

  const runner: CheckRunner = {
    checks,
    test: checks.find(({ name }) => name === 'test'),
    onCommit: () => (onCommit ??= runUnlessDenied({ tree: 'commit', commit: change.commit, checks })),
    onOverlay: runOverlay,
    async onBase(wanted, uncached = []) {
      for (const check of wanted.filter((each) => !onBase.has(each.name) && !uncached.includes(each))) {
        const cached = await createBaseCache(environment, check).readResult(change.base);
        if (cached) onBase.set(check.name, cached);
      }
      const missing = wanted.filter(({ name }) => !onBase.has(name));
      if (missing.length === 0) return onBase;
      const request = { tree: 'base' as const, commit: change.base, checks: missing };
      const ran = await runChecksOnCommit(environment, request);
      if (failed(ran)) return ran;
      for (const check of missing) {
        onBase.set(check.name, resultFor(ran, check));
        await createBaseCache(environment, check).saveIfPassed(change.base, resultFor(ran, check));
      }
      return (await explainDenials(environment, ran.values())) ?? onBase;
    },
  };
  return runner;
}

/** Whether every test that failed in `part` is one that the whole suite runs too. */
function isPartOf(part: CheckRun, { tests: { tests } }: CheckRun): boolean {
  const known = new Set(tests.flatMap(({ name, file }) => [name, file ?? name]));
  const failures = failuresIn(part);
  return (
    failures.length > 0 && failures.every(({ name, file }) => known.has(name) || known.has(file ?? name))
  );
}

export function resultFor(results: CheckResults, { name }: Check): CheckResult {
  const result = results.get(name);
  if (!result) throw new Error(`The check "${name}" has not run.`);
  return result;
}

function appliesTo({ paths }: Check, { files, repository }: Change): boolean {
  if (paths === undefined) return true;
  const isOnlyExclusions = paths.every((glob) => glob.startsWith('!'));
  const matches = globMatcher(repository.prefix, isOnlyExclusions ? ['.', ...paths] : paths);
  return files.some((file) => matches(file.path) || matches(oldPathOf(file)));
}
