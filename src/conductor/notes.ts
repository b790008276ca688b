// Reads what a person gives to `tflo rework` by hand: a note, and comments on lines.
import { maxFeedbackPoints } from '../effects/pull-request/feedback.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import type { Feedback } from '../model/ports/pulls.ts';
import { checkNoteLength } from '../model/text-limits.ts';
import { newRandomId } from '../support/process-tags.ts';
import { oneLine } from '../support/text.ts';

export interface Notes {
  note?: string;
  /** Each has the form `FILE:LINE=TEXT`. */
  comment?: readonly string[];
}

/** The other half of a rework's points is left for reviews and failed checks. */
const maxComments = maxFeedbackPoints / 2 - 1;

export function parseNotes({ note, comment: comments = [] }: Notes): Result<Feedback[]> {
  if (note?.trim() === '' && comments.length === 0)
    return failure('usage', 'The note is empty.', 'Say what should change, in a sentence or two.');
  if (comments.length > maxComments)
    return failure(
      'usage',
      `A follow-up takes at most ${maxComments} comments.`,
      'Send the rest with another one.',
    );
  const points = [...(note?.trim() ? [asPoint('note', note)] : []), ...comments.map(parseComment)];
  return points.find(failed) ?? points.filter((point): point is Feedback => !failed(point));
}

function parseComment(given: string): Result<Feedback> {
  const [, file, line, text] = /^(.+?):([1-9]\d{0,8})\s*[=:]([^]*)$/.exec(given.trim()) ?? [];
  if (file === undefined || !text?.trim())
    return failure(
      'usage',
      `The comment "${oneLine(given, 60)}" does not have the form FILE:LINE=TEXT.`,
      'Write it like this: "src/cart.js:12=Round this once, at the end".',
    );
  return asPoint('comment', text, { file, line: Number(line) });
}

function asPoint(
  what: 'note' | 'comment',
  text: string,
  place?: Pick<Feedback, 'file' | 'line'>,
): Result<Feedback> {
  return (
    checkNoteLength(what, text) ?? {
      id: `note-${newRandomId()}`,
      kind: 'note',
      by: '',
      text: text.trim(),
      ...place,
    }
  );
}
