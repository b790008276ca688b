// Adds up what a ticket has cost, compares that with a budget, and formats it.
import type { Entry } from './entry.ts';
import type { Failure } from './failure.ts';
import type { State, RunSpec } from './state.ts';
import { addUsage, usageFigures, type Usage } from './usage.ts';

/** `ms` is working time. It leaves out pauses, waits and time while the machine slept. */
export type Spending = Usage & { ms: number };

export interface Budget {
  tokens?: number;
  usd?: number;
  minutes?: number;
}

export function addSpending(a: Spending, b: Spending): Spending {
  return { ...addUsage(a, b), ms: a.ms + b.ms };
}

type Costs = Pick<State, 'steps' | 'activeMs' | 'earlierClaims'>;

/**
 * The total cost of a ticket, over all of its runs. Pass the ticket's latest state. Each state already
 * includes the earlier ones, so never add up the results for several states of one ticket.
 */
export function spendingOf({ steps, activeMs = 0, earlierClaims }: Costs): Spending {
  return {
    ...Object.values(steps).reduce((sum, { usage }) => addUsage(sum, usage), addUsage(earlierClaims)),
    ms: activeMs + (earlierClaims?.ms ?? 0),
  };
}

/** The figures that at least one agent did not report. Their totals are therefore only a lower bound. */
export function unreportedFigures({ steps, earlierClaims }: Costs): (keyof Usage)[] {
  const records = [earlierClaims, ...Object.values(steps)];
  return usageFigures.filter((key) => records.some((record) => record?.unreported?.includes(key)));
}

/**
 * The `earlierClaims` for the run that follows `previous`. A new claim starts with empty steps, so the total
 * so far moves here. A rework or a restack keeps the steps, which still hold their own cost.
 */
export function earlierClaimsAfter(previous: Costs, next: Pick<RunSpec, 'rework'>): State['earlierClaims'] {
  return next.rework
    ? (previous.earlierClaims ?? { ms: 0, unreported: [] })
    : { ...spendingOf(previous), unreported: unreportedFigures(previous) };
}

/** Release 0.1.0 did not store `earlierClaims`, so a reader has to compute it from the earlier entries. */
export function lacksEarlierClaims({ state }: Entry): boolean {
  return state.round > 1 && !state.earlierClaims;
}

/** Fills in a missing `earlierClaims` from the previous entry, where that is possible. */
export function withEarlierClaimsCost(entry: Entry, previous: Entry | undefined): Entry {
  if (!lacksEarlierClaims(entry) || !previous || lacksEarlierClaims(previous)) return entry;
  const { state } = entry;
  const earlierClaims =
    previous.state.round === state.round
      ? previous.state.earlierClaims
      : earlierClaimsAfter(previous.state, state.work);
  return { ...entry, state: { ...state, earlierClaims } };
}

export function formatDollars(usd: number, isLowerBound = false): string {
  if (isLowerBound) return `≥ $${usd.toFixed(2)}`;
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

export function costText({ tokens, usd }: Usage, unreported: readonly (keyof Usage)[] = []): string {
  if (tokens === undefined && usd === undefined) return 'unknown';
  const atLeast = (key: keyof Usage) => (unreported.includes(key) ? 'at least ' : '');
  const counted =
    tokens === undefined ? 'tokens unknown' : `${atLeast('tokens')}${tokens.toLocaleString('en')} tokens`;
  return `${counted}, ${usd === undefined ? 'dollars unknown' : unreported.includes('usd') ? `at least $${usd.toFixed(2)}` : formatDollars(usd)}`;
}

/** The first limit of the budget that has been reached, with a text such as "$5.10 of $5.00". */
export function findExceededLimit(
  budget: Budget,
  { tokens = 0, usd = 0, ms }: Spending,
): { key: keyof Budget; text: string } | undefined {
  const count = (number: number) => number.toLocaleString('en');
  if (budget.tokens !== undefined && tokens >= budget.tokens)
    return { key: 'tokens', text: `${count(tokens)} of ${count(budget.tokens)} tokens` };
  if (budget.usd !== undefined && usd >= budget.usd)
    return { key: 'usd', text: `${formatDollars(usd)} of ${formatDollars(budget.usd)}` };
  if (budget.minutes !== undefined && ms >= budget.minutes * 60_000)
    return { key: 'minutes', text: `${Number((ms / 60_000).toFixed(2))} of ${budget.minutes} minutes` };
  return undefined;
}

/** Counts the time, tokens and dollars that one tflo command spends, so that budgets apply while agents run. */
export interface Meter {
  begin(state: State, options: { isAgent: boolean }): EffectMeter;
  /** The failure to report if the budget for the whole command is spent. */
  commandOverrun(): Failure | undefined;
  spent(): Spending;
  /** Adds what a resumed loop spent before it stopped. */
  addEarlierSpending(earlier: Spending): void;
  /** The figures that have a budget but that the agent does not report. Each is returned only once. */
  unenforceableBudgets(usage: Usage): string[];
}

/** Counts what one running effect spends. */
export interface EffectMeter {
  onUsage: (usage: Usage) => void;
  /** The `activeMs` that the journal would hold if the effect ended now. */
  activeMs(): number;
  /** The failure to report if a budget is spent. Token and dollar budgets apply only to an agent's steps. */
  overrun(): Failure | undefined;
  /** Returns the working time to add to the journal. Time shared by parallel effects counts once. */
  end(usage?: Usage): number;
}
