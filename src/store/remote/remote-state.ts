// One look at the remote: which refs it has, and who holds which claim.
import { failed, type Result } from '../../model/failure.ts';
import type { Refs } from '../../model/ports/refs.ts';
import type { Services } from '../../model/services.ts';
import { keepSightings, sightingsOf, type Sighting } from './cached-claims.ts';
import { claimRef, cloneId, readClaims, type Claim } from './claims.ts';

export type Place = Pick<Services, 'repository' | 'layout'>;

export interface Holder extends Sighting {
  isThisClone: boolean;
  hasEnded: boolean;
}

export interface Look {
  refs: Refs;
  heads: ReadonlyMap<string, string>;
  /** By the claim's name. */
  holders: ReadonlyMap<string, Holder>;
}

const maxTries = 3;

/** Without `remembers`, it changes none of the project's files. */
export async function look({ repository, layout }: Place, { remembers = false } = {}): Promise<Result<Look>> {
  const refs = await repository.refs();
  if (failed(refs)) return refs;
  for (let tries = 1; ; tries++) {
    const heads = await refs.list();
    if (failed(heads)) return heads;
    const names = [...heads.keys()].filter((name) => name.startsWith(claimRef('')));
    const commits = names.map((name) => heads.get(name) ?? '');
    // Some servers no longer give out a claim that was renewed a moment ago.
    const unfetched = await refs.fetch(commits);
    if (unfetched && tries < maxTries) continue;
    const read = unfetched ?? (await readClaims(repository, commits));
    if (failed(read)) return read;
    const claims = new Map<string, Claim>(
      read.map((claim, index) => [names[index]?.slice(claimRef('').length) ?? '', claim]),
    );

    const [sightings, clone] = await Promise.all([sightingsOf(layout, claims), cloneId(layout)]);
    const isThisClone = (name: string) => claims.get(name)?.clone === clone;
    if (remembers)
      await keepSightings(layout, new Map([...sightings].filter(([name]) => !isThisClone(name))));
    const holders = [...sightings].map(([name, sighting]): [string, Holder] => [
      name,
      { ...sighting, isThisClone: isThisClone(name), hasEnded: sighting.endsMs <= Date.now() },
    ]);
    return { refs, heads, holders: new Map(holders) };
  }
}

/** The other clone whose claim on `name` still holds. */
export function rivalFor({ holders }: Look, name: string): Holder | undefined {
  const holder = holders.get(name);
  return holder && !holder.isThisClone && !holder.hasEnded ? holder : undefined;
}
