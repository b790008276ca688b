import { isQuestionMarker } from '../model/escalation.ts';
import type { Comment } from '../model/ticket.ts';

const answer = /^[\s`*_]*tflo\s*:[\s`*_]*([a-z]+(?:[- ]over)?)(?![\w-])[\s`*_,.:;–—-]*([^]*?)[\s`]*$/i;

/** The last comment like `tflo: retry use the v2 endpoint` since tflo's last question. */
export function answerIn(
  comments: readonly Comment[],
): { option: string; note: string; by: string; comment: Comment } | undefined {
  const asked = comments.findLastIndex(({ marker }) => isQuestionMarker(marker));
  const replies = asked === -1 ? [] : comments.slice(asked + 1).filter(({ marker }) => marker === undefined);
  const reply = replies.findLast(({ text }) => answer.test(text.slice(0, 10_000)));
  const [, option = '', note = ''] = answer.exec(reply?.text.slice(0, 10_000) ?? '') ?? [];
  return reply && { option: option.toLowerCase().replace(' ', '-'), note, by: reply.author, comment: reply };
}
