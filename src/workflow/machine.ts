// The lifecycle. It has no `invoke` and no `after`, and its `ask` action does nothing: `decide` reads
// the asks as descriptions, and the engine performs them once they are in the journal.
import { assign, setup } from 'xstate';
import type { Effect } from '../model/effect.ts';
import type { Event, EventOf } from '../model/event.ts';
import { maxAttempts } from '../model/work.ts';
import * as answers from './reducers/answers.ts';
import * as comments from './reducers/comments.ts';
import type { Context } from './reducers/context.ts';
import * as gate from './reducers/gate.ts';
import * as holds from './reducers/holds.ts';
import * as objections from './reducers/objections.ts';
import * as rounds from './reducers/rounds.ts';
import * as steps from './reducers/steps.ts';
import * as needs from './required-effects.ts';
import { afterSetback } from './retry-policy.ts';

const maxVoids = 3;

interface Args<E = Event> {
  context: Context;
  event: E;
}

const ask = (...effects: Effect[]) => ({ type: 'ask' as const, params: effects });
const askFor = <E>(effects: (context: Context, event: E) => Effect[]) => ({
  type: 'ask' as const,
  params: ({ context, event }: Args<E>) => effects(context, event),
});
const by =
  <E, R>(rule: (context: Context, event: E) => R) =>
  ({ context, event }: Args<E>) =>
    rule(context, event);

const chose =
  (...options: string[]) =>
  ({ context, event }: Args<EventOf<'answer'>>) =>
    options.includes(event.option) && answers.isOffered(context, event);

/** Entering a phase again asks for whatever it needs next. */
const goOn = { target: 'implementing', reenter: true } as const;

export const machine = setup({
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- XState infers its types from it
  types: {} as { context: Context; events: Event; input: Context },
  actions: { ask: (_args, _effects: Effect[]) => undefined },
}).createMachine({
  context: ({ input }) => input,
  initial: 'idle',
  on: {
    resume: { guard: by(holds.hasWorkLeft), actions: assign(by(holds.resumed)) },
    pause: { guard: by(holds.canPause), actions: assign(by(holds.paused)) },
    wake: { guard: ({ context }) => context.hold?.kind === 'waiting', actions: assign({ hold: undefined }) },
    abort: { guard: ({ context }) => !context.outcome, target: '.idle', actions: assign(by(rounds.ended)) },
    'effect-failed': { actions: assign(by(afterSetback)) },
    'edited-by-hand': { actions: assign(by(steps.editedByHand)) },
    'card-updated': { actions: ask() },
    remembered: { actions: ask() },
    spent: { actions: ask() },
  },
  states: {
    idle: {
      entry: askFor(needs.toEnd),
      on: {
        claim: {
          guard: ({ context }) => context.pending.length === 0,
          target: 'implementing',
          actions: assign(by(rounds.newRound)),
        },
        settled: {
          guard: by(rounds.maySettle),
          actions: [assign(({ event }) => ({ fate: event.fate })), askFor(needs.toSettle)],
        },
        released: { actions: [assign(by(rounds.released)), askFor(needs.toReturnCard)] },
      },
    },

    implementing: {
      entry: [
        assign(by(steps.withoutUnwanted)),
        assign(by(holds.waitingIfByHand)),
        askFor(needs.toImplement),
      ],
      always: {
        guard: by(needs.isReadyToVerify),
        target: 'verifying',
      },
      on: {
        resume: { ...goOn, actions: assign(by(holds.resumed)) },
        verify: {
          guard: by(gate.mayVerifyNow),
          target: 'verifying',
          actions: assign(by(gate.sentToVerify)),
        },
        'card-taken': {
          ...goOn,
          actions: assign(({ event }) => ({ isCardTaken: true, cardSeen: event.card })),
        },
        'claim-refused': { target: 'idle', actions: assign(by(rounds.ended)) },
        prepared: { ...goOn, actions: assign(({ event }) => ({ worktree: event.worktree })) },
        'step-started': { actions: assign(by(steps.stepStarted)) },
        'step-skipped': { ...goOn, actions: assign(by(steps.stepSkipped)) },
        'step-done': { ...goOn, actions: [assign(by(steps.stepDone)), askFor(needs.toPostAssumptions)] },
        'step-objected': [
          { guard: by(objections.mayGoBack), ...goOn, actions: assign(by(objections.wentBack)) },
          { guard: by(objections.goesOnAnyway), ...goOn, actions: assign(by(steps.stepDone)) },
          { target: 'escalated', actions: assign(by(holds.escalated)) },
        ],
        'parts-clashed': { ...goOn, actions: assign(by(steps.partsClashed)) },
        'step-failed': [
          { guard: by(steps.isFirstFailure), ...goOn, actions: assign(by(steps.stepFailed)) },
          { target: 'escalated', actions: assign(by(holds.escalated)) },
        ],
        'step-malformed': [
          { guard: by(steps.isFirstRepair), ...goOn, actions: assign(by(steps.stepMalformed)) },
          { target: 'escalated', actions: assign(by(holds.escalated)) },
        ],
        'base-followed': { ...goOn, actions: assign(by(gate.onNewBase)) },
        'handed-over': { ...goOn, actions: assign(by(steps.handedOver)) },
        posted: { target: 'idle', actions: assign(by(rounds.ended)) },
        'given-back': { target: 'idle', actions: assign(by(rounds.ended)) },
        blocked: { target: 'escalated', actions: assign(by(holds.escalated)) },
      },
    },

    verifying: {
      entry: ask({ kind: 'commit' }),
      on: {
        verify: { target: 'verifying', reenter: true, actions: assign(by(gate.sentToVerify)) },
        committed: {
          actions: [assign(({ event }) => ({ commit: event.commit })), ask({ kind: 'run-gate' })],
        },
        'base-changed': { actions: askFor(needs.toFollowBase) },
        'base-followed': { target: 'verifying', reenter: true, actions: assign(by(gate.onNewBase)) },
        'rules-passed': { actions: [assign(by(gate.reviewDue)), askFor(needs.toReview)] },
        'step-started': { actions: assign(by(steps.stepStarted)) },
        'step-failed': [
          {
            guard: by(steps.isFirstFailure),
            actions: [assign(by(steps.stepFailed)), askFor(needs.toReview)],
          },
          { target: 'escalated', actions: assign(by(holds.escalated)) },
        ],
        'step-malformed': [
          {
            guard: by(steps.isFirstRepair),
            actions: [assign(by(steps.stepMalformed)), askFor(needs.toReview)],
          },
          { target: 'escalated', actions: assign(by(holds.escalated)) },
        ],
        'gate-passed': { target: 'pr-ready', actions: assign(by(gate.withGateRun)) },
        'gate-failed': [
          {
            guard: by(gate.needsPerson),
            target: 'escalated',
            actions: [assign(by(gate.withGateRun)), assign(by(holds.escalated))],
          },
          {
            guard: by(gate.mayAskForException),
            target: 'implementing',
            actions: [assign(by(gate.withGateRun)), assign(by(gate.askedForException))],
          },
          {
            guard: ({ context }) => context.attempt < maxAttempts,
            target: 'implementing',
            actions: [assign(by(gate.withGateRun)), assign(by(gate.nextAttempt))],
          },
          { target: 'escalated', actions: [assign(by(gate.withGateRun)), assign(by(holds.escalated))] },
        ],
        blocked: { target: 'escalated', actions: assign(by(holds.escalated)) },
      },
    },

    'pr-ready': {
      entry: askFor(needs.toDeliver),
      on: {
        verify: { target: 'verifying', actions: assign(by(gate.sentToVerify)) },
        committed: { actions: [assign(({ event }) => ({ commit: event.commit })), ask({ kind: 'push' })] },
        'proof-voided': [
          {
            guard: ({ context }) => context.voids < maxVoids,
            target: 'verifying',
            actions: assign(by(gate.voided)),
          },
          { target: 'escalated', actions: assign(by(holds.escalated)) },
        ],
        blocked: { target: 'escalated', actions: assign(by(holds.escalated)) },
        commented: [
          {
            guard: by(comments.isForAgent),
            target: 'implementing',
            actions: [assign(by(comments.withNewFeedback)), assign(by(comments.sentBackForComments))],
          },
          {
            target: 'escalated',
            actions: [assign(by(comments.withNewFeedback)), assign(by(holds.escalated))],
          },
        ],
        'base-changed': { actions: askFor(needs.toFollowBase) },
        'base-followed': [
          {
            guard: ({ context }) => context.isUnproven,
            target: 'pr-ready',
            reenter: true,
            actions: assign(by(gate.onNewBase)),
          },
          { target: 'verifying', actions: assign(by(gate.onNewBase)) },
        ],
        pushed: { actions: ask({ kind: 'open-pull-request' }) },
        opened: { target: 'idle', actions: assign(by(rounds.ended)) },
        overtaken: { target: 'idle', actions: assign(by(rounds.ended)) },
        concluded: { target: 'idle', actions: assign(by(rounds.ended)) },
      },
    },

    escalated: {
      entry: askFor(needs.toEscalate),
      on: {
        // An exception may be all that three attempts lacked.
        verify: {
          guard: ({ context, event }) =>
            context.escalation?.reason === 'attempts' && Boolean(event.exceptions?.length),
          target: 'verifying',
          actions: assign(by(gate.sentToVerify)),
        },
        answer: [
          { guard: chose('abort', 'reject'), target: 'idle', actions: assign(by(rounds.ended)) },
          {
            guard: (args) =>
              chose('draft')(args) ||
              (chose('continue', 'restore')(args) &&
                answers.goesOnWithDraft(args.context, args.event.option)),
            target: 'pr-ready',
            actions: assign(by(answers.answered)),
          },
          // With no step left to run, `implementing` passes straight on to `verifying`.
          {
            guard: by(answers.isOffered),
            target: 'implementing',
            actions: assign(by(answers.answered)),
          },
        ],
      },
    },
  },
});
