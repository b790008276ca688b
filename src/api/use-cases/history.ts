// Summarises how the most recent tickets ended and what they cost, for the editor's panel.
import { stat } from 'node:fs/promises';
import { costOf } from '../../effects/budget/unjournalled-spending.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import type { Project } from '../../model/project.ts';
import { countAttempts, isActive } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { readTail } from '../../store/journal-tail.ts';
import { readJournal } from '../../store/journal.ts';
import { mapConcurrently } from '../../support/collections.ts';
import { diskFailure, ifExists, listFolder } from '../../support/files.ts';
import { lockOwner } from '../../support/lock.ts';

const maxFinished = 100;
/** Unfinished tickets and the conductor's comment-only runs also count toward this limit. */
const maxJournalsRead = 500;
const statsAtOnce = 100;
const maxWholeJournalBytes = 4 * 1024 * 1024;

export type Ending = 'merged' | 'open' | 'branch' | 'draft' | 'closed' | 'given-back' | 'aborted';

/** The status of a run that has a cost but is not a finished ticket. */
export type UnfinishedStatus = 'escalated' | 'unfinished' | 'comment' | 'not-claimed';

export interface Summary {
  id: string;
  title: string;
  ending: Ending | UnfinishedStatus;
  /** True if the ticket has ended, so that `ending` is one of the `Ending` values. */
  isFinished: boolean;
  /** The attempts of the last run, not counting its reworks. */
  attempts: number;
  ms: number;
  usd?: number;
  /** True if an agent did not report its cost. */
  lacksCost: boolean;
}

export interface History {
  /** Newest first. */
  tickets: Summary[];
  hasOlder: boolean;
  /** How many journals are damaged, so that their cost is unknown. */
  unreadable: number;
}

interface CachedJournal {
  changedMs: number;
  bytes: number;
  read?: Promise<Result<Summary | undefined>>;
}

/**
 * The first call checks every journal's modification time and reads only the newest journals. Later calls
 * check only those that may have changed.
 */
export function followHistory({ layout }: Pick<Project, 'layout'>): { read(): Promise<Result<History>> } {
  const cache = new Map<string, CachedJournal>();

  async function checkForChange(id: string): Promise<void> {
    const { mtimeMs: changedMs = 0, size: bytes = 0 } = (await ifExists(stat(layout.journal(id)))) ?? {};
    const before = cache.get(id);
    if (before?.changedMs !== changedMs || before.bytes !== bytes) cache.set(id, { changedMs, bytes });
  }

  async function read(): Promise<History> {
    const ids = await listFolder(layout.tickets);
    // An active ticket's cost can change without its journal, when its process is killed.
    for (const id of await listFolder(layout.active)) cache.delete(id);
    const recent = new Set(await listFolder(layout.recent));
    const unchecked = ids.filter((id) => !cache.has(id) || recent.has(id));
    await mapConcurrently(statsAtOnce, unchecked, checkForChange);

    const changedMs = (id: string) => cache.get(id)?.changedMs ?? 0;
    const history: History = { tickets: [], hasOlder: false, unreadable: 0 };
    let finishedCount = 0;
    for (const [index, id] of ids.sort((a, b) => changedMs(b) - changedMs(a)).entries()) {
      if (finishedCount === maxFinished || index === maxJournalsRead) return { ...history, hasOlder: true };
      const journal = cache.get(id);
      const summary = journal && (await (journal.read ??= summaryOf(layout, id, journal.bytes)));
      if (failed(summary)) history.unreadable++;
      else if (summary) {
        history.tickets.push(summary);
        if (summary.isFinished) finishedCount++;
      }
    }
    return history;
  }

  return {
    read: () =>
      read().catch((error: unknown) => {
        cache.clear();
        return diskFailure(error);
      }),
  };
}

async function summaryOf(layout: Layout, id: string, bytes: number): Promise<Result<Summary | undefined>> {
  const tail = await readTail(layout.journal(id));
  if (failed(tail)) return tail;
  const last = tail.entries.at(-1)?.state;
  if (!last) return undefined;
  const isOwned = isActive(last) && (await lockOwner(layout.ticketLock(id))) !== undefined;
  const { usage, spentMs: ms, unreported } = await costOf(last, artifactsIn(layout.ticket(id)), isOwned);
  if (last.outcome?.kind === 'not-claimed' && ms === 0) return undefined;
  const ending = last.phase === 'idle' && last.work.kind !== 'dispatch' ? endingOf(last) : undefined;
  const stateBeforeRework =
    last.work.rework && bytes <= maxWholeJournalBytes ? await stateBeforeReworks(layout, id) : undefined;
  return {
    ...{ id, title: last.work.title, ms, usd: usage.usd },
    ending: ending ?? unfinishedStatusOf(last),
    isFinished: ending !== undefined,
    attempts: countAttempts(stateBeforeRework ?? last),
    lacksCost: unreported.includes('usd'),
  };
}

/** Returns the last state before the ticket's reworks began. */
async function stateBeforeReworks(layout: Layout, id: string): Promise<State | undefined> {
  const journal = await readJournal(layout.journal(id));
  return failed(journal) ? undefined : journal.entries.findLast(({ state }) => !state.work.rework)?.state;
}

function unfinishedStatusOf({ phase, outcome }: State): UnfinishedStatus {
  if (outcome?.kind === 'comment' || outcome?.kind === 'not-claimed') return outcome.kind;
  return phase === 'escalated' ? phase : 'unfinished';
}

function endingOf({ fate: pullEnding, outcome, work }: State): Ending | undefined {
  if (pullEnding) return pullEnding;
  // A rework that is aborted leaves its pull request open.
  const pull = outcome?.kind === 'pull-request' ? outcome : work.rework?.pull;
  if (pull) return pull.draft ? 'draft' : 'open';
  const kind = outcome?.kind;
  return kind === 'branch' || kind === 'given-back' || kind === 'aborted' ? kind : undefined;
}
