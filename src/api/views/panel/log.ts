// The log stays with the extension. The panel asks for the rows near those in sight.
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
  /** Among the lines that match. Without it: the last ones, whichever those come to be. */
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
