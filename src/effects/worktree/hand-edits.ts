// A person may edit the worktree while a run is stopped. tflo commits that before an agent can overwrite it, and
// commits an agent's work before a person takes over.
import { failed, type Result } from '../../model/failure.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import type { RunStep } from '../../model/steps.ts';
import type { EffectContext, EffectHandler, Obstacle } from '../context.ts';
import { watchGitConfig } from '../git-config-guard.ts';
import { titleFor } from '../pull-request/titles.ts';
import { hasStoredReply } from '../steps/ask-agent.ts';
import { resolveReadOnlyChanges } from '../steps/read-only.ts';
import { heldWorktree } from './acquire.ts';
import { readExpectedWorktree, recordExpectedWorktree } from './unexpected-changes.ts';

/** Records which files a person has changed, and returns the context with those files added to its state. */
export async function noticeHandEdits(context: EffectContext, step: RunStep): Promise<Result<EffectContext>> {
  const { services, state } = context;
  const expected = await readExpectedWorktree(context);
  // The step answered and was then stopped by a question, so the uncommitted files are its own.
  if (!expected && step.writes && (await hasStoredReply(context, step))) return context;
  const wasStopped = step.writes && state.steps[step.id]?.status === 'running' && expected !== undefined;
  const worktree =
    wasStopped || state.strays === 'keep' ? await services.worktrees.findHeld(state.work.marker) : undefined;
  const snapshot = worktree && (await worktree.snapshot());
  if (!snapshot || failed(snapshot)) return snapshot ?? context;
  const changed = await services.repository.changedFiles(expected?.tree ?? snapshot.head, snapshot.tree);
  if (failed(changed)) return changed;
  const files = changed.map(({ path }) => path);
  if (files.length === 0) return context;
  await context.emit({ type: 'edited-by-hand', files });
  return { ...context, state: { ...state, handEdits: [...new Set([...(state.handEdits ?? []), ...files])] } };
}

/** If tflo was killed while an agent was editing, its edits cannot be told from a person's, so all are committed. */
export async function commitHandEdits(context: EffectContext, step: RunStep): Promise<Obstacle> {
  const { services, state } = context;
  const { handEdits = [] } = state;
  const wasKilled = state.steps[step.id]?.status === 'running' && !(await readExpectedWorktree(context));
  if ((!wasKilled && handEdits.length === 0) || (await hasStoredReply(context, step))) return undefined;
  const worktree = await services.worktrees.findHeld(state.work.marker);
  if (!worktree) return undefined;
  const snapshot = await worktree.snapshot();
  const uncommitted = failed(snapshot)
    ? snapshot
    : await services.repository.changedFiles(snapshot.head, snapshot.tree);
  if (failed(uncommitted)) return uncommitted;
  if (!uncommitted.some(({ path }) => wasKilled || handEdits.includes(path))) return undefined;

  // The interrupted agent may have installed a hook, which this commit would run.
  const checkInterruptedRun = await watchGitConfig(context, worktree, step.id);
  const gitConfigChange = failed(checkInterruptedRun) ? checkInterruptedRun : await checkInterruptedRun();
  if (gitConfigChange) return gitConfigChange;
  const checkGitConfig = await watchGitConfig(context, worktree, step.id);
  if (failed(checkGitConfig)) return checkGitConfig;
  const summary = wasKilled ? undefined : 'keep edits made by hand';
  const problem = await commitOrSaveAside(context, worktree, summary);
  return (await checkGitConfig()) ?? problem;
}

/** Commits the work so far for a person who has taken over. Their edits can then be told from the agent's. */
export const saveWork: EffectHandler<'save-work'> = async (context) => {
  const worktree = await heldWorktree(context);
  if (failed(worktree)) return worktree;
  const undoProblem = await resolveReadOnlyChanges(context, worktree);
  if (undoProblem) return undoProblem;
  const checkGitConfig = await watchGitConfig(context, worktree, 'save-work');
  if (failed(checkGitConfig)) return checkGitConfig;
  const problem = await commitOrSaveAside(context, worktree, 'save the work so far');
  return (
    (await checkGitConfig()) ?? problem ?? (await recordExpectedWorktree(context)) ?? { type: 'work-saved' }
  );
};

async function commitOrSaveAside(context: EffectContext, worktree: Worktree, summary?: string) {
  const { services, state, scope, notify } = context;
  // A conflict that is not resolved yet stays uncommitted, so that no commit holds its markers.
  if (state.conflict && !state.conflict.isResolved) return undefined;
  const message = titleFor(services.settings.titles.commit, state.work, summary);
  const result = await worktree.commit(message, { scope, keepsCommits: true });
  if ('commit' in result) return undefined;
  if (failed(result) && result.kind !== 'refused') return result;
  // A hook may refuse unfinished work. tflo does not bypass it, because this commit would later be pushed.
  const branch = await worktree.saveAside();
  if (failed(branch)) return branch;
  notify(`Git would not commit the unfinished work, so a copy of it is on the branch ${branch}.`);
  return undefined;
}
