// A person may edit the worktree while the work is stopped. Those edits are committed before an agent can overwrite them.
import { watchTrust } from '../git-config-guard.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import type { LiveStep } from '../../model/steps.ts';
import type { EffectContext } from '../context.ts';
import { titleFor } from '../pull-request/titles.ts';
import { hasStoredReply } from '../steps/ask-agent.ts';
import { forgetLook, recentLookAt } from './snapshot-cache.ts';
import { notedWorktree } from './unexpected-changes.ts';

/** Records which files a person has changed, and gives the context with those in its state. */
export async function noticeHandEdits(
  context: EffectContext,
  step: LiveStep,
): Promise<Result<EffectContext>> {
  const { services, state } = context;
  const noted = await notedWorktree(context);
  // The step has answered and was then stopped by a question, so the uncommitted files are its own.
  if (!noted && step.writes && (await hasStoredReply(context, step))) return context;
  const wasStopped = step.writes && state.steps[step.id]?.status === 'running' && noted !== undefined;
  const worktree =
    wasStopped || state.strays === 'keep' ? await services.worktrees.held(state.work.marker) : undefined;
  const now = worktree && (await recentLookAt(context, worktree));
  if (!now || failed(now)) return now ?? context;
  const changed = await services.repository.changedFiles(noted?.tree ?? now.head, now.tree);
  if (failed(changed)) return changed;
  const files = changed.map(({ path }) => path);
  if (files.length === 0) return context;
  await context.emit({ type: 'edited-by-hand', files });
  return { ...context, state: { ...state, handEdits: [...new Set([...(state.handEdits ?? []), ...files])] } };
}

/** For a step that writes. If tflo was killed in it, nobody knows who made which edit, so all are committed. */
export async function commitHandEdits(
  context: EffectContext,
  step: LiveStep,
): Promise<Result<EffectResult | undefined>> {
  const { services, state } = context;
  const { handEdits = [] } = state;
  const wasKilled = state.steps[step.id]?.status === 'running' && !(await notedWorktree(context));
  if ((!wasKilled && handEdits.length === 0) || (await hasStoredReply(context, step))) return undefined;
  const worktree = await services.worktrees.held(state.work.marker);
  if (!worktree) return undefined;
  const now = await recentLookAt(context, worktree);
  const uncommitted = failed(now) ? now : await services.repository.changedFiles(now.head, now.tree);
  if (failed(uncommitted)) return uncommitted;
  if (!uncommitted.some(({ path }) => wasKilled || handEdits.includes(path))) return undefined;

  // The interrupted run may have planted a hook, which this commit would run.
  const interrupted = await watchTrust(context, worktree, step.id);
  const planted = failed(interrupted) ? interrupted : await interrupted();
  if (planted) return planted;
  const trustChange = await watchTrust(context, worktree, step.id);
  if (failed(trustChange)) return trustChange;
  const problem = await commitOrSaveAside(
    context,
    worktree,
    wasKilled ? undefined : 'keep edits made by hand',
  );
  return (await trustChange()) ?? problem;
}

async function commitOrSaveAside(
  context: EffectContext,
  worktree: Worktree,
  summary: string | undefined,
): Promise<Result> {
  const { services, state, scope, notify } = context;
  forgetLook(context);
  const result = await worktree.commit(titleFor(services.settings.titles.commit, state.work, summary), {
    scope,
    keepsCommits: true,
  });
  if ('commit' in result) return undefined;
  if (failed(result) && result.kind !== 'refused') return result;
  // A hook is likely to refuse work that is half done. It is not bypassed, since this commit would be pushed.
  const branch = await worktree.saveAside();
  if (failed(branch)) return branch;
  notify(`Git would not commit the unfinished work, so a copy of it is on the branch ${branch}.`);
  return undefined;
}
