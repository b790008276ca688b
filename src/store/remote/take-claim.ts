// Taking a claim, by compare-and-swap.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, failure, hasTag, type Failure, type Result } from '../../model/failure.ts';
import type { Refs } from '../../model/ports/refs.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { forgetSighting } from './cached-claims.ts';
import { claimRef, heldBy, newClaim, type Self } from './claims.ts';
import { look, rivalFor, type Place } from './remote-state.ts';

export interface Terms {
  name: string;
  self: Self;
  leaseMs: number;
}

export const maxTries = 4;

/** Two pushes can also meet on one of the server's own locks, which is over in a moment. */
export const stepBack = () => sleep(randomInt(50, 400));

/**
 * Gives the remote's refs as they are once the claim is held. The caller has the local lock of that
 * name, so a claim of this clone's is a dead process's, or this one's whose reply was lost.
 */
export async function takeClaim(
  place: Place,
  refs: Refs,
  { name, self, leaseMs }: Terms,
): Promise<Result<Map<string, string>>> {
  const ref = claimRef(name);
  let from: string | undefined;
  for (let tries = 1; ; tries++) {
    const written = await refs.write([newClaim(self, name, leaseMs)]);
    if (failed(written)) return written;
    const [to] = written;
    const problem = await refs.update([{ name: ref, from, to }]);
    if (!problem) {
      faultPoint('shared.claimed');
      await forgetSighting(place.layout, name);
      const heads = await refs.list();
      return failed(heads) ? heads : heads.set(ref, to ?? '');
    }
    if (problem.kind === 'settings' || problem.kind === 'login') return problem;

    const now = await look(place, { remembers: true });
    if (failed(now)) return now;
    const rival = rivalFor(now, name);
    if (rival) return heldBy(name, rival);
    if (now.heads.get(ref) === to) return new Map(now.heads);
    const isUnchanged = now.heads.get(ref) === from;
    if (tries === maxTries)
      return problem.kind === 'refused' ? whyRefused(name, problem, isUnchanged) : problem;
    if (isUnchanged) await stepBack();
    from = now.heads.get(ref);
  }
}

function whyRefused(name: string, problem: Failure, isUnchanged: boolean): Failure {
  if (!isUnchanged || hasTag(problem, 'stale-lease'))
    return failure('busy', `Other machines keep taking the claim ${name}.`, 'Try again.');
  return failure(
    'settings',
    `"shared" needs to push refs below refs/tflo/, and ${problem.cause}`,
    'Let the remote accept those refs, or take "shared" out of tflo.json.',
  );
}
