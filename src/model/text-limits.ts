// Limits, in characters, that several features share.
import { failure, type Result } from './failure.ts';

/** For a message, a follow-up, and the note that a person adds to an answer. */
export const maxNoteLength = 10_000;

export function checkNoteLength(what: 'note' | 'message' | 'comment', text = ''): Result {
  if (text.trim().length <= maxNoteLength) return undefined;
  const cause = `The ${what} is over ${maxNoteLength.toLocaleString('en')} characters.`;
  return failure('usage', cause, 'Shorten it, or put the rest on the ticket or in a file that it names.');
}

/** For each piece of memory from earlier tickets that goes into a prompt. */
export const maxMemoryLength = 4000;
