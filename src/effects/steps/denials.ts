// Decides whether the sandbox may be why an agent's step did not succeed. Agents try many things that they do not need,
// so a denial alone means little.
import type { Denial } from '../../model/denials.ts';
import type { FailedCommand } from '../../model/escalation.ts';
import type { EffectResult } from '../../model/event.ts';
import type { Failure } from '../../model/failure.ts';
import type { Step } from '../../model/playbook.ts';
import { agentOf } from '../../model/settings.ts';
import type { EffectContext } from '../context.ts';

/** tflo knows the host and the key of each agent but a custom one, so only that can lose its model or login to the sandbox. */
export function mayFollowDenial({ kind }: Failure, agent: { kind: string }): boolean {
  const isCustom = agent.kind === 'command' || agent.kind === 'acp';
  return kind === 'crashed' || (isCustom && (kind === 'network' || kind === 'login'));
}

/** Returns the step's result, or else a failure that names the denials. */
export async function unlessDenied(
  context: EffectContext,
  step: Step,
  result: EffectResult,
  denials: Denial[] = [],
): Promise<EffectResult> {
  const judge = context.services.denials;
  const run = { kind: 'agent', name: step.role, denials } as const;
  if (result.type === 'step-done') await judge.recordAsHarmless(run, denials);
  const problem = describeProblem(context, step, result);
  // An agent that has used tokens has reached its model, so it gets its usual second try or wait.
  if (!problem || (!problem.needsPerson && result.spent?.usage.tokens)) return result;
  const { output, needsPerson } = problem;
  const ran: FailedCommand = ('ran' in result && result.ran) || {
    command: `the ${step.role ?? ''}'s step`,
    exitCode: null,
    output,
  };
  const failure = await judge.explain({ ...run, ran, needsPerson });
  return failure ? { type: 'effect-failed', failure, spent: result.spent } : result;
}

function describeProblem({ state, services }: EffectContext, step: Step, result: EffectResult) {
  const { failures = 0, repair } = state.steps[step.id] ?? {};
  if (result.type === 'step-failed') return { output: result.failure.cause, needsPerson: failures > 0 };
  if (
    result.type === 'effect-failed' &&
    mayFollowDenial(result.failure, agentOf(services.settings, step.role))
  )
    return { output: result.failure.cause, needsPerson: result.failure.kind === 'login' };
  if (result.type === 'step-malformed' && repair !== undefined)
    return { output: result.problem, needsPerson: true };
  const hasGivenUp =
    result.type === 'blocked' && (result.reason === 'impossible' || result.reason === 'repeating');
  return hasGivenUp ? { output: result.detail, needsPerson: true } : undefined;
}
