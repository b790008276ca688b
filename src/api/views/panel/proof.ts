// A proof, as the panel is sent it.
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
  /** The work has gone on since, so the verdict is not on what is there now. */
  isPast: z.boolean(),
  verdict: z.string(),
  about: z.string(),
  /** What tflo ran itself, as against a model's opinion. */
  ran: z.array(rule),
  judged: z.array(rule),
  /** The rules that could not be applied. Those with one reason share a line. */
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
