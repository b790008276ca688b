// A ticket's whole log, for a view that asks again and again.
import { open, type FileHandle } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { transitionSchema, type Transition } from '../../model/entry.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import { ticketId } from '../../model/ticket.ts';
import type { TransitionView } from '../../model/views.ts';
import { isActive } from '../../model/work.ts';
import { transitionView } from '../../runtime/ticket-view.ts';
import { bytesAt, readSlices, start, type Reading } from '../../store/journal-lines.ts';
import { readLast } from '../../store/journal-tail.ts';
import { diskFailure, ifExists } from '../../support/files.ts';
import { keyedMutex } from '../../support/keyed-mutex.ts';
import { oneLine } from '../../support/text.ts';

export interface FollowedJournal {
  /**
   * Every transition, oldest first; none if there is no journal. It reads only what was appended since the
   * last call, and gives the same array again if that is nothing. An array that it gave never changes.
   */
  read(): Promise<Result<readonly TransitionView[]>>;
}

/** Enough to hold the time of the last entry that was read, which a journal put in its place would not. */
const sealBytes = 64 * 2 ** 10;

export function followJournal({ layout }: Project, id: string): FollowedJournal {
  if (!ticketId.test(id)) {
    const refusal = failure('usage', `"${oneLine(id, 60)}" is no ticket's id.`, '`tflo status` lists them.');
    return { read: () => Promise.resolve(refusal) };
  }
  const file = layout.journal(id);
  const inTurn = keyedMutex();
  let known = nothingKnown(file);

  async function read(): Promise<Result<readonly TransitionView[]>> {
    const handle = await ifExists(open(file));
    if (!handle) return (known = nothingKnown(file)).given;
    try {
      const { size, ino } = await handle.stat();
      const seal = await sealOf(handle, known.reading.offset);
      const isSame = ino === known.ino && size >= known.reading.offset && seal.equals(known.seal);
      if (!isSame) known = { ...nothingKnown(file), ino };
      const rest = await readSlices(known.reading, handle, size);
      known.seal = await sealOf(handle, known.reading.offset);
      if (failed(rest)) return rest;
      if (known.given.length < known.all.length) known.given = [...known.all];
      return known.given;
    } finally {
      await handle.close();
    }
  }

  return { read: () => inTurn(file, () => read().catch(diskFailure)) };
}

const pollMs = 250;

/** Gives the whole log again and again, for the last time once the ticket has ended. */
export async function* followToEnd(project: Project, id: string, signal: AbortSignal) {
  const journal = followJournal(project, id);
  while (!signal.aborted) {
    // In this order, so that the line which ends the ticket is among those given.
    const last = await readLast(project.layout.journal(id));
    yield await journal.read();
    if (failed(last) || !last.entries.slice(-1).some(({ state }) => isActive(state))) return;
    await sleep(pollMs);
  }
}

interface Known {
  reading: Reading<Transition>;
  all: TransitionView[];
  given: readonly TransitionView[];
  /** These two tell the file that was read from one that has replaced it. */
  ino?: number;
  seal: Buffer;
}

function nothingKnown(file: string): Known {
  const all: TransitionView[] = [];
  const take = (transition: Transition) => all.push(transitionView(transition));
  return {
    reading: { ...start, file, schema: transitionSchema, take },
    all,
    given: [],
    seal: Buffer.alloc(0),
  };
}

function sealOf(handle: FileHandle, offset: number): Promise<Buffer> {
  const length = Math.min(offset, sealBytes);
  return bytesAt(handle, offset - length, length);
}
