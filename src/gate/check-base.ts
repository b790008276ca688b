// Checks whether any change could be proven on this base. tflo does this before an agent writes code.
import { failed, type Result } from '../model/failure.ts';
import type { Finding } from '../model/proof.ts';
import { checksOf } from '../model/settings.ts';
import type { Change } from './change/types.ts';
import { createLab, trialOf } from './checks/check-runner.ts';
import { showLoading } from './checks/loading.ts';
import type { GateEnvironment, Run } from './checks/types.ts';
import { troubleOf } from './compare.ts';
import { faultOfBase } from './rules/checks.ts';
import { loadedElsewhere } from './rules/loaded-code.ts';

export type BaseFault = Pick<Finding, 'message' | 'output'> & Pick<Run, 'command' | 'exitCode'>;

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
  const trials = await createLab(environment, change).onBase(checks);
  if (failed(trials)) return trials;
  for (const check of checks) {
    const trial = trialOf(trials, check);
    const message = faultOfBase(trial);
    const { command, exitCode, output } = troubleOf(trial).run;
    if (message !== undefined) return { message, command, exitCode, output };
  }
  const test = checks.find(({ name }) => name === 'test');
  if (!test || !isForCode) return undefined;
  const intact = trialOf(trials, test);
  const loading = await showLoading(environment, change, test, intact);
  if (failed(loading)) return loading;
  if (!loading.elsewhere) return undefined;
  const { message, output } = loadedElsewhere(intact.run, loading.elsewhere);
  return { message, output, command: test.run, exitCode: intact.run.exitCode };
}
