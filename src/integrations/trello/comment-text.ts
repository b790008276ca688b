// Converts Trello's comments, which its API calls actions, and decides whose are trusted. Every text that tflo
// posts ends in a comment key (`marker` in the model), a last line by which tflo finds that text again.
import type { Comment, Person } from '../../model/ticket.ts';
import { breakMentions, zeroWidthSpace } from '../../support/markdown.ts';
import { clip, compareText, plain } from '../../support/text.ts';
import type { TrelloAccess, TrelloAction } from './schemas.ts';
import { textRules } from './text-rules.ts';

// Trello shows an HTML comment as it is, so the key is a short line in italics. Only the last line
// counts, and tflo always writes that one, so quoted text cannot forge it. It has no colon because
// "tflo: …" is how a person answers an escalation.
const commentKeyLine = /(?:^|\n\n)[_*]tflo · ([a-z0-9-]+)[_*]$/;

export function withCommentKey(text: string, commentKey: string): string {
  const ending = `\n\n_tflo · ${commentKey}_`;
  const body = withoutMentions(plain(text));
  return (clip(body, textRules.maxCommentLength - ending.length).trimEnd() + ending).trimStart();
}

export function splitCommentKey(stored: string): { text: string; marker?: string } {
  const match = commentKeyLine.exec(stored.trimEnd());
  if (!match) return { text: stored };
  return { text: restoreMentions(stored.slice(0, match.index)), marker: match[1] };
}

export function restoreMentions(text: string): string {
  return text.replaceAll(`@${zeroWidthSpace}`, '@');
}

export function withoutMentions(text: string): string {
  return breakMentions(text, textRules.mention);
}

/** Trello lists actions newest first, and their ids are not strictly in time order. */
export function oldestFirst(actions: readonly TrelloAction[]): TrelloAction[] {
  return actions.toReversed().sort((a, b) => compareText(a.date, b.date));
}

/** Anyone can type a comment key, so it is read only if `mayBeTflos` is set. */
export function toComment(action: TrelloAction, mayBeTflos: boolean): Comment {
  const { memberCreator, idMemberCreator, date, data } = action;
  return {
    author: memberCreator?.username || idMemberCreator,
    at: date,
    ...(mayBeTflos ? splitCommentKey(data.text) : { text: data.text }),
  };
}

export function authorOf({ data, idMemberCreator, memberCreator }: TrelloAction): string {
  return data.idOriginalCommenter ?? (idMemberCreator || (memberCreator?.id ?? ''));
}

/**
 * Whether a comment's author may have lacked the right to edit the board. If only editors can comment, an author
 * who has since left the board had that right at the time.
 */
export function isByOutsider(action: TrelloAction, access: TrelloAccess | undefined): boolean {
  const { prefs, memberships = [] } = access ?? {};
  const membership = memberships.find(({ idMember }) => idMember === authorOf(action));
  if (membership && !membership.deactivated && ['admin', 'normal'].includes(membership.memberType))
    return false;
  // Strangers' comments stay on a public board even after it stops accepting them.
  if (!prefs || prefs.permissionLevel === 'public') return true;
  if (['disabled', 'members'].includes(prefs.comments)) return false;
  if (membership?.memberType === 'observer') return true;
  if (prefs.permissionLevel === 'private' || prefs.comments === 'observers') return false;
  // With `selfJoin`, everybody in the workspace may edit the board without being a member of it.
  return !(prefs.permissionLevel === 'org' && prefs.selfJoin);
}

/** Trello lets only its author rewrite a comment. A copied one is about another card. */
export function isWrittenBy(action: TrelloAction, me: Person): boolean {
  return action.type === 'commentCard' && authorOf(action) === me.id;
}
