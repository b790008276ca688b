// Reads which refs the remote has and who holds each claim. Other machines' claims are cached on disk, so
// that `tflo status` needs no network.
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import type { Refs } from '../../model/ports/refs.ts';
import type { WorkTransfer } from '../../model/ports/store.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { TicketView } from '../../model/views.ts';
import { claimRef, cloneId, expiryMsOf, readClaims, ticketClaimName, type Claim } from './claims.ts';
import { readCache, writeCache } from './clone-cache.ts';

/** What the modules that move tickets between machines work with. */
export interface RemoteContext {
  project: Project;
  services: Services;
  transfer: WorkTransfer;
}

export type Clone = Pick<Services, 'repository' | 'layout'>;

interface Holder extends KnownClaim {
  isThisClone: boolean;
  hasExpired: boolean;
}

export interface RemoteState {
  refs: Refs;
  heads: ReadonlyMap<string, string>;
  /** Keyed by the claim's name. */
  holders: ReadonlyMap<string, Holder>;
}

const maxTries = 3;

/** It changes no file in the project unless `saveClaims` is set. */
export async function readRemote(
  { repository, layout }: Clone,
  { saveClaims = false } = {},
): Promise<Result<RemoteState>> {
  const refs = await repository.refs();
  if (failed(refs)) return refs;
  for (let tries = 1; ; tries++) {
    const heads = await refs.list();
    if (failed(heads)) return heads;
    const names = [...heads.keys()].filter((name) => name.startsWith(claimRef('')));
    const commits = names.map((name) => heads.get(name) ?? '');
    // Some servers refuse to send a claim that was replaced a moment ago, so the refs are listed again.
    const problem = await refs.fetch(commits);
    if (problem && tries < maxTries) continue;
    const read = problem ?? (await readClaims(repository, commits));
    if (failed(read)) return read;
    const claims = new Map<string, Claim>(
      read.map((claim, index) => [names[index]?.slice(claimRef('').length) ?? '', claim]),
    );

    const [knownClaims, clone] = await Promise.all([withExpiryTimes(layout, claims), cloneId(layout)]);
    const isThisClone = (name: string) => claims.get(name)?.clone === clone;
    if (saveClaims)
      await saveKnownClaims(layout, new Map([...knownClaims].filter(([name]) => !isThisClone(name))));
    const holders = [...knownClaims].map(([name, known]): [string, Holder] => [
      name,
      { ...known, isThisClone: isThisClone(name), hasExpired: known.endsMs <= Date.now() },
    ]);
    return { refs, heads, holders: new Map(holders) };
  }
}

/** The other clone that holds an unexpired claim on `name`, if there is one. */
export function otherHolderOf({ holders }: RemoteState, name: string): Holder | undefined {
  const holder = holders.get(name);
  return holder && !holder.isThisClone && !holder.hasExpired ? holder : undefined;
}

const knownClaimSchema = z.object({ commit: z.string(), owner: z.string(), endsMs: z.number() });

type KnownClaim = z.infer<typeof knownClaimSchema>;

async function readKnownClaims(layout: Layout): Promise<Map<string, KnownClaim>> {
  return new Map(await readCache(layout, 'seen', z.array(z.tuple([z.string(), knownClaimSchema]))));
}

/**
 * Adds each claim's expiry time. A claim that was not renewed since it was last seen keeps its cached time.
 */
async function withExpiryTimes(
  layout: Layout,
  claims: ReadonlyMap<string, Claim>,
): Promise<Map<string, KnownClaim>> {
  const cached = await readKnownClaims(layout);
  return new Map(
    [...claims].map(([name, claim]) => {
      const { commit, owner } = claim;
      const earlier = cached.get(name);
      return [
        name,
        earlier?.commit === commit ? earlier : { commit, owner, endsMs: expiryMsOf(claim, Date.now()) },
      ];
    }),
  );
}

function saveKnownClaims(layout: Layout, knownClaims: ReadonlyMap<string, KnownClaim>): Promise<void> {
  return writeCache(layout, 'seen', [...knownClaims]);
}

export async function forgetKnownClaim(layout: Layout, name: string): Promise<void> {
  const cached = await readKnownClaims(layout);
  if (cached.delete(name)) await saveKnownClaims(layout, cached);
}

/**
 * The local journal does not show that another machine has taken the ticket since, but the cached claims do.
 */
export async function applyKnownClaims(layout: Layout, view: TicketView): Promise<TicketView> {
  const known =
    view.nextCommand === null ? undefined : (await readKnownClaims(layout)).get(ticketClaimName(view.id));
  if (!known || known.endsMs <= Date.now()) return view;
  return {
    ...view,
    condition: view.condition === 'ended' ? 'ended' : 'running',
    next: `Nothing here: the machine ${known.owner} had taken it when tflo last looked.`,
    nextCommand: null,
    worktree: null,
    escalation: undefined,
    problem: undefined,
  };
}
