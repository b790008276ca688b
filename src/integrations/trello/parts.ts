// Creates a sub-ticket as a card of its own, which its parent links to as a blocker.
import { getBoardCards } from 'trello.js/boards';
import { createCard, createCardAttachment, createCardChecklist } from 'trello.js/cards';
import { createChecklistItem } from 'trello.js/checklists';
import { failed, failure, type Result } from '../../model/failure.ts';
import { findList, type ListNames } from '../../model/lists.ts';
import type { SubTicket, TicketSummary } from '../../model/ticket.ts';
import { compareText, oneLine } from '../../support/text.ts';
import { splitCommentKey, withCommentKey, withoutMentions } from './comment-text.ts';
import type { TrackerCall } from './http.ts';
import { blockerName, blockersOf, toLists, toSummary } from './mapping.ts';
import { cardFields, fetchCard, fetchOpenBoard } from './reads.ts';
import { cardSchema, keepReadable, type TrelloCard } from './schemas.ts';
import { requestAllPages, type Endpoint } from './transport.ts';
import { applyWrites, changeCard, type CardChange } from './writes.ts';

const checklistName = 'Acceptance criteria';
const maxLineLength = 2000;

const asLine = (text: string) => withoutMentions(oneLine(text, maxLineLength));

/** This takes several requests. The parent's link is added last, so a linked sub-ticket is complete. */
export async function addPart(
  call: TrackerCall,
  board: { id: string; lists: ListNames },
  parentKey: string,
  subTicket: SubTicket,
): Promise<Result<Pick<TicketSummary, 'id' | 'key' | 'url'>>> {
  const parent = await fetchCard(call, parentKey);
  if (failed(parent)) return parent;
  const find = () => findSubTicketCard(call, board.id, parent, subTicket.marker);
  const card = (await find()) ?? (await createSubTicketCard(call, board, subTicket, find));
  if (failed(card)) return card;

  const { id, key, url } = toSummary(card, []);
  if (blockersOf(parent).includes(id)) return { id, key, url };
  const criteria = subTicket.criteria.map(asLine).filter(Boolean);
  const problem =
    (await changeCard(call, key, addChecklist(criteria))) ??
    (await changeCard(call, key, addCriteria(criteria))) ??
    (await changeCard(call, key, addBlockers(subTicket.blockedBy))) ??
    (await changeCard(call, parent.id, addBlockers([{ id, key }])));
  return problem ?? { id, key, url };
}

/** Archived cards are searched too, so that none is created again. Among copies, the oldest counts. */
async function findSubTicketCard(call: TrackerCall, boardId: string, parent: TrelloCard, commentKey: string) {
  const endpoint: Endpoint = (client) => getBoardCards(client, { id: boardId });
  const extra = { filter: 'all', fields: `${cardFields},desc` };
  const values = await requestAllPages(call, { resource: 'board', endpoint, extra }, parent.id);
  if (failed(values)) return values;
  return keepReadable(cardSchema, values)
    .sort((a, b) => compareText(a.id, b.id))
    .find(({ desc }) => splitCommentKey(desc).marker === commentKey);
}

async function createSubTicketCard(
  call: TrackerCall,
  { id, lists }: { id: string; lists: ListNames },
  { title, description, marker }: SubTicket,
  find: () => Promise<Result<TrelloCard | undefined>>,
): Promise<Result<TrelloCard>> {
  const board = await fetchOpenBoard(call, id);
  if (failed(board)) return board;
  const list = findList(toLists(board.lists), 'todo', lists);
  if (failed(list)) return list;
  const card = { idList: list.id, name: asLine(title), desc: withCommentKey(description, marker) };
  const problem = await applyWrites(call, async () => {
    const existing = await find();
    if (failed(existing)) return existing;
    return existing ? [] : [(client) => createCard(client, { ...card, pos: 'bottom' })];
  });
  return (
    problem ?? (await find()) ?? failure('network', 'Trello does not show the new card yet.', 'Try again.')
  );
}

function addChecklist(criteria: readonly string[]): CardChange {
  return ({ id, checklists }) => {
    if (criteria.length === 0 || checklists.length > 0) return [];
    return [(client) => createCardChecklist(client, { id, name: checklistName })];
  };
}

function addCriteria(criteria: readonly string[]): CardChange {
  return ({ checklists: [checklist] }) => {
    if (!checklist) return [];
    return criteria
      .slice(checklist.checkItems.length)
      .map((name) => (client) => createChecklistItem(client, { id: checklist.id, name, pos: 'bottom' }));
  };
}

function addBlockers(blockers: SubTicket['blockedBy']): CardChange {
  return (card) =>
    blockers
      .filter(({ id }) => !blockersOf(card).includes(id))
      .map(({ id, key }) => ({ id: card.id, name: blockerName(id), url: `https://trello.com/c/${key}` }))
      .map((link) => (client) => createCardAttachment(client, link));
}
