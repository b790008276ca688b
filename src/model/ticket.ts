import { failure, type Failure } from './failure.ts';
import type { Applied } from './labels.ts';

export const ticketTypes = ['code', 'feature', 'bug', 'refactor', 'discovery', 'design', 'doc'] as const;
export type TicketType = (typeof ticketTypes)[number];

export interface Person {
  id: string;
  /** The name that people type: a Trello username, a GitHub login, a local `assignee`. */
  name: string;
  /** Other spellings that mean this person, such as a full name or an email address. */
  aliases?: string[];
}

export interface BoardList {
  id: string;
  name: string;
  archived: boolean;
}

/** A checkbox on a ticket. */
export interface Criterion {
  text: string;
  done: boolean;
  /** Set on a box that is never an acceptance criterion: the heading or checklist that it is under, if any. */
  otherList?: string;
}

/** Whether a change must meet this box. One that came ticked asks for nothing. */
export function isRequired({ done, otherList }: Criterion): boolean {
  return !done && otherList === undefined;
}

/** What a board shows of a ticket: enough to rank it. */
export interface Card {
  /** The number that people see. Digits only, with no leading zeros, so it is safe in a path. */
  id: string;
  /** The tracker's own permanent id, which every `Tracker` method takes. */
  key: string;
  /** Other things that `--pick` may be given, such as a Trello short link or a file name. */
  aliases: string[];
  title: string;
  /** A web address, or a `file:` address on the local board. */
  url: string;
  listId: string;
  /** Lower is nearer the top of the list. Only the order matters. */
  position: number;
  /** Names only. Labels that have none are left out. */
  labels: string[];
  assignees: Person[];
  /** Ids of the tickets that must be finished first. An open one in another repository is `owner/name#12`, and one that is no id is in quotes. */
  blockedBy: string[];
  /** A type that the ticket states outright. It beats every guess. */
  type?: TicketType;
  /** Set when the card is furniture, not work. */
  special?: 'template' | 'separator' | 'link';
  /** Where the tracker tells. */
  updatedAt?: string;
  /** An outsider wrote it, and no writer has put it in its list since they last edited it. */
  isUnvouched?: boolean;
}

/** From the top of a list, and the older of two that tie. */
export function byPosition(a: Pick<Card, 'id' | 'position'>, b: Pick<Card, 'id' | 'position'>): number {
  return a.position - b.position || Number(a.id) - Number(b.id);
}

export interface Comment {
  author: string;
  /** Empty where the tracker does not know. */
  at: string;
  /** Without the marker. */
  text: string;
  /** Set on tflo's own comments: the marker that `Tracker.comment` was given. */
  marker?: string;
}

/** Of tflo's own comments, only this one is shown to the agents. */
export const enrichmentMarker = 'enrichment';

export interface Attachment {
  id: string;
  name: string;
  url: string;
  /** False for a mere link, which is never fetched. */
  isFile: boolean;
  bytes?: number;
}

export interface Ticket extends Card {
  /** Archived or closed. */
  closed: boolean;
  description: string;
  /** Every checkbox, in the ticket's order. `isRequired` tells which are acceptance criteria. */
  criteria: Criterion[];
  /** Oldest first. */
  comments: Comment[];
  attachments: Attachment[];
}

/** For work that has words, but no card. */
export function bareTicket(words: Pick<Ticket, 'id' | 'title' | 'description'>): Ticket {
  const none = {
    aliases: [],
    labels: [],
    assignees: [],
    blockedBy: [],
    criteria: [],
    comments: [],
    attachments: [],
  };
  return { ...none, ...words, key: words.id, url: '', listId: '', position: 0, closed: false };
}

/** A ticket that could not be read. It never hides the others. */
export interface UnreadableCard {
  id: string;
  title: string;
  /** The cause and the fix. */
  reason: string;
}

/** Who stands behind a card. Where only writers can make or change one, all of it is theirs. */
export interface Provenance {
  isByWriter: boolean;
  /** When someone who is no writer last changed the title or the description, by the tracker's clock. */
  editedAt?: string;
  /** `wordsOf` the card, read no later than `editedAt` was. Only an outsider's card needs it. */
  words?: string;
  /** One for each of `Card.labels`. */
  applied: Applied[];
}

/** A card that is part of another. */
export interface Part {
  /** Lowercase letters, digits and hyphens. A card with this marker is made only once. */
  marker: string;
  title: string;
  /** Markdown in which nothing pings or closes anything. */
  description: string;
  criteria: string[];
  blockedBy: Pick<Card, 'id' | 'key'>[];
}

/** What an outsider can change of a ticket. */
export function wordsOf({
  title,
  description,
  criteria,
}: Pick<Ticket, 'title' | 'description' | 'criteria'>): string {
  return JSON.stringify([title, description, criteria.map(({ text }) => text)]);
}

/** The id of the list for GitHub issues that have no list's label. */
export const inboxId = 'inbox';

/** The `Board.source` of the Markdown files in tickets/. */
export const localSource = 'local';

export interface Board {
  /** Tells this board from any other, such as `trello:5e93…`, however the settings spell it. */
  source: string;
  name: string;
  url: string;
  /** Whoever tflo acts as. */
  me: Person;
  /** Left to right, archived ones included. */
  lists: BoardList[];
  /** Open cards, in no particular order. */
  cards: Card[];
  unreadable: UnreadableCard[];
  /** Nobody can change the order of its cards. */
  isUnordered?: boolean;
}

export function noOrder(): Failure {
  return failure(
    'refused',
    'GitHub Issues has no order to change: the oldest issue in a list comes first.',
    'Start the one that you want, or give it a priority label and set "triage.weights.priority" in tflo.json.',
  );
}

/** An id names a folder, so it holds nothing that could lead out of one. */
export const ticketId = /^\w[\w-]*$/;

/** Whether such a ticket delivers a document, and no code. */
export function isDocumentType(type: TicketType): boolean {
  return ['discovery', 'design', 'doc'].includes(type);
}
