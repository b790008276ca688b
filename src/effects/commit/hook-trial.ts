// When a commit hook refuses the change, this tries a harmless commit on the base. A hook that refuses that
// too would refuse every attempt, whatever the agent wrote.
import path from 'node:path';
import { relevantOutput } from '../../gate/relevant-output.ts';
import { failed, type Result } from '../../model/failure.ts';
import { exists } from '../../support/files.ts';
import { writeInside } from '../../support/paths.ts';
import { clipMiddle } from '../../support/text.ts';
import { blocked, type EffectContext, type Obstacle } from '../context.ts';
import { titleFor } from '../pull-request/titles.ts';
import { acquireWorktree } from '../worktree/acquire.ts';

/** A hook may run a program only for some file types, so the trial commit would not show that it is missing. */
const missingProgramPattern =
  /\bsh: .*: (command )?not found$|\bspawn \S+ ENOENT\b|\bExecutable `.*` not found/m;

/** Escalates if the change is not why the hook refused the commit, so that no attempt is used up. */
export async function checkHookOnBase(
  context: EffectContext,
  { refusedBy, output }: { refusedBy: string; output: string },
): Promise<Obstacle> {
  const isProgramMissing = missingProgramPattern.test(output);
  const refusalOutput = isProgramMissing ? output : await tryCommitOnBase(context);
  if (refusalOutput === undefined || failed(refusalOutput)) return refusalOutput;
  const reason = isProgramMissing
    ? 'cannot find a program that it runs'
    : 'refuses a harmless commit on the base too';
  const ran = { command: 'git commit', exitCode: 1, output: clipMiddle(relevantOutput(refusalOutput), 1500) };
  const detail = `The ${refusedBy} hook ${reason}. It runs in a fresh worktree, without the services.`;
  return blocked('undecided', detail, { ran });
}

/** This file exists while a trial may have a worktree or a branch, so that a crash leaves neither. */
const trialFile = 'hook-trial.json';

/** The names are the same after a crash. The branch's starts like the ticket's, since a hook may check it. */
function trialNames({ state: { work } }: EffectContext) {
  return { holder: `${work.marker}hook`, branch: `${work.branch}-hook-${work.marker.slice(0, 6)}` };
}

/** Removes the trial's worktree and branch, including any that a killed process left behind. */
export async function clearHookTrial(context: EffectContext): Promise<Result> {
  const { services, scope, artifacts } = context;
  if (!(await exists(artifacts.pathOf(trialFile)))) return undefined;
  const { holder, branch } = trialNames(context);
  // Commit first. Otherwise releasing the worktree would save its uncommitted files on yet another branch.
  const saved = await (await services.worktrees.findHeld(holder))?.commit('Trial', { scope, rescue: true });
  const releaseFailure = failed(saved) ? saved : await services.worktrees.release('work', holder);
  if (releaseFailure) return releaseFailure;
  const head = await services.repository.branchHead(branch);
  const problem = head === undefined ? undefined : await services.repository.deleteBranch(branch, head);
  if (!problem) await artifacts.remove(trialFile);
  return problem;
}

async function tryCommitOnBase(context: EffectContext): Promise<Result<string | undefined>> {
  const { services, state, scope, artifacts } = context;
  const { marker, baseCommit } = state.work;
  const { holder, branch } = trialNames(context);
  const commit = async (): Promise<Result<string | undefined>> => {
    await artifacts.writeJson(trialFile, { branch });
    const request = { holder, partOf: marker, branch, commit: baseCommit };
    const acquired = await acquireWorktree(context, request, 'hook');
    if (failed(acquired)) return acquired;
    const { worktree } = acquired;
    await writeInside(worktree.root, path.join(worktree.dir, 'tflo-trial.txt'), 'A trial commit by tflo.\n');
    const message = titleFor(services.settings.titles.commit, state.work);
    const result = await worktree.commit(message, { scope });
    if (failed(result)) return result;
    return 'commit' in result ? undefined : result.output;
  };
  const refusal = (await clearHookTrial(context)) ?? (await commit());
  return (await clearHookTrial(context)) ?? refusal;
}
