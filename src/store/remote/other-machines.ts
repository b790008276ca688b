// What the other machines' journals say, for anything that only reads.
import type { Entry } from '../../model/entry.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { Elsewhere } from '../../runtime/ranked-board.ts';
import { readJournal } from '../journal.ts';
import { ticketClaim } from './claims.ts';
import { lastExchange } from './last-sync.ts';
import { localEntry } from './portable.ts';
import { isForgotten } from './prune.ts';
import { rivalFor, type Look, type Place } from './remote-state.ts';
import { hasLine, headOf, readAbouts, readTravelled } from './ticket-bundle.ts';

/** Only the tickets that another machine has, or knows more of than this one. */
export async function newsOf(
  project: Project,
  { repository }: Place,
  seen: Look,
  ids: readonly string[],
): Promise<Result<Map<string, Elsewhere>>> {
  const abouts = await readAbouts(repository, seen.refs, seen.heads, ids);
  if (failed(abouts)) return abouts;
  const news = new Map<string, Elsewhere>();
  for (const id of ids) {
    const about = abouts.get(id);
    const holder = rivalFor(seen, ticketClaim(id))?.owner;
    const journal = about && (await readJournal(project.layout.journal(id)));
    if (failed(about)) news.set(id, { holder, state: about });
    else if (about && journal && !failed(journal) && !hasLine(journal.entries, about.last))
      news.set(id, { holder, state: localEntry(project, about.last).state });
    else if (holder !== undefined) news.set(id, { holder });
  }
  return news;
}

/** No entries if there is no journal anywhere. */
export async function newestJournal(
  project: Project,
  { refs, heads }: Look,
  id: string,
): Promise<Result<Entry[]>> {
  const journal = await readJournal(project.layout.journal(id));
  if (failed(journal)) return journal;
  if (await isForgotten(project.layout, heads, id)) return [];
  const { entries } = journal;
  const isKnown =
    entries.length > 0 && (await lastExchange(project.layout, id))?.commit === headOf(heads, id);
  const travelled = isKnown ? undefined : await readTravelled(refs, heads, id);
  if (failed(travelled)) return travelled;
  return !travelled || hasLine(entries, travelled.about.last)
    ? entries
    : travelled.entries.map((entry) => localEntry(project, entry));
}
