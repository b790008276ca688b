import * as z from 'zod';

export const optionIds = [
  'retry',
  'continue',
  'replan',
  'take-over',
  'draft',
  'abort',
  'approve',
  'edit',
  'reject',
  'restore',
] as const;
export type OptionId = (typeof optionIds)[number];

export const escalationReasons = [
  'attempts',
  'no-test-command',
  'base-broken',
  'submodule',
  'impossible',
  'agent-failed',
  'malformed',
  'read-only-wrote',
  'trust-changed',
  'unsettled',
  'undecided',
  'protected',
  'secret',
  'disagreement',
  'unclear',
  'approval',
  'artifact-lost',
  'card-edited',
  'card-moved',
  'outsider-edited',
  'unexplained',
  'repeating',
  'comment',
  'reached-base',
  'base-rewritten',
] as const;
export type EscalationReason = (typeof escalationReasons)[number];

/** For a report to a person. `exitCode` is absent if it was stopped and null if it is not known, and `output` is the part that matters. */
const ranSchema = z.object({ command: z.string(), exitCode: z.number().nullish(), output: z.string() });

/** A digest of each of a card's fields that someone else may not change unnoticed. */
export const cardSeenSchema = z.record(z.string(), z.string());
export type CardSeen = z.infer<typeof cardSeenSchema>;

export const escalationSchema = z.object({
  reason: z.enum(escalationReasons),
  question: z.string(),
  /** Why a person is needed. */
  why: z.string(),
  /** How sure tflo is of the recommended option. */
  confidence: z.enum(['low', 'medium', 'high']),
  options: z.array(z.object({ id: z.string(), label: z.string(), recommended: z.boolean() })),
  /** The step that could not go on, if it was one. */
  step: z.string().optional(),
  /** The command that failed, if one did. */
  ran: ranSchema.optional(),
  /** The artifacts so far, and the one to read before answering. */
  artifacts: z.array(z.string()).optional(),
  toRead: z.string().optional(),
  /** The card that the question is about. Any answer accepts it. */
  card: cardSeenSchema.optional(),
  /** The keys of the comments that the question quotes. Any answer shows that a person has read them. */
  comments: z.array(z.string()).optional(),
});

export type Escalation = z.infer<typeof escalationSchema>;
export type FailedCommand = z.infer<typeof ranSchema>;

/** Completes a sentence that begins with the command. */
export function endingOf({ exitCode }: Pick<FailedCommand, 'exitCode'>): string {
  if (exitCode === null) return 'failed';
  return exitCode === undefined ? 'was stopped' : `exited with ${exitCode}`;
}

/** With nothing to go on, these would only bring the same question back. */
export function needsNote({ reason }: Pick<Escalation, 'reason'>, option: string): boolean {
  return (reason === 'approval' && option === 'edit') || (reason === 'unclear' && option === 'retry');
}

const questionPrefix = 'escalation-';

/** Marks the comment that puts a question on the card. */
export function questionMarker(at: string): string {
  return questionPrefix + Date.parse(at).toString(36);
}

export function isQuestionMarker(marker: string | undefined): boolean {
  return marker?.startsWith(questionPrefix) === true;
}
