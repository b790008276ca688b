// A claim from start to end: taken, renewed on a timer, and given up.
import { failed, isTransient, type Failure, type Result } from '../../model/failure.ts';
import type { Services } from '../../model/services.ts';
import { diskFailure } from '../../support/files.ts';
import { minutesToMs } from '../../support/time.ts';
import { selfOf } from './claims.ts';
import { holdLease, now, type Cargo, type Lease } from './lease.ts';
import { whileRepeating } from './repeating.ts';
import { maxTries, stepBack, takeClaim } from './take-claim.ts';

/** The timer renews after a quarter of the lease, so that it can fail several times at no cost. */
export const renewalShare = 1 / 4;
/** A claim that is older than this is not acted on until it has been renewed. */
export const trustedShare = 1 / 2;

const maxTickMs = 5000;

/** The caller has the local lock of that name. */
export async function takeLease(
  services: Services,
  name: string,
  losing = new AbortController(),
): Promise<Result<Lease>> {
  const refs = await services.repository.refs();
  if (failed(refs)) return refs;
  const self = await selfOf(services.layout);
  if (failed(self)) return self;
  const terms = { name, self, leaseMs: minutesToMs(services.settings.limits.leaseMinutes) };
  // The machine may be suspended between its push and its next look at the clock.
  const takenAt = now();
  const taken = await takeClaim(services, refs, terms);
  return failed(taken) ? taken : holdLease(services, refs, terms, taken, losing, takenAt);
}

/** The timer only looks at the clock, and often, so that a laptop learns soon after waking how things stand. */
export function whileRenewing<T>(lease: Lease, work: () => Promise<T>): Promise<T> {
  const renew = () => lease.renewPast(renewalShare).catch(diskFailure);
  return whileRepeating(Math.min(lease.leaseMs / 20, maxTickMs), renew, work);
}

export function whyLost({ lost }: Lease): Failure | undefined {
  return lost.aborted ? (lost.reason as Failure) : undefined;
}

/** A claim that cannot be given up ends with its lease. */
export async function giveUp(lease: Lease, cargo?: Cargo): Promise<Result> {
  for (let tries = 1; ; tries++) {
    const problem = await lease.release(cargo);
    if (!problem || !isTransient(problem) || tries === maxTries) return problem;
    await stepBack();
  }
}
