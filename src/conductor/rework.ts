// `tflo rework` has the agent follow up on a delivered change: on a person's note, and on the review comments and CI
// failures of its pull request, if it has one.
import { updateOutdatedProofWarning } from '../effects/pull-request/outdated-proof.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Pulls } from '../model/ports/pulls.ts';
import type { JournalReader } from '../model/ports/store.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import { findDeliveredBranch, findPublishedPull } from '../model/published.ts';
import { deliveredBranchOf, isActive } from '../model/run.ts';
import type { RunSpec } from '../model/state.ts';
import { ticketIdPattern } from '../model/ticket.ts';
import type { RunView } from '../model/views.ts';
import { readCheckedJournals } from '../runtime/before-command.ts';
import { lastEntryOf, recentJournals } from '../store/journal-index.ts';
import { catchDiskErrors } from '../support/files.ts';
import { newRandomId } from '../support/process-tags.ts';
import { oneLine } from '../support/text.ts';
import { asTicketId } from '../triage/pick.ts';
import { journalReader } from './access.ts';
import { keyOf } from './decide/ledger.ts';
import { readLedger, type ConductorContext } from './ledger-store.ts';
import { parseNotes, type Notes } from './notes.ts';
import { findOpeningRun } from './read/pulls.ts';
import { runRound } from './rounds/run.ts';

/** Without an id, it reworks the only ticket that could be meant. */
export const rework = catchDiskErrors(
  async (project: Project, input: Notes & { id?: string }): Promise<Result<RunView>> => {
    const notes = parseNotes(input);
    if (failed(notes)) return notes;
    const services = await adaptersFor(project).services();
    if (failed(services)) return services;
    const context = { project, services };
    const [journals, read, ledger] = await Promise.all([
      readCheckedJournals(project),
      journalReader(project, services),
      readLedger(context),
    ]);
    if (failed(journals)) return journals;
    if (failed(read)) return read;
    if (failed(ledger)) return ledger;
    const hasNotes = notes.length > 0;
    const id =
      input.id === undefined ? await findOnlyCandidate(context, read, hasNotes) : asTicketId(input.id);
    if (failed(id)) return id;
    if (id === undefined)
      return hasNotes
        ? failure(
            'usage',
            'No ticket has an open pull request or a proven branch.',
            'For work that is still running, use `tflo tell`.',
          )
        : { kind: 'nothing', message: 'No ticket has an open pull request.', skipped: [] };

    const journal = ticketIdPattern.test(id) ? await read(id) : { entries: [], isOwned: false };
    if (failed(journal)) return journal;
    const last = journal.entries.at(-1)?.state;
    if (hasNotes && last && isActive(last) && !last.outcome)
      return failure(
        'usage',
        `Ticket ${id} is still being worked on.`,
        `Send its agent your note with \`tflo tell "…" ${id}\`.`,
      );
    const pullNumber = findPublishedPull(journal.entries)?.pull.number;
    if (pullNumber === undefined && !findDeliveredBranch(journal.entries))
      return failure(
        'usage',
        `tflo has opened no pull request for a ticket "${oneLine(id, 60)}".`,
        "Give the ticket's number, not the pull request's.",
      );
    const { trial: failedTrialMerge } = ledger.items[keyOf({ kind: 'pull', id: String(pullNumber) })] ?? {};
    const updateUnprovenWarning = async () => {
      // A process that owns the ticket may be writing the description itself.
      if (pullNumber === undefined || journal.isOwned) return;
      const pulls = await findPulls(context);
      const problem = failed(pulls) ? pulls : pulls && (await updateOutdatedProofWarning(pulls, pullNumber));
      if (problem) notify(project.host, `${problem.cause} ${problem.fix}`);
    };
    await updateUnprovenWarning();
    const end = await runRound(context, id, {
      kind: 'rework',
      marker: newRandomId(),
      trial: failedTrialMerge,
      notes,
    });
    // Someone may have pushed while the round ran.
    if (!failed(end) && !('why' in end)) await updateUnprovenWarning();
    if (failed(end) || !('why' in end)) return end;
    if (hasNotes)
      return failure(
        'refused',
        `Ticket ${id} cannot be reworked. ${end.why}`,
        'Ask for the change with a new ticket, or with `tflo flow`.',
      );
    return end.blockingLabel
      ? failure(
          'refused',
          `Ticket ${id} cannot be reworked. ${end.why}`,
          `Push to its branch by hand, or say what to change with \`tflo rework --note "…" ${id}\`.`,
        )
      : { kind: 'nothing', message: end.why, skipped: [] };
  },
);

async function findPulls({ services }: ConductorContext): Promise<Result<Pulls | undefined>> {
  const forge = await services.forge();
  return failed(forge) ? forge : forge.pulls;
}

/** A branch that has no pull request counts only if there is a note for it, or no forge. */
async function findOnlyCandidate(
  context: ConductorContext,
  read: JournalReader,
  hasNotes: boolean,
): Promise<Result<string | undefined>> {
  const pulls = await findPulls(context);
  const open = failed(pulls) ? pulls : ((await pulls?.list()) ?? []);
  if (failed(open)) return open;
  const found = await Promise.all(open.map((pull) => findOpeningRun(read, pull)));
  const runs = [
    ...found.flatMap((each) => (each && !failed(each) ? each.state.work : [])),
    ...(hasNotes || !pulls ? await findUnmergedBranches(context) : []),
  ];
  if (runs.length <= 1) return runs[0]?.id;
  const listed = runs.map(({ id, title }) => `  ${id}  ${oneLine(title, 70)}`).join('\n');
  return failure(
    'usage',
    `Several tickets have an open pull request${hasNotes || !pulls ? ' or a proven branch' : ''}:\n${listed}`,
    "Put the ticket's id at the end of the command.",
  );
}

async function findUnmergedBranches({
  project,
  services: { repository },
}: ConductorContext): Promise<RunSpec[]> {
  const runs: RunSpec[] = [];
  for (const entries of (await recentJournals(project.layout)).readable) {
    const { work } = lastEntryOf(entries).state;
    const head = findDeliveredBranch(entries) && (await repository.branchHead(deliveredBranchOf(work)));
    const mergedInto =
      head === undefined ? undefined : await repository.branchesContaining([head], [work.base]);
    if (mergedInto && !failed(mergedInto) && mergedInto.length === 0) runs.push(work);
  }
  return runs;
}
