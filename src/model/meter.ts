import type { Spending } from './budget.ts';
import type { Failure } from './failure.ts';
import type { State } from './state.ts';
import type { Usage } from './usage.ts';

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
