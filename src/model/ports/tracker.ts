import type { Result } from '../failure.ts';
import type { EnsureLabelsOptions, LabelSpec } from '../labels.ts';
import type {
  Attachment,
  Board,
  BoardList,
  Person,
  Provenance,
  SubTicket,
  Ticket,
  TicketSummary,
} from '../ticket.ts';

/**
 * The service that holds the tickets. Every write reads the current state first, so crash recovery can safely
 * repeat it. `key` is a ticket's `key`. A ticket that no longer exists gives a `missing` failure.
 */
export interface Tracker {
  board(): Promise<Result<Board>>;
  ticket(key: string): Promise<Result<Ticket>>;
  move(key: string, list: BoardList): Promise<Result>;
  /** Sets the ticket's `position`. A board that `isUnordered` gives a `refused` failure. */
  reorder(key: string, position: number): Promise<Result>;
  /** Adds `person` to the ticket's assignees or removes them. Other assignees stay. */
  assign(key: string, person: Person, assigned: boolean): Promise<Result>;
  /**
   * Adds a comment, or rewrites tflo's comment that has the same `marker`, a hidden key of lowercase letters,
   * digits and hyphens. `text` is Markdown that may quote anything. The tracker keeps it from notifying people
   * or imitating another comment, and cuts it to the service's limit.
   */
  comment(key: string, marker: string, text: string): Promise<Result>;
  /** Attaches a web address, if the tracker has attachments. */
  link(key: string, url: string, title: string): Promise<Result>;
  /** Ticks the criteria that have these exact texts, and ignores any that no longer exist. */
  tick(key: string, criteria: readonly string[]): Promise<Result>;
  /** Stops reading a file at `maxBytes`, and then gives a `refused` failure. */
  download(key: string, attachment: Attachment, maxBytes: number): Promise<Result<Uint8Array>>;
  /** Finds out who wrote and who labelled a ticket from the latest `board()`. */
  provenance(ticket: TicketSummary): Promise<Result<Provenance>>;
  /** Adds the label, creating it if necessary, or removes it. Case does not matter. */
  label(key: string, name: string, isOn: boolean): Promise<Result>;
  /** Creates the missing labels, including any that stand for lists, and returns their names. */
  ensureLabels(labels: readonly LabelSpec[], options?: EnsureLabelsOptions): Promise<Result<string[]>>;
  /** Creates a sub-ticket without labels in the list for new work. It appears in its parent's `blockedBy`. */
  addPart(parentKey: string, part: SubTicket): Promise<Result<Pick<TicketSummary, 'id' | 'key' | 'url'>>>;
}
