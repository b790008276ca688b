import type { Card, Provenance } from '../../model/ticket.ts';

/** For a board on which only writers can make or label a card, and which keeps no record of labelling. */
export function writersProvenance({ labels }: Card): Promise<Provenance> {
  return Promise.resolve({
    isByWriter: true,
    applied: labels.map((name) => ({ name, isByWriter: true, isByMe: false })),
  });
}
