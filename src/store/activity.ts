// The last things that a ticket's agents and checks did, for other processes to show. Nothing depends on it.
import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../support/files.ts';
import { redact } from '../support/secrets.ts';
import { oneLine, plain } from '../support/text.ts';
import { artifactsIn } from './artifacts.ts';

const name = 'logs/activity.json';
const maxLines = 40;
const writeEveryMs = 300;

const activitySchema = z.array(z.object({ at: z.string(), text: z.string() })).max(maxLines);
export type Activity = z.infer<typeof activitySchema>;

/** In this order, as an escape in the middle of a token would hide it, and so would a cut. */
const cleaned = (text: string) => oneLine(redact(plain(text)));

/** For the ticket's owner, which closes this before it lets the ticket go. */
export function keepActivity(folder: string) {
  let lines: Activity = [];
  let timer: NodeJS.Timeout | undefined;
  let writing = Promise.resolve();
  let isClosed = false;
  const write = () => {
    clearTimeout(timer);
    timer = undefined;
    writing = writing
      .then(() => writeAtomically(path.join(folder, name), JSON.stringify(lines), { durable: false }))
      // A full disk is the journal's to report.
      .catch(() => undefined);
  };
  return {
    add(text: string): void {
      if (isClosed) return;
      lines = [...lines, { at: new Date().toISOString(), text: cleaned(text) }].slice(-maxLines);
      timer ??= setTimeout(write, writeEveryMs).unref();
    },
    close: (): Promise<void> => {
      isClosed = true;
      if (timer) write();
      return writing;
    },
  };
}

/** Oldest first. Empty if the file cannot be read. */
export async function readActivity(folder: string): Promise<Activity> {
  const stored = await artifactsIn(folder)
    .readJson(name)
    .catch(() => undefined);
  return (activitySchema.safeParse(stored).data ?? []).map(({ at, text }) => ({ at, text: cleaned(text) }));
}
