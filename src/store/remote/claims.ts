// The content of a claim, and the identity of this clone. A claim is a commit at refs/tflo/claims/NAME on the
// remote, which says who holds NAME and until when.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import * as z from 'zod';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import type { StateBundle } from '../../model/ports/refs.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { withLock } from '../../support/lock.ts';
import { digest } from '../../support/text.ts';
import { localTime } from '../../support/time.ts';
import { prepareMemoryDir } from '../layout.ts';

const claimFile = 'claim.json';
const maxGraceMs = 60_000;

export const ownerName = z.string().regex(/^[\w.-]{1,80}$/);

const claimSchema = z.object({
  owner: ownerName,
  clone: z.string(),
  expires: z.iso.datetime(),
  leaseMs: z.number().positive(),
});

export type Claim = z.infer<typeof claimSchema> & { commit: string };

/**
 * `owner` is a name to show. `clone` tells two clones apart, even on machines that are copies of each other.
 */
export type CloneIdentity = Pick<Claim, 'owner' | 'clone'>;

export const claimRef = (name: string) => `claims/${name}`;
export const ticketClaimName = (id: string) => `ticket-${id}`;

/** Returns undefined for a clone that has never claimed anything. It writes no file. */
export async function cloneId(layout: Layout): Promise<string | undefined> {
  const seed = await readIfExists(layout.shared('clone'));
  return seed && digest(`${seed} ${hostname()} ${layout.identity}`).slice(0, 16);
}

/** Creates the clone's id on first use. */
export async function identifyClone(layout: Layout): Promise<Result<CloneIdentity>> {
  async function make(): Promise<string> {
    if (!(await cloneId(layout)))
      await writeAtomically(layout.shared('clone'), randomBytes(16).toString('hex'));
    return (await cloneId(layout)) ?? '';
  }
  await prepareMemoryDir(layout);
  const clone = (await cloneId(layout)) || (await withLock(layout.lock('clone'), make));
  if (failed(clone)) return clone;
  const machine = hostname()
    .replace(/[^\w.-]+/g, '-')
    .slice(0, 64);
  return { owner: `${machine}-${clone.slice(0, 4)}`, clone };
}

export function newClaim(self: CloneIdentity, name: string, leaseMs: number): StateBundle {
  const expires = new Date(Date.now() + leaseMs).toISOString();
  // The nonce makes every claim a different commit. Two pushes of an identical commit would both succeed.
  const nonce = randomBytes(16).toString('hex');
  return {
    message: `${self.owner} has ${name} until ${expires}`,
    files: new Map([[claimFile, `${JSON.stringify({ ...self, expires, leaseMs, nonce })}\n`]]),
  };
}

/** The commits must have been fetched. A claim that tflo did not write counts as expired. */
export async function readClaims(
  repository: Repository,
  commits: readonly string[],
): Promise<Result<Claim[]>> {
  const texts = await repository.readFiles(commits.map((commit) => ({ commit, path: claimFile })));
  if (failed(texts)) return texts;
  const nobody = { owner: 'nobody', clone: '', expires: new Date(0).toISOString(), leaseMs: 1 };
  return commits.map((commit, index) => ({ ...(parseJson(texts[index], claimSchema) ?? nobody), commit }));
}

/**
 * The time, by this machine's clock, at which the claim may be taken over. A grace period allows for an owner
 * whose clock is behind. In case the owner's clock is far ahead, the claim also expires one lease after it
 * was first seen.
 */
export function expiryMsOf({ expires, leaseMs }: Claim, firstSeenMs: number): number {
  return Math.min(Date.parse(expires), firstSeenMs + leaseMs) + Math.min(leaseMs / 4, maxGraceMs);
}

export function heldBy(name: string, { owner, endsMs }: { owner: string; endsMs: number }): Failure {
  return failure(
    'busy',
    `The machine ${owner} is already working on ${name.replace(/^ticket-/, 'ticket ')}.`,
    `Let it finish. If it has died, try again after ${localTime(new Date(endsMs + 60_000).toISOString())}, when its lease has ended.`,
  );
}
