/** Why a loop stops. */
export const stopKinds = [
  'done',
  'empty',
  'until',
  'escalation',
  'streak',
  'failure',
  'budget',
  'paused',
  'replaced',
] as const;
export type StopKind = (typeof stopKinds)[number];

/** Whether `tflo resume` can continue a loop that stopped for this reason. */
export function isResumable(stop: { kind: StopKind } | null): boolean {
  return stop?.kind === 'paused' || stop?.kind === 'budget';
}
