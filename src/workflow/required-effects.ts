// The effects that the machine requests, given what is already done or pending. Each function is named for
// its purpose, so that machine.ts reads `required.toImplement`.
import type { Effect } from '../model/effect.ts';
import { questionCommentKey } from '../model/escalation.ts';
import type { Event, EventOf } from '../model/event.ts';
import { findStep } from '../model/steps.ts';
import { areStepsFinished, readySteps } from '../playbooks/interpreter.ts';
import type { Context } from './reducers/context.ts';
import { assumptionsComment, escalationComment } from './ticket-comments.ts';

/** A restack has no steps to run, but it still needs its worktree before the gate. */
export function isReadyToVerify(context: Context): boolean {
  const { worktree, baseMerge, work } = context;
  return (
    areStepsFinished(context) && worktree !== undefined && !baseMerge && work.playbook.ending !== 'comment'
  );
}

export function toImplement(context: Context): Effect[] {
  const { work, pending } = context;
  const isNew = (effect: Effect) =>
    !pending.some((each) => JSON.stringify(each.effect) === JSON.stringify(effect));
  const nextEffects = (): Effect[] => {
    if (work.card && !context.isCardTaken) return [{ kind: 'take-card' }];
    if (context.worktree === undefined) return [{ kind: 'prepare' }];
    if (context.baseMerge) return [{ kind: 'follow-base', by: 'merge' }];
    if (context.byHand) return context.isHandingOver ? [{ kind: 'save-work' }] : [];
    if (work.playbook.ending === 'comment' && areStepsFinished(context)) return [{ kind: 'post' }];
    return readySteps(context).map(({ id }) => ({ kind: 'run-step', step: id }));
  };
  return nextEffects().filter(isNew);
}

export function toEscalate(context: Context, { at }: Event): Effect[] {
  if (context.work.kind === 'dispatch') return [];
  const remember: Effect = { kind: 'remember', about: 'escalation' };
  if (!context.work.card || !context.escalation) return [remember];
  const commentKey = questionCommentKey(at);
  return [
    { kind: 'comment', marker: commentKey, text: escalationComment(context, context.escalation) },
    remember,
  ];
}

export function toPostAssumptions(context: Context, event: EventOf<'step-done'>): Effect[] {
  const { work, steps } = context;
  const { step = '', assumptions } = event;
  if (!work.card || assumptions.length === 0) return [];
  const commentKey = `assumptions-${work.marker.slice(0, 6)}-${step}-${steps[step]?.run ?? 1}`;
  const text = assumptionsComment(findStep(context, step)?.role ?? step, assumptions);
  return [{ kind: 'comment', marker: commentKey, text }];
}

/** The ticket is given back only after `release`, because its comment says whether the branch was kept. */
export function toEnd({ work, outcome }: Context): Effect[] {
  const isPublished = work.card && outcome?.kind === 'pull-request';
  const needsRetro =
    outcome?.kind !== 'not-claimed' &&
    work.kind !== 'dispatch' &&
    (work.rework?.kind ?? 'rework') === 'rework';
  const retro: Effect[] = needsRetro ? [{ kind: 'remember', about: 'retro' }] : [];
  return [...(isPublished ? [{ kind: 'finish-card' } as const] : []), { kind: 'release' }, ...retro];
}

export function toReturnTicket({ work, outcome }: Context): Effect[] {
  return work.card && outcome?.kind !== 'pull-request' ? [{ kind: 'return-card' }] : [];
}

/** A draft may include work that a commit hook refused, so it needs a commit before the push. */
export function toDeliver({ work, isUnproven, isAnswerOnly }: Context): Effect[] {
  if (work.playbook.ending === 'branch') return [{ kind: 'conclude' }];
  if (isAnswerOnly) return [{ kind: 'open-pull-request' }];
  return [{ kind: isUnproven ? 'commit' : 'push' }];
}

export function toFollowBase(_context: Context, { by }: EventOf<'base-changed'>): Effect[] {
  return [{ kind: 'follow-base', by }];
}

export function toReview({ work }: Context): Effect[] {
  return work.playbook.steps.filter(({ judges }) => judges).map(({ id }) => ({ kind: 'run-step', step: id }));
}

export function toCloseTicket({ work }: Context): Effect[] {
  return work.card ? [{ kind: 'close-card' }] : [];
}
