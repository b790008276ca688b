// Bringing a ticket here from the remote. Its journal is written last, so after a crash it all happens again.
import type { EffectContext } from '../../effects/context.ts';
import { readyWorktree } from '../../effects/worktree/acquire.ts';
import type { Entry } from '../../model/entry.ts';
import { failed, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Refs } from '../../model/ports/refs.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { isActive, startOf } from '../../model/work.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { removeAll, writeAtomically } from '../../support/files.ts';
import { artifactsIn } from '../artifacts.ts';
import { listAsActive, listAsFinished } from '../journal-index.ts';
import { refreshCurrentTicket } from '../readable/refresh.ts';
import { cloneId } from './claims.ts';
import { contextFor } from './context.ts';
import { contentsOf, lastExchange, noteExchange } from './last-sync.ts';
import { localEntry, localFile } from './portable.ts';
import { copyAside, saveWork, vacate } from './set-aside.ts';
import { digestOf, readFolder, travels } from './shared-files.ts';
import { hasLine, type Travelled } from './ticket-bundle.ts';
import { needsWorktree } from './work-in-progress.ts';

/** Whether the remote has anything that this clone's journal, `local`, and its files lack. */
export async function isNewer(
  { layout }: Project,
  local: readonly Entry[],
  { about, files }: Travelled,
): Promise<boolean> {
  if (!hasLine(local, about.last)) return true;
  if (local.length > about.last.seq || about.clone === (await cloneId(layout))) return false;
  // A person may have edited files by hand over there, which no line tells of.
  const exchange = await lastExchange(layout, about.last.state.work.id);
  return exchange?.there !== contentsOf(files, about.work);
}

/** The caller has the ticket's lock, and its claim too unless it has ended. */
export async function importTicket(
  project: Project,
  services: Services,
  refs: Refs,
  local: readonly Entry[],
  travelled: Travelled,
): Promise<Result> {
  const { layout, host } = project;
  const { about, files, commit } = travelled;
  const { state } = about.last;
  const { id } = state.work;
  const folder = layout.ticket(id);
  const problem = await makeWay(project, services, local, travelled);
  if (problem) return problem;
  for (const [name, text] of files)
    await writeAtomically(artifactsIn(folder).pathOf(name), localFile(project, name, text));

  const entries = travelled.entries.map((entry) => localEntry(project, entry));
  const last = localEntry(project, about.last);
  if (isActive(state)) {
    // They need not be on the base any more. If one is missing, whatever needs it says so.
    for (const each of new Set([state.work.baseCommit, startOf(state.work), state.commit]))
      if (each) void (await refs.fetch([each]));
    const context = contextFor(project, services, { ...last.state, worktree: state.worktree });
    const dir = needsWorktree(state) ? await rebuild(context, travelled) : undefined;
    if (failed(dir)) return dir;
    last.state.worktree = dir;
    await listAsActive(layout, id);
  }
  faultPoint('shared.arriving');
  const lines = [...entries.slice(0, -1), last].map((entry) => `${JSON.stringify(entry)}\n`);
  await writeAtomically(layout.journal(id), lines.join(''));
  const here = digestOf(await readFolder(folder, travels));
  await noteExchange(layout, id, { commit, there: contentsOf(files, about.work), here, work: about.work });
  if (!isActive(state)) await listAsFinished(layout, id);
  await refreshCurrentTicket(layout, (text) => notify(host, text));
  if (isActive(state)) notify(host, `Ticket ${id} comes from the machine ${about.owner}.`);
  if (isActive(state) && about.isPartial)
    notify(
      host,
      'Its newest work stayed there. The gate judges what came, and what is missing is done again.',
    );
  return undefined;
}

async function makeWay(
  project: Project,
  services: Services,
  local: readonly Entry[],
  { entries, about }: Travelled,
): Promise<Result> {
  const { layout } = project;
  const { work, round } = about.last.state;
  const artifacts = artifactsIn(layout.ticket(work.id));
  const [own, exchange] = [local.at(-1), await lastExchange(layout, work.id)];
  const files = await readFolder(layout.ticket(work.id), travels);
  if (own && (!hasLine(entries, own) || digestOf(files) !== exchange?.here))
    await copyAside(project, layout.ticket(work.id), `ticket ${work.id}`);
  const problem =
    own && isActive(own.state) ? await vacate(project, services, own.state, exchange?.work) : undefined;
  if (problem) return problem;
  for (const name of files.keys()) await artifacts.remove(name);
  // Stored replies and baselines are of runs that the other machine may have made anew.
  await removeAll(artifacts.pathOf('steps'));
  if (own && own.state.round !== round) await artifacts.setRoundAside(own.state.round);
  return undefined;
}

async function rebuild(context: EffectContext, { about: { work } }: Travelled): Promise<Result<string>> {
  const { branch } = context.state.work;
  // It is there already if its worktree was deleted by hand, and may then hold commits that nobody else has.
  const earlier = work && (await context.services.repository.branchHead(branch));
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const unsaved =
    earlier !== undefined && earlier !== work?.head ? await saveWork(context, worktree) : undefined;
  return (
    unsaved ?? (work && (await worktree.restore({ head: work.head, tree: work.commit }))) ?? worktree.dir
  );
}
