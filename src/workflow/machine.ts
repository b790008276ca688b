// The state machine of a run. It is pure: it has no `invoke` or `after`, and its `request` action does
// nothing. decide.ts reads the requested effects from the transition, and src/runtime runs them once they are
// in the journal.
import { assign, setup } from 'xstate';
import type { Effect } from '../model/effect.ts';
import type { Event, EventOf } from '../model/event.ts';
import { maxAttempts } from '../model/work.ts';
import * as answers from './reducers/answers.ts';
import * as comments from './reducers/comments.ts';
import type { Context } from './reducers/context.ts';
import * as gate from './reducers/gate.ts';
import * as pauses from './reducers/pauses.ts';
import * as objections from './reducers/objections.ts';
import * as runs from './reducers/runs.ts';
import * as steps from './reducers/steps.ts';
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
const call =
  <E, R>(reducer: (context: Context, event: E) => R) =>
  ({ context, event }: Args<E>) =>
    reducer(context, event);

const chose =
  (...options: string[]) =>
  ({ context, event }: Args<EventOf<'answer'>>) =>
    options.includes(event.option) && answers.isValidAnswer(context, event);

/** Re-entering the phase runs its entry actions, which request the next steps. */
const continueImplementing = { target: 'implementing', reenter: true } as const;

export const machine = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as { context: Context; events: Event; input: Context },
  actions: { request: (_args, _effects: Effect[]) => undefined },
}).createMachine({
  context: ({ input }) => input,
  initial: 'idle',
  on: {
    resume: { guard: call(pauses.hasWorkLeft), actions: assign(call(pauses.resume)) },
    pause: { guard: call(pauses.canPause), actions: assign(call(pauses.pause)) },
    wake: { guard: ({ context }) => context.hold?.kind === 'waiting', actions: assign({ hold: undefined }) },
    abort: { guard: ({ context }) => !context.outcome, target: '.idle', actions: assign(call(runs.endRun)) },
    'effect-failed': { actions: assign(call(applyEffectFailure)) },
    'edited-by-hand': { actions: assign(call(steps.editedByHand)) },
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
          target: 'implementing',
          actions: assign(call(runs.beginRun)),
        },
        settled: {
          guard: call(runs.mayRecordPullRequestEnding),
          actions: [assign(({ event }) => ({ fate: event.fate })), requestFrom(required.toCloseTicket)],
        },
        released: { actions: [assign(call(runs.recordRelease)), requestFrom(required.toReturnTicket)] },
      },
    },

    implementing: {
      entry: [
        assign(call(steps.skipUnneededSteps)),
        assign(call(pauses.waitIfByHand)),
        requestFrom(required.toImplement),
      ],
      always: {
        guard: call(required.isReadyToVerify),
        target: 'verifying',
      },
      on: {
        resume: { ...continueImplementing, actions: assign(call(pauses.resume)) },
        verify: {
          guard: call(gate.mayVerifyNow),
          target: 'verifying',
          actions: assign(call(gate.startVerifying)),
        },
        'card-taken': {
          ...continueImplementing,
          actions: assign(({ event }) => ({ isCardTaken: true, cardSeen: event.card })),
        },
        'claim-refused': { target: 'idle', actions: assign(call(runs.endRun)) },
        prepared: { ...continueImplementing, actions: assign(({ event }) => ({ worktree: event.worktree })) },
        'step-started': { actions: assign(call(steps.stepStarted)) },
        'step-skipped': { ...continueImplementing, actions: assign(call(steps.stepSkipped)) },
        'step-done': {
          ...continueImplementing,
          actions: [assign(call(steps.stepDone)), requestFrom(required.toPostAssumptions)],
        },
        'step-objected': [
          {
            guard: call(objections.mayGoBack),
            ...continueImplementing,
            actions: assign(call(objections.applyObjection)),
          },
          {
            guard: call(objections.continuesDespiteObjection),
            ...continueImplementing,
            actions: assign(call(steps.stepDone)),
          },
          { target: 'escalated', actions: assign(call(pauses.escalate)) },
        ],
        'parts-clashed': { ...continueImplementing, actions: assign(call(steps.partsClashed)) },
        'step-failed': [
          {
            guard: call(steps.isFirstFailure),
            ...continueImplementing,
            actions: assign(call(steps.stepFailed)),
          },
          { target: 'escalated', actions: assign(call(pauses.escalate)) },
        ],
        'step-malformed': [
          {
            guard: call(steps.isFirstMalformedAnswer),
            ...continueImplementing,
            actions: assign(call(steps.stepMalformed)),
          },
          { target: 'escalated', actions: assign(call(pauses.escalate)) },
        ],
        'base-followed': { ...continueImplementing, actions: assign(call(gate.moveToNewBase)) },
        'handed-over': { ...continueImplementing, actions: assign(call(steps.handedOver)) },
        posted: { target: 'idle', actions: assign(call(runs.endRun)) },
        'given-back': { target: 'idle', actions: assign(call(runs.endRun)) },
        blocked: { target: 'escalated', actions: assign(call(pauses.escalate)) },
      },
    },

    verifying: {
      entry: request({ kind: 'commit' }),
      on: {
        verify: { target: 'verifying', reenter: true, actions: assign(call(gate.startVerifying)) },
        committed: {
          actions: [assign(({ event }) => ({ commit: event.commit })), request({ kind: 'run-gate' })],
        },
        'base-changed': { actions: requestFrom(required.toFollowBase) },
        'base-followed': { target: 'verifying', reenter: true, actions: assign(call(gate.moveToNewBase)) },
        'rules-passed': { actions: [assign(call(gate.resetReview)), requestFrom(required.toReview)] },
        'step-started': { actions: assign(call(steps.stepStarted)) },
        'step-failed': [
          {
            guard: call(steps.isFirstFailure),
            actions: [assign(call(steps.stepFailed)), requestFrom(required.toReview)],
          },
          { target: 'escalated', actions: assign(call(pauses.escalate)) },
        ],
        'step-malformed': [
          {
            guard: call(steps.isFirstMalformedAnswer),
            actions: [assign(call(steps.stepMalformed)), requestFrom(required.toReview)],
          },
          { target: 'escalated', actions: assign(call(pauses.escalate)) },
        ],
        'gate-passed': { target: 'pr-ready', actions: assign(call(gate.recordGateRun)) },
        'gate-failed': [
          {
            guard: call(gate.needsPerson),
            target: 'escalated',
            actions: [assign(call(gate.recordGateRun)), assign(call(pauses.escalate))],
          },
          {
            guard: call(gate.mayAskForException),
            target: 'implementing',
            actions: [assign(call(gate.recordGateRun)), assign(call(gate.askForException))],
          },
          {
            guard: ({ context }) => context.attempt < maxAttempts,
            target: 'implementing',
            actions: [assign(call(gate.recordGateRun)), assign(call(gate.startNextAttempt))],
          },
          { target: 'escalated', actions: [assign(call(gate.recordGateRun)), assign(call(pauses.escalate))] },
        ],
        blocked: { target: 'escalated', actions: assign(call(pauses.escalate)) },
      },
    },

    'pr-ready': {
      entry: requestFrom(required.toDeliver),
      on: {
        verify: { target: 'verifying', actions: assign(call(gate.startVerifying)) },
        committed: {
          actions: [assign(({ event }) => ({ commit: event.commit })), request({ kind: 'push' })],
        },
        'proof-voided': [
          {
            guard: ({ context }) => context.voids < maxVoidedProofs,
            target: 'verifying',
            actions: assign(call(gate.voidProof)),
          },
          { target: 'escalated', actions: assign(call(pauses.escalate)) },
        ],
        blocked: { target: 'escalated', actions: assign(call(pauses.escalate)) },
        commented: [
          {
            guard: call(comments.canAgentHandle),
            target: 'implementing',
            actions: [assign(call(comments.withNewFeedback)), assign(call(comments.sendBackForComments))],
          },
          {
            target: 'escalated',
            actions: [assign(call(comments.withNewFeedback)), assign(call(pauses.escalate))],
          },
        ],
        'base-changed': { actions: requestFrom(required.toFollowBase) },
        'base-followed': [
          {
            guard: ({ context }) => context.isUnproven,
            target: 'pr-ready',
            reenter: true,
            actions: assign(call(gate.moveToNewBase)),
          },
          { target: 'verifying', actions: assign(call(gate.moveToNewBase)) },
        ],
        pushed: { actions: request({ kind: 'open-pull-request' }) },
        opened: { target: 'idle', actions: assign(call(runs.endRun)) },
        overtaken: { target: 'idle', actions: assign(call(runs.endRun)) },
        concluded: { target: 'idle', actions: assign(call(runs.endRun)) },
      },
    },

    escalated: {
      entry: requestFrom(required.toEscalate),
      on: {
        // The attempts may have failed only for lack of an exception, so the user can still give one.
        verify: {
          guard: ({ context, event }) =>
            context.escalation?.reason === 'attempts' && Boolean(event.exceptions?.length),
          target: 'verifying',
          actions: assign(call(gate.startVerifying)),
        },
        answer: [
          { guard: chose('abort', 'reject'), target: 'idle', actions: assign(call(runs.endRun)) },
          {
            guard: (args) =>
              chose('draft')(args) ||
              (chose('continue', 'restore')(args) && answers.keepsDraft(args.context, args.event.option)),
            target: 'pr-ready',
            actions: assign(call(answers.applyAnswer)),
          },
          // With no step left to run, `implementing` passes straight on to `verifying`.
          {
            guard: call(answers.isValidAnswer),
            target: 'implementing',
            actions: assign(call(answers.applyAnswer)),
          },
        ],
      },
    },
  },
});
