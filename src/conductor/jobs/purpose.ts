// What a pull request's reviewer holds it to.
import { storedTicket } from '../../effects/ticket/read.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Pull, Pulls } from '../../model/ports/pulls.ts';
import type { State } from '../../model/state.ts';
import { bareTicket, type Ticket } from '../../model/ticket.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { withoutLaterTicks } from '../../triage/criteria.ts';
import { isReworded, seenOf } from '../../triage/drift.ts';
import { journalReader } from '../access.ts';
import type { Stage } from '../ledger-store.ts';
import { publishedAs } from '../read/pulls.ts';

const withheld = {
  title: 'opened by an outsider',
  description: 'Its words are withheld. Judge the change by its diff.',
};

export async function purposeOf(
  { project, services }: Stage,
  pulls: Pulls,
  pull: Pull,
): Promise<Result<Ticket>> {
  const journal = await journalReader(project, services);
  const published = failed(journal) ? journal : await publishedAs(journal, pull);
  if (failed(published)) return published;
  const card = published && (await cardAsBuilt({ project, services }, published.state));
  // Anyone can open a pull request between two of a public repository's branches, and edit its words later.
  const isTrusted = published !== undefined || (await pulls.isByWriter(pull));
  if (failed(isTrusted)) return isTrusted;
  const words = isTrusted ? { title: pull.title, description: pull.body } : withheld;
  return card ? { ...card, attachments: [] } : bareTicket({ id: String(pull.number), ...words });
}

/** Undefined if it has been edited since, perhaps by an outsider. */
async function cardAsBuilt(
  { project, services }: Stage,
  { work: { id, card }, cardSeen }: State,
): Promise<Ticket | undefined> {
  if (!card || !cardSeen) return undefined;
  const tracker = await services.tracker(card.source);
  const ticket = failed(tracker) ? tracker : await tracker.ticket(card.key);
  if (failed(ticket) || isReworded(cardSeen, seenOf(ticket, card.me))) return undefined;
  return withoutLaterTicks(ticket, await storedTicket({ artifacts: artifactsIn(project.layout.ticket(id)) }));
}
