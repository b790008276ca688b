// Reads which refs the remote has and who holds each claim. A claim is a commit at refs/tflo/claims/NAME that
// says who holds NAME and until when. Other machines' claims are cached, so `tflo status` works offline.
import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import type { Refs, StateBundle } from '../../model/ports/refs.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { WorkTransfer } from '../../model/ports/store.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { TicketView } from '../../model/views.ts';
import { parseJson } from '../../support/json.ts';
import { localTime } from '../../support/time.ts';
import { cloneId, machineNameSchema, readCache, writeCache, type CloneIdentity } from './this-clone.ts';

const claimFile = 'claim.json';
const maxGraceMs = 60_000;

const claimSchema = z.object({
  owner: machineNameSchema,
  clone: z.string(),
  expires: z.iso.datetime(),
  leaseMs: z.number().positive(),
});

type Claim = z.infer<typeof claimSchema>;

export const claimRef = (name: string) => `claims/${name}`;
export const ticketClaimName = (id: string) => `ticket-${id}`;

export function newClaim(cloneIdentity: CloneIdentity, name: string, leaseMs: number): StateBundle {
  const expires = new Date(Date.now() + leaseMs).toISOString();
  // The nonce makes every claim a different commit. Two pushes of an identical commit would both succeed.
  const nonce = randomBytes(16).toString('hex');
  return {
    message: `${cloneIdentity.owner} has ${name} until ${expires}`,
    files: new Map([[claimFile, `${JSON.stringify({ ...cloneIdentity, expires, leaseMs, nonce })}\n`]]),
  };
}

/** A claim that tflo did not write counts as expired. */
function parseClaim(text: string | undefined): Claim {
  const expiredClaim = { owner: 'nobody', clone: '', expires: new Date(0).toISOString(), leaseMs: 1 };
  return parseJson(text, claimSchema) ?? expiredClaim;
}

/**
 * The time, by this machine's clock, at which the claim may be taken over. A grace period allows for an owner
 * whose clock is behind. In case the owner's clock is far ahead, the claim also expires one lease after it
 * was first seen.
 */
export function expiryMsOf({ expires, leaseMs }: Claim, firstSeenMs: number): number {
  return Math.min(Date.parse(expires), firstSeenMs + leaseMs) + Math.min(leaseMs / 4, maxGraceMs);
}

export function claimHeldFailure(
  name: string,
  { owner, endsMs }: { owner: string; endsMs: number },
): Failure {
  return failure(
    'busy',
    `The machine ${owner} is already working on ${name.replace(/^ticket-/, 'ticket ')}.`,
    `Let it finish. If it has died, try again after ${localTime(new Date(endsMs + 60_000).toISOString())}, when its lease has ended.`,
  );
}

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

/** Maps each of the remote's refs to its commit. */
export type Heads = ReadonlyMap<string, string>;

export interface RemoteState {
  repository: Repository;
  refs: Refs;
  heads: Heads;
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
    const claims = refsBelow(heads, claimRef(''));
    const commits = claims.map(({ commit }) => commit);
    // Some servers refuse to send a claim that was replaced a moment ago, so the refs are listed again.
    const problem = await refs.fetch(commits);
    if (problem && tries < maxTries) continue;
    const texts =
      problem ?? (await repository.readFiles(commits.map((commit) => ({ commit, path: claimFile }))));
    if (failed(texts)) return texts;

    const [cached, ownId] = await Promise.all([readKnownClaims(layout), cloneId(layout)]);
    const holders = new Map<string, Holder>();
    const otherClonesClaims: [string, KnownClaim][] = [];
    for (const [index, { name, commit }] of claims.entries()) {
      const claim = parseClaim(texts[index]);
      const cachedClaim = cached.get(name);
      // A claim that was not renewed since it was last seen keeps its cached expiry time.
      const endsMs = cachedClaim?.commit === commit ? cachedClaim.endsMs : expiryMsOf(claim, Date.now());
      const known = { commit, owner: claim.owner, endsMs };
      holders.set(name, { ...known, isThisClone: claim.clone === ownId, hasExpired: endsMs <= Date.now() });
      if (claim.clone !== ownId) otherClonesClaims.push([name, known]);
    }
    if (saveClaims) await writeCache(layout, 'seen', otherClonesClaims);
    return { repository, refs, heads, holders };
  }
}

/** The refs that start with `prefix`, each named without it. */
export function refsBelow(heads: Heads, prefix: string): { name: string; commit: string }[] {
  const below = [...heads].filter(([ref]) => ref.startsWith(prefix));
  return below.map(([ref, commit]) => ({ name: ref.slice(prefix.length), commit }));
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

export async function forgetKnownClaim(layout: Layout, name: string): Promise<void> {
  const cached = await readKnownClaims(layout);
  if (cached.delete(name)) await writeCache(layout, 'seen', [...cached]);
}

/** The local journal cannot show that another machine has taken the ticket, but the cached claims do. */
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
