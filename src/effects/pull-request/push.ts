import { unapprovedFiles } from '../../gate/gate.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Rework } from '../../model/state.ts';
import { describeProtectedFiles } from '../../workflow/escalations.ts';
import {
  checkBaseTip,
  checkTrunk,
  fetchBase,
  findBaseOf,
  isAncestor,
  localBaseTip,
} from '../base/changes.ts';
import { checkForConflicts } from '../base/conflicts.ts';
import { newBaseFile, tryOnNewBase } from '../base/follow-base.ts';
import {
  blocked,
  type Obstacle,
  type EffectContext,
  type EffectHandler,
  type EffectOutcome,
} from '../context.ts';
import { isStillProven, findUnpushedSecrets } from '../gate/proofs.ts';
import { watchTicketWorktree } from '../git-config-guard.ts';
import { findChangeBase } from '../stored-artifacts.ts';
import { requirePulls } from '../ticket/subjects.ts';
import { checkForNewComments } from './feedback.ts';

/** Pushes exactly the proven commit, unless its branch, its base or the comments have changed. */
export const push: EffectHandler<'push'> = async (context) => {
  const { state } = context;
  const { commit, work } = state;
  const isProven = await isStillProven(context);
  if (failed(isProven)) return isProven;
  if (commit === undefined || !isProven) return { type: 'proof-voided' };

  // The comments are read last, because trying a new base takes as long as the checks do.
  const baseCheck = await checkCurrentBase(context, commit);
  if (failed(baseCheck) || 'type' in baseCheck) return baseCheck;
  const obstacle =
    (await checkForNewComments(context)) ??
    (state.isUnproven ? await checkDraft(context, commit) : undefined);
  if (obstacle) return obstacle;

  // A pre-push hook such as `npm test` runs the agent's code.
  const checkGitConfig = await watchTicketWorktree(context, 'push');
  if (failed(checkGitConfig)) return checkGitConfig;
  const result = await (work.rework
    ? pushRework(context, work.rework, commit)
    : pushBranch(context, commit, baseCheck.warning));
  return (await checkGitConfig()) ?? result;
};

async function pushBranch(
  { services: { repository }, state, scope }: EffectContext,
  commit: string,
  warning: string | undefined,
): Promise<EffectOutcome> {
  const { work, gateRuns } = state;
  // An earlier commit of this run may have been pushed and then rebased. Only that commit may be overwritten.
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
    findChangeBase(state, artifacts, services.repository),
    artifacts.remove(newBaseFile),
  ]);
  if (failed(tip)) return tip;
  if (tip === undefined)
    return (
      (await checkTrunk(context, commit)) ??
      (await checkForConflicts(context, commit, await localBaseTip(context))) ??
      {}
    );
  const obstacle = await checkBaseTip(context, { base, commit, tip });
  if (obstacle) return obstacle;
  // An unproven draft has no proof to protect.
  if (tip === base || state.isUnproven) return {};
  // An open pull request is tested against its base before it is merged.
  if (state.work.rework?.pull) return (await checkForConflicts(context, commit, tip)) ?? {};
  const trialMerge = await tryOnNewBase(context, commit, tip);
  if (!('note' in trialMerge)) return trialMerge;
  await artifacts.write(newBaseFile, trialMerge.note);
  return { warning: trialMerge.isWarning && trialMerge.note };
}

/**
 * The gate may never have seen a draft, but CI still runs on it with the repository's secrets. So even a
 * draft must hold no credential and no unapproved change to a protected file.
 */
async function checkDraft(context: EffectContext, commit: string): Promise<Obstacle> {
  const leaks = await findUnpushedSecrets(context, commit);
  if (failed(leaks)) return leaks;
  if (leaks.findings.length > 0)
    return blocked('secret', leaks.findings.map(({ message }) => message).join(' '));
  const base = await findBaseOf(context, commit);
  const unapproved = failed(base)
    ? base
    : await unapprovedFiles(context.services, { base, commit, approved: context.state.approvedCommit });
  if (failed(unapproved)) return unapproved;
  if (unapproved.length === 0) return undefined;
  const detail = describeProtectedFiles(
    unapproved.map(({ message }) => message),
    unapproved.map(({ file = '' }) => file),
  );
  return blocked('protected', detail);
}

/** Pushes to the delivered branch, unless that has moved. It force-pushes only after a rebase. */
async function pushRework(context: EffectContext, rework: Rework, commit: string): Promise<EffectOutcome> {
  const { services, state, scope, notify } = context;
  const { repository } = services;
  const { kind, pull, branch, head, start, isRebased } = rework;
  if (!repository.remote)
    return (await repository.advanceBranch(branch, commit, start)) ?? { type: 'pushed' };
  const pulls = pull && (await requirePulls(services));
  const currentPull = failed(pulls) ? pulls : pull && (await pulls?.get(pull.number));
  if (failed(currentPull)) return currentPull;
  if (currentPull && currentPull.state !== 'open')
    return { type: 'overtaken', reason: `The pull request was ${currentPull.state} meanwhile.` };
  const remoteHead = await repository.fetchBranch(branch);
  if (failed(remoteHead)) return remoteHead;
  // This run may have pushed an earlier commit just before a person took it over.
  const isOwn =
    remoteHead !== undefined &&
    state.gateRuns.some((run) => run.commit === remoteHead) &&
    (await isAncestor(repository, start, remoteHead));
  if (remoteHead !== head && remoteHead !== commit && !isOwn)
    return {
      type: 'overtaken',
      reason: `Someone else changed ${branch} meanwhile, and tflo never overwrites other people's commits.`,
    };
  const options = kind === 'restack' || isRebased ? { expected: isOwn ? remoteHead : head } : {};
  const problem = await repository.push(commit, branch, scope, options);
  if (problem) return problem;
  // With no forge, people look at the change on the local branch.
  const leftBehind = pull ? undefined : await repository.advanceBranch(branch, commit, head);
  if (leftBehind)
    notify(`${leftBehind.cause} It was left as it is, and \`git pull\` there brings it up to date.`);
  return { type: 'pushed', remote: repository.remote.name };
}
