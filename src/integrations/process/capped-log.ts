// Writes a process's output to a log file of bounded size.
import { appendFile, mkdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { ifExists, writeAtomically } from '../../support/files.ts';
import { createTailBuffer } from '../../support/text-streams.ts';

export const maxLogBytes = 2 * 1024 * 1024;
const startBytes = maxLogBytes / 4;
const endBytes = maxLogBytes / 2;
const gapNotice = Buffer.from('\n[… the middle of this log is left out …]\n');

/** Writing in batches bounds the disk traffic, however fast a child prints. */
const batchMs = 250;

/** Appends to `file`. Its middle is dropped whenever it would exceed the cap, so it is bounded even after a crash. */
export function openCappedLog(file: string) {
  // A batch that overflows these two buffers exceeds the cap by itself, so the dropped text would be cut anyway.
  let start = '';
  const rest = createTailBuffer(maxLogBytes - startBytes + 2);
  let saving: Promise<void> | undefined;

  const flush = () => {
    const batch = Buffer.from(start + rest.take());
    start = '';
    // A failure to write the log, as on a full disk, must not fail the process.
    return save(file, batch).catch(() => undefined);
  };
  const flushIfIdle = () => {
    if (start && !saving) saving = flush().finally(() => (saving = undefined));
  };
  const timer = setInterval(flushIfIdle, batchMs).unref();

  return {
    write(text: string) {
      if (start.length < startBytes) start += text;
      else rest.write(text);
    },
    async close() {
      clearInterval(timer);
      await saving;
      await flush();
    },
  };
}

async function save(file: string, batch: Buffer): Promise<void> {
  const size = (await ifExists(stat(file)))?.size;
  if (size === undefined) await mkdir(path.dirname(file), { recursive: true });
  if ((size ?? 0) + batch.length <= maxLogBytes) return appendFile(file, batch);
  const whole = size ? Buffer.concat([await readFile(file), batch]) : batch;
  const earlierGap = whole.subarray(0, startBytes + gapNotice.length).indexOf(gapNotice, startBytes - 3);
  const start = whole.subarray(0, earlierGap >= 0 ? earlierGap : characterStart(whole, startBytes));
  const end = whole.subarray(characterStart(whole, whole.length - endBytes));
  await writeAtomically(file, Buffer.concat([start, gapNotice, end]), { durable: false });
}

/** Steps back to the first byte of the UTF-8 character that `index` lies in. */
function characterStart(bytes: Buffer, index: number): number {
  let at = index;
  while (at > index - 3 && ((bytes[at] ?? 0) & 0xc0) === 0x80) at--;
  return at;
}
