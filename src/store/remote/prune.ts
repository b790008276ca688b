// Deletes old finished tickets from the remote, because every push has to list all of the remote's refs.
import { randomInt } from 'node:crypto';
import type { Entry } from '../../model/entry.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import type { Refs } from '../../model/ports/refs.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { isActive } from '../../model/run.ts';
import { localSource } from '../../model/ticket.ts';
import { refsBelow, type Heads } from './remote-state.ts';
import { readLastSync } from './this-clone.ts';
import { doneRef, ticketCommit, openRef, readSummaries, ticketRef } from './ticket-bundle.ts';

const retentionMs = 90 * 24 * 3_600_000;
/** Each ticket that ends adds one ref and checks this many at random, so old refs cannot pile up. */
const sampleSize = 5;

/**
 * A journal is kept while its pull request may be open. A local ticket's journal is always kept, because
 * nothing else may stop other machines from claiming it again.
 */
export function canBePruned({ at, state }: Entry): boolean {
  const { work, outcome, fate: pullRequestEnding } = state;
  const wasAbortedBeforePullRequest = outcome?.kind === 'aborted' && !work.rework && !outcome.wasPublishing;
  const isOver =
    work.card?.source !== localSource && (pullRequestEnding !== undefined || wasAbortedBeforePullRequest);
  // `dispatch` is the stored kind of a conductor's job that only comments.
  return (
    !isActive(state) && (work.kind === 'dispatch' || isOver) && Date.now() - Date.parse(at) > retentionMs
  );
}

/** This needs no claim, because a ref that has changed since `heads` was read is left alone. */
export async function prune(repository: Repository, refs: Refs, heads: Heads): Promise<Result> {
  const ended = refsBelow(heads, doneRef('')).flatMap(({ name }) => (heads.has(openRef(name)) ? [] : name));
  const sample: string[] = [];
  while (ended.length > 0 && sample.length < sampleSize)
    sample.push(...ended.splice(randomInt(ended.length), 1));
  const summaries = await readSummaries({ repository, refs, heads }, sample);
  if (failed(summaries)) return summaries;
  const updates = [...summaries]
    .filter(([, summary]) => !failed(summary) && canBePruned(summary.last))
    .map(([id]) => ({ name: doneRef(id), from: ticketCommit(heads, id), to: undefined }));
  return updates.length > 0 ? refs.update(updates) : undefined;
}

/**
 * Whether the ticket may have ended elsewhere and been pruned since this clone last synced it. If so, the
 * local journal must not be used. Half of the retention time counts, in case the clocks differ.
 */
export async function mayHaveBeenPruned(layout: Layout, heads: Heads, id: string): Promise<boolean> {
  const lastSyncMs = ticketRef(heads, id) ? undefined : (await readLastSync(layout, id))?.atMs;
  return lastSyncMs !== undefined && Date.now() - lastSyncMs > retentionMs / 2;
}
