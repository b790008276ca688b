// Takes a claim on the remote, renews it and releases it. Every push also renews the claim atomically, so a
// machine that has lost its claim cannot push.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, failure, hasTag, isTransient, type Failure, type Result } from '../../model/failure.ts';
import type { Refs, RefUpdate, StateBundle } from '../../model/ports/refs.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { Services } from '../../model/services.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { diskFailure } from '../../support/files.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { minutesToMs } from '../../support/time.ts';
import {
  claimRef,
  forgetKnownClaim,
  claimHeldFailure,
  newClaim,
  otherHolderOf,
  readRemote,
  ticketClaimName,
  type Clone,
} from './remote-state.ts';
import { identifyClone, type CloneIdentity } from './this-clone.ts';

/** The new content of each ref. Undefined deletes the ref. */
export type RefChanges = ReadonlyMap<string, StateBundle | undefined>;
/** The same, once each bundle has been written as a commit. */
type RefCommits = Map<string, string | undefined>;

/** A claim that this process holds. It expires unless it is renewed within `leaseMs`. */
export interface Lease {
  /** What is claimed, such as `ticket-42` or `conductor`. */
  name: string;
  self: CloneIdentity;
  leaseMs: number;
  refs: Refs;
  /** The commit of each of the remote's refs. Only those that this claim guards are kept up to date. */
  heads: ReadonlyMap<string, string>;
  /** Aborts when the claim is lost. */
  lost: AbortSignal;
  whyLost(): Failure | undefined;
  /** Renews the claim, and applies the changes in the same push. */
  send(changes?: RefChanges): Promise<Result>;
  /** Renews the claim if more than this fraction of the lease has passed, for example after the machine was suspended. */
  renewIfOlder(fraction?: number): Promise<Result>;
  /**
   * Deletes the claim, and applies the changes in the same push. It retries after a network failure. A claim
   * that still cannot be deleted expires with its lease.
   */
  release(changes?: RefChanges): Promise<Result>;
  /** Pushes a branch, and renews the claim in the same push. */
  push: Repository['push'];
}

type LeaseTerms = Pick<Lease, 'name' | 'self' | 'leaseMs' | 'refs'>;

const maxTries = 4;

/** Two pushes can collide on one of the server's own short locks, so a retry waits for a random time. */
const backOff = () => sleep(randomInt(50, 400));

/** The claim is renewed after a quarter of the lease, so that several renewals can fail without harm. */
export const renewalFraction = 1 / 4;
/** A claim that is older than this fraction of the lease is renewed before anything relies on it. */
const trustedFraction = 1 / 2;

const maxTickMs = 5000;

/** The caller must hold the local lock of the same name. */
export async function takeLease(services: Services, name: string): Promise<Result<Lease>> {
  const refs = await services.repository.refs();
  if (failed(refs)) return refs;
  const self = await identifyClone(services.layout);
  if (failed(self)) return self;
  const terms = { name, self, refs, leaseMs: minutesToMs(services.settings.limits.leaseMinutes) };
  // The time is read before the push, because the machine may be suspended just after it.
  const takenAt = now();
  const takenHeads = await takeClaim(services, terms);
  return failed(takenHeads) ? takenHeads : createLease(services, terms, takenHeads, takenAt);
}

/** Renews the claim in the background until `stop`. The caller can add tasks of its own with `every`. */
export function startRenewing(lease: Lease) {
  const running: { controller: AbortController; done: Promise<void> }[] = [];
  const errors: unknown[] = [];
  function every(pauseMs: number, task: () => Promise<unknown>): void {
    const controller = new AbortController();
    async function repeat(): Promise<void> {
      while (await sleep(pauseMs, true, { signal: controller.signal }).catch(() => false)) await task();
    }
    running.push({ controller, done: repeat().catch((error: unknown) => void errors.push(error)) });
  }
  /** Stops the newest timer first, and waits for each task. Then it throws the first error of any task. */
  async function stop(): Promise<void> {
    for (const { controller, done } of running.toReversed()) {
      controller.abort();
      await done;
    }
    if (errors.length > 0) throw errors[0];
  }
  // The timer ticks often, so that a laptop learns soon after waking whether it still has the claim.
  every(Math.min(lease.leaseMs / 20, maxTickMs), () =>
    lease.renewIfOlder(renewalFraction).catch(diskFailure),
  );
  return { every, stop };
}

export function whileRenewing<T>(lease: Lease, work: () => Promise<T>): Promise<T> {
  const timers = startRenewing(lease);
  return work().finally(() => timers.stop());
}

/**
 * Takes the claim by compare-and-swap, and returns the remote's refs. The caller holds the local lock, so an
 * existing claim of this clone belongs to a dead process, or came from a push whose reply was lost.
 */
async function takeClaim(clone: Clone, terms: LeaseTerms): Promise<Result<Map<string, string>>> {
  const { name, self: cloneIdentity, leaseMs, refs } = terms;
  const claimRefName = claimRef(name);
  let expectedCommit: string | undefined;
  for (let tries = 1; ; tries++) {
    const written = await refs.write([newClaim(cloneIdentity, name, leaseMs)]);
    if (failed(written)) return written;
    const [newCommit] = written;
    const problem = await refs.update([{ name: claimRefName, from: expectedCommit, to: newCommit }]);
    if (!problem) {
      faultPoint('shared.claimed');
      await forgetKnownClaim(clone.layout, name);
      const heads = await refs.list();
      return failed(heads) ? heads : heads.set(claimRefName, newCommit ?? '');
    }
    if (problem.kind === 'settings' || problem.kind === 'login') return problem;

    const remote = await readRemote(clone, { saveClaims: true });
    if (failed(remote)) return remote;
    const holder = otherHolderOf(remote, name);
    if (holder) return claimHeldFailure(name, holder);
    if (remote.heads.get(claimRefName) === newCommit) return new Map(remote.heads);
    const isClaimUnchanged = remote.heads.get(claimRefName) === expectedCommit;
    if (tries === maxTries)
      return problem.kind === 'refused' ? explainRefusal(name, problem, isClaimUnchanged) : problem;
    if (isClaimUnchanged) await backOff();
    expectedCommit = remote.heads.get(claimRefName);
  }
}

function explainRefusal(name: string, problem: Failure, isClaimUnchanged: boolean): Failure {
  // The tag `stale-lease` is about git's --force-with-lease: the ref had moved.
  if (!isClaimUnchanged || hasTag(problem, 'stale-lease'))
    return failure('busy', `Other machines keep taking the claim ${name}.`, 'Try again.');
  return failure(
    'settings',
    `"shared" needs to push refs below refs/tflo/, and ${problem.cause}`,
    'Let the remote accept those refs, or take "shared" out of tflo.json.',
  );
}

function createLease(clone: Clone, terms: LeaseTerms, heads: Map<string, string>, takenAt: Moment): Lease {
  const { name, self: cloneIdentity, leaseMs, refs } = terms;
  const claimRefName = claimRef(name);
  const lostController = new AbortController();
  const lost = lostController.signal;
  const serially = oneAtATime();
  /** The commits of pushes that reported a failure. The remote may have applied them, or may still do so. */
  const unconfirmedCommits = new Set<string>();
  let renewedAt = takenAt;
  const whyLost = () => (lost.aborted ? (lost.reason as Failure) : undefined);

  /** Pushes the changes together with a new claim, or with the claim's deletion unless `keepsClaim`. */
  async function pushWithClaim(
    changes: RefChanges,
    keepsClaim: boolean,
    push: (updates: RefUpdate[]) => Promise<Result>,
  ): Promise<Result> {
    const pushStartedAt = now();
    const claim = keepsClaim ? newClaim(cloneIdentity, name, leaseMs) : undefined;
    const written = whyLost() ?? (await writeBundles(refs, new Map([...changes, [claimRefName, claim]])));
    if (failed(written)) return written;
    const updates = () =>
      [...written]
        .map(([each, to]) => ({ name: each, from: heads.get(each), to }))
        .filter(({ from, to }) => from !== to);
    for (let tries = 1; ; tries++) {
      const problem = await push(updates());
      for (const commit of problem ? written.values() : []) if (commit) unconfirmedCommits.add(commit);
      const outcome = problem && (await checkFailedPush(problem, written));
      if (outcome === 'retry' && tries < maxTries) await backOff();
      else if (outcome) return outcome === 'retry' ? problem : outcome;
      else break;
    }
    for (const [each, to] of written) setOrDelete(heads, each, to);
    unconfirmedCommits.clear();
    renewedAt = pushStartedAt;
    return undefined;
  }

  /**
   * A failed push does not show whether it was applied or who holds the claim, so this asks the remote. It
   * returns undefined if the push was applied after all, and `retry` if a retry may succeed.
   */
  async function checkFailedPush(
    problem: Failure,
    written: RefCommits,
  ): Promise<Result<'retry' | undefined>> {
    if (problem.kind === 'cancelled') return problem;
    const remote = await readRemote(clone, { saveClaims: true });
    if (failed(remote)) return remote;
    const claim = remote.heads.get(claimRefName);
    const isClaimStillOurs =
      claim !== undefined && (claim === heads.get(claimRefName) || unconfirmedCommits.has(claim));
    const wasApplied = ([each, to]: [string, string | undefined]) =>
      each === claimRefName ||
      remote.heads.get(each) === to ||
      (to !== undefined && unconfirmedCommits.has(remote.heads.get(each) ?? ''));
    // A push that deletes the claim was applied if the claim is gone, and the other refs have their new values.
    const wasPushApplied =
      written.get(claimRefName) === undefined
        ? !isClaimStillOurs && [...written].every(wasApplied)
        : claim === written.get(claimRefName);
    if (wasPushApplied) return undefined;
    if (!isClaimStillOurs) {
      lostController.abort(lostClaimFailure(name, remote.holders.get(name)?.owner));
      return whyLost();
    }
    const wereHeadsStale = [...written.keys()].some((each) => remote.heads.get(each) !== heads.get(each));
    for (const each of [...heads.keys(), ...remote.heads.keys()])
      setOrDelete(heads, each, remote.heads.get(each));
    return wereHeadsStale || hasTag(problem, 'ref-locked') ? 'retry' : problem;
  }

  const update = (updates: RefUpdate[]) => refs.update(updates);
  const isOlder = (fraction: number) => msSince(renewedAt) > leaseMs * fraction;
  const renewIfStillOlder = async (fraction: number) =>
    isOlder(fraction) ? pushWithClaim(new Map(), true, update) : whyLost();
  return {
    ...terms,
    heads,
    lost,
    whyLost,
    send: (changes = new Map()) => serially(() => pushWithClaim(changes, true, update)),
    renewIfOlder: async (fraction = trustedFraction) =>
      isOlder(fraction) ? serially(() => renewIfStillOlder(fraction)) : whyLost(),
    async release(changes = new Map()) {
      for (let tries = 1; ; tries++) {
        const problem = await serially(() => pushWithClaim(changes, false, update));
        if (!problem || !isTransient(problem) || tries === maxTries) return problem;
        await backOff();
      }
    },
    // The pre-push hook runs outside `serially`, so that a slow hook does not delay renewals.
    push: async (commit, branch, scope, options) =>
      (await clone.repository.checkPush(commit, branch, scope)) ??
      serially(() =>
        pushWithClaim(new Map(), true, (claimUpdates) =>
          clone.repository.push(commit, branch, scope, { ...options, along: claimUpdates }),
        ),
      ),
  };
}

async function writeBundles(refs: Refs, changes: RefChanges): Promise<Result<RefCommits>> {
  const bundles = [...changes.values()].filter((bundle) => bundle !== undefined);
  const commits = bundles.length > 0 ? await refs.write(bundles) : [];
  return failed(commits)
    ? commits
    : new Map([...changes].map(([name, bundle]) => [name, bundle && commits.shift()]));
}

function setOrDelete(heads: Map<string, string>, name: string, commit: string | undefined): void {
  if (commit === undefined) heads.delete(name);
  else heads.set(name, commit);
}

const now = () => ({ wallMs: Date.now(), monotonicMs: performance.now() });
type Moment = ReturnType<typeof now>;

/** Both clocks are read: the monotonic one may stop during a sleep, and the wall clock may be set back. */
function msSince({ wallMs, monotonicMs }: Moment): number {
  return Math.max(Date.now() - wallMs, performance.now() - monotonicMs);
}

function lostClaimFailure(name: string, owner: string | undefined): Failure {
  const what = name.replace(ticketClaimName(''), 'ticket ');
  return failure(
    'busy',
    `This machine lost its claim on ${what}: the lease ran out, and ${owner === undefined ? 'another machine' : `the machine ${owner}`} took over. The work here has stopped.`,
    'There is nothing to do here. What this machine had not yet sent is kept.',
  );
}
