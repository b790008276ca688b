import * as z from 'zod';

/** Everything that the machine can ask for. `lifecycle/effects` has one performer for each. */
export const effectSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('take-card') }),
  z.object({ kind: z.literal('prepare') }),
  z.object({ kind: z.literal('run-step'), step: z.string() }),
  z.object({ kind: z.literal('commit') }),
  z.object({ kind: z.literal('run-gate') }),
  z.object({ kind: z.literal('follow-base'), by: z.enum(['rebase', 'merge']) }),
  z.object({ kind: z.literal('push') }),
  z.object({ kind: z.literal('open-pull-request') }),
  z.object({ kind: z.literal('conclude') }),
  z.object({ kind: z.literal('post') }),
  z.object({ kind: z.literal('release') }),
  z.object({ kind: z.literal('update-status') }),
  z.object({ kind: z.literal('comment'), marker: z.string(), text: z.string() }),
  z.object({ kind: z.literal('finish-card') }),
  z.object({ kind: z.literal('return-card') }),
  z.object({ kind: z.literal('close-card') }),
  z.object({ kind: z.literal('remember'), about: z.enum(['retro', 'escalation']) }),
]);

export type Effect = z.infer<typeof effectSchema>;
export type EffectOf<Kind extends Effect['kind']> = Extract<Effect, { kind: Kind }>;

const sideEffects: Effect['kind'][] = [
  'update-status',
  'comment',
  'finish-card',
  'return-card',
  'close-card',
  'remember',
];

/** These only report, to the card or to memory. They run in order beside the work, and a failing one never stops it. */
export function isSideEffect({ kind }: Effect): boolean {
  return sideEffects.includes(kind);
}
