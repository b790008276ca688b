// Fetches boards, cards and comments from Trello.
import { getBoard, getBoardCards } from 'trello.js/boards';
import { getCard, getCardActions } from 'trello.js/cards';
import { getMember, getMemberBoards } from 'trello.js/members';
import * as z from 'zod';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { BoardChoice } from '../../model/provider.ts';
import type { Board, Person, Ticket } from '../../model/ticket.ts';
import { mapInSlices } from '../../support/collections.ts';
import { authorOf, isByOutsider, isWrittenBy, oldestFirst, toComment } from './comment-text.ts';
import { badBoard } from './failures.ts';
import { beginCall, connect, defaultTimeLimits, type TrackerCall, type TrelloLogin } from './http.ts';
import { splitDuplicates, toLists, toPerson, toSummary, toTicket } from './mapping.ts';
import { actionSchema, boardSchema, hasIdSchema, keepReadable, memberSchema, readCard } from './schemas.ts';
import type { TrelloAction, TrelloBoard, TrelloCard } from './schemas.ts';
import { requestAllPages, requestJson } from './transport.ts';

export const cardFields =
  'idShort,shortLink,name,url,closed,idList,pos,labels,idMembers,cardRole,isTemplate,dateLastActivity';
const memberFields = 'username,fullName';
/** Fetches the board's permissions together with a card, which saves a request and keeps them current. */
const boardAccessQuery = { board: true, boardFields: 'prefs,memberships' };

export async function fetchMe(call: TrackerCall): Promise<Result<Person>> {
  const member = await requestJson(call, {
    resource: 'account',
    endpoint: (client) => getMember(client, { id: 'me', fields: memberFields }),
    schema: memberSchema,
  });
  return failed(member) ? member : toPerson(member);
}

/** Fetches a board with its lists and members, but without its cards. */
export async function fetchOpenBoard(call: TrackerCall, id: string): Promise<Result<TrelloBoard>> {
  const board = await requestJson(call, {
    resource: 'board',
    endpoint: (client) => getBoard(client, { id, fields: 'name,url,closed', lists: 'all', members: 'all' }),
    schema: boardSchema,
  });
  if (failed(board)) return board;
  return board.closed ? badBoard('The Trello board is closed, so its cards cannot be changed.') : board;
}

export async function fetchBoard(call: TrackerCall, id: string, me: Person): Promise<Result<Board>> {
  const board = await fetchOpenBoard(call, id);
  if (failed(board)) return board;
  const values = await requestAllPages(call, {
    resource: 'board',
    endpoint: (client) => getBoardCards(client, { id: board.id }),
    extra: { filter: 'open', fields: cardFields, attachments: true, attachment_fields: 'name,url,isUpload' },
  });
  if (failed(values)) return values;

  const parsedCards = await mapInSlices(values, readCard);
  const [cards, duplicates] = splitDuplicates(
    parsedCards.filter((card) => 'idList' in card).filter((card) => !card.closed),
  );
  return {
    source: `trello:${board.id}`,
    name: board.name,
    url: board.url ?? `https://trello.com/b/${board.id}`,
    me,
    lists: toLists(board.lists),
    cards: await mapInSlices(cards, (card) => toSummary(card, board.members)),
    unreadable: [...parsedCards.filter((card) => 'reason' in card), ...duplicates],
  };
}

/** Fetches a card with everything but its comments, in one request. */
export async function fetchCard(
  call: TrackerCall,
  id: string,
  extraQuery?: typeof boardAccessQuery,
): Promise<Result<TrelloCard>> {
  const nested = { checklists: 'all', attachments: true, members: true, memberFields, ...extraQuery };
  const reply = await requestJson(call, {
    resource: 'card',
    endpoint: (client) => getCard(client, { id, fields: `${cardFields},desc`, ...nested }),
    schema: hasIdSchema.loose().transform(readCard),
  });
  if (failed(reply) || 'idList' in reply) return reply;
  return failure('damaged', `Card ${reply.id} cannot be read.`, reply.reason);
}

/** Fetches the comments, oldest first, including those that were copied with the card. */
export async function fetchComments(call: TrackerCall, id: string): Promise<Result<TrelloAction[]>> {
  const values = await requestAllPages(call, {
    resource: 'card',
    endpoint: (client) => getCardActions(client, { id, filter: 'commentCard,copyCommentCard' }),
  });
  return failed(values) ? values : oldestFirst(keepReadable(actionSchema, values));
}

export async function fetchTicket(call: TrackerCall, id: string, me: Person): Promise<Result<Ticket>> {
  const [card, actions] = await Promise.all([fetchCard(call, id, boardAccessQuery), fetchComments(call, id)]);
  if (failed(card)) return card;
  if (failed(actions)) return actions;
  // The token's owner is always trusted, as their right to edit may come from the workspace, not the board.
  const comments = actions
    .filter((action) => authorOf(action) === me.id || !isByOutsider(action, card.board))
    .map((action) => toComment(action, isWrittenBy(action, me)));
  return toTicket(card, card.members, comments);
}

/** Lists the open boards of the token's owner, sorted by name. */
export async function listTrelloBoards(options: TrelloLogin): Promise<Result<BoardChoice[]>> {
  const connection = connect(options);
  if (failed(connection)) return connection;
  const values = await requestJson(beginCall(connection, defaultTimeLimits), {
    resource: 'account',
    endpoint: (client) => getMemberBoards(client, { id: 'me', filter: 'open', fields: 'name,shortLink' }),
    schema: z.array(z.unknown()),
  });
  if (failed(values)) return values;
  return keepReadable(boardSchema, values)
    .map(({ id, shortLink, name }) => ({ id, board: shortLink || id, name }))
    .sort((a, b) => a.name.localeCompare(b.name));
}
