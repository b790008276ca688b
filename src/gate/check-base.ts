// Checks whether any change could be proven on this base. tflo does this before an agent writes code.
import { failed, type Result } from '../model/failure.ts';
import type { Finding } from '../model/proof.ts';
import { checksOf } from '../model/settings.ts';
import type { Change } from './change/change.ts';
import { createCheckRunner, resultFor } from './checks/check-runner.ts';
import { verifyLoading } from './checks/loading.ts';
import { lastRun } from './checks/outcomes.ts';
import type { CheckRun, GateEnvironment } from './checks/types.ts';
import { findBaseFault } from './rules/checks.ts';
import { findDoubt, otherCopyFinding } from './rules/loaded-code.ts';

type BaseFault = Pick<Finding, 'message' | 'output'> & Pick<CheckRun, 'command' | 'exitCode'>;

/** Returns what is wrong with the base, if anything. Passing results are cached for the gate. */
export async function checkBase(
  environment: GateEnvironment,
  base: string,
  { isForCode }: { isForCode: boolean },
): Promise<Result<BaseFault | undefined>> {
  const { settings, repository } = environment;
  const change: Change = { base, commit: base, files: [], settings, repository };
  // A check with `paths` is left out, because the change may never touch those paths.
  const checks = checksOf(settings).filter(({ paths }) => paths === undefined);
  const results = await createCheckRunner(environment, change).onBase(checks);
  if (failed(results)) return results;
  for (const check of checks) {
    const result = resultFor(results, check);
    const message = findBaseFault(result);
    const { command, exitCode, output } = lastRun(result);
    if (message !== undefined) return { message, command, exitCode, output };
  }
  const test = checks.find(({ name }) => name === 'test');
  if (!test || !isForCode) return undefined;
  const intact = resultFor(results, test);
  const loading = await verifyLoading(environment, change, test, intact);
  if (failed(loading)) return loading;
  const finding = loading.loadedElsewhere
    ? otherCopyFinding(intact.run, loading.loadedElsewhere)
    : findDoubt(test, intact.run, loading.notShown);
  if (!finding) return undefined;
  return {
    message: finding.message,
    output: finding.output,
    command: test.run,
    exitCode: intact.run.exitCode,
  };
}
