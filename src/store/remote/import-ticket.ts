// Replaces this clone's copy of a ticket with the remote's. Local work that was never sent is saved first.
// The journal is written last, so an import that crashes is simply repeated.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import type { Entry } from '../../model/entry.ts';
import { failed, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Layout } from '../../model/layout.ts';
import type { Refs } from '../../model/ports/refs.ts';
import type { WorkInProgress } from '../../model/ports/store.ts';
import type { Project } from '../../model/project.ts';
import { isActive, startCommitOf } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { diskFailure, removeAll, writeAtomically } from '../../support/files.ts';
import { lockOwner, tryLock } from '../../support/lock.ts';
import { artifactsIn } from '../artifacts.ts';
import { activeJournals, lastEntryOf, listAsActive, listAsFinished, unlist } from '../journal-index.ts';
import { readJournal } from '../journal.ts';
import { refreshCurrentTicket } from '../readable/current-ticket.ts';
import { toLocalEntry, toLocalFile } from './portable.ts';
import { mayHaveBeenPruned } from './prune.ts';
import { readRemote, type RemoteContext, type RemoteState } from './remote-state.ts';
import { digestFilesAndCode, digestFiles, isSharedFile, isSharedTicket, readFolder } from './shared-files.ts';
import { cloneId, readLastSync, saveLastSync } from './this-clone.ts';
import { hasEntry, ticketCommit, readTicketBundle, type TicketBundle } from './ticket-bundle.ts';

/** Whether the remote's copy has anything that the local journal or the local files lack. */
export async function isRemoteNewer(
  layout: Layout,
  localEntries: readonly Entry[],
  { summary, files }: TicketBundle,
): Promise<boolean> {
  if (!hasEntry(localEntries, summary.last)) return true;
  if (localEntries.length > summary.last.seq || summary.clone === (await cloneId(layout))) return false;
  // A person may have edited the files on the other machine, which adds no journal entry.
  const lastSync = await readLastSync(layout, summary.last.state.work.id);
  return lastSync?.there !== digestFilesAndCode(files, summary.work);
}

/** The caller must hold the ticket's lock, and also its claim unless the ticket has ended. */
export async function importTicket(
  context: RemoteContext,
  refs: Refs,
  localEntries: readonly Entry[],
  bundle: TicketBundle,
): Promise<Result> {
  const { project, transfer } = context;
  const { layout, host } = project;
  const { summary, files, commit } = bundle;
  const { state } = summary.last;
  const { id } = state.work;
  const folder = layout.ticket(id);
  const problem = await clearLocalCopy(context, localEntries, bundle);
  if (problem) return problem;
  for (const [name, text] of files)
    await writeAtomically(artifactsIn(folder).pathOf(name), toLocalFile(project, name, text));

  const entries = bundle.entries.map((entry) => toLocalEntry(project, entry));
  const last = toLocalEntry(project, summary.last);
  if (isActive(state)) {
    // These commits may have left the base branch. If a fetch fails, the step that needs the commit says so.
    for (const each of new Set([state.work.baseCommit, startCommitOf(state.work), state.commit]))
      if (each) void (await refs.fetch([each]));
    const worktree = await transfer.restoreWorktree(
      { ...last.state, worktree: state.worktree },
      summary.work,
    );
    if (failed(worktree)) return worktree;
    last.state.worktree = worktree;
    await listAsActive(layout, id);
  }
  faultPoint('shared.arriving');
  const lines = [...entries.slice(0, -1), last].map((entry) => `${JSON.stringify(entry)}\n`);
  await writeAtomically(layout.journal(id), lines.join(''));
  const localDigest = digestFiles(await readFolder(folder, isSharedFile));
  await saveLastSync(layout, id, {
    commit,
    there: digestFilesAndCode(files, summary.work),
    here: localDigest,
    work: summary.work,
  });
  if (!isActive(state)) await listAsFinished(layout, id);
  await refreshCurrentTicket(project);
  if (isActive(state)) notify(host, `Ticket ${id} comes from the machine ${summary.owner}.`);
  if (isActive(state) && summary.isPartial)
    notify(
      host,
      'Its newest work stayed there. The gate judges what came, and what is missing is done again.',
    );
  return undefined;
}

async function clearLocalCopy(
  context: RemoteContext,
  localEntries: readonly Entry[],
  { entries, summary }: TicketBundle,
): Promise<Result> {
  const { project, transfer } = context;
  const { layout } = project;
  const { work, round } = summary.last.state;
  const artifacts = artifactsIn(layout.ticket(work.id));
  const [localLast, lastSync] = [localEntries.at(-1), await readLastSync(layout, work.id)];
  const files = await readFolder(layout.ticket(work.id), isSharedFile);
  if (localLast && (!hasEntry(entries, localLast) || digestFiles(files) !== lastSync?.here))
    await copyToArchive(project, layout.ticket(work.id), `ticket ${work.id}`);
  const problem =
    localLast && isActive(localLast.state)
      ? await transfer.releaseWorktrees(localLast.state, lastSync?.work)
      : undefined;
  if (problem) return problem;
  for (const name of files.keys()) await artifacts.remove(name);
  // The other machine may have run the steps again, so their local checkpoints are out of date.
  await removeAll(artifacts.pathOf('steps'));
  if (localLast && localLast.state.round !== round) await artifacts.setRoundAside(localLast.state.round);
  return undefined;
}

/** Removes a ticket from this clone, after saving a copy of its files and of any work that was never sent. */
export async function removeTicket(
  { project, transfer }: RemoteContext,
  state: State,
  lastSentWork: WorkInProgress | undefined,
): Promise<Result> {
  const { layout } = project;
  const { id } = state.work;
  const problem = await transfer.releaseWorktrees(state, lastSentWork);
  if (problem) return problem;
  await copyToArchive(project, layout.ticket(id), `ticket ${id}`);
  // In this order, current-ticket.md never names a journal that is gone.
  await unlist(layout, id);
  await refreshCurrentTicket(project);
  await removeAll(layout.ticket(id));
  return undefined;
}

export async function copyToArchive({ layout, host }: Project, folder: string, what: string): Promise<void> {
  const target = path.join(layout.archive, `${path.basename(folder)}-${Date.now()}`);
  // A killed step may have left a lock's socket behind, which cannot be copied.
  await cp(folder, target, { recursive: true, filter: (file) => !file.endsWith('.socket') });
  notify(host, `Another machine has gone on with ${what}. What was here is set aside in ${target}.`);
}

/**
 * Updates the tickets that are active here although another machine has continued them. While offline it does
 * nothing, and the next step that needs the remote reports that.
 */
export async function catchUp(context: RemoteContext): Promise<undefined> {
  const { project, services } = context;
  const { layout, host } = project;
  const unowned: { id: string; syncedCommit: string | undefined }[] = [];
  for (const entries of (await activeJournals(layout)).readable) {
    const { id } = lastEntryOf(entries).state.work;
    if (isSharedTicket(id) && (await lockOwner(layout.ticketLock(id))) === undefined)
      unowned.push({ id, syncedCommit: (await readLastSync(layout, id))?.commit });
  }
  const remote = unowned.length > 0 ? await readRemote(services, { saveClaims: true }) : undefined;
  if (!remote || failed(remote)) return;
  for (const { id, syncedCommit } of unowned) {
    if (ticketCommit(remote.heads, id) === syncedCommit) continue;
    const lock = await tryLock(layout.ticketLock(id));
    if ('ownerPid' in lock) continue;
    const problem = await importOrRemove(context, remote, id, syncedCommit)
      .catch(diskFailure)
      .finally(() => lock.release());
    if (problem) notify(host, `Ticket ${id} could not be brought up to date. ${problem.cause}`);
  }
}

/** Imports a ticket that has ended. An active one is removed from this clone until a command asks for it. */
async function importOrRemove(
  context: RemoteContext,
  remote: RemoteState,
  id: string,
  syncedCommit: string | undefined,
): Promise<Result> {
  const { layout } = context.project;
  const lastSync = await readLastSync(layout, id);
  // Another local process has synced the ticket since the remote was read, so that reading is out of date.
  if (lastSync?.commit !== syncedCommit) return undefined;
  const [journal, bundle] = await Promise.all([
    readJournal(layout.journal(id)),
    readTicketBundle(remote, id),
  ]);
  if (failed(journal)) return journal;
  const localLast = journal.entries.at(-1);
  if (localLast && (await mayHaveBeenPruned(layout, remote.heads, id)))
    return removeTicket(context, localLast.state, undefined);
  if (!bundle || failed(bundle)) return bundle;
  const { last, clone } = bundle.summary;
  if (!localLast || hasEntry(journal.entries, last) || clone === (await cloneId(layout))) return undefined;
  return isActive(last.state)
    ? removeTicket(context, localLast.state, lastSync?.work)
    : importTicket(context, remote.refs, journal.entries, bundle);
}
