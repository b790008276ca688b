// Tickets and boards, in the same form for every tracker.
import { failure, type Failure } from './failure.ts';
import type { LabelApplication } from './labels.ts';

/** `code` is the default, for a change to code that is not known to be a bug, a feature or a refactor. */
export const ticketTypes = ['code', 'feature', 'bug', 'refactor', 'discovery', 'design', 'doc'] as const;
export type TicketType = (typeof ticketTypes)[number];

export interface Person {
  id: string;
  /** The name that people type, such as a login or the `assignee` in a ticket file. */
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
  /** Set if the checkbox is not an acceptance criterion. It holds the name of its heading or checklist, if any. */
  otherList?: string;
}

/** Whether a change must meet this criterion. One that is already ticked asks for nothing. */
export function isRequired({ done, otherList }: Criterion): boolean {
  return !done && otherList === undefined;
}

/** A ticket as the board lists it, with enough detail to rank it. */
export interface TicketSummary {
  /** The id that people see, such as `42` or `ENG-12`. Only its provider knows its form. It matches `ticketId`. */
  id: string;
  /** The tracker's own permanent id, which every `Tracker` method takes. */
  key: string;
  /** Other names that `--pick` accepts, such as a short link or a file name. */
  aliases: string[];
  title: string;
  /** A web address, or a `file:` address on the local board. */
  url: string;
  listId: string;
  /** Lower is nearer the top of the list. Only the order matters. */
  position: number;
  /** The labels' names. A label without a name is left out. */
  labels: string[];
  assignees: Person[];
  /**
   * The ids of the tickets that must be finished first. An open ticket in another repository is written
   * `owner/name#12`, and text that is not an id is put in quotes.
   */
  blockedBy: string[];
  /** A type that the ticket states explicitly. It overrides the type that tflo would infer. */
  type?: TicketType;
  /** Set if the entry only organises the board, and is not work. */
  special?: 'template' | 'separator' | 'link';
  /** Absent if the tracker does not record it. */
  updatedAt?: string;
  /** Set if an outsider wrote the ticket, and no collaborator has moved it to its list since their last edit. */
  isUnvouched?: boolean;
}

/** Sorts from the top of a list. Of two tickets that tie, the older comes first. */
export function byPosition<T extends Pick<TicketSummary, 'id' | 'position'>>(a: T, b: T): number {
  return a.position - b.position || ticketNumber(a.id) - ticketNumber(b.id);
}

/** Returns the number that ends an id, or 0. It only tells which of two tickets is newer, and identifies none. */
export function ticketNumber(id: string): number {
  return Number(/\d+$/.exec(id)?.[0] ?? 0);
}

export interface Comment {
  author: string;
  /** Empty if the tracker does not record the time. */
  at: string;
  /** The text without tflo's hidden key. */
  text: string;
  /** Set on tflo's own comments: the hidden key by which `Tracker.comment` finds the comment again. */
  marker?: string;
}

/** The key of the comment in which the enricher role adds criteria and the relevant code. Agents see no other comment of tflo's. */
export const enrichmentMarker = 'enrichment';

export interface Attachment {
  id: string;
  name: string;
  url: string;
  /** False for a link, which is never fetched. */
  isFile: boolean;
  bytes?: number;
}

export interface Ticket extends TicketSummary {
  /** Whether the ticket is archived or closed. */
  closed: boolean;
  description: string;
  /** Every checkbox, in the ticket's order. `isRequired` tells which are acceptance criteria. */
  criteria: Criterion[];
  /** Oldest first. */
  comments: Comment[];
  attachments: Attachment[];
}

/** Makes a ticket for work that is on no board, such as a flow or a skill. */
export function bareTicket(fields: Pick<Ticket, 'id' | 'title' | 'description'>): Ticket {
  const links = { aliases: [], labels: [], assignees: [], blockedBy: [] };
  const content = { criteria: [], comments: [], attachments: [] };
  return { ...links, ...content, ...fields, key: fields.id, url: '', listId: '', position: 0, closed: false };
}

/** A ticket that could not be read. It is reported, and the rest of the board still works. */
export interface UnreadableTicket {
  id: string;
  title: string;
  /** The cause and the fix. */
  reason: string;
}

/** Says who wrote and labelled a ticket. If only collaborators can edit the board, everything counts as theirs. */
export interface Provenance {
  isByCollaborator: boolean;
  /** When an outsider last changed the title or the description, by the tracker's clock. */
  editedAt?: string;
  /** The ticket's `editableText`, read no later than `editedAt`. Only an outsider's ticket needs it. */
  words?: string;
  /** One entry for each of the ticket's labels. */
  applied: LabelApplication[];
}

/** A sub-ticket that the planner asks for. */
export interface SubTicket {
  /** Lowercase letters, digits and hyphens. Only one ticket is ever created for a marker. */
  marker: string;
  title: string;
  /** Markdown that notifies nobody and closes nothing. */
  description: string;
  criteria: string[];
  blockedBy: Pick<TicketSummary, 'id' | 'key'>[];
}

/** Returns the parts of a ticket that an outsider can edit, as one string to compare. */
export function editableText(ticket: Pick<Ticket, 'title' | 'description' | 'criteria'>): string {
  return JSON.stringify([ticket.title, ticket.description, ticket.criteria.map(({ text }) => text)]);
}

/** The id of the list that holds issues without a list's label, on trackers whose lists are labels. */
export const inboxId = 'inbox';

/** The `Board.source` of the Markdown files in tickets/. */
export const localSource = 'local';

export interface Board {
  /** Identifies the board as `KIND:ID`, however the settings spell it. */
  source: string;
  name: string;
  url: string;
  /** The account that tflo uses. */
  me: Person;
  /** Left to right, archived ones included. */
  lists: BoardList[];
  /** The open tickets, in no particular order. */
  cards: TicketSummary[];
  unreadable: UnreadableTicket[];
  /** Set if the tracker cannot reorder tickets. */
  isUnordered?: boolean;
}

/** What `tflo import` reads from a tracker's export. */
export interface ExportedBoard {
  id: string;
  name: string;
  /** In board order. `list` is the list's name. `id` is empty if the ticket has no number of its own. */
  tickets: (Ticket & { list: string })[];
  skipped: UnreadableTicket[];
}

/** The failure for reordering a board that `isUnordered`. */
export function cannotReorder(): Failure {
  return failure(
    'refused',
    'GitHub Issues has no order to change: the oldest issue in a list comes first.',
    'Start the one that you want, or give it a priority label and set "triage.weights.priority" in tflo.json.',
  );
}

/** What every provider's ids must match. An id is used as a folder name, so it cannot hold dots or slashes. */
export const ticketIdPattern = /^\w[\w-]*$/;

/** Whether a ticket of this type delivers a document instead of code. */
export function isDocumentType(type: TicketType): boolean {
  return ['discovery', 'design', 'doc'].includes(type);
}

/** What `{conventional}` stands for in the patterns of the `titles` setting. */
export const conventionalTypes: Record<TicketType, string> = {
  bug: 'fix',
  feature: 'feat',
  refactor: 'refactor',
  discovery: 'docs',
  design: 'docs',
  doc: 'docs',
  code: 'chore',
};
