// Removes secrets from all that goes to a tracker or a memory bank (a service that stores learnings), before
// an adapter escapes or shortens a text, or compares it with what was sent earlier.
import type { MemoryBank } from '../../model/ports/memory-bank.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { plain } from '../../support/text.ts';

/** The scanner is loaded on first use, because a command that only reads the board does not need it. */
async function scanner(): Promise<(text: string) => string> {
  const { withoutCredentials } = await import('../../support/credentials/scan.ts');
  return (text) => withoutCredentials(plain(text));
}

export function scannedTracker(tracker: Tracker): Tracker {
  return {
    ...tracker,
    comment: async (key, commentKey, text) => tracker.comment(key, commentKey, (await scanner())(text)),
    link: async (key, url, title) => tracker.link(key, url, (await scanner())(title)),
    async addPart(parentKey, part) {
      const scan = await scanner();
      const [title, description] = [scan(part.title), scan(part.description)];
      return tracker.addPart(parentKey, { ...part, title, description, criteria: part.criteria.map(scan) });
    },
  };
}

export function scannedMemoryBank(bank: MemoryBank): MemoryBank {
  return {
    recall: async (query, scope) => bank.recall((await scanner())(query), scope),
    retain: async (memory, scope) => bank.retain({ ...memory, text: (await scanner())(memory.text) }, scope),
  };
}
