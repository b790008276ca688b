// The state machine of a run. It is pure: it has no `invoke` or `after`, and its `request` action does
// nothing. decide.ts reads the requested effects from the transition, and src/runtime runs them once they are
// in the journal.
import { assign, setup } from 'xstate';
import type { Effect } from '../model/effect.ts';
import type { Event, EventOf } from '../model/event.ts';
import { maxAttempts } from '../model/run.ts';
import type { Phase } from '../model/state.ts';
import * as answers from './reducers/answers.ts';
import * as comments from './reducers/comments.ts';
import type { StateChange, Context } from './reducers/context.ts';
import * as conflicts from './reducers/conflicts.ts';
import * as gate from './reducers/gate.ts';
import * as pauses from './reducers/pauses.ts';
import * as runs from './reducers/runs.ts';
import * as steps from './reducers/steps.ts';
import * as takeOver from './reducers/take-over.ts';
import * as required from './required-effects.ts';
import { applyEffectFailure } from './retry-policy.ts';

const maxVoidedProofs = 3;

interface Args<E = Event> {
  context: Context;
  event: E;
}

const request = (...effects: Effect[]) => ({ type: 'request' as const, params: effects });
const requestFrom = <E>(effects: (context: Context, event: E) => Effect[]) => ({
  type: 'request' as const,
  params: ({ context, event }: Args<E>) => effects(context, event),
});
/** Adapts a function of the context and the event, such as a reducer or a guard, to XState's argument. */
const fromArgs =
  <E, R>(reducer: (context: Context, event: E) => R) =>
  ({ context, event }: Args<E>) =>
    reducer(context, event);

const applyReducer = <E extends Event>(reducer: (context: Context, event: E) => StateChange) =>
  assign<Context, E, undefined, Event, never>(fromArgs(reducer));

const chose =
  (...options: string[]) =>
  ({ context, event }: Args<EventOf<'answer'>>) =>
    options.includes(event.option) && answers.isValidAnswer(context, event);

/** A transition. Entering a phase, even the current one, requests that phase's next effects. */
const goTo = <E extends Event>(
  target: Phase,
  ...reducers: ((context: Context, event: E) => StateChange)[]
) => ({
  target,
  reenter: true,
  actions: reducers.map(applyReducer),
});

const escalate = goTo('escalated', pauses.escalate);
const escalateGateFailure = goTo<EventOf<'gate-failed'>>('escalated', gate.recordGateRun, pauses.escalate);
const endRun = goTo('idle', runs.endRun);
const resolveConflict = goTo('implementing', conflicts.sendBackForConflict);

export const machine = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as { context: Context; events: Event; input: Context },
  actions: { request: (_args, _effects: Effect[]) => undefined },
}).createMachine({
  context: ({ input }) => input,
  initial: 'idle',
  on: {
    resume: { guard: fromArgs(pauses.hasWorkLeft), actions: applyReducer(pauses.resume) },
    pause: { guard: fromArgs(pauses.canPause), actions: applyReducer(pauses.pause) },
    wake: { guard: ({ context }) => context.hold?.kind === 'waiting', actions: assign({ hold: undefined }) },
    abort: { guard: ({ context }) => !context.outcome, target: '.idle', actions: applyReducer(runs.endRun) },
    tell: { guard: fromArgs(comments.isNewMessage), actions: applyReducer(comments.addMessage) },
    'take-over': {
      guard: fromArgs(takeOver.mayTakeOver),
      target: '.implementing',
      actions: applyReducer(takeOver.takeOver),
    },
    'effect-failed': { actions: applyReducer(applyEffectFailure) },
    'edited-by-hand': { actions: applyReducer(steps.editedByHand) },
    'card-updated': { actions: request() },
    remembered: { actions: request() },
    spent: { actions: request() },
  },
  states: {
    idle: {
      entry: requestFrom(required.toEnd),
      on: {
        claim: {
          guard: ({ context }) => context.pending.length === 0,
          ...goTo('implementing', runs.beginRun),
        },
        settled: {
          guard: fromArgs(runs.mayRecordPullRequestEnding),
          actions: [assign(({ event }) => ({ fate: event.fate })), requestFrom(required.toCloseTicket)],
        },
        released: { actions: [applyReducer(runs.recordRelease), requestFrom(required.toReturnTicket)] },
      },
    },

    implementing: {
      entry: [
        applyReducer(steps.skipUnneededSteps),
        applyReducer(comments.sendBackIfTold),
        applyReducer(pauses.waitIfByHand),
        requestFrom(required.toImplement),
      ],
      always: { guard: fromArgs(required.isReadyToVerify), target: 'verifying' },
      on: {
        resume: goTo('implementing', pauses.resume),
        verify: { guard: fromArgs(gate.mayVerifyNow), ...goTo('verifying', gate.startVerifying) },
        'card-taken': goTo('implementing', runs.recordTicketTaken),
        'claim-refused': endRun,
        prepared: goTo('implementing', runs.recordWorktree),
        'step-started': { actions: applyReducer(steps.stepStarted) },
        'step-skipped': goTo('implementing', steps.stepSkipped),
        'step-done': {
          ...goTo('implementing'),
          actions: [applyReducer(steps.stepDone), requestFrom(required.toPostAssumptions)],
        },
        'step-objected': [
          { guard: fromArgs(steps.maySendBack), ...goTo('implementing', steps.applyObjection) },
          { guard: fromArgs(steps.continuesDespiteObjection), ...goTo('implementing', steps.stepDone) },
          escalate,
        ],
        'parts-clashed': goTo('implementing', steps.partsClashed),
        'step-failed': [
          { guard: fromArgs(steps.isFirstFailure), ...goTo('implementing', steps.stepFailed) },
          escalate,
        ],
        'step-malformed': [
          { guard: fromArgs(steps.isFirstMalformedAnswer), ...goTo('implementing', steps.stepMalformed) },
          escalate,
        ],
        'base-followed': goTo('implementing', gate.moveToNewBase),
        'base-conflicted': resolveConflict,
        'work-saved': goTo('implementing', takeOver.workSaved),
        'handed-over': goTo('implementing', steps.handedOver),
        posted: endRun,
        'given-back': endRun,
        blocked: escalate,
      },
    },

    verifying: {
      entry: request({ kind: 'commit' }),
      on: {
        verify: goTo('verifying', gate.startVerifying),
        committed: { actions: [applyReducer(gate.recordCommit), request({ kind: 'run-gate' })] },
        'base-changed': { actions: requestFrom(required.toFollowBase) },
        'base-followed': goTo('verifying', gate.moveToNewBase),
        'base-conflicted': resolveConflict,
        unchanged: goTo('pr-ready', gate.keepEarlierProof),
        // A change that a message may still alter is not worth a review.
        tell: {
          guard: fromArgs(comments.interruptsReview),
          ...goTo('implementing', comments.addMessage, gate.cancelReview),
        },
        'rules-passed': [
          { guard: fromArgs(comments.hasMessageForAgent), ...goTo('implementing') },
          { actions: [applyReducer(gate.resetReview), requestFrom(required.toReview)] },
        ],
        'step-started': { actions: applyReducer(steps.stepStarted) },
        'step-failed': [
          {
            guard: fromArgs(steps.isFirstFailure),
            actions: [applyReducer(steps.stepFailed), requestFrom(required.toReview)],
          },
          escalate,
        ],
        'step-malformed': [
          {
            guard: fromArgs(steps.isFirstMalformedAnswer),
            actions: [applyReducer(steps.stepMalformed), requestFrom(required.toReview)],
          },
          escalate,
        ],
        'gate-passed': goTo('pr-ready', gate.recordGateRun),
        'gate-failed': [
          { guard: fromArgs(gate.needsPerson), ...escalateGateFailure },
          {
            guard: fromArgs(gate.mayAskForException),
            ...goTo('implementing', gate.recordGateRun, gate.askForException),
          },
          {
            guard: ({ context }) => context.attempt < maxAttempts,
            ...goTo('implementing', gate.recordGateRun, gate.startNextAttempt),
          },
          escalateGateFailure,
        ],
        blocked: escalate,
      },
    },

    'pr-ready': {
      entry: requestFrom(required.toDeliver),
      on: {
        verify: goTo('verifying', gate.startVerifying),
        committed: { actions: [applyReducer(gate.recordCommit), request({ kind: 'push' })] },
        'proof-voided': [
          { guard: ({ context }) => context.voids < maxVoidedProofs, ...goTo('verifying', gate.voidProof) },
          escalate,
        ],
        blocked: escalate,
        commented: [
          {
            guard: fromArgs(comments.canAgentHandleComments),
            ...goTo('implementing', comments.withNewFeedback, comments.sendBackForComments),
          },
          goTo('escalated', comments.withNewFeedback, pauses.escalate),
        ],
        'base-changed': { actions: requestFrom(required.toFollowBase) },
        'base-followed': [
          { guard: ({ context }) => context.isUnproven, ...goTo('pr-ready', gate.moveToNewBase) },
          goTo('verifying', gate.moveToNewBase),
        ],
        'base-conflicted': resolveConflict,
        pushed: { actions: request({ kind: 'open-pull-request' }) },
        opened: endRun,
        overtaken: endRun,
        concluded: endRun,
      },
    },

    escalated: {
      entry: requestFrom(required.toEscalate),
      on: {
        // The attempts may have failed only for lack of an exception, so the user can still give one.
        verify: {
          guard: ({ context, event }) =>
            context.escalation?.reason === 'attempts' && Boolean(event.exceptions?.length),
          ...goTo('verifying', gate.startVerifying),
        },
        answer: [
          { guard: chose('abort', 'reject'), ...goTo('idle', runs.endRun) },
          {
            guard: (args) =>
              chose('draft')(args) ||
              (chose('continue')(args) && args.context.escalation?.reason === 'conflict') ||
              (answers.isValidAnswer(args.context, args.event) &&
                answers.keepsDraft(args.context, args.event.option)),
            ...goTo('pr-ready', answers.applyAnswer),
          },
          // With no step left to run, `implementing` passes straight on to `verifying`.
          { guard: fromArgs(answers.isValidAnswer), ...goTo('implementing', answers.applyAnswer) },
        ],
      },
    },
  },
});
