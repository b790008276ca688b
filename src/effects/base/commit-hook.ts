// A commit hook that refuses the base too would refuse every attempt, whatever the agent wrote.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { relevantOutput } from '../../gate/relevant-output.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { exists } from '../../support/files.ts';
import { clipMiddle } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { titleFor } from '../pull-request/titles.ts';
import { acquireWork } from '../worktree/acquire.ts';

/** A hook may run a program only for some types of file, so a trial commit would not show that it is missing. */
const lacksProgram = /\bsh: .*: (command )?not found$|\bspawn \S+ ENOENT\b|\bExecutable `.*` not found/m;

/** For a commit that a hook has refused. Reports if the change is not the reason, so that no attempt is spent. */
export async function checkHookOnBase(
  context: EffectContext,
  { refusedBy, output }: { refusedBy: string; output: string },
): Promise<Result<EffectResult | undefined>> {
  const isMissing = lacksProgram.test(output);
  const onBase = isMissing ? output : await refusalOnBase(context);
  if (onBase === undefined || failed(onBase)) return onBase;
  const what = isMissing ? 'cannot find a program that it runs' : 'refuses a harmless commit on the base too';
  return {
    type: 'blocked',
    reason: 'undecided',
    detail: `The ${refusedBy} hook ${what}. It runs in a fresh worktree, without the services.`,
    ran: { command: 'git commit', exitCode: 1, output: clipMiddle(relevantOutput(onBase), 1500) },
  };
}

/** An artifact that exists while a trial may have a worktree or a branch. */
const trialFile = 'hook-trial.json';

/** The same names each time. The branch begins like the ticket's, as a hook may have rules for its name. */
function trialOf({ state: { work } }: EffectContext) {
  return { holder: `${work.marker}hook`, branch: `${work.branch}-hook-${work.marker.slice(0, 6)}` };
}

/** Removes the trial's worktree and branch, also those that a killed trial left. */
export async function clearHookTrial(context: EffectContext): Promise<Result> {
  const { services, scope, artifacts } = context;
  if (!(await exists(artifacts.pathOf(trialFile)))) return undefined;
  const { holder, branch } = trialOf(context);
  // A worktree that is released with uncommitted files has them saved on a branch.
  const saved = await (await services.worktrees.held(holder))?.commit('Trial', { scope, rescue: true });
  const unreleased = failed(saved) ? saved : await services.worktrees.release('work', holder);
  if (unreleased) return unreleased;
  const head = await services.repository.branchHead(branch);
  const problem = head === undefined ? undefined : await services.repository.deleteBranch(branch, head);
  if (!problem) await artifacts.remove(trialFile);
  return problem;
}

async function refusalOnBase(context: EffectContext): Promise<Result<string | undefined>> {
  const { services, state, scope, artifacts } = context;
  const { marker, baseCommit } = state.work;
  const { holder, branch } = trialOf(context);
  const commit = async (): Promise<Result<string | undefined>> => {
    await artifacts.writeJson(trialFile, { branch });
    const acquired = await acquireWork(
      context,
      { holder, partOf: marker, branch, commit: baseCommit },
      'hook',
    );
    if (failed(acquired)) return acquired;
    const { worktree } = acquired;
    await writeFile(path.join(worktree.dir, 'tflo-trial.txt'), 'A trial commit by tflo.\n');
    const message = titleFor(services.settings.titles.commit, state.work);
    const result = await worktree.commit(message, { scope });
    if (failed(result)) return result;
    return 'commit' in result ? undefined : result.output;
  };
  const refusal = (await clearHookTrial(context)) ?? (await commit());
  return (await clearHookTrial(context)) ?? refusal;
}
