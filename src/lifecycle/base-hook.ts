// A commit hook that refuses the base too would refuse every attempt, whatever the agent wrote.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { relevantOutput } from '../gate/relevant-output.ts';
import type { Report } from '../model/event.ts';
import { failed, type Result } from '../model/failure.ts';
import { clipMiddle } from '../support/text.ts';
import { titleFor } from './titles.ts';
import type { EffectContext } from './world.ts';
import { acquireWork } from './worktrees.ts';

/** A hook may run a program only for some types of file, so a trial commit would not show that it is missing. */
const lacksProgram = /\bsh: .*: (command )?not found$|\bspawn \S+ ENOENT\b|\bExecutable `.*` not found/m;

/** For a commit that a hook has refused. Reports if the change is not the reason, so that no attempt is spent. */
export async function checkHookOnBase(
  context: EffectContext,
  { refusedBy, output }: { refusedBy: string; output: string },
): Promise<Result<Report | undefined>> {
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

async function refusalOnBase(context: EffectContext): Promise<Result<string | undefined>> {
  const { world, state, scope } = context;
  const { repository, worktrees, settings } = world;
  const { marker, baseCommit } = state.work;
  // The same names each time, so that what a killed trial left is cleared by the next.
  // The branch begins like the ticket's, as a hook may have rules for its name.
  const [holder, branch] = [`${marker}hook`, `${state.work.branch}-hook-${marker.slice(0, 6)}`];
  const clear = async (): Promise<Result> => {
    const problem = await worktrees.release('work', holder);
    const head = await repository.branchHead(branch);
    return problem ?? (head === undefined ? undefined : repository.deleteBranch(branch, head));
  };
  const commit = async (): Promise<Result<string | undefined>> => {
    const acquired = await acquireWork(
      context,
      { holder, partOf: marker, branch, commit: baseCommit },
      'hook',
    );
    if (failed(acquired)) return acquired;
    const { worktree } = acquired;
    await writeFile(path.join(worktree.dir, 'tflo-trial.txt'), 'A trial commit by tflo.\n');
    const message = titleFor(settings.titles.commit, state.work);
    const result = await worktree.commit(message, { scope });
    if (failed(result)) return result;
    if ('commit' in result) return undefined;
    // A worktree that is released with uncommitted files has them saved on a branch.
    const saved = await worktree.commit(message, { scope, rescue: true });
    return failed(saved) ? saved : result.output;
  };
  const refusal = (await clear()) ?? (await commit());
  return (await clear()) ?? refusal;
}
