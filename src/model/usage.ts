/** What an agent reported that it spent. An absent figure means unknown, not zero. */
export interface Usage {
  tokens?: number;
  usd?: number;
}

export const usageFigures = ['tokens', 'usd'] as const;

export function addUsage(a: Usage = {}, b: Usage = {}): Usage {
  const sum = (x?: number, y?: number) => (x === undefined ? y : x + (y ?? 0));
  const tokens = sum(a.tokens, b.tokens);
  const usd = sum(a.usd, b.usd);
  return { ...(tokens === undefined ? {} : { tokens }), ...(usd === undefined ? {} : { usd }) };
}
