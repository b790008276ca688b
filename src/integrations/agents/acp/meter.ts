import { addUsage, type Usage } from '../../../model/usage.ts';
import type { TurnEnd, Update } from './messages.ts';
import type { Preset } from './presets.ts';

export interface Meter {
  usage: Usage;
  read(update: Extract<Update, { sessionUpdate: 'usage_update' }>): void;
  endTurn(end: TurnEnd): void;
}

/** Agents say 0 where they do not know, as for a model with no price, so a 0 is left out. */
export function createMeter(covers: Preset['tokens'], onUsage?: (usage: Usage) => void): Meter {
  let earlierTurns = 0;
  const set = ({ tokens, usd }: Usage) => {
    if (!tokens && !usd) return;
    meter.usage = { ...meter.usage, ...addUsage({ tokens: tokens || undefined, usd: usd || undefined }) };
    onUsage?.(meter.usage);
  };
  const meter: Meter = {
    usage: {},
    read({ used, cost }) {
      // For the rest, `used` is only how full the context is.
      const tokens = covers === 'turn' && used ? (meter.usage.tokens ?? 0) + used : undefined;
      set({ tokens, usd: cost?.currency === 'USD' ? cost.amount : undefined });
    },
    endTurn({ usage }) {
      // The last call's count would pass for the run's, and be far too low.
      if (covers === 'last-call') return;
      if (usage?.totalTokens) set({ tokens: earlierTurns + usage.totalTokens });
      if (covers === 'turn') earlierTurns = meter.usage.tokens ?? 0;
    },
  };
  return meter;
}
