// Ended work leaves the remote in time, since every push lists all of its refs.
import { randomInt } from 'node:crypto';
import type { Entry } from '../../model/entry.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { Refs } from '../../model/ports/refs.ts';
import { localSource } from '../../model/ticket.ts';
import { isActive } from '../../model/work.ts';
import { lastExchange } from './last-sync.ts';
import { doneRef, headOf, readAbouts, refOf } from './ticket-bundle.ts';

const keptMs = 90 * 24 * 3_600_000;
/** Each piece of work that ends adds one ref and looks at this many, so the old ones cannot pile up. */
const sampleSize = 5;

type Heads = ReadonlyMap<string, string>;

/** A pull request that may be open needs its journal. So does a card that only the journal keeps from being taken. */
export function isSpent({ at, state }: Entry): boolean {
  const { work, outcome, fate } = state;
  const isDropped = outcome?.kind === 'aborted' && !work.rework && !outcome.wasPublishing;
  const isOver = work.card?.source !== localSource && (fate !== undefined || isDropped);
  return !isActive(state) && (work.kind === 'dispatch' || isOver) && Date.now() - Date.parse(at) > keptMs;
}

/** It needs no claim: a ref that has changed since `heads` is left alone. */
export async function prune(repository: Repository, refs: Refs, heads: Heads): Promise<Result> {
  const ended = [...heads.keys()]
    .flatMap((ref) => (ref.startsWith(doneRef('')) ? ref.slice(doneRef('').length) : []))
    .filter((id) => refOf(heads, id) === doneRef(id));
  const sample: string[] = [];
  while (ended.length > 0 && sample.length < sampleSize)
    sample.push(...ended.splice(randomInt(ended.length), 1));
  const abouts = await readAbouts(repository, refs, heads, sample);
  if (failed(abouts)) return abouts;
  const updates = [...abouts]
    .filter(([, about]) => !failed(about) && isSpent(about.last))
    .map(([id]) => ({ name: doneRef(id), from: headOf(heads, id), to: undefined }));
  return updates.length > 0 ? refs.update(updates) : undefined;
}

/**
 * Whether the ticket may have ended elsewhere and been pruned since this clone last knew of it. Its journal
 * here must then not be acted on. Half of the time is enough, in case the clocks differ.
 */
export async function isForgotten(layout: Layout, heads: Heads, id: string): Promise<boolean> {
  const atMs = refOf(heads, id) ? undefined : (await lastExchange(layout, id))?.atMs;
  return atMs !== undefined && Date.now() - atMs > keptMs / 2;
}
