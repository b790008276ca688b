// What the conductor remembers between passes. It is stored, so a change here is a change of format.
import * as z from 'zod';
import { dispatchLabels, holdLabels } from '../../model/labels.ts';
import { ticketId } from '../../model/ticket.ts';

export const ledgerVersion = 1;

export const jobs = [...dispatchLabels, 'restack', 'merge'] as const;
export type Job = (typeof jobs)[number];

const refSchema = z.object({
  kind: z.enum(['issue', 'pull']),
  id: z.string(),
  /** A card's own, or the pull request's number again. */
  key: z.string(),
  title: z.string(),
  url: z.string(),
});

/** How a job ended that left no journal to say so. */
const endingSchema = z.object({
  kind: z.enum(['merged', 'queued', 'dropped', 'failed', 'declined']),
  why: z.string(),
  hold: z.enum(holdLabels).optional(),
  /** What the checks printed on the merged result. */
  output: z.string().optional(),
});

const runSchema = z.object({
  job: z.enum(jobs),
  /** The claim in the journal carries it, so that a run is begun once however often it is started. */
  marker: z.string(),
  /** Whose journal that is. A merge has none. */
  workId: z.string().regex(ticketId).optional(),
  startedAt: z.string(),
  labelId: z.string().optional(),
  /** A digest of an outsider's issue, as a writer let it in. */
  words: z.string().optional(),
  /** The pull request to stack on. */
  stackOn: z.number().optional(),
  /** Why it could not begin when it was last started. */
  problem: z.string().optional(),
  ending: endingSchema.optional(),
});

/** A pull request at one moment. `diff` stays the same through a clean rebase. */
const versionSchema = z.object({ head: z.string(), base: z.string(), diff: z.string() });

const itemSchema = z.object({
  ref: refSchema,
  /** Labels that tflo has applied: by their ids, and by their names until it has seen the ids. */
  own: z.array(z.string()),
  applying: z.array(z.string()),
  /** Whatever is done only once has its key here. */
  told: z.array(z.string()),
  run: runSchema.optional(),

  /** When a writer last let an outsider's issue in. */
  vouchedAt: z.string().optional(),
  /** The parts that it was split into, and that are not merged yet. */
  partsLeft: z.array(z.string()).optional(),

  ticket: z.string().optional(),
  /** `stackBase` is where the diff was measured from, for one that is stacked. */
  version: versionSchema
    .extend({ seenAt: z.string(), stackBase: z.string().optional(), risks: z.array(z.string()) })
    .optional(),
  /** What each review or `merge-ready` was given for. Null if that cannot be known. */
  approvals: z.record(z.string(), versionSchema.nullable()).optional(),
  hasHadChecks: z.boolean().optional(),
  redSince: z.string().optional(),
  /** The head that was handed to the forge's own queue, and when. */
  handedOver: z.object({ head: z.string(), at: z.string() }).optional(),
  /** Its merge has come to nothing so often, so the others go first. */
  setbacks: z.number().optional(),
  /** The checks failed on this head once it was merged with the base. A rework is given their output. */
  trial: z.object({ head: z.string(), output: z.string() }).optional(),
});

export const ledgerSchema = z.object({
  v: z.literal(ledgerVersion),
  /** The board, and the repository, that the items belong to. */
  source: z.string().optional(),
  repo: z.string().optional(),
  triageFrom: z.number().optional(),
  /** When the repository last changed, and what was known of its labels was dropped. */
  forgotAt: z.string().optional(),
  items: z.record(z.string(), itemSchema),
  /** The pull requests that were in the queue when it was last reported as blocked. */
  blockedQueue: z.array(z.number()).optional(),
});

export type Ledger = z.infer<typeof ledgerSchema>;
export type Item = z.infer<typeof itemSchema>;
export type Ref = z.infer<typeof refSchema>;
export type Run = z.infer<typeof runSchema>;
export type Ending = z.infer<typeof endingSchema>;
export type Version = z.infer<typeof versionSchema>;

export const emptyLedger: Ledger = { v: ledgerVersion, items: {} };

const maxRemembered = 100;

export function keyOf({ kind, id }: Pick<Ref, 'kind' | 'id'>): string {
  return `${kind}-${id}`;
}

export function itemOf(ledger: Ledger, ref: Ref): Item {
  return { own: [], applying: [], told: [], ...ledger.items[keyOf(ref)], ref };
}

export function withItem(ledger: Ledger, item: Item): Ledger {
  return { ...ledger, items: { ...ledger.items, [keyOf(item.ref)]: item } };
}

export function including(list: readonly string[], ...more: string[]): string[] {
  return [...new Set([...list, ...more])].slice(-maxRemembered);
}
