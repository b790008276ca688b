// The commits that go with a ticket. They have not passed the gate, so each is scanned before it is sent.
import * as z from 'zod';
import { fetchBase, removedFromWork } from '../../effects/base/changes.ts';
import type { EffectContext } from '../../effects/context.ts';
import { unpushedSecrets } from '../../effects/gate/proofs.ts';
import { pathsChanged } from '../../effects/steps/join-files.ts';
import { snapshotSchema } from '../../effects/worktree/unexpected-changes.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Refs } from '../../model/ports/refs.ts';
import type { State } from '../../model/state.ts';
import { isActive, isDelivered, startOf } from '../../model/work.ts';
import { parseJson } from '../../support/json.ts';
import type { WorkInProgress } from './ticket-bundle.ts';

const maxWorkBytes = 50 * 2 ** 20;

const sideSchema = z.object({ start: z.string(), commit: z.string().optional() });
const undoSchema = z.object({ snapshot: snapshotSchema });

export function needsWorktree(state: State): boolean {
  return isActive(state) && state.worktree !== undefined && !isDelivered(state.outcome);
}

/** Undefined if there is none to send. `earlier` is given back if nothing has changed since. */
export async function currentWork(
  { services, state }: EffectContext,
  earlier: WorkInProgress | undefined,
  sent: WorkInProgress | undefined,
): Promise<Result<WorkInProgress | undefined>> {
  const { work, worktree: place, outcome } = state;
  if (work.kind === 'dispatch' || (outcome && !needsWorktree(state))) return undefined;
  const worktree = place === undefined ? undefined : await services.worktrees.held(work.marker);
  if (worktree) {
    const now = await worktree.freeze({ isToSend: true });
    return !failed(now) && now.head === earlier?.head && now.tree === earlier.tree ? earlier : now;
  }
  // Its branch now has what was saved as it ended, perhaps with a filter held back.
  if (outcome) return sent;
  // Work that was adopted or rebased begins at a commit that only this machine has.
  const head = (place && (await services.repository.branchHead(work.branch))) || startOf(work);
  return { head, tree: head, commit: head };
}

/** The commits without which an artifact is of no use: a part's work, or the files that an answer may restore. */
export async function commitsNamedIn(
  { services: { repository } }: EffectContext,
  name: string,
  text: string,
): Promise<Result<string[]>> {
  const side = name.startsWith('steps/sides/') ? parseJson(text, sideSchema) : undefined;
  if (side) return [side.start, side.commit ?? side.start];
  const moment = /^steps\/.+\.undo\.json$/.test(name) ? parseJson(text, undoSchema)?.snapshot : undefined;
  if (!moment) return [];
  const paths = await pathsChanged(repository, moment.head, moment.tree);
  const commit = failed(paths)
    ? paths
    : await repository.compose(
        moment.head,
        paths.map((path) => ({ path, from: moment.tree })),
      );
  return failed(commit) ? commit : [commit ?? moment.head];
}

/** Fails with the reason why the commit must stay here. */
export async function checkSendable(context: EffectContext, refs: Refs, commit: string): Promise<Result> {
  const { base, baseCommit } = context.state.work;
  const tip = await fetchBase(context);
  if (failed(tip) && tip.kind !== 'missing') return tip;
  const repository = context.services.repository;
  const removed =
    typeof tip === 'string' ? await removedFromWork(context, { base: baseCommit, commit, tip }) : undefined;
  if (failed(removed)) return removed;
  if (removed !== undefined)
    return failure(
      'refused',
      `It has commits that a force-push removed from ${base}.`,
      'tflo rebases it before the gate.',
    );
  if (commit === baseCommit) return undefined;
  const bytes = await refs.bytesToSend(commit, baseCommit);
  if (failed(bytes)) return bytes;
  if (bytes > maxWorkBytes)
    return failure(
      'refused',
      `It is over ${maxWorkBytes / 2 ** 20} MB.`,
      'Have git ignore what is generated.',
    );
  const leaks = await unpushedSecrets(context, commit);
  if (failed(leaks)) return leaks;
  const [leak] = leaks.findings;
  if (leak) return failure('refused', leak.message, 'Take it out.');
  // An agent may have planted a pre-push hook, or removed one. This is not `refused`, as it can change.
  const unaccepted = await context.services.worktrees.watches.changes();
  if (failed(unaccepted)) return unaccepted;
  if (unaccepted.length > 0)
    return failure(
      'busy',
      "Git's hooks or config changed while an agent ran.",
      'It can be sent once that is accepted or undone.',
    );
  const { branch, rework } = context.state.work;
  return repository.checkPush(commit, rework?.branch ?? branch, context.scope, { isInProgress: true });
}
