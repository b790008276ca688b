// The loop that runs a ticket: it starts the effects that the journal lists as pending, and records their
// results, which may add new effects.
import { isBackgroundEffect } from '../model/effect.ts';
import type { EffectResult } from '../model/event.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Layout } from '../model/layout.ts';
import type { PendingEffect, State } from '../model/state.ts';
import { takeRequests, type Interruption } from '../store/requests.ts';
import { faultPoint } from '../support/fault-points.ts';
import { diskFailure } from '../support/files.ts';
import type { Owner } from './owner.ts';

interface EffectInput extends Pick<EffectResult, 'worktreeSnapshot'> {
  pending: PendingEffect;
  state: State;
  latestState: () => State;
  signal: AbortSignal;
  /** Records an intermediate result in the journal before the effect continues. */
  emit: (outcome: EffectResult) => Promise<void>;
}

interface DriveOptions {
  layout: Layout;
  perform: (input: EffectInput) => Promise<Result<EffectResult>>;
  /** Aborting this pauses the ticket. */
  signal: AbortSignal;
  /** Aborts when another machine has taken the ticket. Running effects then stop, and no others start. */
  claimLost: AbortSignal;
}

interface RunningEffect {
  pending: PendingEffect;
  controller: AbortController;
  done: Promise<void>;
}

const pollMs = 150;

/** Background effects, such as tracker updates, run one at a time. The rest run together unless on hold. */
function runnableEffects({ pending, hold }: State): PendingEffect[] {
  // A `deferred` effect has failed, and waits for a later retry.
  const due = pending.filter(({ deferred }) => !deferred);
  const foreground = hold ? [] : due.filter(({ effect }) => !isBackgroundEffect(effect));
  return [...foreground, ...due.filter(({ effect }) => isBackgroundEffect(effect)).slice(0, 1)];
}

/** Returns when nothing more can be done without a person. All effects have stopped by then. */
export async function drive(owner: Owner, options: DriveOptions): Promise<State> {
  const state = () => stateOf(owner);
  const effects = createEffectRunner(owner, options.perform);

  // A request that no longer applies, such as a pause after the ticket has ended, is ignored.
  async function interrupt(request: Interruption): Promise<undefined> {
    // These wait for the effects to stop, so that a pull request that was just opened is recorded first.
    if ((request.type === 'abort' || request.type === 'take-over') && !state().outcome)
      await effects.stop(({ effect }) => !isBackgroundEffect(effect));
    void (await owner.record(request));
  }

  try {
    for (;;) {
      if (options.claimLost.aborted) return state();
      void (await takeRequests(options.layout, state().work, interrupt));
      if (options.signal.aborted) void (await owner.record({ type: 'pause', isShutdown: true }));
      const { hold } = state();
      // The deadline is a stored time and not a timer, so it survives a restart or a laptop's sleep.
      if (hold?.kind === 'waiting' && Date.parse(hold.until) <= Date.now())
        void (await owner.record({ type: 'wake' }));

      await effects.stop((pending) => shouldBeStopped(state(), pending));
      for (const pending of runnableEffects(state())) effects.start(pending);
      if (effects.isIdle() && state().hold?.kind !== 'waiting') return state();
      await effects.waitForAny(pollMs);
    }
  } finally {
    await effects.stop(() => true);
  }
}

function shouldBeStopped({ pending, hold }: State, { id, effect }: PendingEffect): boolean {
  return !pending.some((each) => each.id === id) || (hold?.kind === 'paused' && !isBackgroundEffect(effect));
}

function stateOf(owner: Owner): State {
  const last = owner.last();
  if (!last) throw new Error('A ticket must be claimed before it is driven.');
  return last.state;
}

function createEffectRunner(owner: Owner, perform: DriveOptions['perform']) {
  const running = new Map<string, RunningEffect>();
  const errors: unknown[] = [];
  let wakeWaiter: () => void = () => undefined;
  let lastResult: { seq: number; outcome: EffectResult } | undefined;

  async function runEffect(pending: PendingEffect, signal: AbortSignal): Promise<void> {
    const { id, effect } = pending;
    const record = (outcome: EffectResult) =>
      owner.record({ ...outcome, effect: id, step: 'step' in effect ? effect.step : undefined });
    // If the effect is no longer pending, its result is refused, and that is safe to ignore.
    const emit = async (outcome: EffectResult) => void (await record(outcome));
    faultPoint(`before-effect:${effect.kind}`);
    // A worktree snapshot is passed to the next effect only if nothing, such as a pause, came in between.
    const previous = lastResult?.seq === owner.last()?.seq ? lastResult?.outcome : undefined;
    const input = {
      pending,
      state: stateOf(owner),
      latestState: () => stateOf(owner),
      signal,
      emit,
      worktreeSnapshot: previous?.worktreeSnapshot,
    };
    const result = await perform(input).catch(diskFailure);
    faultPoint(`after-effect:${effect.kind}`);
    const outcome: EffectResult = failed(result) ? { type: 'effect-failed', failure: result } : result;
    // A stopped effect stays pending, and runs again on resume.
    const entry = signal.aborted && outcome.type === 'effect-failed' ? undefined : await record(outcome);
    const isRecorded = entry !== undefined && !failed(entry);
    if (isRecorded) lastResult = { seq: entry.seq, outcome };
    // Even if the result was not recorded, what the effect spent still counts toward the budget.
    const { spent, activeMs } = outcome;
    if (!isRecorded && (spent ?? activeMs)) await emit({ type: 'spent', spent, activeMs });
  }

  return {
    isIdle: () => running.size === 0 && errors.length === 0,
    start(pending: PendingEffect): void {
      if (running.has(pending.id) || errors.length > 0) return;
      const controller = new AbortController();
      const done = runEffect(pending, controller.signal)
        .catch((error: unknown) => void errors.push(error))
        .finally(() => {
          running.delete(pending.id);
          wakeWaiter();
        });
      running.set(pending.id, { pending, controller, done });
    },
    async stop(shouldStop: (pending: PendingEffect) => boolean): Promise<void> {
      const chosen = [...running.values()].filter(({ pending }) => shouldStop(pending));
      for (const { controller } of chosen) controller.abort();
      await Promise.all(chosen.map(({ done }) => done));
    },
    async waitForAny(timeoutMs: number): Promise<void> {
      if (errors.length > 0) throw errors[0];
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, timeoutMs);
        wakeWaiter = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    },
  };
}
