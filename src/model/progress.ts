import type { Entry, Transition } from './entry.ts';

/** What the CLI and the editor can show while a command runs. Only entries are stored in the journal. */
export type Progress =
  | { kind: 'entry'; id: string; entry: Entry }
  | { kind: 'activity'; id: string; text: string }
  /** A loop has started, so several tickets may report at once from here on. */
  | { kind: 'loop'; id: string }
  | { kind: 'notice'; text: string };

/**
 * The message of each bookkeeping event when it has nothing to report. The same events also carry warnings,
 * and the journal has no other field that tells the two apart. These texts are therefore stored values, like
 * the events' names: do not reword them.
 */
export const routineMessages = { 'card-updated': 'Updated the card', remembered: 'Noted the question' };

/** Whether an entry is worth showing. Routine bookkeeping appears only in the journal. */
export function isNoteworthy({ event, message }: Pick<Transition, 'event' | 'message'>): boolean {
  if (event === 'card-updated' || event === 'remembered') return message !== routineMessages[event];
  return event !== 'spent';
}
