// Converts Trello's cards and lists into tflo's model, for both the API and exports.
import type {
  BoardList,
  Comment,
  Criterion,
  Person,
  Ticket,
  TicketSummary,
  UnreadableTicket,
} from '../../model/ticket.ts';
import { compareText } from '../../support/text.ts';
import { isAboutReporter, isChoicesHeading, isCriteriaHeading } from '../ticket-text/checklists.ts';
import { restoreMentions, splitCommentKey } from './comment-text.ts';
import type { TrelloCard, TrelloList, TrelloMember } from './schemas.ts';

export function sortByPos<T extends { pos: number }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => a.pos - b.pos);
}

/** A number names a ticket's journal and branch, so the newer of two cards that share one is unreadable. */
export function splitDuplicates(cards: readonly TrelloCard[]): [TrelloCard[], UnreadableTicket[]] {
  const oldestByNumber = new Map<number, TrelloCard>();
  const duplicates: UnreadableTicket[] = [];
  for (const card of cards.toSorted((a, b) => compareText(a.id, b.id))) {
    const reason = 'An older card has the same number. Copy this one in Trello, and archive the original.';
    if (oldestByNumber.has(card.idShort))
      duplicates.push({ id: String(card.idShort), title: card.name, reason });
    else oldestByNumber.set(card.idShort, card);
  }
  return [[...oldestByNumber.values()], duplicates];
}

export function toPerson({ id, username, fullName }: TrelloMember): Person {
  return { id, name: username || id, ...(fullName && { aliases: [fullName] }) };
}

export function toLists(lists: readonly TrelloList[]): BoardList[] {
  return sortByPos(lists).map(({ id, name, closed }) => ({ id, name, archived: closed }));
}

export function specialKindOf({ isTemplate, cardRole }: TrelloCard): TicketSummary['special'] {
  if (isTemplate) return 'template';
  if (cardRole === 'separator') return 'separator';
  return ['link', 'board', 'mirror'].includes(cardRole) ? 'link' : undefined;
}

export function toSummary(card: TrelloCard, members: readonly TrelloMember[]): TicketSummary {
  const special = specialKindOf(card);
  // Someone who has left the board can still be a member of a card.
  const memberOf = (id: string) =>
    members.find((each) => each.id === id) ?? { id, username: '', fullName: '' };
  return {
    id: String(card.idShort),
    key: card.id,
    aliases: card.shortLink ? [card.shortLink] : [],
    title: restoreMentions(card.name),
    url: card.url ?? `https://trello.com/c/${card.id}`,
    listId: card.idList,
    position: card.pos,
    labels: card.labels.map((label) => label.name).filter((name) => name.trim() !== ''),
    assignees: card.idMembers.map(memberOf).map(toPerson),
    blockedBy: blockersOf(card),
    ...(special && { special }),
    ...(card.dateLastActivity && { updatedAt: card.dateLastActivity }),
  };
}

/** Returns the checklist items that are acceptance criteria, which tflo may tick. */
export function checkItemsOf(card: TrelloCard): (Criterion & { id: string })[] {
  return allItemsOf(card).filter(({ otherList }) => otherList === undefined);
}

function allItemsOf(card: TrelloCard): (Criterion & { id: string })[] {
  // The oldest exports keep the ticks on the card, not on the items.
  const states = new Map(card.checkItemStates.map((each) => [each.idCheckItem, each.state]));
  const hasCriteriaList = card.checklists.some(({ name }) => isCriteriaHeading(name));
  const isCriterion = (list: string, text: string) =>
    hasCriteriaList ? isCriteriaHeading(list) : !isChoicesHeading(list, false) && !isAboutReporter(text);
  return sortByPos(card.checklists).flatMap((checklist) =>
    sortByPos(checklist.checkItems).map(({ id, name, state }) => ({
      id,
      text: restoreMentions(name),
      done: (state || states.get(id)) === 'complete',
      ...(!isCriterion(checklist.name, name) && { otherList: checklist.name }),
    })),
  );
}

export function toTicket(card: TrelloCard, members: readonly TrelloMember[], comments: Comment[]): Ticket {
  return {
    ...toSummary(card, members),
    closed: card.closed,
    description: splitCommentKey(card.desc).text,
    criteria: allItemsOf(card).map(({ id, ...criterion }) => criterion),
    comments,
    attachments: card.attachments
      .filter((each) => !blockerOf(each))
      .map(({ id, name, url, isUpload, bytes }) => ({
        id,
        name: name || url,
        url,
        isFile: isUpload,
        ...(isUpload && bytes !== undefined && { bytes }),
      })),
  };
}

/** Trello has no dependencies between cards. A link attachment with this name stands for one. */
export function blockerName(id: string): string {
  return `Blocked by #${id}`;
}

/** Returns the number of the blocking card, if the attachment is such a link. */
function blockerOf({ name, isUpload }: TrelloCard['attachments'][number]): string | undefined {
  return isUpload ? undefined : /^blocked by #?0*(\d{1,20})$/i.exec(name.trim())?.[1];
}

export function blockersOf({ attachments }: TrelloCard): string[] {
  return [...new Set(attachments.flatMap((each) => blockerOf(each) ?? []))];
}
