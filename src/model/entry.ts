// The format of a journal, which is the file that records everything that happens to one ticket.
import * as z from 'zod';
import { phases, stateSchema } from './state.ts';

export const journalVersion = 1;

/** The part of an entry that says what happened. `seq` counts from 1, and `from` and `to` are phases. */
export const transitionSchema = z.object({
  v: z.literal(journalVersion),
  seq: z.number(),
  at: z.string(),
  event: z.string(),
  from: z.enum(phases),
  to: z.enum(phases),
  step: z.string().nullable(),
  message: z.string(),
});

/** One line of a journal. It holds the whole state, so recovery needs only the last entry. */
export const entrySchema = transitionSchema.extend({ state: stateSchema });

/** An entry without its state. */
export type Transition = z.infer<typeof transitionSchema>;
export type Entry = z.infer<typeof entrySchema>;
