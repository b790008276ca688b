// Reads a Trello board's JSON export, for `tflo import`.
import { failed, messageOf, type Result } from '../../model/failure.ts';
import type { ExportedBoard, UnreadableTicket } from '../../model/ticket.ts';
import { digest, oneLine } from '../../support/text.ts';
import { isByOutsider, oldestFirst, toComment } from './comment-text.ts';
import { withFix } from './failures.ts';
import { sortByPos, specialKindOf, splitDuplicates, toTicket } from './mapping.ts';
import { exportedCardSchema, exportSchema, readCard, type TrelloCard, type TrelloExport } from './schemas.ts';

const notAnExport = withFix(
  'usage',
  'In the board\'s menu in Trello choose "Print, export, and share", then "Export as JSON", and import the file that you save.',
);
const unknownList = { id: '', name: 'Unknown list' };

/** Reads the file that a board's "Export as JSON" saves. */
export function readTrelloExport(text: string): Result<ExportedBoard> {
  const board = parseExport(text);
  if (failed(board)) return board;
  const importable: TrelloCard[] = [];
  const skipped: UnreadableTicket[] = [];
  for (const card of board.cards.map((value) => readExportedCard(value, board))) {
    if ('reason' in card) skipped.push(card);
    else importable.push(card);
  }
  const cards = [...new Map(importable.map((card) => [card.id, card])).values()];
  const withUniqueNumber = new Set(splitDuplicates(cards.filter(({ idShort }) => idShort > 0))[0]);
  const lists = [...sortByPos(board.lists), unknownList];
  const listOf = ({ idList }: TrelloCard) => board.lists.find(({ id }) => id === idList) ?? unknownList;
  // An export that does not say who may comment keeps every comment.
  const trustedActions = board.actions.filter((action) => !board.prefs || !isByOutsider(action, board));
  const tickets = lists.flatMap((list) =>
    sortByPos(cards.filter((card) => listOf(card) === list)).map((card) => {
      const actions = oldestFirst(trustedActions.filter(({ data }) => data.card?.id === card.id));
      // An export does not name tflo's account. Any comment key is accepted, as nothing is written back to Trello.
      const comments = actions.map((action) => toComment(action, true));
      const ticket = toTicket(card, board.members, comments);
      const id = withUniqueNumber.has(card) ? ticket.id : '';
      return { ...ticket, id, list: list.name.trim() || unknownList.name };
    }),
  );
  return { id: board.id || digest(board.name), name: board.name, tickets, skipped };
}

function parseExport(text: string): Result<TrelloExport> {
  if (text.trim() === '') return notAnExport('The file is empty.');
  if (/^\s*</.test(text)) return notAnExport('The file is a web page, not JSON.');
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return notAnExport(`The file is not JSON, or is cut short: ${oneLine(messageOf(error))}.`);
  }
  const parsed = exportSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  if (!('reason' in readCard(json)))
    return notAnExport('The file is the export of one card, not of a board.');
  const field = parsed.error.issues[0]?.path[0];
  const flaw = field === undefined ? 'it is not an object' : `its "${String(field)}" is missing or malformed`;
  return notAnExport(`The file is JSON, but not the export of a Trello board: ${flaw}.`);
}

function readExportedCard(value: unknown, board: TrelloExport): TrelloCard | UnreadableTicket {
  const card = readCard(withMissingIdsFilled(value));
  if ('reason' in card) return card;
  const reason = findSkipReason(card, board);
  if (reason) return { id: String(card.idShort), title: card.name, reason };
  // The oldest exports do not say which card a checklist is on; only the card does.
  const checklists = board.checklists.filter(({ id, idCard }) =>
    idCard ? idCard === card.id : card.idChecklists.includes(id),
  );
  return checklists.length > 0 ? readCard({ ...card, checklists }) : card;
}

function withMissingIdsFilled(value: unknown): unknown {
  const { data: card } = exportedCardSchema.safeParse(value);
  if (!card) return value;
  // A card's address ends in its number and its title.
  const idShort = card.idShort || Number(/\/c\/\w+\/(\d{1,9})(-|$)/.exec(card.url ?? '')?.[1] ?? 0);
  return { ...card, idShort, id: card.id ?? digest(JSON.stringify([card.idShort, card.name, card.desc])) };
}

function findSkipReason(card: TrelloCard, { lists }: TrelloExport): string | undefined {
  const list = lists.find(({ id }) => id === card.idList);
  const special = specialKindOf(card);
  if (card.closed) return 'It is archived.';
  if (list?.closed) return `Its list, "${oneLine(list.name)}", is archived.`;
  return special === 'separator' || special === 'template' ? `It is a ${special}.` : undefined;
}
