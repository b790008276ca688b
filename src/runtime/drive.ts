// The dispatch loop: runs the effects that the journal says are pending, and feeds back what they report.
import { isSideEffect } from '../model/effect.ts';
import type { EffectResult } from '../model/event.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Layout } from '../model/layout.ts';
import type { Pending, State } from '../model/state.ts';
import { takeRequests, type Interruption } from '../store/requests.ts';
import { faultPoint } from '../support/fault-points.ts';
import { diskFailure } from '../support/files.ts';
import type { Owner } from './owner.ts';

export interface EffectRun {
  pending: Pending;
  state: State;
  signal: AbortSignal;
  /** Journals a report before the effect goes on. */
  emit: (report: EffectResult) => Promise<void>;
}

export interface DriveOptions {
  layout: Layout;
  perform: (run: EffectRun) => Promise<Result<EffectResult>>;
  /** Pauses the ticket. */
  signal: AbortSignal;
  /** The ticket is no longer this owner's: its effects are stopped, and no other begins. */
  lost?: AbortSignal;
}

interface Running {
  pending: Pending;
  controller: AbortController;
  done: Promise<void>;
}

const pollMs = 150;

/** Side effects take turns, in order. The work runs side by side, unless something holds it. */
function runnable({ pending, hold }: State): Pending[] {
  const due = pending.filter(({ deferred }) => !deferred);
  const work = hold ? [] : due.filter(({ effect }) => !isSideEffect(effect));
  return [...work, ...due.filter(({ effect }) => isSideEffect(effect)).slice(0, 1)];
}

/** Returns when nothing more can be done without a person. No effect outlives it. */
export async function drive(owner: Owner, options: DriveOptions): Promise<State> {
  const state = () => stateOf(owner);
  const effects = effectRunner(owner, options.perform);

  // A request that no longer applies, such as a pause once the ticket has ended, needs no answer.
  async function interrupt(request: Interruption): Promise<void> {
    // An abort lets the work stop first: a pull request that opened just now must not be forgotten.
    if (request.type === 'abort' && !state().outcome)
      await effects.stop(({ effect }) => !isSideEffect(effect));
    void (await owner.record(request));
  }

  try {
    for (;;) {
      if (options.lost?.aborted) return state();
      await takeRequests(options.layout, state().work, interrupt);
      if (options.signal.aborted) void (await owner.record({ type: 'pause', isShutdown: true }));
      const { hold } = state();
      // The deadline is a time of day, not a timer, so it holds across a restart and a laptop's sleep.
      if (hold?.kind === 'waiting' && Date.parse(hold.until) <= Date.now())
        void (await owner.record({ type: 'wake' }));

      await effects.stop((pending) => isUnwanted(state(), pending));
      for (const pending of runnable(state())) effects.start(pending);
      if (effects.isIdle() && state().hold?.kind !== 'waiting') return state();
      await effects.nextEnd(pollMs);
    }
  } finally {
    await effects.stop(() => true);
  }
}

function isUnwanted({ pending, hold }: State, { id, effect }: Pending): boolean {
  return !pending.some((each) => each.id === id) || (hold?.kind === 'paused' && !isSideEffect(effect));
}

function stateOf(owner: Owner): State {
  const last = owner.last();
  if (!last) throw new Error('A ticket must be claimed before it is driven.');
  return last.state;
}

function effectRunner(owner: Owner, perform: DriveOptions['perform']) {
  const running = new Map<string, Running>();
  const crashes: unknown[] = [];
  let onEnd: () => void = () => undefined;

  async function run(pending: Pending, signal: AbortSignal): Promise<void> {
    const { id, effect } = pending;
    const record = (report: EffectResult) =>
      owner.record({ ...report, effect: id, step: 'step' in effect ? effect.step : undefined });
    // A report that comes after its effect was dropped is refused, and rightly ignored.
    const emit = async (report: EffectResult) => void (await record(report));
    faultPoint(`before-effect:${effect.kind}`);
    const result = await perform({ pending, state: stateOf(owner), signal, emit }).catch(diskFailure);
    faultPoint(`after-effect:${effect.kind}`);
    const report: EffectResult = failed(result) ? { type: 'effect-failed', failure: result } : result;
    // A stopped effect stays pending, and runs again on resume.
    const isTold = !(signal.aborted && report.type === 'effect-failed') && !failed(await record(report));
    const { spent, activeMs } = report;
    if (!isTold && (spent ?? activeMs)) await emit({ type: 'spent', spent, activeMs });
  }

  return {
    isIdle: () => running.size === 0 && crashes.length === 0,
    start(pending: Pending): void {
      if (running.has(pending.id) || crashes.length > 0) return;
      const controller = new AbortController();
      const done = run(pending, controller.signal)
        .catch((error: unknown) => void crashes.push(error))
        .finally(() => {
          running.delete(pending.id);
          onEnd();
        });
      running.set(pending.id, { pending, controller, done });
    },
    async stop(chooses: (pending: Pending) => boolean): Promise<void> {
      const chosen = [...running.values()].filter(({ pending }) => chooses(pending));
      for (const { controller } of chosen) controller.abort();
      await Promise.all(chosen.map(({ done }) => done));
    },
    async nextEnd(timeoutMs: number): Promise<void> {
      if (crashes.length > 0) throw crashes[0];
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, timeoutMs);
        onEnd = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    },
  };
}
