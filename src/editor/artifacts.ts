// Lists a ticket's artifacts: the files that its steps wrote. The editor opens no other file of a ticket by name.
import path from 'node:path';
import type { TicketView } from '../model/views.ts';

/** An artifact's name is its path relative to the ticket's folder. */
export function artifactName({ folder }: TicketView, file: string): string {
  return path.relative(folder, file);
}

/** Returns the names in the order in which the files were made. */
export function artifactsOf(ticket: TicketView): string[] {
  const { steps, escalation, document } = ticket;
  const named = (file: string | null | undefined) => (file ? [artifactName(ticket, file)] : []);
  const made = steps.flatMap(({ artifact }) => named(artifact));
  return [...new Set([...made, ...(escalation?.artifacts ?? []), ...named(document?.file)])];
}
