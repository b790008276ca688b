// Holding a claim. Every push swaps it for a new one in the same step, so a former owner's pushes all fail.
import { failed, hasTag, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { StateBundle, Refs, RefUpdate } from '../../model/ports/refs.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { claimRef, newClaim, ticketClaim } from './claims.ts';
import { look, type Place } from './remote-state.ts';
import { maxTries, stepBack, type Terms } from './take-claim.ts';

/** By ref. Undefined deletes one. */
export type Cargo = ReadonlyMap<string, StateBundle | undefined>;

export interface Lease extends Terms {
  refs: Refs;
  /** The remote's refs. Only those that this claim guards are kept up to date. */
  heads: ReadonlyMap<string, string>;
  /** Its reason is the failure to show. */
  lost: AbortSignal;
  /** Renews the claim, with any cargo. */
  send(cargo?: Cargo): Promise<Result>;
  /** Renews the claim if more than this share of the lease has gone, as after a sleep. */
  renewPast(share: number): Promise<Result>;
  /** Gives the claim up, with any cargo. */
  release(cargo?: Cargo): Promise<Result>;
  push: Repository['push'];
}

export function holdLease(
  place: Place,
  refs: Refs,
  terms: Terms,
  heads: Map<string, string>,
  losing: AbortController,
  takenAt: Moment,
): Lease {
  const { name, self, leaseMs } = terms;
  const ref = claimRef(name);
  const inTurn = oneAtATime();
  /** The commits of failed pushes. Any of them may have been applied, or may yet be. */
  const doubtful = new Set<string>();
  let renewed = takenAt;
  const whyLost = () => (losing.signal.aborted ? (losing.signal.reason as Failure) : undefined);

  async function swap(
    cargo: Cargo,
    keeps: boolean,
    push: (updates: RefUpdate[]) => Promise<Result>,
  ): Promise<Result> {
    const began = now();
    const all: Cargo = new Map([...cargo, [ref, keeps ? newClaim(self, name, leaseMs) : undefined]]);
    const written = whyLost() ?? (await write(refs, all));
    if (failed(written)) return written;
    const updates = () =>
      [...written]
        .map(([each, to]) => ({ name: each, from: heads.get(each), to }))
        .filter(({ from, to }) => from !== to);
    for (let tries = 1; ; tries++) {
      const problem = await push(updates());
      for (const commit of problem ? written.values() : []) if (commit) doubtful.add(commit);
      const verdict = problem && (await judge(problem, written));
      if (verdict === 'again' && tries < maxTries) await stepBack();
      else if (verdict) return verdict === 'again' ? problem : verdict;
      else break;
    }
    for (const [each, to] of written) setOrDelete(heads, each, to);
    doubtful.clear();
    renewed = began;
    return undefined;
  }

  /** A failure does not say whether the push was applied, nor whose the claim is. The remote does. */
  async function judge(
    problem: Failure,
    written: Map<string, string | undefined>,
  ): Promise<Result<'again' | undefined>> {
    if (problem.kind === 'cancelled') return problem;
    const seen = await look(place, { remembers: true });
    if (failed(seen)) return seen;
    const claim = seen.heads.get(ref);
    const isMine = claim !== undefined && (claim === heads.get(ref) || doubtful.has(claim));
    const isThere = ([each, to]: [string, string | undefined]) =>
      each === ref ||
      seen.heads.get(each) === to ||
      (to !== undefined && doubtful.has(seen.heads.get(each) ?? ''));
    const isDone =
      written.get(ref) === undefined ? !isMine && [...written].every(isThere) : claim === written.get(ref);
    if (isDone) return undefined;
    if (!isMine) {
      losing.abort(takenAway(name, seen.holders.get(name)?.owner));
      return whyLost();
    }
    const wasBehind = [...written.keys()].some((each) => seen.heads.get(each) !== heads.get(each));
    for (const each of [...heads.keys(), ...seen.heads.keys()])
      setOrDelete(heads, each, seen.heads.get(each));
    return wasBehind || hasTag(problem, 'ref-locked') ? 'again' : problem;
  }

  const update = (updates: RefUpdate[]) => refs.update(updates);
  const isPast = (share: number) => msSince(renewed) > leaseMs * share;
  const renewIfPast = async (share: number) => (isPast(share) ? swap(new Map(), true, update) : whyLost());
  return {
    ...terms,
    refs,
    heads,
    lost: losing.signal,
    send: (cargo = new Map()) => inTurn(() => swap(cargo, true, update)),
    renewPast: async (share) => (isPast(share) ? inTurn(() => renewIfPast(share)) : whyLost()),
    release: (cargo = new Map()) => inTurn(() => swap(cargo, false, update)),
    // The hook runs before the push takes its turn, so that a slow one does not hold up the renewals.
    push: async (commit, branch, scope, options) =>
      (await place.repository.checkPush(commit, branch, scope)) ??
      inTurn(() =>
        swap(new Map(), true, (along) => place.repository.push(commit, branch, scope, { ...options, along })),
      ),
  };
}

async function write(refs: Refs, cargo: Cargo): Promise<Result<Map<string, string | undefined>>> {
  const parcels = [...cargo.values()].filter((parcel) => parcel !== undefined);
  const commits = parcels.length > 0 ? await refs.write(parcels) : [];
  return failed(commits)
    ? commits
    : new Map([...cargo].map(([name, parcel]) => [name, parcel && commits.shift()]));
}

function setOrDelete(heads: Map<string, string>, name: string, commit: string | undefined): void {
  if (commit === undefined) heads.delete(name);
  else heads.set(name, commit);
}

export const now = () => ({ wallMs: Date.now(), steadyMs: performance.now() });
type Moment = ReturnType<typeof now>;

/** The steady clock may stand still while a laptop sleeps, and the other may be set back. */
function msSince({ wallMs, steadyMs }: Moment): number {
  return Math.max(Date.now() - wallMs, performance.now() - steadyMs);
}

function takenAway(name: string, owner: string | undefined): Failure {
  const what = name.replace(ticketClaim(''), 'ticket ');
  return failure(
    'busy',
    `This machine lost its claim on ${what}: the lease ran out, and ${owner === undefined ? 'another machine' : `the machine ${owner}`} took over. The work here has stopped.`,
    'There is nothing to do here. What this machine had not yet sent is kept.',
  );
}
