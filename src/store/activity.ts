// Keeps the latest output lines of a ticket's agents and checks in a file, so that other processes can show
// them. The file is for display only.
import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../support/files.ts';
import { redact } from '../support/secrets.ts';
import { oneLine, plain } from '../support/text.ts';
import { artifactsIn } from './artifacts.ts';

const activityFile = 'logs/activity.json';
const maxLines = 40;
const writeEveryMs = 300;

const activitySchema = z.array(z.object({ at: z.string(), text: z.string() })).max(maxLines);
type Activity = z.infer<typeof activitySchema>;

/** The order matters: an escape sequence in a token, or a cut through it, would hide it from `redact`. */
const sanitize = (text: string) => oneLine(redact(plain(text)));

/** The ticket's owner uses this, and must close it before it releases the ticket. */
export function keepActivity(folder: string) {
  let lines: Activity = [];
  let timer: NodeJS.Timeout | undefined;
  let writing = Promise.resolve();
  let isClosed = false;
  const write = () => {
    clearTimeout(timer);
    timer = undefined;
    writing = writing
      .then(() => writeAtomically(path.join(folder, activityFile), JSON.stringify(lines), { durable: false }))
      // A failed write is ignored. If the disk is full, the next journal write reports that.
      .catch(() => undefined);
  };
  return {
    add(text: string): void {
      if (isClosed) return;
      lines = [...lines, { at: new Date().toISOString(), text: sanitize(text) }].slice(-maxLines);
      timer ??= setTimeout(write, writeEveryMs).unref();
    },
    close: (): Promise<void> => {
      isClosed = true;
      if (timer) write();
      return writing;
    },
  };
}

/** Returns the lines oldest first, or none if the file cannot be read. */
export async function readActivity(ticketFolder: string): Promise<Activity> {
  const stored = await artifactsIn(ticketFolder)
    .readJson(activityFile)
    .catch(() => undefined);
  return (activitySchema.safeParse(stored).data ?? []).map(({ at, text }) => ({ at, text: sanitize(text) }));
}
