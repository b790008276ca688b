// Runs the user's `setup` command in a worktree. The files that it creates are recorded in the worktree's `Extras`, so
// that they stay out of commits.
import { cancelled, failed, type Result } from '../../../model/failure.ts';
import type { SetupFailure, WorktreeRequest } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { oneLine } from '../../../support/text.ts';
import { joinWithNul } from '../output.ts';
import { isAtOrBelow } from '../paths.ts';
import { emptyDetachedSubmodules } from '../sandbox/linked-folders.ts';
import { saveAside } from '../worktree/snapshot.ts';
import { stampSubmoduleEdits } from '../worktree/submodules.ts';
import {
  readExtras,
  stampUntracked,
  wholeFolder,
  writeExtras,
  type Extras,
  type StampedPath,
} from './extras.ts';
import { forgetInstalled, recordInstalled } from './installed.ts';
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
  setupRecord: Extras['setup'];
  /** Runs `setup` in a spare worktree, and returns the files that it creates there. */
  probeSetupFiles: () => Promise<string[]>;
}

/** The exit code that a shell gives for a command that it cannot find. */
const notFoundExitCode = 127;

/** The files are recorded whether or not `setup` succeeds. */
export async function runSetup(input: SetupRun): Promise<Result<{ setupFailure?: SetupFailure }>> {
  const { worktree, plan, request, lease, extras } = input;
  const { processes, setupTimeoutMs } = worktree.context.options;
  const [untrackedBefore, edited] = await Promise.all([listFilesNotFromSetup(input), listEdited(worktree)]);
  if (failed(untrackedBefore)) return untrackedBefore;
  if (failed(edited)) return edited;
  // Once `setup` has succeeded, the worktree is in use, and a person may write in it while it runs again.
  const isInUse = lease.isReady && (extras.setup ?? extras.wasInUse) !== undefined;
  const common = {
    copied: extras.copied,
    leftByHooks: extras.leftByHooks,
    hooks: extras.hooks,
    folder: worktree.folder,
    wasInUse: isInUse || undefined,
  };
  await writeExtras(worktree, { ...common, made: extras.made, beforeSetup: untrackedBefore });
  await forgetInstalled(worktree);
  const { command, cwd } = plan;
  const { scope, logFile } = request;
  const refusal = await request.onSetup?.(command);
  if (refusal) return refusal;
  if (processes.isSandboxed) await emptyDetachedSubmodules(worktree, lease.isReady);
  const env = { TFLO_SLOT: String(lease.slot) };
  const result = await processes.runUntrusted({
    kind: 'setup',
    worktree: worktree.root,
    ...{ command, cwd, scope, logFile, env },
    timeoutMs: setupTimeoutMs,
  });
  faultPoint('git.setup-ran');
  const untrackedAfter = await stampUntracked(worktree.git, untrackedBefore);
  if (failed(untrackedAfter)) return untrackedAfter;
  const isDone = result.ended === 'exited' && result.exitCode === 0;
  const existedBefore = new Set(untrackedBefore);
  const newFiles = untrackedAfter.filter(([path]) => !existedBefore.has(path));
  const made = isInUse ? await withoutHandWritten(newFiles, input) : newFiles;
  if (failed(made)) return made;
  const undoFailure = await undoEdits(worktree, edited, isInUse ? lease : undefined);
  if (undoFailure) return undoFailure;
  const inSubmodules = lease.isReady ? extras.inSubmodules : await stampSubmoduleEdits(worktree);
  if (failed(inSubmodules)) return inSubmodules;
  // In a worktree that was handed out, the files may hold someone's changes, so the next holder gets new ones.
  if (isDone && !lease.isReady) await recordInstalled(worktree, made);
  await writeExtras(worktree, {
    ...common,
    // The sandbox records these when `setup` ends.
    hooks: (await readExtras(worktree)).hooks,
    made,
    inSubmodules,
    setup: isDone ? input.setupRecord : undefined,
  });
  if (isDone) return {};
  if (result.ended === 'cancelled') return cancelled();
  const { output, denials } = result;
  if (result.ended === 'timeout' || result.ended === 'silent')
    return { setupFailure: { command, output, ...(denials && { denials }) } };
  const exitCode = result.exitCode ?? (result.ended === 'not-started' ? notFoundExitCode : 1);
  return { setupFailure: { command, output, exitCode, ...(denials && { denials }) } };
}

/** The untracked files that no run of `setup` made. */
async function listFilesNotFromSetup({ worktree, extras }: SetupRun): Promise<Result<string[]>> {
  const { beforeSetup, copied, made } = extras;
  if (beforeSetup) return [...beforeSetup, ...copied];
  const now = await stampUntracked(worktree.git, [...copied, ...made.map(([path]) => path)]);
  if (failed(now)) return now;
  const madeBySetup = new Set(made.map(([path]) => path));
  const wholeFolders = new Set(made.filter(([, stamp]) => stamp === wholeFolder).map(([path]) => path));
  return now
    .map(([path]) => path)
    .filter((path) => !madeBySetup.has(path) && !isAtOrBelow(wholeFolders, path));
}

/** Drops files that a person probably wrote: those that git would commit, and that `setup` does not create elsewhere. */
async function withoutHandWritten(newFiles: StampedPath[], input: SetupRun): Promise<Result<StampedPath[]>> {
  const { git, context } = input.worktree;
  const unignored = await git.paths(['ls-files', '-z', '--others', '--exclude-standard']);
  if (failed(unignored)) return unignored;
  const known = new Set(input.extras.made.map(([path]) => path));
  const isHandWritten = ([path]: StampedPath) => !known.has(path) && unignored.has(path);
  if (newFiles.some(isHandWritten)) for (const path of await input.probeSetupFiles()) known.add(path);
  const handWritten = newFiles.filter(isHandWritten).map(([path]) => path);
  if (handWritten.length > 0)
    context.options.notify?.(
      `These appeared while \`setup\` ran again, and count as the ticket's work unless git ignores them: ${oneLine(handWritten.join(', '), 500)}`,
    );
  return newFiles.filter((each) => !isHandWritten(each));
}

function listEdited({ git }: PoolWorktree): Promise<Result<string[]>> {
  return git.list(['ls-files', '-z', '--modified']);
}

/** A lockfile that the installer rewrote is not the ticket's work, nor part of the commit that the gate proves. */
async function undoEdits(worktree: PoolWorktree, editedBefore: string[], usedLease?: Lease): Promise<Result> {
  const edited = await listEdited(worktree);
  if (failed(edited)) return edited;
  const known = new Set(editedBefore);
  const files = edited.filter((file) => !known.has(file));
  if (files.length === 0) return undefined;
  const branch = usedLease && (await saveAside(worktree, usedLease));
  if (failed(branch)) return branch;
  if (branch !== undefined)
    worktree.context.options.notify?.(
      `What changed in tracked files while \`setup\` ran is undone, and saved on the branch ${branch}.`,
    );
  return worktree.git
    .with({ input: joinWithNul(files) })
    .do(['checkout-index', '--force', '-u', '-z', '--stdin']);
}
