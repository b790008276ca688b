// Enforces the budgets on an effect: it does not start if one is spent, and it is stopped when one runs out.
import type { Effect } from '../../model/effect.ts';
import type { EffectResult, AgentRunCost } from '../../model/event.ts';
import { failed, type Failure } from '../../model/failure.ts';
import { findStep } from '../../model/steps.ts';
import type { Usage } from '../../model/usage.ts';
import type { EffectContext, EffectOutcome } from '../context.ts';
import { trackSpending } from './unjournalled-spending.ts';

const pollMs = 250;

/** An agent reports its final usage just before its answer, so wait briefly instead of losing that answer. */
const graceMs = 1500;

/** Committing and publishing are not metered, so that a proven change is published even on a spent budget. */
const meteredEffects: Effect['kind'][] = ['prepare', 'run-step', 'run-gate'];

export async function withinBudget(
  context: EffectContext,
  effect: Effect,
  perform: (context: EffectContext) => Promise<EffectOutcome>,
): Promise<EffectOutcome> {
  if (!meteredEffects.includes(effect.kind)) return perform(context);
  const { services, state, scope, notify } = context;
  const step = effect.kind === 'run-step' ? findStep(state, effect.step) : undefined;
  const meter = services.meter.begin(state, { isAgent: step?.role !== undefined && !step.joins });
  const savedSpending = step && trackSpending(context, step.id, () => meter.activeMs());
  const onUsage = (usage: Usage) => {
    meter.onUsage(usage);
    savedSpending?.update(usage);
  };
  const stopping = new AbortController();
  let overrun: Failure | undefined;
  let stopTimer: NodeJS.Timeout | undefined;
  const pollTimer = setInterval(() => {
    overrun ??= meter.overrun();
    if (overrun) stopTimer ??= setTimeout(() => stopping.abort(), graceMs);
  }, pollMs);

  let result: EffectOutcome | undefined;
  let activeMs: number;
  let trackedCost: AgentRunCost | undefined;
  try {
    const signal = AbortSignal.any([scope.signal, stopping.signal]);
    result = meter.overrun() ?? (await perform({ ...context, scope: { ...scope, signal }, onUsage }));
  } finally {
    clearInterval(pollTimer);
    clearTimeout(stopTimer);
    trackedCost = await savedSpending?.stop();
    activeMs = meter.end(failed(result) ? undefined : result?.spent?.usage);
  }
  const outcome: EffectResult = failed(result) ? { type: 'effect-failed', failure: result } : result;
  // The agent's cost counts even if the step failed afterwards, for example in git.
  const withCost = { ...outcome, spent: outcome.spent ?? trackedCost };
  if (withCost.type === 'effect-failed')
    return { ...withCost, failure: (stopping.signal.aborted && overrun) || withCost.failure, activeMs };
  for (const key of withCost.spent ? services.meter.unenforceableBudgets(withCost.spent.usage) : [])
    notify(
      `The agent of the ${step?.role ?? ''} reports no ${key === 'usd' ? 'dollars' : key}, so that budget cannot count its work.`,
    );
  return { ...withCost, activeMs };
}
