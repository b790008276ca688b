import { unapprovedFiles } from '../gate/gate.ts';
import { watchTrust } from './git-config-guard.ts';
import type { EffectResult } from '../model/event.ts';
import { failed, type Result } from '../model/failure.ts';
import { protectedText } from '../workflow/escalations.ts';
import { checkBase, checkTrunk, fetchBase } from './base/changes.ts';
import { newBaseFile, tryOnNewBase } from './base/trial-merge.ts';
import type { EffectContext, EffectHandler } from './context.ts';
import { baseOf, isStillProven, unpushedSecrets } from './gate/proofs.ts';
import { checkForNews } from './pull-request/unread-comments.ts';
import { pushRound } from './pull-request/update.ts';
import { changeBase } from './stored-artifacts.ts';
import { heldWorktree } from './worktree/acquire.ts';

/** Pushes exactly the commit that was proven, and only while its branch, its base and the comments are as they were. */
export const push: EffectHandler<'push'> = async (context) => {
  const { state } = context;
  const { commit, work } = state;
  const isProven = await isStillProven(context);
  if (failed(isProven)) return isProven;
  if (commit === undefined || !isProven) return { type: 'proof-voided' };

  // The comments come last, since trying a new base takes as long as the checks do.
  const base = await checkCurrentBase(context, commit);
  if (failed(base) || 'type' in base) return base;
  const obstacle =
    (await checkForNews(context)) ?? (state.isUnproven ? await checkDraft(context, commit) : undefined);
  if (obstacle) return obstacle;

  // A pre-push hook such as `npm test` runs the agent's code.
  const worktree = await heldWorktree(context);
  const trustChange = failed(worktree) ? worktree : await watchTrust(context, worktree, 'push');
  if (failed(trustChange)) return trustChange;
  const report = await (work.rework
    ? pushRound(context, work.rework, commit)
    : pushBranch(context, commit, base.warning));
  return (await trustChange()) ?? report;
};

async function pushBranch(
  { services: { repository }, state, scope }: EffectContext,
  commit: string,
  warning: string | undefined,
): Promise<Result<EffectResult>> {
  const { work, gateRuns } = state;
  // An earlier commit of this ticket may have been pushed before the work was sent back and rebased.
  const pushed = gateRuns.length > 1 ? await repository.pushedHead(work.branch) : undefined;
  const expected = gateRuns.find((run) => run.commit === pushed && pushed !== commit)?.commit;
  const problem = repository.remote && (await repository.push(commit, work.branch, scope, { expected }));
  return problem ?? { type: 'pushed', remote: repository.remote?.name, warning };
}

async function checkCurrentBase(
  context: EffectContext,
  commit: string,
): Promise<Result<EffectResult | { warning?: string }>> {
  const { services, state, artifacts } = context;
  const [tip, base] = await Promise.all([
    fetchBase(context),
    changeBase(state, artifacts, services.repository),
    artifacts.remove(newBaseFile),
  ]);
  if (failed(tip)) return tip;
  if (tip === undefined) return (await checkTrunk(context, commit)) ?? {};
  const obstacle = await checkBase(context, { base, commit, tip });
  if (obstacle) return obstacle;
  // A draft claims nothing, and a pull request that is open is tried on its base before it is merged.
  if (tip === base || state.isUnproven || state.work.rework) return {};
  const trial = await tryOnNewBase(context, commit, tip);
  if (!('note' in trial)) return trial;
  await artifacts.write(newBaseFile, trial.note);
  return { warning: trial.isWarning && trial.note };
}

/** The gate may never have seen a draft, and CI runs on it with the repository's secrets all the same. */
async function checkDraft(context: EffectContext, commit: string): Promise<Result<EffectResult | undefined>> {
  const leaks = await unpushedSecrets(context, commit);
  if (failed(leaks)) return leaks;
  if (leaks.findings.length > 0)
    return {
      type: 'blocked',
      reason: 'secret',
      detail: leaks.findings.map(({ message }) => message).join(' '),
    };
  const base = await baseOf(commit, context);
  const found = failed(base)
    ? base
    : await unapprovedFiles(context.services, { base, commit, approved: context.state.approvedCommit });
  if (failed(found)) return found;
  if (found.length === 0) return undefined;
  const detail = protectedText(
    found.map(({ message }) => message),
    found.map(({ file = '' }) => file),
  );
  return { type: 'blocked', reason: 'protected', detail };
}
