// What a run calls for once it has been started: to be taken up again, to be left, or to be wrapped up.
import { nextAction } from '../../model/next-action.ts';
import { isActive } from '../../model/work.ts';
import { withoutHookOutput } from '../../support/hook-output.ts';
import { actsOn, type NextAction } from './decision.ts';
import { keyOf, type Item, type Run } from './ledger.ts';
import { hoursSince, type Snapshot, type WorkSeen } from './snapshot.ts';
import { wrapUp, type Sight } from './wrap-up.ts';

/** Time for a person to mend a login or a hook. Sooner, the same failure would only be paid for again. */
const retryHours = 0.5;

export function hasBegun({ run, ref }: Item, scene: Snapshot): boolean {
  const key = keyOf(ref);
  return (
    run !== undefined &&
    (run.ending !== undefined || scene.work[key] !== undefined || scene.live.includes(key))
  );
}

export function callOfRun(item: Item, run: Run, sight: Sight, scene: Snapshot): NextAction {
  const key = keyOf(item.ref);
  const work = scene.work[key];
  if (scene.live.includes(key)) return undefined;
  const isLate = hoursSince(run.startedAt, scene.now) >= scene.settings.escalate.dispatchHours;
  // A card that cannot be updated is not worth keeping the label on for ever.
  if (run.ending || !work || !isActive(work.state) || (work.state.outcome && isLate))
    return wrapUp(item, run, work?.state, sight, scene);
  const reason = whyGoOn(work, isLate, scene);
  if (sight.labels?.hold)
    return { waits: `It is held by ${actsOn(item.ref, scene).name(sight.labels.hold)}.` };
  return reason === undefined ? waitForPerson(item, work, scene) : { run, reason };
}

function whyGoOn({ state, at, hasAnswer }: WorkSeen, isLate: boolean, { now }: Snapshot): string | undefined {
  const { hold, escalation, outcome, work } = state;
  if (outcome) return 'It has ended, but for updating its card or tidying up.';
  if (escalation && work.kind === 'dispatch') return 'It has failed, and must be given up.';
  if (hasAnswer) return 'Its question is answered on the card.';
  if (escalation && state.pending.length > 0) return 'Its question is not on the card yet.';
  if (!hold || hold.kind === 'waiting') return 'The process that ran it is gone.';
  if (hold.kind !== 'paused') return undefined;
  if (hold.isShutdown) return 'The process that ran it was stopped.';
  const mayRetry =
    hold.failure && hold.failure.kind !== 'budget' && !isLate && hoursSince(at, now) >= retryHours;
  return mayRetry ? 'What paused it may be mended by now.' : undefined;
}

function waitForPerson(item: Item, { state, at }: WorkSeen, scene: Snapshot): NextAction {
  const { hold, escalation, work } = state;
  const problem = hold?.kind === 'paused' ? hold.failure : undefined;
  const question = escalation?.question ?? (problem && withoutHookOutput(problem.cause));
  const why = [question ?? 'It waits for a person.', nextAction(state).advice].join(' ');
  const key = `asked ${work.marker} ${escalation ? at : (problem?.kind ?? '')}`;
  if (question === undefined || item.told.includes(key)) return { waits: why };
  const { post, emit, decide } = actsOn(item.ref, scene);
  return decide('Escalate', why, post(key, why, true), emit(key));
}
