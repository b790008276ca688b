// The messages for the panel's log. The extension keeps the journal, and the panel requests the rows near those
// visible.
import * as z from 'zod/mini';
import type { Phase } from '../../../model/state.ts';

const maxLogRows = 200;
export const maxFilterLength = 200;

const phases = ['idle', 'implementing', 'verifying', 'pr-ready', 'escalated'] as const satisfies Phase[];
const kinds = ['problem', 'gate', 'step', 'person', 'routine', 'other'] as const;
const index = z.int().check(z.gte(0));

export const logFilter = z.object({
  text: z.string().check(z.maxLength(maxFilterLength)),
  only: z.enum(['all', ...kinds, ...phases]),
});

export const logRequest = z.object({
  filter: logFilter,
  /** An index into the matching lines. Without it the panel gets the last lines, also as the journal grows. */
  from: z.optional(index),
  count: index.check(z.lte(maxLogRows)),
});

const logRow = z.object({
  seq: z.number(),
  at: z.string(),
  kind: z.enum(kinds),
  from: z.enum(phases),
  to: z.enum(phases),
  message: z.string(),
});

export const logWindow = z.object({
  filter: logFilter,
  total: index,
  matched: index,
  from: index,
  rows: z.array(logRow),
  /** Why the journal cannot be read. */
  problem: z.optional(z.string()),
});

export type LogFilter = z.infer<typeof logFilter>;
export type LogRequest = z.infer<typeof logRequest>;
export type LogRow = z.infer<typeof logRow>;
export type LogWindow = z.infer<typeof logWindow>;
