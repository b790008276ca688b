// What the latest finished tickets came to, and what they took.
import { stat } from 'node:fs/promises';
import { readJournal } from '../../engine/journal.ts';
import { readTail } from '../../engine/journal-tail.ts';
import type { Layout } from '../../memory/layout.ts';
import { addSpending, spendingOf, unreportedIn } from '../../model/budget.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { State } from '../../model/state.ts';
import { attemptsOf } from '../../model/work.ts';
import { mapAtMost } from '../../support/collections.ts';
import { diskFailure, ifExists, listFolder } from '../../support/files.ts';
import type { Project } from '../project.ts';

const maxTickets = 100;
/** Active work and the conductor's dispatches are read too, and then left out. */
const maxRead = 500;
const statsAtOnce = 100;
const maxWholeJournalBytes = 4 * 1024 * 1024;

export type Ending = 'merged' | 'open' | 'branch' | 'draft' | 'closed' | 'given-back' | 'aborted';

export interface Finished {
  id: string;
  title: string;
  ending: Ending;
  /** Of the last claim, without its reworks. */
  attempts: number;
  /** Time and cost are of all its rounds. */
  ms: number;
  usd?: number;
  /** Its journal is too long to read earlier rounds from, so both figures are a floor. */
  lacksRounds: boolean;
  /** Some agent did not report its cost. */
  lacksCost: boolean;
}

export interface History {
  /** Newest first. */
  tickets: Finished[];
  hasOlder: boolean;
}

interface Known {
  changedMs: number;
  bytes: number;
  read?: Promise<Finished | undefined>;
}

/** The first reading dates every journal and opens only the latest. Later ones look only at what may have changed. */
export function followHistory({ layout }: Pick<Project, 'layout'>): { read(): Promise<Result<History>> } {
  const known = new Map<string, Known>();

  async function date(id: string): Promise<void> {
    const { mtimeMs: changedMs = 0, size: bytes = 0 } = (await ifExists(stat(layout.journal(id)))) ?? {};
    const before = known.get(id);
    if (before?.changedMs !== changedMs || before.bytes !== bytes) known.set(id, { changedMs, bytes });
  }

  async function read(): Promise<History> {
    const ids = await listFolder(layout.tickets);
    const moving = new Set([...(await listFolder(layout.active)), ...(await listFolder(layout.recent))]);
    const undated = ids.filter((id) => !known.has(id) || moving.has(id));
    await mapAtMost(statsAtOnce, undated, date);

    const changedMs = (id: string) => known.get(id)?.changedMs ?? 0;
    const tickets: Finished[] = [];
    for (const [index, id] of ids.sort((a, b) => changedMs(b) - changedMs(a)).entries()) {
      if (tickets.length === maxTickets || index === maxRead) return { tickets, hasOlder: true };
      const journal = known.get(id);
      const finished = journal && (await (journal.read ??= finishedOf(layout, id, journal.bytes)));
      if (finished) tickets.push(finished);
    }
    return { tickets, hasOlder: false };
  }

  return {
    read: () =>
      read().catch((error: unknown) => {
        known.clear();
        return diskFailure(error);
      }),
  };
}

async function finishedOf(layout: Layout, id: string, bytes: number): Promise<Finished | undefined> {
  const tail = await readTail(layout.journal(id));
  const last = failed(tail) ? undefined : tail.entries.at(-1)?.state;
  const ending = last?.phase === 'idle' && last.work.kind !== 'dispatch' && endingOf(last);
  if (!ending) return undefined;
  const rounds = last.round > 1 && bytes <= maxWholeJournalBytes ? await roundsOf(layout, id) : [];
  const states = rounds.length > 0 ? rounds : [last];
  const { ms, usd } = states.map(spendingOf).reduce(addSpending);
  return {
    ...{ id, title: last.work.title, ending, ms, usd },
    attempts: attemptsOf(states.findLast(({ work }) => !work.rework) ?? last),
    lacksRounds: states.length < last.round,
    lacksCost: states.some((state) => unreportedIn(state).includes('usd')),
  };
}

/** Each round's last state. */
async function roundsOf(layout: Layout, id: string): Promise<State[]> {
  const journal = await readJournal(layout.journal(id));
  return failed(journal)
    ? []
    : [...new Map(journal.entries.map(({ state }) => [state.round, state])).values()];
}

function endingOf({ fate, outcome, work }: State): Ending | undefined {
  if (fate) return fate;
  // A rework that is given up leaves its pull request open.
  const pull = outcome?.kind === 'pull-request' ? outcome : work.rework?.pull;
  if (pull) return pull.draft ? 'draft' : 'open';
  const kind = outcome?.kind;
  return kind === 'branch' || kind === 'given-back' || kind === 'aborted' ? kind : undefined;
}
