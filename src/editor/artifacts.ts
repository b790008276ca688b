// The files of a ticket that a person may open. Nothing else is opened by name.
import path from 'node:path';
import type { TicketView } from '../model/views.ts';

/** An artifact goes by its path from the ticket's folder. */
export function artifactName({ folder }: TicketView, file: string): string {
  return path.relative(folder, file);
}

/** In the order in which they were made. */
export function artifactsOf(ticket: TicketView): string[] {
  const { steps, escalation, document } = ticket;
  const named = (file: string | null | undefined) => (file ? [artifactName(ticket, file)] : []);
  const made = steps.flatMap(({ artifact }) => named(artifact));
  return [...new Set([...made, ...(escalation?.artifacts ?? []), ...named(document?.file)])];
}
