// `tflo tell` puts a message into a ticket's journal, from where the process that runs the ticket passes it on.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry } from '../../model/entry.ts';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { adaptersFor, storeFor, type Project } from '../../model/project.ts';
import { findDeliveredBranch, findPublishedPull } from '../../model/published.ts';
import { checkNoteLength } from '../../model/text-limits.ts';
import type { TicketView } from '../../model/views.ts';
import { chooseToChange } from '../../runtime/choose-ticket.ts';
import { readTicketJournal, viewOf } from '../../runtime/journals.ts';
import { runSession } from '../../runtime/session.ts';
import { lastEntryOf, recentJournals } from '../../store/journal-index.ts';
import { leaveRequest } from '../../store/requests.ts';
import { withoutCredentials } from '../../support/credentials/scan.ts';
import { diskFailure } from '../../support/files.ts';
import { newRandomId } from '../../support/process-tags.ts';
import { unreadMessages } from '../../triage/comments.ts';

export interface Told {
  ticket: TicketView;
  /** Says when the agent gets the message. */
  message: string;
}

/** Every journal entry repeats all of a ticket's messages. */
const maxMessages = 50;
/** Another machine looks for requests every 30 seconds. */
const timeoutMs = 90_000;
const firstPollMs = 100;
const maxPollMs = 2000;

export async function tell(project: Project, input: { text: string; id?: string }): Promise<Result<Told>> {
  const text = input.text.trim();
  if (text === '')
    return failure(
      'usage',
      'The message is empty.',
      'Say it in quotes, as in `tflo tell "Keep the old option"`.',
    );
  const entries =
    checkNoteLength('message', text) ??
    (await chooseToChange(project, adaptersFor(project).services, input.id)) ??
    (await recentJournals(project.layout)).readable[0];
  if (!entries) return failure('usage', 'No ticket is active.', 'Claim one with `tflo start`.');
  if (failed(entries)) return entries;
  const { work, outcome, messages = [] } = lastEntryOf(entries).state;
  if (outcome) return endedFailure(entries, { isKept: false });
  if (work.kind === 'dispatch')
    return failure(
      'usage',
      `${work.id} is a job of the conductor, which takes no messages.`,
      'Comment on its issue or pull request instead.',
    );
  if (messages.length >= maxMessages)
    return failure(
      'usage',
      `Ticket ${work.id} has had ${maxMessages} messages, which is the limit.`,
      `Finish it by hand, after \`tflo take-over ${work.id}\`.`,
    );

  const journalled = await journalMessage(project, entries, text).catch(diskFailure);
  if (failed(journalled)) return journalled;
  const { state } = lastEntryOf(journalled);
  if (state.outcome && unreadMessages(state).length > 0) return endedFailure(journalled, { isKept: true });
  const ticket = await viewOf(project, journalled);
  return { ticket, message: describeDelivery(ticket) };
}

/** Leaves a request, and waits until the journal has it. If no process runs the ticket, this one writes the entry. */
async function journalMessage(project: Project, entries: Entry[], text: string): Promise<Result<Entry[]>> {
  const { work } = lastEntryOf(entries).state;
  const adapters = adaptersFor(project);
  const services = await adapters.services();
  if (failed(services)) return services;
  const id = newRandomId();
  await leaveRequest(project.layout, work, { type: 'tell', id, text: withoutCredentials(text) });
  const store = await storeFor(project);
  const stays = 'The message is kept, and reaches the agent when the ticket next runs.';
  for (
    let waitedMs = 0, pollMs = firstPollMs;
    ;
    waitedMs += pollMs, pollMs = Math.min(pollMs * 2, maxPollMs)
  ) {
    const session = await runSession(project, services, work.id, {
      begin: () => Promise.resolve(undefined),
      runsNoEffect: true,
    });
    if (failed(session) && session.kind !== 'busy') return { ...session, fix: `${session.fix} ${stays}` };
    const newest = await store.newestJournal(
      adapters.services,
      work.id,
      await readTicketJournal(project, work.id),
    );
    if (failed(newest) || newest.some(({ state }) => state.messages?.some((message) => message.id === id)))
      return newest;
    if (waitedMs >= timeoutMs || project.host.signal.aborted)
      return failure(
        'busy',
        `The process that has ticket ${work.id} has not taken the message yet. It may be suspended.`,
        stays,
      );
    await sleep(pollMs);
  }
}

function endedFailure(entries: Entry[], { isKept }: { isKept: boolean }): Failure {
  const { work, fate } = lastEntryOf(entries).state;
  const canFollowUp =
    !fate && (findPublishedPull(entries)?.isCurrent === true || findDeliveredBranch(entries) !== undefined);
  const followUp = isKept
    ? `The message is kept. Run \`tflo rework ${work.id}\` to have the agent act on it.`
    : `Ask for a follow-up with \`tflo rework --note "…" ${work.id}\`.`;
  const fix = canFollowUp ? followUp : 'Put it on a ticket, or ask for it with `tflo flow`.';
  return failure(
    'usage',
    `Ticket ${work.id} has ${isKept ? 'just ' : ''}ended, so no agent has read the message.`,
    fix,
  );
}

function describeDelivery({ id, condition, phase, next }: TicketView): string {
  if (condition === 'ended') return `The agent of ticket ${id} has had the message.`;
  if (condition === 'running' && phase === 'implementing')
    return `The agent of ticket ${id} gets the message now.`;
  if (condition === 'running')
    return `The agent of ticket ${id} gets the message before the change is published.`;
  return `The message is in the journal of ticket ${id}, and the agent gets it when the work goes on. ${condition === 'waiting' ? '' : next}`.trim();
}
