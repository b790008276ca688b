// Ranks the waiting tickets, so that tflo can choose the next one, and says why it skips the others.
import { failed, type Result } from '../model/failure.ts';
import { findList, normalizeName, roleOfName } from '../model/lists.ts';
import type { Settings } from '../model/settings.ts';
import { byPosition, inboxId, type Board, type TicketSummary, type TicketType } from '../model/ticket.ts';
import { oneLine, plural } from '../support/text.ts';
import { isSamePerson, skipRules } from './eligibility.ts';
import { detectType } from './ticket-type.ts';

type ScoreParts = Settings['triage']['weights'];

interface Ranked {
  card: TicketSummary;
  type: TicketType;
  /** The sum of the parts. */
  score: number;
  parts: ScoreParts;
}

export interface Skipped {
  id: string;
  title: string;
  reason: string;
}

export interface Ranking {
  ranked: Ranked[];
  skipped: Skipped[];
}

const priorityLabel = /^(priority)?(high|highest|urgent|critical|p0|p1)(priority)?$|^priority$/;

/** Ranks the to-do list. `journalSkips` has, by ticket id, the reasons to skip one that come from its journal. */
export function rank(
  board: Board,
  { tracker, triage }: Pick<Settings, 'tracker' | 'triage'>,
  journalSkips: ReadonlyMap<string, string> = new Map(),
): Result<Ranking> {
  const todo = findList(board.lists, 'todo', tracker.lists);
  if (failed(todo)) return todo;
  // An open ticket in an archived list looks like waiting work, so it is reported as skipped.
  const shownLists = board.lists.filter(
    ({ id, name, archived }) => id === todo.id || (archived && roleOfName(name, tracker.lists) !== 'done'),
  );
  const waiting = board.cards
    .filter(({ listId }) => shownLists.some(({ id }) => id === listId))
    .sort(byPosition);

  const whySkipped = skipRules(board, tracker);
  const eligible: TicketSummary[] = [];
  const skipped: Skipped[] = [];
  for (const ticket of waiting) {
    const reason = journalSkips.get(ticket.id) ?? whySkipped(ticket);
    if (reason === undefined) eligible.push(ticket);
    else skipped.push({ id: ticket.id, title: ticket.title, reason });
  }
  const ranked = eligible.map((ticket, index) =>
    score(ticket, eligible.length - index, board, triage.weights),
  );
  return { ranked: ranked.sort((a, b) => b.score - a.score), skipped: [...skipped, ...board.unreadable] };
}

/** The hint to show when no ticket is waiting, but some issues only lack the to-do label. */
export function inboxHint(board: Board, { tracker }: Pick<Settings, 'tracker'>): string | undefined {
  const count = board.cards.filter(({ listId }) => listId === inboxId).length;
  const todo = findList(board.lists, 'todo', tracker.lists);
  if (count === 0 || failed(todo)) return undefined;
  return `The inbox has ${plural(count, 'issue')}. Give one the label "${oneLine(todo.name)}" for tflo to take it, or run \`tflo start --pick ID\`.`;
}

function score(ticket: TicketSummary, placeFromBottom: number, { me }: Board, weights: ScoreParts): Ranked {
  const type = detectType(ticket);
  const parts: ScoreParts = {
    position: rounded(placeFromBottom * weights.position),
    priority: ticket.labels.some((label) => priorityLabel.test(normalizeName(label))) ? weights.priority : 0,
    bug: type === 'bug' ? weights.bug : 0,
    unassigned: ticket.assignees.length === 0 ? weights.unassigned : 0,
    mine: ticket.assignees.some((person) => isSamePerson(person, me)) ? weights.mine : 0,
  };
  const total = rounded(Object.values(parts).reduce((sum, part) => sum + part, 0));
  return { card: ticket, type, score: total, parts };
}

/** Weights such as 0.1 add up to long fractions. */
const rounded = (points: number) => Number(points.toFixed(6));
