// Holds an effect to the budgets: it does not begin once one is spent, and is stopped when one runs out.
import type { Effect } from '../../model/effect.ts';
import type { EffectResult, Spent } from '../../model/event.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import { stepNamed } from '../../model/steps.ts';
import type { Usage } from '../../model/usage.ts';
import type { EffectContext } from '../context.ts';
import { trackSpending } from './unjournalled-spending.ts';

const pollMs = 250;

/** An agent tells its last usage just before its answer, which is worth the short wait. */
const graceMs = 1500;

/** Committing and publishing cost nothing, and what is proven should get out. */
const metered: Effect['kind'][] = ['prepare', 'run-step', 'run-gate'];

export async function withinBudget(
  context: EffectContext,
  effect: Effect,
  perform: (context: EffectContext) => Promise<Result<EffectResult>>,
): Promise<Result<EffectResult>> {
  if (!metered.includes(effect.kind)) return perform(context);
  const { services, state, scope, notify } = context;
  const step = effect.kind === 'run-step' ? stepNamed(state, effect.step) : undefined;
  const reading = services.meter.begin(state, { isAgent: step?.role !== undefined && !step.joins });
  const tracker = step && trackSpending(context, step.id, () => reading.activeMs());
  const onUsage = (usage: Usage) => {
    reading.onUsage(usage);
    tracker?.update(usage);
  };
  const stopping = new AbortController();
  let overrun: Failure | undefined;
  let stop: NodeJS.Timeout | undefined;
  const watch = setInterval(() => {
    overrun ??= reading.overrun();
    if (overrun) stop ??= setTimeout(() => stopping.abort(), graceMs);
  }, pollMs);

  let result: Result<EffectResult> | undefined;
  let activeMs: number;
  let tracked: Spent | undefined;
  try {
    const signal = AbortSignal.any([scope.signal, stopping.signal]);
    result = reading.overrun() ?? (await perform({ ...context, scope: { ...scope, signal }, onUsage }));
  } finally {
    clearInterval(watch);
    clearTimeout(stop);
    tracked = await tracker?.stop();
    activeMs = reading.end(failed(result) ? undefined : result?.spent?.usage);
  }
  const outcome: EffectResult = failed(result) ? { type: 'effect-failed', failure: result } : result;
  // The agent was paid even if the step failed afterwards, for example in git.
  const report = { ...outcome, spent: outcome.spent ?? tracked };
  if (report.type === 'effect-failed')
    return { ...report, failure: (stopping.signal.aborted && overrun) || report.failure, activeMs };
  for (const key of report.spent ? services.meter.blindSpots(report.spent.usage) : [])
    notify(
      `The agent of the ${step?.role ?? ''} reports no ${key === 'usd' ? 'dollars' : key}, so that budget cannot count its work.`,
    );
  return { ...report, activeMs };
}
