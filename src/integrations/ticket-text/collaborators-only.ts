import type { Provenance, TicketSummary } from '../../model/ticket.ts';

/** `Tracker.provenance` for a board that only collaborators can edit, and that does not record who labels. */
export function collaboratorProvenance({ labels }: TicketSummary): Promise<Provenance> {
  return Promise.resolve({
    isByCollaborator: true,
    applied: labels.map((name) => ({ name, isByCollaborator: true, isByMe: false })),
  });
}
