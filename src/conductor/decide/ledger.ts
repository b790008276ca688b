// The ledger is what the conductor remembers between passes: one record for each subject, which is an issue
// or a pull request. It is stored, so these keys must keep their names. In them, `items` are the subjects'
// records and `run` is a subject's current job.
import * as z from 'zod';
import { jobLabels, blockingLabels } from '../../model/labels.ts';
import { ticketIdPattern } from '../../model/ticket.ts';

export const ledgerVersion = 1;

/** A job is named after the label that asks for it. The conductor starts the others by itself. */
export const jobKinds = [...jobLabels, 'restack', 'conflict', 'merge'] as const;

const refSchema = z.object({
  kind: z.enum(['issue', 'pull']),
  id: z.string(),
  /** The tracker's key for the ticket, or the pull request's number. */
  key: z.string(),
  title: z.string(),
  url: z.string(),
});

/** How a job ended, for one that has no journal to say so. */
const endingSchema = z.object({
  /** `dropped` means that the job no longer applied, and `declined` that tflo refused it and says why. */
  kind: z.enum(['merged', 'queued', 'dropped', 'failed', 'declined']),
  why: z.string(),
  /** The label that blocks the subject until a person removes it. */
  hold: z.enum(blockingLabels).optional(),
  /** The output of the checks that failed on the trial merge. */
  output: z.string().optional(),
});

const jobSchema = z.object({
  job: z.enum(jobKinds),
  /** The id of the job's claim. The journal has it too, so a job that is started twice only claims once. */
  marker: z.string(),
  /** The id of the journal that the job writes. A merge has none. */
  workId: z.string().regex(ticketIdPattern).optional(),
  startedAt: z.string(),
  /** The id of the labelling event that asked for the job. */
  labelId: z.string().optional(),
  /** A digest of an outsider's issue text, as it was when a collaborator labelled it. */
  words: z.string().optional(),
  /** The pull request to stack on. */
  stackOn: z.number().optional(),
  /** Why the last attempt to begin the job failed. */
  problem: z.string().optional(),
  ending: endingSchema.optional(),
});

/** A pull request at one moment. `diff` is a hash of its diff, which stays the same through a clean rebase. */
const versionSchema = z.object({ head: z.string(), base: z.string(), diff: z.string() });

const recordSchema = z.object({
  ref: refSchema,
  /** The ids of the events in which tflo added a label. Its name is in `applying` until its id is known. */
  own: z.array(z.string()),
  applying: z.array(z.string()),
  /** The keys of the things that must happen only once, and have happened. `seen` means that an issue is no longer new. */
  told: z.array(z.string()),
  run: jobSchema.optional(),

  /** When a collaborator last accepted an outsider's issue by labelling it. */
  vouchedAt: z.string().optional(),
  /** The ids of the issues that this one was split into, and that are not merged yet. */
  partsLeft: z.array(z.string()).optional(),

  /** The id of the ticket that a pull request was opened for. */
  ticket: z.string().optional(),
  /**
   * The pull request as last seen. For a stacked one, `stackBase` is the commit that its diff starts from. `risks`
   * describe the new dependencies and mass deletions that a person should look at. `conflicts` has the files that
   * conflict with the base while that is at `tip`.
   */
  version: versionSchema
    .extend({
      seenAt: z.string(),
      stackBase: z.string().optional(),
      risks: z.array(z.string()),
      conflicts: z.object({ tip: z.string(), files: z.array(z.string()) }).optional(),
    })
    .optional(),
  /** The version that each review or `merge-ready` label approved, by its id. Null if that is not known. */
  approvals: z.record(z.string(), versionSchema.nullable()).optional(),
  /** Whether any of its heads has had CI, and since when CI has been failing. */
  hasHadChecks: z.boolean().optional(),
  redSince: z.string().optional(),
  /** The head that tflo put in the forge's own merge queue, and when. */
  handedOver: z.object({ head: z.string(), at: z.string() }).optional(),
  /** How many merge attempts have failed. Pull requests with fewer go first. */
  setbacks: z.number().optional(),
  /** The checks failed when this head was merged with the base. A rework receives their output. */
  trial: z.object({ head: z.string(), output: z.string() }).optional(),
});

export const ledgerSchema = z.object({
  v: z.literal(ledgerVersion),
  /** The board and the repository that the subjects belong to. */
  source: z.string().optional(),
  repo: z.string().optional(),
  /** The lowest issue number that counts as new. */
  triageFrom: z.number().optional(),
  /** When the project switched to another repository, which dropped the records of all pull requests. */
  forgotAt: z.string().optional(),
  items: z.record(z.string(), recordSchema),
  /** The pull requests that were in the queue when it was last reported as blocked. */
  blockedQueue: z.array(z.number()).optional(),
});

export type Ledger = z.infer<typeof ledgerSchema>;
export type SubjectRecord = z.infer<typeof recordSchema>;
export type SubjectRef = z.infer<typeof refSchema>;
export type JobRecord = z.infer<typeof jobSchema>;
export type JobEnding = z.infer<typeof endingSchema>;
export type Version = z.infer<typeof versionSchema>;

export type JobStart = Pick<Required<SubjectRecord>, 'ref' | 'run'>;

export const emptyLedger: Ledger = { v: ledgerVersion, items: {} };

const maxListLength = 100;

export function keyOf({ kind, id }: Pick<SubjectRef, 'kind' | 'id'>): string {
  return `${kind}-${id}`;
}

export function recordOf(ledger: Ledger, ref: SubjectRef): SubjectRecord {
  return { own: [], applying: [], told: [], ...ledger.items[keyOf(ref)], ref };
}

export function updateRecord(ledger: Ledger, ref: SubjectRef, change: Partial<SubjectRecord>): Ledger {
  return { ...ledger, items: { ...ledger.items, [keyOf(ref)]: { ...recordOf(ledger, ref), ...change } } };
}

/** Adds to a list without duplicates, and keeps only the newest entries. */
export function addToList(list: readonly string[], ...more: string[]): string[] {
  return [...new Set([...list, ...more])].slice(-maxListLength);
}
