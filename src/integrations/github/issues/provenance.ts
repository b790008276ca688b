// Who stands behind an issue.
import { failed, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import { wordsOf, type Provenance } from '../../../model/ticket.ts';
import { appliedOf, applicationOf, readEvents, type IssueEvent } from '../api/events.ts';
import { splitMarker } from '../api/marked-text.ts';
import { isBot, type User } from '../api/people.ts';
import type { Repository } from '../api/repository.ts';
import { readBodyEdits } from './body-edits.ts';
import { readBody } from './body.ts';
import type { Issue } from './issues.ts';
import type { ListLabels } from './lists.ts';

/** Of bots' issues only tflo's count, as another bot may pass on what anybody typed. */
async function isWriters({ people }: Repository, { user, body }: Issue): Promise<Result<boolean>> {
  if (!isBot(user)) return people.isWriter(user);
  return splitMarker(body ?? '').marker !== undefined && people.mayBeTflo(user);
}

export async function provenanceOf(
  repository: Repository,
  issue: Issue,
  labels: readonly string[],
): Promise<Result<Provenance>> {
  const isByWriter = await isWriters(repository, issue);
  if (failed(isByWriter)) return isByWriter;
  const events = isByWriter && labels.length === 0 ? [] : await readEvents(repository, issue.number);
  if (failed(events)) return events;
  const applied = await appliedOf(repository, events, labels);
  if (failed(applied)) return applied;
  if (isByWriter) return { isByWriter, applied };
  const editedAt = await lastOutsidersEdit(repository, issue, events);
  if (failed(editedAt)) return editedAt;
  const words = wordsOf({ title: issue.title, ...readBody(issue.body) });
  return { isByWriter, ...(editedAt !== undefined && { editedAt }), words, applied };
}

/** For an issue in the to-do list. A template lets an outsider put it there. */
export async function isUnvouched(
  repository: Repository,
  issue: Issue,
  lists: ListLabels,
): Promise<Result<boolean>> {
  const isByWriter = await isWriters(repository, issue);
  if (isByWriter !== false) return failed(isByWriter) && isByWriter;
  const events = await readEvents(repository, issue.number);
  if (failed(events)) return events;
  const vouching = vouchingIn(events, lists);
  const counts = await repository.people.isWriter(vouching?.actor);
  if (failed(counts)) return counts;
  if (!vouching || !counts) return true;
  const editedAt = await lastOutsidersEdit(repository, issue, events);
  if (failed(editedAt)) return editedAt;
  return editedAt !== undefined && Date.parse(editedAt) >= Date.parse(vouching.created_at);
}

/**
 * When tflo gives an issue back, perhaps with a writer's token, it adds the to-do label while the doing
 * label is still there. That vouches for nothing: the application before it is the one that counts.
 */
function vouchingIn(events: readonly IssueEvent[], { todo, doing }: ListLabels): IssueEvent | undefined {
  if (!applicationOf(events, todo)) return undefined;
  let vouching: IssueEvent | undefined;
  let isTaken = false;
  for (const each of events) {
    const name = each.label?.name ?? '';
    if (isSameLabel(name, doing)) isTaken = each.event === 'labeled';
    else if (isSameLabel(name, todo) && each.event === 'labeled' && !isTaken) vouching = each;
  }
  return vouching;
}

async function lastOutsidersEdit(
  repository: Repository,
  issue: Issue,
  events: readonly IssueEvent[],
): Promise<Result<string | undefined>> {
  const bodyEdits = await readBodyEdits(repository, issue);
  if (failed(bodyEdits)) return bodyEdits;
  const renames = events
    .filter(({ event }) => event === 'renamed')
    .map(({ created_at: at, actor: by }) => ({ at, by }));
  const edits = [...renames, ...(bodyEdits ?? latestPossibleEdit(issue, events))];
  for (const { at, by } of edits.sort((a, b) => Date.parse(b.at) - Date.parse(a.at))) {
    // A bot can edit another's issue only with write access, and tflo's does when it ticks.
    const isTrusted = isBot(by) ? by?.login !== issue.user?.login : await repository.people.isWriter(by);
    if (isTrusted !== true) return failed(isTrusted) ? isTrusted : at;
  }
  return undefined;
}

/** Any update may have been an edit. If the last was a labelling, the edit came before it, or no label could count. */
function latestPossibleEdit(issue: Issue, events: readonly IssueEvent[]): { at: string; by: User }[] {
  const { updated_at: at } = issue;
  const isLabelling = events.some(({ event, created_at }) => event === 'labeled' && created_at === at);
  return [{ at: isLabelling ? new Date(Date.parse(at) - 1).toISOString() : at, by: null }];
}
