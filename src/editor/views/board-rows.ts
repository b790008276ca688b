// Builds the rows of the Board view, and the notes above them. In command ids and board data, "card" means a ticket.
import { failed, hasTag, type Failure, type Result } from '../../model/failure.ts';
import type { TicketType } from '../../model/ticket.ts';
import type { BoardView, BoardTicketView, TicketView } from '../../model/views.ts';
import { plural } from '../../support/text.ts';
import { idAndTitle } from '../../support/ticket-wording.ts';
import { failureText, inEditorWords } from '../advice.ts';
import { isActive } from '../ticket-actions.ts';
import { stateText, timeText } from '../wording.ts';
import { ticketIcon } from './ticket-rows.ts';
import type { Row } from './tree.ts';

export const typeIcons: Record<TicketType, string> = {
  code: 'code',
  feature: 'lightbulb',
  bug: 'bug',
  refactor: 'tools',
  discovery: 'telescope',
  design: 'symbol-color',
  doc: 'book',
};

/** The editor renders all rows of an open list at once, so a long list is shown a page at a time. */
const pageSize = 200;

/** The palette offers one of these commands if a selected row has its tag. */
export const selectionTags = ['startCard', 'moveToTop', 'moveToList'];

const scorePartNames: Record<string, string> = {
  position: 'its place in the list',
  priority: 'its priority label',
  bug: 'being a bug',
  unassigned: 'having no assignee',
  mine: 'being assigned to you',
};

export function boardRows(
  folder: string,
  board: BoardView,
  tickets: TicketView[],
  pagesOf: (list: string) => number,
): Row[] {
  const active = new Map(tickets.filter(isActive).map((ticket) => [ticket.id, ticket]));
  const timesSeen = new Map<string, number>();
  // A ticket's key does not depend on its list, so it stays selected when it moves. The count keeps keys unique.
  function keyOf(id: string): string {
    const count = (timesSeen.get(id) ?? 0) + 1;
    timesSeen.set(id, count);
    return `${folder}/card/${id}/${count}`;
  }
  const lists = board.lists.map(({ id, name, role, cards }): Row => {
    const shown = cards.slice(0, pagesOf(id) * pageSize).map((boardTicket): Row => {
      const ticket = active.get(boardTicket.id);
      const tags = [
        'openCard',
        'moveToList',
        !board.isUnordered && 'moveToTop',
        role === 'todo' && !ticket && 'startCard',
      ];
      return {
        ...boardTicketRow(boardTicket, ticket),
        key: keyOf(boardTicket.id),
        target: { folder, id: boardTicket.id },
        tags: tags.filter((tag) => tag !== false),
      };
    });
    const hidden = cards.length - shown.length;
    const showMoreRow: Row = {
      key: `${folder}/more/${id}`,
      target: { folder },
      label: `Show ${Math.min(hidden, pageSize)} more`,
      description: `${hidden} not shown`,
      icon: ['ellipsis'],
      onClick: 'showMoreCards',
      clickOptions: { list: id },
    };
    return {
      target: { folder },
      list: id,
      key: `${folder}/list/${id}`,
      label: name,
      description: String(cards.length),
      tooltip: [`${name}: ${plural(cards.length, 'ticket')}`],
      isCollapsed: role === 'done' || role === null,
      children: hidden > 0 ? [...shown, showMoreRow] : shown,
    };
  });
  const unreadable = board.unreadable.slice(0, pageSize).map(({ title, reason }, index): Row => ({
    key: `${folder}/unreadable/${index}`,
    label: title,
    description: 'unreadable',
    tooltip: [title, reason],
    icon: ['warning', 'editorWarning.foreground'],
  }));
  return [...lists, ...unreadable];
}

function boardTicketRow(
  boardTicket: BoardTicketView,
  activeTicket: TicketView | undefined,
): Omit<Row, 'key'> {
  const { rank, skipReason, type, labels } = boardTicket;
  const state = activeTicket ? stateText(activeTicket) : skipReason && 'skipped';
  const otherLabels = labels.filter((label) => label.toLowerCase() !== type);
  return {
    // The rank comes first, because a long title hides the description.
    label: `${rank && !activeTicket ? `${rank.place}. ` : ''}${idAndTitle(boardTicket)}`,
    description: [state, type, ...otherLabels].filter(Boolean).join(' · '),
    tooltip: [
      idAndTitle(boardTicket),
      `Type: ${type}`,
      labels.length > 0 && `Labels: ${labels.join(', ')}`,
      rank && `Rank ${rank.place}, with a score of ${rank.score}:`,
      ...Object.entries(rank?.parts ?? {})
        .filter(([, points]) => points !== 0)
        .map(([part, points]) => `    ${points > 0 ? '+' : ''}${points} for ${scorePartNames[part] ?? part}`),
      skipReason && `Skipped: ${inEditorWords(skipReason)}`,
    ],
    icon: activeTicket
      ? ticketIcon(activeTicket)
      : skipReason
        ? ['circle-slash', 'disabledForeground']
        : [typeIcons[type]],
    // Opening a browser at each click would make tickets hard to select.
    onClick: activeTicket ? 'status' : boardTicket.url.startsWith('file:') ? 'openCard' : undefined,
  };
}

export function boardNotes(board: Result<BoardView> | undefined): string[] {
  if (!board) return ['Reading the board…'];
  if (failed(board)) return [problemText(board)];
  const isEmpty = board.lists.every(({ cards }) => cards.length === 0) && board.unreadable.length === 0;
  const howToAdd = board.url.startsWith('file:')
    ? ' A ticket is a Markdown file, such as tickets/1-fix-the-total.md.'
    : '';
  const notes = [
    board.isStale &&
      `${board.problem?.kind === 'network' ? 'Offline' : 'Stale'}: this is the board as it was at ${timeText(board.readAt)}.`,
    board.problem ? problemText(board.problem) : isEmpty && `The board is empty.${howToAdd}`,
  ];
  return notes.filter((note) => note !== false);
}

/** The view is narrow, so of several possible fixes it names only the easiest. */
function problemText(problem: Failure): string {
  return failureText(hasTag(problem, 'needs-set-up') ? { ...problem, fix: 'Run "tflo: Set Up".' } : problem);
}
