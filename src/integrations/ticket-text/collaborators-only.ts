import type { Card, Provenance } from '../../model/ticket.ts';

/**
 * `Tracker.provenance` for a board that only collaborators can edit, and that does not record who applied a
 * label.
 */
export function collaboratorProvenance({ labels }: Card): Promise<Provenance> {
  return Promise.resolve({
    isByWriter: true,
    applied: labels.map((name) => ({ name, isByWriter: true, isByMe: false })),
  });
}
