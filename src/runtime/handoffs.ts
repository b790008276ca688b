// Writes a ticket's handoff from its artifacts and from git, on request or when a run stops unfinished. A
// failure to write an automatic handoff is only reported, and never fails the ticket.
import { allAssumptions, findChangeBase, proofFile, readRoleAnswer } from '../effects/stored-artifacts.ts';
import { readStoredTicket, ticketFile } from '../effects/ticket/read.ts';
import { isFile, latestHandoff, markAsLatest, writeHandoff, type WrittenHandoff } from '../handoffs/store.ts';
import { ticketHandoff, type ChangeSoFar, type TicketFacts } from '../handoffs/ticket-text.ts';
import type { Entry } from '../model/entry.ts';
import { failed, messageOf, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { checksOf } from '../model/settings.ts';
import type { State } from '../model/state.ts';
import { stepsOf } from '../model/steps.ts';
import { withoutHiddenText } from '../playbooks/envelope.ts';
import { clarifier } from '../playbooks/roles/clarifier.ts';
import { criteriaOf } from '../playbooks/story.ts';
import { artifactsIn, type Artifacts } from '../store/artifacts.ts';

/** Writes a handoff if the previous owner was killed. `last` is the last entry that it wrote. */
export async function writeHandoffIfKilled(project: Project, services: Services, last: Entry): Promise<void> {
  const { phase, hold } = last.state;
  if (phase !== 'idle' && (!hold || hold.kind === 'waiting')) await writeAndAnnounce(project, services, last);
}

/**
 * Writes a handoff for work that has stopped unfinished. The process that stops and the one that asked it to
 * both call this, so each journal entry gets only one handoff.
 */
export async function writeHandoffIfStopped(
  project: Project,
  services: Services,
  last: Entry | undefined,
): Promise<void> {
  if (!last) return;
  const { work, outcome, hold, isBranchKept } = last.state;
  const isUnfinished = outcome ? outcome.kind === 'aborted' && isBranchKept : hold !== undefined;
  if (!isUnfinished) return;
  const latest = await latestHandoff(artifactsIn(project.layout.ticket(work.id))).catch(() => undefined);
  if (latest?.seq !== last.seq) await writeAndAnnounce(project, services, last);
}

async function writeAndAnnounce(project: Project, services: Services, entry: Entry): Promise<void> {
  const { id, kind } = entry.state.work;
  // `dispatch` is the stored kind of a job that only comments, and that has no work to hand over.
  if (kind === 'dispatch') return;
  const notice = await writeTicketHandoff(project, services, entry).then(
    ({ file }) => `The handoff is in ${file}`,
    (error: unknown) =>
      `No handoff was written: ${messageOf(error)}. The ticket is safe, and \`tflo handoff ${id}\` tries again.`,
  );
  notify(project.host, notice);
}

export async function writeTicketHandoff(
  project: Project,
  services: Services,
  { state, seq }: Entry,
  isOwned = false,
): Promise<WrittenHandoff> {
  const artifacts = artifactsIn(project.layout.ticket(state.work.id));
  const [ticket, brief, assumptions, changes] = await Promise.all([
    readStoredTicket({ artifacts }),
    readRoleAnswer(clarifier, state, artifacts),
    allAssumptions(state, artifacts),
    changesSoFar(services, state, await findChangeBase(state, artifacts, services.repository)),
  ]);
  const facts: TicketFacts = {
    state,
    isOwned,
    description: withoutHiddenText(ticket?.description ?? ''),
    criteria: (ticket ? criteriaOf(ticket, brief) : (brief?.criteria ?? [])).map(withoutHiddenText),
    assumptions,
    checks: checksOf(services.settings).map(({ run }) => run),
    changes: failed(changes) ? { unknown: changes.cause } : changes,
    artifacts: await artifactsToReview(artifacts, state),
  };
  const written = await writeHandoff(project, ticketHandoff(facts));
  await markAsLatest(artifacts, written.file, seq);
  return { ...written, ticketId: state.work.id };
}

async function changesSoFar(
  { repository, worktrees }: Services,
  state: State,
  baseCommit: string,
): Promise<Result<ChangeSoFar[]>> {
  const { marker: claimId, branch } = state.work;
  const worktree = await worktrees.findHeld(claimId);
  const snapshot = await worktree?.snapshotAsCommit();
  if (failed(snapshot)) return snapshot;
  const isOwnBranch = state.worktree !== undefined || state.isBranchKept;
  const commit = snapshot?.commit ?? (isOwnBranch ? await repository.branchHead(branch) : undefined);
  if (commit === undefined || commit === baseCommit) return [];
  const [changed, uncommitted] = await Promise.all([
    repository.changedFiles(baseCommit, commit),
    snapshot && snapshot.head !== commit ? repository.changedFiles(snapshot.head, commit) : [],
  ]);
  if (failed(changed)) return changed;
  if (failed(uncommitted)) return uncommitted;
  const uncommittedPaths = new Set(uncommitted.map(({ path }) => path));
  return changed.map((file) => ({ ...file, isCommitted: !uncommittedPaths.has(file.path) }));
}

async function artifactsToReview({ pathOf }: Artifacts, state: State): Promise<string[]> {
  const gateRunNumber = state.gateRuns.at(-1)?.run;
  const names = [
    state.escalation && 'escalation.md',
    ...stepsOf(state).map(({ produces }) => produces),
    gateRunNumber === undefined ? undefined : proofFile(gateRunNumber),
    ticketFile,
  ];
  const files = [...new Set(names)].flatMap((name) => (name === undefined ? [] : pathOf(name)));
  const exist = await Promise.all(files.map(isFile));
  return files.filter((_file, index) => exist[index]);
}
