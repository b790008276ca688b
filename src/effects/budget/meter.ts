// Counts what one run, and each ticket in it, spends while it is spent.
import { addSpending, overspent, spendingOf, type Spending } from '../../model/budget.ts';
import { failure, type Failure } from '../../model/failure.ts';
import type { EffectMeter, Meter } from '../../model/meter.ts';
import type { Settings } from '../../model/settings.ts';
import type { State } from '../../model/state.ts';
import { figures, type Usage } from '../../model/usage.ts';
import { awakeClock } from '../../support/time.ts';

const tickMs = 100;

interface Account {
  spent: Spending;
  /** What its running effects have used so far. */
  live: Set<{ usage: Usage }>;
}

export function createMeter({ ticket: ticketBudget, ...runBudget }: Settings['budget']): Meter {
  const run: Account = { spent: { ms: 0 }, live: new Set() };
  const tickets = new Map<string, Account & { toldMs: number }>();
  const warned = new Set<string>();
  let clock: { timer: NodeJS.Timeout; read: () => number; lastMs: number } | undefined;

  const total = ({ spent, live }: Account) =>
    [...live].reduce((sum, { usage }) => addSpending(sum, { ...usage, ms: 0 }), spent);

  function tick(): void {
    if (!clock) return;
    const ms = clock.read() - clock.lastMs;
    clock.lastMs += ms;
    for (const account of [run, ...tickets.values()]) account.spent = addSpending(account.spent, { ms });
  }

  function runOverrun(
    counted: (spending: Spending) => Spending = (spending) => spending,
  ): Failure | undefined {
    const over = overspent(runBudget, counted(total(run)));
    const fix = `\`tflo resume\` goes on, with the same allowance again. "budget.${over?.key ?? ''}" in tflo.json sets it.`;
    return over && failure('budget', `The run's budget is spent: ${over.text}.`, fix);
  }

  function begin(state: State, { isAgent }: { isAgent: boolean }): EffectMeter {
    tick();
    const { id, kind } = state.work;
    // Each comment-only run is a job of its own, though all the reviews of one pull request share a journal.
    const journalled = spendingOf(kind === 'dispatch' ? { ...state, earlierClaims: undefined } : state);
    const ticket = tickets.get(id) ?? { spent: journalled, live: new Set(), toldMs: journalled.ms };
    const own = { usage: {} };
    tickets.set(id, ticket);
    for (const { live } of [run, ticket]) live.add(own);
    clock ??= { timer: setInterval(tick, tickMs), read: awakeClock(), lastMs: 0 };
    const counted = (spending: Spending) => (isAgent ? spending : { ms: spending.ms });
    return {
      onUsage: (usage) => void (own.usage = usage),
      activeMs: () => Math.round(ticket.spent.ms - journalled.ms + (state.activeMs ?? 0)),
      overrun() {
        const over = overspent(ticketBudget, counted(total(ticket)));
        const fix = `Raise "budget.ticket.${over?.key ?? ''}" in tflo.json and run \`tflo resume ${id}\`, or give the ticket back with \`tflo abort ${id}\`.`;
        return (
          runOverrun(counted) ??
          (over && failure('budget', `The ticket's budget is spent: ${over.text}.`, fix))
        );
      },
      end(usage = own.usage) {
        tick();
        for (const account of [run, ticket]) {
          account.live.delete(own);
          account.spent = addSpending(account.spent, { ...usage, ms: 0 });
        }
        if (ticket.live.size === 0) tickets.delete(id);
        if (run.live.size === 0) clock = void clearInterval(clock?.timer);
        const untoldMs = Math.round(ticket.spent.ms - ticket.toldMs);
        ticket.toldMs += untoldMs;
        return untoldMs;
      },
    };
  }

  return {
    begin,
    runOverrun: () => runOverrun(),
    spent: () => total(run),
    /** For a loop that is taken up again. */
    carry: (earlier: Spending) => void (run.spent = addSpending(run.spent, earlier)),
    /** Each budget that an agent's silence keeps tflo from holding it to, once. */
    blindSpots(usage: Usage): string[] {
      const keys = figures.filter(
        (key) =>
          (runBudget[key] ?? ticketBudget[key]) !== undefined && usage[key] === undefined && !warned.has(key),
      );
      for (const key of keys) warned.add(key);
      return keys;
    },
  };
}
