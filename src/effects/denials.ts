// Turns an effect's failure into a question if the sandbox's denials may have caused it.
import { deniedRunOf } from '../model/denials.ts';
import type { EffectResult } from '../model/event.ts';
import { failed } from '../model/failure.ts';
import { clipMiddle } from '../support/text.ts';
import { blocked, type EffectContext, type EffectOutcome } from './context.ts';

export async function askingAboutDenials(
  context: EffectContext,
  perform: (context: EffectContext) => Promise<EffectOutcome>,
): Promise<EffectOutcome> {
  const { services, state, scope } = context;
  const explain: typeof services.denials.explain = (run) =>
    services.denials.explain(run, state.declinedDenials);
  const outcome = await perform({
    ...context,
    services: { ...services, denials: { ...services.denials, explain } },
  });
  const result: EffectResult = failed(outcome) ? { type: 'effect-failed', failure: outcome } : outcome;
  const run =
    result.type === 'effect-failed' && !scope.signal.aborted ? deniedRunOf(result.failure) : undefined;
  // The git integration passes on a hook's denials as they are, so they are judged here.
  const failure = run && (await explain(run));
  const explained = deniedRunOf(failure);
  if (!failure || !explained) return outcome;
  const { spent, activeMs } = result;
  // `tflo verify` only reports. The ticket pauses, and `tflo resume` would ask.
  if (state.stopAfter === 'verifying' && state.phase === 'verifying')
    return { type: 'effect-failed', failure, spent, activeMs };
  const { kind, name, denials, isOnBase, ran } = explained;
  return blocked('denied', failure.cause, {
    denied: { kind, name, denials, isOnBase },
    ran: ran && { ...ran, output: clipMiddle(ran.output, 1500) },
    ...{ spent, activeMs },
  });
}
