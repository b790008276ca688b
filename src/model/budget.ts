import type { State } from './state.ts';
import { addUsage, figures, type Usage } from './usage.ts';

/** `ms` is time at work: not asleep, waiting or paused. */
export type Spending = Usage & { ms: number };

export interface Budget {
  tokens?: number;
  usd?: number;
  minutes?: number;
}

export function addSpending(a: Spending, b: Spending): Spending {
  return { ...addUsage(a, b), ms: a.ms + b.ms };
}

export function spendingOf({ steps, activeMs = 0 }: Pick<State, 'steps' | 'activeMs'>): Spending {
  return {
    ...Object.values(steps).reduce<Usage>((sum, { usage }) => addUsage(sum, usage), {}),
    ms: activeMs,
  };
}

/** The figures for which some agent has worked without reporting. Their sums are only a floor. */
export function unreportedIn({ steps }: Pick<State, 'steps'>): (keyof Usage)[] {
  return figures.filter((key) => Object.values(steps).some(({ unreported }) => unreported?.includes(key)));
}

export function dollars(usd: number, isFloor = false): string {
  if (isFloor) return `≥ $${usd.toFixed(2)}`;
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

export function costText({ tokens, usd }: Usage, unreported: readonly (keyof Usage)[] = []): string {
  if (tokens === undefined && usd === undefined) return 'unknown';
  const floor = (key: keyof Usage) => (unreported.includes(key) ? 'at least ' : '');
  const counted =
    tokens === undefined ? 'tokens unknown' : `${floor('tokens')}${tokens.toLocaleString('en')} tokens`;
  return `${counted}, ${usd === undefined ? 'dollars unknown' : unreported.includes('usd') ? `at least $${usd.toFixed(2)}` : dollars(usd)}`;
}

/** The first limit that has been reached, in words. */
export function overspent(
  budget: Budget,
  { tokens = 0, usd = 0, ms }: Spending,
): { key: keyof Budget; text: string } | undefined {
  const count = (number: number) => number.toLocaleString('en');
  if (budget.tokens !== undefined && tokens >= budget.tokens)
    return { key: 'tokens', text: `${count(tokens)} of ${count(budget.tokens)} tokens` };
  if (budget.usd !== undefined && usd >= budget.usd)
    return { key: 'usd', text: `${dollars(usd)} of ${dollars(budget.usd)}` };
  if (budget.minutes !== undefined && ms >= budget.minutes * 60_000)
    return { key: 'minutes', text: `${Number((ms / 60_000).toFixed(2))} of ${budget.minutes} minutes` };
  return undefined;
}
