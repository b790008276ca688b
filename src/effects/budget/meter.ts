// Counts, in memory, what one tflo command and each of its tickets spend while effects run.
import {
  addSpending,
  findExceededLimit,
  spendingOf,
  type Spending,
  type EffectMeter,
  type Meter,
} from '../../model/budget.ts';
import { failure, type Failure } from '../../model/failure.ts';
import type { Settings } from '../../model/settings.ts';
import type { State } from '../../model/state.ts';
import { usageFigures, type Usage } from '../../model/usage.ts';
import { awakeClock } from '../../support/time.ts';

const tickMs = 100;

interface Tally {
  spent: Spending;
  /** The usage so far of each effect that is still running. */
  live: Set<{ usage: Usage }>;
}

export function createMeter({ ticket: ticketBudget, ...commandBudget }: Settings['budget']): Meter {
  const commandTally: Tally = { spent: { ms: 0 }, live: new Set() };
  /** `reportedMs` is the part of a ticket's time that `end` has already returned. */
  const tickets = new Map<string, Tally & { reportedMs: number }>();
  const warnedFigures = new Set<string>();
  let clock: { timer: NodeJS.Timeout; read: () => number; lastMs: number } | undefined;

  const total = ({ spent, live }: Tally) =>
    [...live].reduce((sum, { usage }) => addSpending(sum, { ...usage, ms: 0 }), spent);

  function tick(): void {
    if (!clock) return;
    const ms = clock.read() - clock.lastMs;
    clock.lastMs += ms;
    for (const tally of [commandTally, ...tickets.values()]) tally.spent = addSpending(tally.spent, { ms });
  }

  function commandOverrun(spending = total(commandTally)): Failure | undefined {
    const exceeded = findExceededLimit(commandBudget, spending);
    const fix = `\`tflo resume\` continues with a fresh budget of the same size. "budget.${exceeded?.key ?? ''}" in tflo.json sets it.`;
    return exceeded && failure('budget', `This command's budget is spent: ${exceeded.text}.`, fix);
  }

  function begin(state: State, { isAgent }: { isAgent: boolean }): EffectMeter {
    tick();
    const { id, kind } = state.work;
    // A comment job (`dispatch`), such as a review, has its own budget, so earlier jobs in its journal do not count.
    const journalled = spendingOf(kind === 'dispatch' ? { ...state, earlierClaims: undefined } : state);
    const ticket = tickets.get(id) ?? { spent: journalled, live: new Set(), reportedMs: journalled.ms };
    const effectUsage = { usage: {} };
    tickets.set(id, ticket);
    for (const { live } of [commandTally, ticket]) live.add(effectUsage);
    clock ??= { timer: setInterval(tick, tickMs), read: awakeClock(), lastMs: 0 };
    const spendingToEnforce = (spending: Spending) => (isAgent ? spending : { ms: spending.ms });
    return {
      onUsage: (usage) => void (effectUsage.usage = usage),
      // This adds the time that the journal does not have yet to the run's working time.
      activeMs: () => Math.round(ticket.spent.ms - journalled.ms + (state.activeMs ?? 0)),
      overrun() {
        const exceeded = findExceededLimit(ticketBudget, spendingToEnforce(total(ticket)));
        const fix = `Raise "budget.ticket.${exceeded?.key ?? ''}" in tflo.json and run \`tflo resume ${id}\`, or give the ticket back with \`tflo abort ${id}\`.`;
        const ticketOverrun =
          exceeded && failure('budget', `The ticket's budget is spent: ${exceeded.text}.`, fix);
        return commandOverrun(spendingToEnforce(total(commandTally))) ?? ticketOverrun;
      },
      end(usage = effectUsage.usage) {
        tick();
        for (const tally of [commandTally, ticket]) {
          tally.live.delete(effectUsage);
          tally.spent = addSpending(tally.spent, { ...usage, ms: 0 });
        }
        if (ticket.live.size === 0) tickets.delete(id);
        if (commandTally.live.size === 0) {
          clearInterval(clock?.timer);
          clock = undefined;
        }
        const unreportedMs = Math.round(ticket.spent.ms - ticket.reportedMs);
        ticket.reportedMs += unreportedMs;
        return unreportedMs;
      },
    };
  }

  return {
    begin,
    commandOverrun: () => commandOverrun(),
    spent: () => total(commandTally),
    addEarlierSpending: (earlier: Spending) =>
      void (commandTally.spent = addSpending(commandTally.spent, earlier)),
    unenforceableBudgets(usage: Usage): string[] {
      const hasBudget = (key: keyof Usage) => (commandBudget[key] ?? ticketBudget[key]) !== undefined;
      const keys = usageFigures.filter(
        (key) => hasBudget(key) && usage[key] === undefined && !warnedFigures.has(key),
      );
      for (const key of keys) warnedFigures.add(key);
      return keys;
    },
  };
}
