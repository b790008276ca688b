// The data of the panel's Proof section.
import * as z from 'zod/mini';

export const place = z.object({ file: z.string(), line: z.optional(z.int()) });

const status = z.enum(['passed', 'failed', 'excepted', 'not-shown', 'noted']);

const item = z.object({
  status,
  text: z.string(),
  note: z.optional(z.string()),
  place: z.optional(place),
  output: z.optional(z.string()),
});

const rule = z.object({
  name: z.string(),
  status,
  summary: z.string(),
  runs: z.array(z.object({ command: z.string(), result: z.string() })),
  findings: z.array(item),
});

export const proof = z.object({
  pass: z.boolean(),
  /** The work has continued since this proof, so the verdict is about older code. */
  isPast: z.boolean(),
  verdict: z.string(),
  about: z.string(),
  /** `ran` holds the rules that tflo checked itself, and `judged` those that are a model's opinion. */
  ran: z.array(rule),
  judged: z.array(rule),
  /** The rules that could not be applied. Rules with the same reason share a line. */
  unshown: z.array(rule),
  criteria: z.array(item),
  exceptions: z.array(item),
  redToGreen: z.array(item),
  pointers: z.array(item),
});

export type Place = z.infer<typeof place>;
export type ProofItem = z.infer<typeof item>;
export type ProofRule = z.infer<typeof rule>;
export type PanelProof = z.infer<typeof proof>;
