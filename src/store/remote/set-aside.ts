// Before another machine's copy of a ticket takes the place of this one's. Nothing unsent is ever deleted.
import { cp } from 'node:fs/promises';
import path from 'node:path';
import { sweeperFor } from '../../api/wiring/processes.ts';
import { clearHookTrial } from '../../effects/base/commit-hook.ts';
import type { EffectContext } from '../../effects/context.ts';
import { releaseParts } from '../../effects/steps/side-worktrees.ts';
import { failed, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import type { State } from '../../model/state.ts';
import { stopLeftovers } from '../../runtime/leftovers.ts';
import { removeAll } from '../../support/files.ts';
import { unlist } from '../journal-index.ts';
import { refreshCurrentTicket } from '../readable/refresh.ts';
import { contextFor } from './context.ts';
import type { WorkInProgress } from './ticket-bundle.ts';

export async function copyAside({ layout, host }: Project, folder: string, what: string): Promise<void> {
  const target = path.join(layout.archive, `${path.basename(folder)}-${Date.now()}`);
  // A killed step may have left a lock's socket behind, which cannot be copied.
  await cp(folder, target, { recursive: true, filter: (file) => !file.endsWith('.socket') });
  notify(host, `Another machine has gone on with ${what}. What was here is set aside in ${target}.`);
}

export async function saveWork({ state, notify: emit }: EffectContext, worktree: Worktree): Promise<Result> {
  const branch = await worktree.saveAside();
  if (failed(branch)) return branch;
  emit(`Work on ticket ${state.work.id} that no other machine got is set aside on the branch ${branch}.`);
  return undefined;
}

/** Frees the ticket's worktrees and its branch. `sent` is the work that the remote was given. */
export async function vacate(
  project: Project,
  services: Services,
  state: State,
  sent: WorkInProgress | undefined,
): Promise<Result> {
  const context = contextFor(project, services, state);
  const { marker, branch, baseCommit } = state.work;
  const stopped = await stopLeftovers(state, sweeperFor(project, services.processes));
  if (stopped) context.notify(stopped);
  const worktree = await services.worktrees.held(marker);
  const now = await worktree?.freeze();
  if (failed(now)) return now;
  if (worktree && now) {
    const isUnsent = now.commit !== baseCommit && (now.head !== sent?.head || now.tree !== sent.tree);
    const unsaved = isUnsent && state.work.kind === 'ticket' ? await saveWork(context, worktree) : undefined;
    // Files that are left in a freed worktree would be saved once more.
    const problem = unsaved ?? (await worktree.restore({ head: now.head, tree: now.head }));
    if (problem) return problem;
  }
  return (
    (await releaseParts(context)) ??
    (await clearHookTrial(context)) ??
    (await services.worktrees.release('work', marker)) ??
    (await services.worktrees.release('gate', marker)) ??
    (now && branch !== '' ? await services.repository.deleteBranch(branch, now.head) : undefined)
  );
}

/** The ticket leaves this clone. */
export async function leave(
  project: Project,
  services: Services,
  state: State,
  sent: WorkInProgress | undefined,
): Promise<Result> {
  const { layout, host } = project;
  const { id } = state.work;
  const problem = await vacate(project, services, state, sent);
  if (problem) return problem;
  await copyAside(project, layout.ticket(id), `ticket ${id}`);
  // In this order, current-ticket.md never names a journal that is gone.
  await unlist(layout, id);
  await refreshCurrentTicket(layout, (text) => notify(host, text));
  await removeAll(layout.ticket(id));
  return undefined;
}
