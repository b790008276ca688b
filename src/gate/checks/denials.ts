// A check that fails because the sandbox denied it something says nothing about the code, on the commit or on the base.
import {
  deniedFailure,
  deniedRunOf,
  uniqueDenials,
  type Denial,
  type DeniedRun,
} from '../../model/denials.ts';
import type { Failure } from '../../model/failure.ts';
import { findCheckFailures } from '../compare.ts';
import type { TestCase } from '../results/cases.ts';
import { failuresIn, lastRun } from './outcomes.ts';
import type { CheckResult, GateEnvironment } from './types.ts';

/** Returns one failure that names all that the failing checks were denied, if that is worth stopping for. */
export async function explainDenials(
  { denials }: GateEnvironment,
  results: Iterable<CheckResult>,
): Promise<Failure | undefined> {
  const explained: DeniedRun[] = [];
  for (const result of new Set(results)) {
    const { run, isFailing } = findCheckFailures(result);
    const kind = result.isBlocked ? (['setup', 'build'] as const).find((each) => each === run.name) : 'check';
    if (!isFailing || !kind) continue;
    const messages = failuresIn(run).flatMap(({ message = '' }) =>
      run.output.includes(message) ? [] : message,
    );
    const failure = await denials.explain({
      kind,
      name: run.name,
      denials: run.denials ?? [],
      ran: { command: run.command, exitCode: run.exitCode, output: [run.output, ...messages].join('\n') },
      isOnBase: run.tree === 'base',
    });
    const deniedRun = deniedRunOf(failure);
    if (deniedRun) explained.push(deniedRun);
  }
  const [first] = explained;
  const all = uniqueDenials(explained.flatMap((each) => each.denials));
  return (
    first && deniedFailure({ ...first, name: explained.length > 1 ? undefined : first.name, denials: all })
  );
}

/**
 * Returns the denials that may be why `test`, or else the whole check, fails in `before`: those that its failure
 * names, and connections that `now` did not try.
 */
export function denialsBehind(before: CheckResult, now: CheckResult, test?: TestCase): Denial[] {
  const { denials = [], output } = lastRun(before);
  const words = new Set((test?.message && !test.isLoadFailure ? test.message : output).match(/[\w.-]*\w/g));
  const text = test?.message ?? output;
  const isNamed = ({ target }: Denial) =>
    target.includes('/') ? text.includes(target.replace(/^~/, '')) : words.has(target);
  const isNewConnection = ({ setting, target }: Denial) =>
    (setting === 'hosts' || setting === 'ports') &&
    !lastRun(now).denials?.some((each) => each.target === target);
  return denials.filter((denial) => !denial.isGuess && (isNamed(denial) || isNewConnection(denial)));
}
