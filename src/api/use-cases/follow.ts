// Follows a ticket's journal as it grows, for views that poll.
import { open, type FileHandle } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { transitionSchema, type Transition } from '../../model/entry.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import { isActive } from '../../model/run.ts';
import { ticketIdPattern } from '../../model/ticket.ts';
import type { TransitionView } from '../../model/views.ts';
import { transitionView } from '../../runtime/ticket-view.ts';
import { bytesAt, journalStart, readSlices, type Cursor } from '../../store/journal-lines.ts';
import { readLast } from '../../store/journal-tail.ts';
import { diskFailure, ifExists } from '../../support/files.ts';
import { oneAtATime } from '../../support/keyed-mutex.ts';
import { oneLine } from '../../support/text.ts';

export interface FollowedJournal {
  /**
   * Returns every transition, oldest first. It reads only what was appended since the last call, and returns
   * the same array if nothing was. A returned array is never changed.
   */
  read(): Promise<Result<readonly TransitionView[]>>;
}

/** This many of the last bytes read are kept to detect a replaced file. They include an entry's timestamp. */
const fingerprintBytes = 64 * 2 ** 10;

export function followJournal({ layout }: Project, id: string): FollowedJournal {
  if (!ticketIdPattern.test(id)) {
    const refusal = failure('usage', `"${oneLine(id, 60)}" is not a ticket id.`, '`tflo status` lists them.');
    return { read: () => Promise.resolve(refusal) };
  }
  const file = layout.journal(id);
  const serially = oneAtATime();
  let cache = emptyCache(file);

  async function read(): Promise<Result<readonly TransitionView[]>> {
    const handle = await ifExists(open(file));
    if (!handle) return (cache = emptyCache(file)).returned;
    try {
      const { size, ino } = await handle.stat();
      const fingerprint = await readFingerprint(handle, cache.cursor.offset);
      const isSameFile =
        ino === cache.ino && size >= cache.cursor.offset && fingerprint.equals(cache.fingerprint);
      if (!isSameFile) cache = { ...emptyCache(file), ino };
      const readResult = await readSlices(cache.cursor, handle, size);
      cache.fingerprint = await readFingerprint(handle, cache.cursor.offset);
      if (failed(readResult)) return readResult;
      if (cache.returned.length < cache.all.length) cache.returned = [...cache.all];
      return cache.returned;
    } finally {
      await handle.close();
    }
  }

  return { read: () => serially(() => read().catch(diskFailure)) };
}

const pollMs = 250;

/** Yields the whole log repeatedly, until the ticket has ended. */
export async function* followToEnd(project: Project, id: string, signal: AbortSignal) {
  const journal = followJournal(project, id);
  while (!signal.aborted) {
    // The last entry is read first, so that the final log includes the entry that ends the ticket.
    const last = await readLast(project.layout.journal(id));
    yield await journal.read();
    if (failed(last) || !last.entries.slice(-1).some(({ state }) => isActive(state))) return;
    await sleep(pollMs);
  }
}

interface Cache {
  cursor: Cursor<Transition>;
  all: TransitionView[];
  returned: readonly TransitionView[];
  /** The inode and the last bytes that were read. If either differs, the file has been replaced. */
  ino?: number;
  fingerprint: Buffer;
}

function emptyCache(file: string): Cache {
  const all: TransitionView[] = [];
  const onEntry = (transition: Transition) => all.push(transitionView(transition));
  const cursor = { ...journalStart, file, schema: transitionSchema, onEntry };
  return { cursor, all, returned: [], fingerprint: Buffer.alloc(0) };
}

function readFingerprint(handle: FileHandle, offset: number): Promise<Buffer> {
  const length = Math.min(offset, fingerprintBytes);
  return bytesAt(handle, offset - length, length);
}
