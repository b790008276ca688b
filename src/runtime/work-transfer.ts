// Moves a ticket's code between this clone and the remote store. These commits have not passed the gate, so
// each is checked before it is sent.
import path from 'node:path';
import * as z from 'zod';
import { fetchBase, findRemovedCommitInRun } from '../effects/base/changes.ts';
import { snapshotSchema } from '../effects/checkpoints.ts';
import { clearHookTrial } from '../effects/commit/hook-trial.ts';
import type { EffectContext } from '../effects/context.ts';
import { findUnpushedSecrets } from '../effects/gate/proofs.ts';
import { pathsChanged } from '../effects/steps/join.ts';
import { releaseParts } from '../effects/steps/side-worktrees.ts';
import { ticketFile } from '../effects/ticket/read.ts';
import { readyWorktree } from '../effects/worktree/acquire.ts';
import type { Request } from '../model/event.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Refs } from '../model/ports/refs.ts';
import type { Store, WorkInProgress, WorkTransfer } from '../model/ports/store.ts';
import type { Worktree } from '../model/ports/worktrees.ts';
import type { Project } from '../model/project.ts';
import { isActive, isDelivered, startCommitOf } from '../model/run.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { exists, megabyte } from '../support/files.ts';
import { parseJson } from '../support/json.ts';
import { redact } from '../support/secrets.ts';
import { oneLine } from '../support/text.ts';
import { stopLeftovers } from './before-command.ts';

const maxWorkMb = 50;

const parallelStepSchema = z.object({ start: z.string(), commit: z.string().optional() });
const undoSchema = z.object({ snapshot: snapshotSchema });

export function createWorkTransfer(project: Project, services: Services, store: Store): WorkTransfer {
  const { layout, host } = project;
  // The worktree helpers expect to run inside an effect. These calls are outside any, so nothing is journalled.
  const contextFor = (state: State): EffectContext => ({
    services,
    state,
    latestState: () => state,
    effectId: 'sharing',
    scope: { processTag: `${store.processTag(state.work.marker)}/sharing`, signal: host.signal },
    artifacts: artifactsIn(layout.ticket(state.work.id)),
    emit: () => Promise.resolve(),
    onActivity: (text) =>
      host.onProgress({ kind: 'activity', id: state.work.id, text: oneLine(redact(text)) }),
    notify: (text) => notify(host, text),
  });
  return {
    snapshot: (state, previous, lastSent) => snapshotWork(services, state, previous, lastSent),
    commitsNamedIn: (name, text) => commitsNamedIn(services, name, text),
    checkSendable: (state, refs, commit) => checkSendable(contextFor(state), refs, commit),
    restoreWorktree: (state, work) => restoreWorktree(contextFor(state), work),
    async releaseWorktrees(state, lastSent) {
      await stopLeftovers(project, services.processes, state);
      return releaseWorktrees(contextFor(state), lastSent);
    },
    requestForMissingWork: (state) => requestForMissingWork(services, state),
  };
}

function needsWorktree(state: State): boolean {
  return isActive(state) && state.worktree !== undefined && !isDelivered(state.outcome);
}

async function snapshotWork(
  services: Services,
  state: State,
  previous: WorkInProgress | undefined,
  lastSent: WorkInProgress | undefined,
): Promise<Result<WorkInProgress | undefined>> {
  const { work, worktree: worktreeDir, outcome } = state;
  if (work.kind === 'dispatch' || (outcome && !needsWorktree(state))) return undefined;
  const worktree = worktreeDir === undefined ? undefined : await services.worktrees.findHeld(work.marker);
  if (worktree) {
    const current = await worktree.snapshotAsCommit({ isToSend: true });
    return !failed(current) && current.head === previous?.head && current.tree === previous.tree
      ? previous
      : current;
  }
  // The ticket has ended. Its last commit may have bypassed git's filters, so nothing newer is sent.
  if (outcome) return lastSent;
  // Backfilled or rebased work starts at a commit that only this machine has, so even that is sent.
  const head = (worktreeDir && (await services.repository.branchHead(work.branch))) || startCommitOf(work);
  return { head, tree: head, commit: head };
}

/**
 * The commits that a checkpoint file needs on another machine: a parallel step's, or a new one that holds the
 * files that a person may choose to restore.
 */
async function commitsNamedIn(
  { repository }: Services,
  name: string,
  text: string,
): Promise<Result<string[]>> {
  const parallelStep = name.startsWith('steps/sides/') ? parseJson(text, parallelStepSchema) : undefined;
  if (parallelStep) return [parallelStep.start, parallelStep.commit ?? parallelStep.start];
  const snapshot = /^steps\/.+\.undo\.json$/.test(name) ? parseJson(text, undoSchema)?.snapshot : undefined;
  if (!snapshot) return [];
  const paths = await pathsChanged(repository, snapshot.head, snapshot.tree);
  if (failed(paths)) return paths;
  const files = paths.map((path) => ({ path, from: snapshot.tree }));
  const commit = await repository.compose(snapshot.head, files);
  return failed(commit) ? commit : [commit ?? snapshot.head];
}

async function checkSendable(context: EffectContext, refs: Refs, commit: string): Promise<Result> {
  const { repository, worktrees } = context.services;
  const { base, baseCommit, branch, rework } = context.state.work;
  const baseTip = await fetchBase(context);
  if (failed(baseTip) && baseTip.kind !== 'missing') return baseTip;
  const forceRemovedCommit =
    typeof baseTip === 'string'
      ? await findRemovedCommitInRun(context, { base: baseCommit, commit, tip: baseTip })
      : undefined;
  if (failed(forceRemovedCommit)) return forceRemovedCommit;
  if (forceRemovedCommit !== undefined)
    return failure(
      'refused',
      `It has commits that a force-push removed from ${base}.`,
      'tflo rebases it before the gate.',
    );
  if (commit === baseCommit) return undefined;
  const bytes = await refs.bytesToSend(commit, baseCommit);
  if (failed(bytes)) return bytes;
  if (bytes > maxWorkMb * megabyte)
    return failure('refused', `It is over ${maxWorkMb} MB.`, 'Have git ignore what is generated.');
  const leaks = await findUnpushedSecrets(context, commit);
  if (failed(leaks)) return leaks;
  const [leak] = leaks.findings;
  if (leak) return failure('refused', leak.message, 'Remove it from the change.');
  // An agent may have changed the pre-push hook. The failure is `busy`, because the caller caches `refused`.
  const gitConfigChanges = await worktrees.gitConfigGuard.changes();
  if (failed(gitConfigChanges)) return gitConfigChanges;
  if (gitConfigChanges.length > 0)
    return failure(
      'busy',
      "Git's hooks or config changed while an agent ran.",
      'It can be sent once that is accepted or undone.',
    );
  return repository.checkPush(commit, rework?.branch ?? branch, context.scope, { isInProgress: true });
}

async function restoreWorktree(
  context: EffectContext,
  work: WorkInProgress | undefined,
): Promise<Result<string | undefined>> {
  if (!needsWorktree(context.state)) return undefined;
  // The branch still exists if the user deleted its worktree, and it may hold commits that no other machine has.
  const head = work && (await context.services.repository.branchHead(context.state.work.branch));
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const problem =
    head !== undefined && head !== work?.head ? await saveOnBranch(context, worktree) : undefined;
  return (
    problem ?? (work && (await worktree.restore({ head: work.head, tree: work.commit }))) ?? worktree.dir
  );
}

async function releaseWorktrees(
  context: EffectContext,
  lastSent: WorkInProgress | undefined,
): Promise<Result> {
  const { worktrees, repository } = context.services;
  const { kind, marker: claimId, branch, baseCommit } = context.state.work;
  const worktree = await worktrees.findHeld(claimId);
  const current = await worktree?.snapshotAsCommit();
  if (failed(current)) return current;
  if (worktree && current) {
    const isUnsent =
      current.commit !== baseCommit && (current.head !== lastSent?.head || current.tree !== lastSent.tree);
    const problem =
      (isUnsent && kind === 'ticket' ? await saveOnBranch(context, worktree) : undefined) ??
      // Releasing a worktree saves its uncommitted files, so they are cleared to avoid a second copy.
      (await worktree.restore({ head: current.head, tree: current.head }));
    if (problem) return problem;
  }
  return (
    (await releaseParts(context)) ??
    (await clearHookTrial(context)) ??
    (await worktrees.release('work', claimId)) ??
    (await worktrees.release('gate', claimId)) ??
    (current && branch !== '' ? await repository.deleteBranch(branch, current.head) : undefined)
  );
}

async function saveOnBranch({ state, notify }: EffectContext, worktree: Worktree): Promise<Result> {
  const branch = await worktree.saveAside();
  if (failed(branch)) return branch;
  notify(`Work on ticket ${state.work.id} that no other machine got is set aside on the branch ${branch}.`);
  return undefined;
}

async function requestForMissingWork(
  { repository, layout }: Services,
  state: State,
): Promise<Request | undefined> {
  const { work, phase, hold, outcome, commit, stopAfter } = state;
  if (work.kind === 'dispatch' && !outcome && !(await exists(path.join(layout.ticket(work.id), ticketFile))))
    return { type: 'abort', reason: 'Its files stayed on the machine that began it.' };
  // If the commit at the gate never arrived, `verify` commits the work that did arrive and proves that instead.
  const isMissing =
    phase === 'verifying' && !hold && commit && (await repository.resolve(commit)) === undefined;
  return isMissing ? { type: 'verify', stopAfter } : undefined;
}
