import * as z from 'zod';

/**
 * An effect is a piece of I/O that the workflow asks for. It is written to the journal before it runs, and
 * src/effects/handlers.ts has one handler for each kind. The kinds are stored, so they keep the word "card"
 * for a ticket.
 */
export const effectSchema = z.discriminatedUnion('kind', [
  // Moves the ticket to the doing list and assigns it.
  z.object({ kind: z.literal('take-card') }),
  // Creates the run's worktree.
  z.object({ kind: z.literal('prepare') }),
  z.object({ kind: z.literal('run-step'), step: z.string() }),
  // Commits the unfinished work for a person who has taken over.
  z.object({ kind: z.literal('save-work') }),
  z.object({ kind: z.literal('commit') }),
  z.object({ kind: z.literal('run-gate') }),
  // Brings the ticket's branch onto the current base.
  z.object({ kind: z.literal('follow-base'), by: z.enum(['rebase', 'merge']) }),
  z.object({ kind: z.literal('push') }),
  z.object({ kind: z.literal('open-pull-request') }),
  // Ends a run whose result stays on its local branch.
  z.object({ kind: z.literal('conclude') }),
  // Posts the answer of a run that ends in a comment.
  z.object({ kind: z.literal('post') }),
  // Frees the run's worktrees.
  z.object({ kind: z.literal('release') }),
  z.object({ kind: z.literal('update-status') }),
  // `marker` is the comment's key. Posting with the same key again makes no second comment.
  z.object({ kind: z.literal('comment'), marker: z.string(), text: z.string() }),
  // These three update the ticket when its pull request opens, when it is given back, and when the pull
  // request is merged or closed.
  z.object({ kind: z.literal('finish-card') }),
  z.object({ kind: z.literal('return-card') }),
  z.object({ kind: z.literal('close-card') }),
  z.object({ kind: z.literal('remember'), about: z.enum(['retro', 'escalation']) }),
]);

export type Effect = z.infer<typeof effectSchema>;
export type EffectOf<Kind extends Effect['kind']> = Extract<Effect, { kind: Kind }>;

const backgroundEffects: Effect['kind'][] = [
  'update-status',
  'comment',
  'finish-card',
  'return-card',
  'close-card',
  'remember',
];

/**
 * Whether the effect only updates the tracker or tflo's memory. Such effects run one at a time, in order,
 * alongside the main work, and their failure never stops that work.
 */
export function isBackgroundEffect({ kind }: Effect): boolean {
  return backgroundEffects.includes(kind);
}
