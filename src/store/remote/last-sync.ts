// How a ticket stood when this clone last sent it or got it. Whatever differs from that, nobody else has.
import * as z from 'zod';
import type { Layout } from '../../model/layout.ts';
import { digest } from '../../support/text.ts';
import { readNote, writeNote } from './clone-cache.ts';
import { digestOf, type Files } from './shared-files.ts';
import { workSchema, type WorkInProgress } from './ticket-bundle.ts';

const exchangeSchema = z.object({
  commit: z.string().optional(),
  /** Digests: of the files and the work as the remote has them, and of the files as they are here. */
  there: z.string(),
  here: z.string(),
  work: workSchema.optional(),
  atMs: z.number().optional(),
});

export type Exchange = z.infer<typeof exchangeSchema>;

export const lastExchange = (layout: Layout, id: string) => readNote(layout, `ticket-${id}`, exchangeSchema);

export const noteExchange = (layout: Layout, id: string, exchange: Exchange) =>
  writeNote(layout, `ticket-${id}`, { ...exchange, atMs: Date.now() });

export function contentsOf(files: Files, work: WorkInProgress | undefined): string {
  return digest(`${digestOf(files)} ${work?.head ?? ''} ${work?.tree ?? ''}`);
}
