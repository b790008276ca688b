// The journal records a step's cost only when the step ends. Until then the cost is saved in a small file, so
// that the next tflo process can still count it if this one is killed.
import * as z from 'zod';
import { addSpending, spendingOf, unreportedFigures } from '../../model/budget.ts';
import type { AgentRunCost } from '../../model/event.ts';
import { usageSchema, type State } from '../../model/state.ts';
import { usageFigures, type Usage } from '../../model/usage.ts';
import type { Artifacts } from '../../store/artifacts.ts';
import { writeAtomically } from '../../support/files.ts';
import type { EffectContext } from '../context.ts';

const saveEveryMs = 5000;

const savedSchema = z.object({
  effect: z.string(),
  /** The step's `spentMs` when the agent started. If the journal's differs, this run is already counted. */
  spentMsBefore: z.number(),
  activeMs: z.number(),
  spent: z.object({ durationMs: z.number(), usage: usageSchema }),
});

const spendingFile = (step: string) => `steps/${step}.spending.json`;

/** Saves a step's cost periodically, from the first `update` on, which means that the agent has started. */
export function trackSpending(context: EffectContext, step: string, activeMs: () => number) {
  const { state, effectId, artifacts } = context;
  let agentRun: { startedAtMs: number; usage: Usage; timer: NodeJS.Timeout } | undefined;
  let saving = Promise.resolve();
  const spent = (): AgentRunCost | undefined =>
    agentRun && { durationMs: Math.max(1, activeMs() - agentRun.startedAtMs), usage: agentRun.usage };

  function save(): void {
    const spentMsBefore = state.steps[step]?.spentMs;
    const text = JSON.stringify({ effect: effectId, spentMsBefore, activeMs: activeMs(), spent: spent() });
    // A failed write must not stop the agent: its cost still reaches the journal when the step ends.
    saving = saving
      .then(() => writeAtomically(artifacts.pathOf(spendingFile(step)), text, { durable: false }))
      .catch(() => undefined);
  }

  return {
    update(usage: Usage): void {
      agentRun ??= { startedAtMs: activeMs(), usage, timer: setInterval(save, saveEveryMs) };
      agentRun.usage = usage;
      save();
    },
    async stop(): Promise<AgentRunCost | undefined> {
      clearInterval(agentRun?.timer);
      await saving;
      return spent();
    },
  };
}

/** The events that count the cost of killed agents. Record them only while holding the ticket's lock. */
export async function unjournalledSpending({ steps, activeMs = 0 }: State, artifacts: Artifacts) {
  const events = [];
  let countedMs = activeMs;
  for (const [step, { status, spentMs }] of Object.entries(steps)) {
    if (status !== 'running') continue;
    const saved = savedSchema.safeParse(await artifacts.readJson(spendingFile(step))).data;
    if (saved?.spentMsBefore !== spentMs) continue;
    // Steps that ran in parallel share their working time, so only the excess is added.
    const addedMs = Math.max(0, saved.activeMs - countedMs);
    countedMs += addedMs;
    const { effect, spent } = saved;
    events.push({ type: 'spent' as const, effect, step, spent, activeMs: addedMs });
  }
  return events;
}

/**
 * A ticket's total cost, for display. If no process is running the ticket (`isOwned`), this includes what the
 * last one spent but was killed before recording.
 */
export async function costOf(state: State, artifacts: Artifacts, isOwned: boolean) {
  const unrecorded = isOwned ? [] : await unjournalledSpending(state, artifacts);
  const { ms: spentMs, ...usage } = unrecorded
    .map(({ spent, activeMs }) => ({ ...spent.usage, ms: activeMs }))
    .reduce(addSpending, spendingOf(state));
  const unreported = usageFigures.filter(
    (key) =>
      unreportedFigures(state).includes(key) ||
      unrecorded.some(({ spent }) => spent.usage[key] === undefined),
  );
  return { usage, spentMs, unreported };
}
