// An escalation is a question that stops a run until a person answers it. This is its stored form; the
// wording of each question is in src/workflow/questions.ts.
import * as z from 'zod';
import { exceptionSchema } from './proof.ts';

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
  'allow',
  'expose',
] as const;
export type OptionId = (typeof optionIds)[number];

export const escalationReasons = [
  'attempts', // The last attempt failed the gate.
  'no-test-command',
  'base-broken', // The checks do not work on the base.
  'submodule',
  'impossible',
  'agent-failed',
  'malformed', // An agent's answer does not fit its schema.
  'read-only-wrote',
  'trust-changed', // Git's hooks or config changed while an agent or its code ran.
  'unsettled', // The worktree keeps changing after the gate has passed.
  'undecided', // The gate cannot tell whether the change is at fault.
  'protected',
  'disputed', // The developer has twice disputed a counterexample of the reviewer's.
  'secret',
  'disagreement', // A step still objects to an earlier one.
  'unclear',
  'approval',
  'artifact-lost',
  'card-edited',
  'card-moved',
  'outsider-edited',
  'unexplained', // The worktree has changes that no step made.
  'repeating', // An agent's command keeps failing in the same way.
  'comment', // A late comment on the ticket needs a person.
  'reached-base', // Unproven work has been pushed to the base.
  'base-rewritten',
  'conflict', // The change conflicts with the base, and no agent is to resolve that unasked.
  'denied', // A run failed after the sandbox had denied it something.
] as const;
export type EscalationReason = (typeof escalationReasons)[number];

/**
 * A failed command, to show to a person. `exitCode` is absent if tflo stopped the command, and null if it is
 * unknown. `output` is only the relevant part.
 */
const failedCommandSchema = z.object({
  command: z.string(),
  exitCode: z.number().nullish(),
  output: z.string(),
});

export const openingLists = ['read', 'write', 'hosts', 'ports', 'sockets', 'env'] as const;

export const denialSchema = z.object({
  setting: z.enum(openingLists),
  target: z.string(),
  isCredential: z.boolean(),
  /** The run never tried this address, but a variable that it did not get leads there. */
  isInferred: z.boolean().optional(),
});

/** What the sandbox denied a run that failed. src/model/denials.ts has the functions on it. */
const storedDenialsSchema = z.object({
  kind: z.enum(['agent', 'check', 'build', 'setup', 'git-hook', 'skill-test']),
  /** A check's name, or an agent's role. */
  name: z.string().optional(),
  denials: z.array(denialSchema),
  /** The run was on the base, so no change is at fault. */
  isOnBase: z.boolean().optional(),
});
export type StoredDenials = z.infer<typeof storedDenialsSchema>;

/** A digest of each field of a ticket. tflo compares these to notice that someone has changed the ticket. */
export const ticketDigestsSchema = z.record(z.string(), z.string());
export type TicketDigests = z.infer<typeof ticketDigestsSchema>;

export const escalationSchema = z.object({
  reason: z.enum(escalationReasons),
  question: z.string(),
  /** Why a person is needed. */
  why: z.string(),
  /** How sure tflo is of the recommended option. */
  confidence: z.enum(['low', 'medium', 'high']),
  options: z.array(z.object({ id: z.string(), label: z.string(), recommended: z.boolean() })),
  /** The id of the step that could not continue, if a step caused the question. */
  step: z.string().optional(),
  /** The command that failed, if one did. */
  ran: failedCommandSchema.optional(),
  /** The names of the artifacts produced so far, and of the one to read before answering. */
  artifacts: z.array(z.string()).optional(),
  toRead: z.string().optional(),
  /** The changed ticket that the question is about. Any answer accepts this version of it. */
  card: ticketDigestsSchema.optional(),
  /** The keys of the comments that the question quotes. Any answer marks them as read. */
  comments: z.array(z.string()).optional(),
  denied: storedDenialsSchema.optional(),
  /** The developer's exceptions, which the answer `continue` grants. */
  disputes: z.array(exceptionSchema).optional(),
});

export type Escalation = z.infer<typeof escalationSchema>;
export type FailedCommand = z.infer<typeof failedCommandSchema>;

/** Completes a sentence that begins with the command, such as "exited with 2". */
export function describeExit({ exitCode }: Pick<FailedCommand, 'exitCode'>): string {
  if (exitCode === null) return 'failed';
  return exitCode === undefined ? 'was stopped' : `exited with ${exitCode}`;
}

/** Without a note, these options would lead straight back to the same question. */
export function needsNote({ reason }: Pick<Escalation, 'reason'>, option: string): boolean {
  return (reason === 'approval' && option === 'edit') || (reason === 'unclear' && option === 'retry');
}

const questionPrefix = 'escalation-';

/** The key of the comment that posts a question on the ticket. `at` is when the question was asked. */
export function questionCommentKey(at: string): string {
  return questionPrefix + Date.parse(at).toString(36);
}

export function isQuestionCommentKey(commentKey: string | undefined): boolean {
  return commentKey?.startsWith(questionPrefix) === true;
}
