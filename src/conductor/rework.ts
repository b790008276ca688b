// `tflo rework` has the agent address the review comments and CI failures of a ticket's open pull request.
import { updateOutdatedProofWarning } from '../effects/pull-request/outdated-proof.ts';
import { requirePulls } from '../effects/ticket/subjects.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Pulls } from '../model/ports/pulls.ts';
import type { JournalReader } from '../model/ports/store.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import { findPublishedPull } from '../model/published.ts';
import { ticketIdPattern } from '../model/ticket.ts';
import type { RunView } from '../model/views.ts';
import { readCheckedJournals } from '../runtime/before-command.ts';
import { catchDiskErrors } from '../support/files.ts';
import { newRandomId } from '../support/process-tags.ts';
import { oneLine } from '../support/text.ts';
import { asTicketId } from '../triage/pick.ts';
import { journalReader } from './access.ts';
import { keyOf } from './decide/ledger.ts';
import { readLedger } from './ledger-store.ts';
import { findOpeningRun } from './read/pulls.ts';
import { runRound } from './rounds/run.ts';

/** Without an id, it reworks the only ticket that has an open pull request. */
export const rework = catchDiskErrors(async (project: Project, given?: string): Promise<Result<RunView>> => {
  const services = await adaptersFor(project).services();
  if (failed(services)) return services;
  const context = { project, services };
  const [journals, pulls, read, ledger] = await Promise.all([
    readCheckedJournals(project),
    requirePulls(services),
    journalReader(project, services),
    readLedger(context),
  ]);
  if (failed(journals)) return journals;
  if (failed(pulls)) return pulls;
  if (failed(read)) return read;
  if (failed(ledger)) return ledger;
  const id = given === undefined ? await findOnlyOpenTicket(pulls, read) : asTicketId(given);
  if (failed(id)) return id;
  if (id === undefined)
    return { kind: 'nothing', message: 'No ticket has an open pull request.', skipped: [] };

  const journal = ticketIdPattern.test(id) ? await read(id) : { entries: [], isOwned: false };
  if (failed(journal)) return journal;
  const pullNumber = findPublishedPull(journal.entries)?.pull.number;
  if (pullNumber === undefined)
    return failure(
      'usage',
      `tflo has opened no pull request for a ticket "${oneLine(id, 60)}".`,
      "Give the ticket's number, not the pull request's.",
    );
  const { trial: failedTrialMerge } = ledger.items[keyOf({ kind: 'pull', id: String(pullNumber) })] ?? {};
  const updateUnprovenWarning = async () => {
    // A process that owns the ticket may be writing the description itself.
    const problem = journal.isOwned ? undefined : await updateOutdatedProofWarning(pulls, pullNumber);
    if (problem) notify(project.host, `${problem.cause} ${problem.fix}`);
  };
  await updateUnprovenWarning();
  const end = await runRound(context, id, { kind: 'rework', marker: newRandomId(), trial: failedTrialMerge });
  // Someone may have pushed while the round ran.
  if (!failed(end) && !('why' in end)) await updateUnprovenWarning();
  if (failed(end) || !('why' in end)) return end;
  return end.blockingLabel
    ? failure('refused', `Ticket ${id} cannot be reworked. ${end.why}`, 'Push to its branch by hand.')
    : { kind: 'nothing', message: end.why, skipped: [] };
});

async function findOnlyOpenTicket(pulls: Pulls, read: JournalReader): Promise<Result<string | undefined>> {
  const open = await pulls.list();
  if (failed(open)) return open;
  const found = await Promise.all(open.map((pull) => findOpeningRun(read, pull)));
  const runs = found.flatMap((each) => (each && !failed(each) ? each.state.work : []));
  if (runs.length <= 1) return runs[0]?.id;
  const listed = runs.map(({ id, title }) => `  ${id}  ${oneLine(title, 70)}`).join('\n');
  return failure(
    'usage',
    `Several tickets have an open pull request:\n${listed}`,
    "Put the ticket's id at the end of the command.",
  );
}
