// `tflo diff` shows a ticket's change, also while the ticket runs, and also if another machine has it.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { adaptersFor, storeFor, type Project } from '../../model/project.ts';
import { deliveredBranchOf } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { ticketIdPattern } from '../../model/ticket.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { asTicketId } from '../../triage/pick.ts';
import { commitsGone, lastCommitId, readTicketChange, type Change } from './changes.ts';
import { log } from './status.ts';

export interface TicketDiff extends Change {
  id: string;
  patch: string;
}

/** Without an id, it uses the only active ticket, or else the latest. */
export async function diff(project: Project, typedId?: string): Promise<Result<TicketDiff>> {
  const id = typedId === undefined ? await findDefaultId(project) : asTicketId(typedId);
  if (failed(id)) return id;
  const git = await adaptersFor(project).git();
  if (failed(git)) return git;
  const { repository } = git;
  const change =
    (await readFromOtherMachine(project, repository, id)) ?? (await readTicketChange(project, id));
  if (failed(change)) return change;
  const patch = await repository.fullPatch(change.base, change.commit);
  return failed(patch) ? patch : { id, ...change, patch };
}

async function findDefaultId(project: Project): Promise<Result<string>> {
  const entries = await log(project);
  if (failed(entries)) return entries;
  return entries.length > 0
    ? lastEntryOf(entries).state.work.id
    : failure('usage', 'tflo has not worked on a ticket here yet.', 'Claim one with `tflo start`.');
}

/** Undefined if this machine's copy is the newest, or if the remote cannot be reached. */
async function readFromOtherMachine(
  project: Project,
  repository: Repository,
  id: string,
): Promise<Result<Change | undefined>> {
  const machines = ticketIdPattern.test(id) ? await (await storeFor(project)).readOtherMachines() : undefined;
  const tickets = failed(machines) ? undefined : await machines?.tickets([id]);
  const { state, work: sent } = (failed(tickets) ? undefined : tickets?.get(id)) ?? {};
  if (!state || failed(state)) return state;
  const commit = sent ?? (await fetchLastCommit(repository, state));
  if (commit === undefined) return commitsGone(`The commits of ticket ${id} are`);
  const base = state.work.baseCommit;
  const files = await repository.changedFiles(base, commit);
  return failed(files) ? files : { base, commit, files };
}

async function fetchLastCommit(repository: Repository, state: State): Promise<string | undefined> {
  const commit = await lastCommitId({ state, repository });
  // If the branch is gone, the commit may be in this clone anyway.
  void (await repository.fetchBranch(deliveredBranchOf(state.work)));
  return commit && repository.resolve(commit);
}
