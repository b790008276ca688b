// Finds the ticket that a user names.
import { trackerProviders } from '../integrations/providers.ts';
import { failure, type Result } from '../model/failure.ts';
import type { Board, TicketSummary } from '../model/ticket.ts';
import { oneLine } from '../support/text.ts';
import { whyUnworkable } from './eligibility.ts';

/** Normalises a typed id, so that `#007` and `7` name the same ticket. */
export function asTicketId(text: string): string {
  return text.trim().replace(/^#?0*(?=\d+$)/, '');
}

/** Finds the ticket that `--pick` names: by its id, a short link, a file name or a URL. */
export function pickTicket(board: Board, pick: string): Result<TicketSummary> {
  const wanted = pick.trim();
  const id = asTicketId(wanted);
  const aliasFromUrl = trackerProviders()
    .map(({ tracker }) => tracker.aliasInUrl?.(wanted))
    .find(Boolean);
  const alias = aliasFromUrl ?? (/^https?:/.test(wanted) ? wanted : (wanted.split(/[\\/]/).at(-1) ?? wanted));
  const urlWithoutQuery = wanted.replace(/\/?(?:[?#].*)?$/s, '').toLowerCase();
  const ticket =
    board.cards.find((each) => each.id.toLowerCase() === id.toLowerCase()) ??
    board.cards.find(({ key, url, aliases }) => key === alias || url === wanted || aliases.includes(alias)) ??
    board.cards.find(({ url }) => url.toLowerCase() === urlWithoutQuery);

  const reason = ticket && whyUnworkable(ticket, board);
  const pickAnother = 'Pick another; `tflo dry-run` lists them.';
  if (reason) return failure('usage', `Ticket ${ticket.id} cannot be picked: ${reason}.`, pickAnother);
  if (ticket) return ticket;
  const unreadable = board.unreadable.find((each) => each.id === id);
  if (unreadable)
    return failure(
      'settings',
      `Ticket ${id} cannot be read. ${unreadable.reason}`,
      'Fix it, then pick it again.',
    );
  return failure(
    'usage',
    `The board "${board.name}" has no open ticket "${oneLine(wanted)}".`,
    '`tflo dry-run` lists the waiting tickets.',
  );
}
