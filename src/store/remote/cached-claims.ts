// Other machines' claims as they were last seen, so that `status` needs no network.
import * as z from 'zod';
import type { Layout } from '../../model/layout.ts';
import type { TicketView } from '../../model/views.ts';
import { endOf, ticketClaim, type Claim } from './claims.ts';
import { readNote, writeNote } from './clone-cache.ts';

const sightingSchema = z.object({ commit: z.string(), owner: z.string(), endsMs: z.number() });

export type Sighting = z.infer<typeof sightingSchema>;

async function readSeen(layout: Layout): Promise<Map<string, Sighting>> {
  return new Map(await readNote(layout, 'seen', z.array(z.tuple([z.string(), sightingSchema]))));
}

/** When each claim ends. One that has not been renewed since it was last seen keeps the end that it had. */
export async function sightingsOf(
  layout: Layout,
  claims: ReadonlyMap<string, Claim>,
): Promise<Map<string, Sighting>> {
  const seen = await readSeen(layout);
  return new Map(
    [...claims].map(([name, claim]) => {
      const { commit, owner } = claim;
      const earlier = seen.get(name);
      return [
        name,
        earlier?.commit === commit ? earlier : { commit, owner, endsMs: endOf(claim, Date.now()) },
      ];
    }),
  );
}

export function keepSightings(layout: Layout, sightings: ReadonlyMap<string, Sighting>): Promise<void> {
  return writeNote(layout, 'seen', [...sightings]);
}

export async function forgetSighting(layout: Layout, name: string): Promise<void> {
  const seen = await readSeen(layout);
  if (seen.delete(name)) await keepSightings(layout, seen);
}

/** The journal here says nothing of a machine that has taken the ticket since. */
export async function asLastSeen(layout: Layout, view: TicketView): Promise<TicketView> {
  const sighting = view.nextCommand === null ? undefined : (await readSeen(layout)).get(ticketClaim(view.id));
  if (!sighting || sighting.endsMs <= Date.now()) return view;
  return {
    ...view,
    condition: view.condition === 'ended' ? 'ended' : 'running',
    next: `Nothing here: the machine ${sighting.owner} had taken it when tflo last looked.`,
    nextCommand: null,
    worktree: null,
    escalation: undefined,
    problem: undefined,
  };
}
