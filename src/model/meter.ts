import type { Spending } from './budget.ts';
import type { Failure } from './failure.ts';
import type { State } from './state.ts';
import type { Usage } from './usage.ts';

/** Counts the time, tokens and dollars that one run of tflo spends, so that budgets hold while work runs. */
export interface Meter {
  begin(state: State, options: { isAgent: boolean }): EffectMeter;
  /** The failure to report if the whole run's budget is spent. */
  runOverrun(): Failure | undefined;
  spent(): Spending;
  /** Adds what a resumed loop spent before it stopped. */
  carry(earlier: Spending): void;
  /** The budgets that cannot be enforced because the agent does not report that figure. Each is given once. */
  blindSpots(usage: Usage): string[];
}

/** Counts what one running effect spends. */
export interface EffectMeter {
  onUsage: (usage: Usage) => void;
  /** The `activeMs` that the journal would hold if the effect ended now. */
  activeMs(): number;
  /** The budget that is spent. Only an agent can spend tokens or dollars, so other work ignores those. */
  overrun(): Failure | undefined;
  /** Gives the ticket's time at work since it was last given. Side by side, a minute counts once. */
  end(usage?: Usage): number;
}
