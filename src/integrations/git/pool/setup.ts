// Runs `setup` in a worktree, and records which files it created, so that they stay out of commits.
import { cancelled, failed, type Result } from '../../../model/failure.ts';
import type { SetupFailure, WorktreeRequest } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { oneLine } from '../../../support/text.ts';
import { joinWithNul } from '../output.ts';
import { isAtOrBelow } from '../paths.ts';
import { saveAside } from '../worktree/snapshot.ts';
import { stampSubmoduleEdits } from '../worktree/submodules.ts';
import { stampUntracked, wholeFolder, writeExtras, type Extras, type Stamped } from './extras.ts';
import type { Lease } from './leases.ts';
import type { PoolWorktree } from './pool-worktree.ts';
import type { SetupPlan } from './setup-plan.ts';

export interface SetupRun {
  worktree: PoolWorktree;
  plan: SetupPlan;
  request: WorktreeRequest;
  lease: Lease;
  extras: Extras;
  /** What to record if `setup` succeeds. */
  outcome: Extras['setup'];
  /** Runs `setup` in a spare worktree, and returns the files that it creates there. */
  tryElsewhere: () => Promise<string[]>;
}

/** The exit code that a shell gives for a command that it cannot find. */
const notFound = 127;

/** The files are recorded whether or not `setup` succeeds. */
export async function runSetup(run: SetupRun): Promise<Result<{ setupFailure?: SetupFailure }>> {
  const { worktree, plan, request, lease, extras } = run;
  const { processes, setupTimeoutMs } = worktree.context.options;
  const [before, edited] = await Promise.all([listFilesNotFromSetup(run), listEdited(worktree)]);
  if (failed(before)) return before;
  if (failed(edited)) return edited;
  // Once `setup` has succeeded, the worktree is in use, and a person may write in it while it runs again.
  const isInUse = lease.isReady && (extras.setup ?? extras.wasInUse) !== undefined;
  const common = {
    copied: extras.copied,
    leftByHooks: extras.leftByHooks,
    folder: worktree.folder,
    wasInUse: isInUse || undefined,
  };
  await writeExtras(worktree, { ...common, made: extras.made, beforeSetup: before });
  const { command, cwd } = plan;
  const { scope, logFile } = request;
  const refusal = await request.onSetup?.(command);
  if (refusal) return refusal;
  const env = { TFLO_SLOT: String(lease.slot) };
  const result = await processes.runUntrusted({
    kind: 'setup',
    worktree: worktree.root,
    ...{ command, cwd, scope, logFile, env },
    timeoutMs: setupTimeoutMs,
  });
  faultPoint('git.setup-ran');
  const after = await stampUntracked(worktree.git, before);
  if (failed(after)) return after;
  const isDone = result.ended === 'exited' && result.exitCode === 0;
  const others = new Set(before);
  const fresh = after.filter(([path]) => !others.has(path));
  const made = isInUse ? await withoutWork(fresh, run) : fresh;
  if (failed(made)) return made;
  const notUndone = await undoEdits(worktree, edited, isInUse ? lease : undefined);
  if (notUndone) return notUndone;
  const inSubmodules = lease.isReady ? extras.inSubmodules : await stampSubmoduleEdits(worktree);
  if (failed(inSubmodules)) return inSubmodules;
  await writeExtras(worktree, { ...common, made, inSubmodules, setup: isDone ? run.outcome : undefined });
  if (isDone) return {};
  if (result.ended === 'cancelled') return cancelled();
  const { output } = result;
  if (result.ended === 'timeout' || result.ended === 'silent') return { setupFailure: { command, output } };
  const exitCode = result.exitCode ?? (result.ended === 'not-started' ? notFound : 1);
  return { setupFailure: { command, output, exitCode } };
}

/** The untracked files that no run of `setup` made. */
async function listFilesNotFromSetup({ worktree, extras }: SetupRun): Promise<Result<string[]>> {
  const { beforeSetup, copied, made } = extras;
  if (beforeSetup) return [...beforeSetup, ...copied];
  const now = await stampUntracked(worktree.git, [...copied, ...made.map(([path]) => path)]);
  if (failed(now)) return now;
  const own = new Set(made.map(([path]) => path));
  const whole = new Set(made.filter(([, stamp]) => stamp === wholeFolder).map(([path]) => path));
  return now.map(([path]) => path).filter((path) => !own.has(path) && !isAtOrBelow(whole, path));
}

/** Drops files that a person probably wrote: those that git would commit, and that `setup` does not create elsewhere. */
async function withoutWork(fresh: Stamped[], run: SetupRun): Promise<Result<Stamped[]>> {
  const { git, context } = run.worktree;
  const unignored = await git.paths(['ls-files', '-z', '--others', '--exclude-standard']);
  if (failed(unignored)) return unignored;
  const known = new Set(run.extras.made.map(([path]) => path));
  const isWork = ([path]: Stamped) => !known.has(path) && unignored.has(path);
  if (fresh.some(isWork)) for (const path of await run.tryElsewhere()) known.add(path);
  const work = fresh.filter(isWork).map(([path]) => path);
  if (work.length > 0)
    context.options.notify?.(
      `These appeared while \`setup\` ran again, and count as the ticket's work unless git ignores them: ${oneLine(work.join(', '), 500)}`,
    );
  return fresh.filter((each) => !isWork(each));
}

function listEdited({ git }: PoolWorktree): Promise<Result<string[]>> {
  return git.list(['ls-files', '-z', '--modified']);
}

/** A lockfile that the installer rewrote is not the ticket's work, nor part of the commit that the gate proves. */
async function undoEdits(worktree: PoolWorktree, editedBefore: string[], inUse?: Lease): Promise<Result> {
  const edited = await listEdited(worktree);
  if (failed(edited)) return edited;
  const known = new Set(editedBefore);
  const files = edited.filter((file) => !known.has(file));
  if (files.length === 0) return undefined;
  const branch = inUse && (await saveAside(worktree, inUse));
  if (failed(branch)) return branch;
  if (branch !== undefined)
    worktree.context.options.notify?.(
      `What changed in tracked files while \`setup\` ran is undone, and saved on the branch ${branch}.`,
    );
  return worktree.git
    .with({ input: joinWithNul(files) })
    .do(['checkout-index', '--force', '-u', '-z', '--stdin']);
}
