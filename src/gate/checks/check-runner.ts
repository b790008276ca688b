// Runs the project's checks for the gate's rules. It remembers the results on the commit and on the base, so
// that several rules can ask for them.
import { failed, type Result } from '../../model/failure.ts';
import { checksOf, type Check } from '../../model/settings.ts';
import { globMatcher } from '../change/paths.ts';
import type { Change } from '../change/types.ts';
import { keepIfGreen, readCached } from './base-cache.ts';
import { runSession, type CheckRequest, type Trials } from './session.ts';
import type { GateEnvironment, CheckResult } from './types.ts';

export interface CheckRunner {
  /** The checks that apply to this change, given their `paths` settings. */
  checks: readonly Check[];
  /** The check named `test`, if it applies. */
  test: Check | undefined;
  onCommit(): Promise<Result<Trials>>;
  /** The checks in `uncached` are run even if an earlier gate run has cached their result. */
  onBase(checks: readonly Check[], afresh?: readonly Check[]): Promise<Result<Trials>>;
  onOverlay(order: CheckRequest): Promise<Result<Trials>>;
}

export function createLab(environment: GateEnvironment, change: Change): CheckRunner {
  const checks = checksOf(environment.settings).filter((check) => isCalledFor(check, change));
  const onBase: Trials = new Map();
  let onCommit: Promise<Result<Trials>> | undefined;
  return {
    checks,
    test: checks.find(({ name }) => name === 'test'),
    onCommit: () => (onCommit ??= runSession(environment, { tree: 'commit', commit: change.commit, checks })),
    onOverlay: (order) => runSession(environment, order),
    async onBase(wanted, afresh = []) {
      for (const check of wanted.filter(({ name }) => !onBase.has(name))) {
        const cached = afresh.includes(check) ? undefined : await readCached(environment, change.base, check);
        if (cached) onBase.set(check.name, cached);
      }
      const missing = wanted.filter(({ name }) => !onBase.has(name));
      const ran =
        missing.length > 0
          ? await runSession(environment, { tree: 'base', commit: change.base, checks: missing })
          : onBase;
      if (failed(ran)) return ran;
      for (const check of missing) {
        onBase.set(check.name, trialOf(ran, check));
        await keepIfGreen(environment, change.base, check, trialOf(ran, check));
      }
      return onBase;
    },
  };
}

export function trialOf(trials: Trials, { name }: Check): CheckResult {
  const trial = trials.get(name);
  if (!trial) throw new Error(`The check "${name}" has not run.`);
  return trial;
}

function isCalledFor({ paths }: Check, { files, repository }: Change): boolean {
  if (paths === undefined) return true;
  const isOnlyExclusions = paths.every((glob) => glob.startsWith('!'));
  const matches = globMatcher(repository.prefix, isOnlyExclusions ? ['.', ...paths] : paths);
  return files.some(
    (file) => matches(file.path) || (file.previousPath !== undefined && matches(file.previousPath)),
  );
}
