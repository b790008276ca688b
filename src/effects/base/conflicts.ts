// Finds the conflicts between two lines of work, and decides who resolves those with the base. follow-base.ts
// puts them into the worktree.
import type { Conflict } from '../../model/conflict.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { CombineRequest } from '../../model/ports/worktrees.ts';
import { maxConflictRounds } from '../../model/run.ts';
import type { Services } from '../../model/services.ts';
import { isManual } from '../../model/settings.ts';
import { mendingStepWrites } from '../../playbooks/interpreter.ts';
import { blocks, bullets } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { blocked, type Blocked, type EffectContext, type Obstacle } from '../context.ts';
import { pathsChanged } from '../steps/join.ts';
import { heldWorktree } from '../worktree/acquire.ts';

const maxResolutionLength = 20_000;

/** The files in which two commits conflict. A trial merge needs a checkout, so it runs only if both change one path. */
export async function findConflicts(
  { repository, worktrees }: Services,
  one: string,
  other: string,
  trial: Pick<CombineRequest, 'holder' | 'scope'>,
): Promise<Result<string[]>> {
  const ancestor = await repository.mergeBase(one, other);
  if (ancestor === undefined || ancestor === one || ancestor === other) return [];
  const [changedInOne, changedInOther] = await Promise.all([
    pathsChanged(repository, ancestor, one),
    pathsChanged(repository, ancestor, other),
  ]);
  if (failed(changedInOne)) return changedInOne;
  if (failed(changedInOther)) return changedInOther;
  // A file also conflicts with a folder of its name, and a new file with a move of its folder.
  const folderOf = (file: string) => file.slice(0, Math.max(file.lastIndexOf('/'), 0));
  const withFolders = (files: string[]) => new Set(files.flatMap((file) => [file, folderOf(file) || file]));
  const touched = withFolders(changedInOther);
  if (![...withFolders(changedInOne)].some((path) => touched.has(path))) return [];
  const merged = await worktrees.combine({
    kind: 'merge',
    commit: one,
    onto: other,
    isTrial: true,
    ...trial,
  });
  return failed(merged) ? merged : 'conflicts' in merged ? merged.conflicts : [];
}

/** Has the base merged in if `commit` conflicts with its `tip`. */
export async function checkForConflicts(
  context: EffectContext,
  commit: string,
  tip: string | undefined,
): Promise<Obstacle> {
  const { services, state, scope } = context;
  if (tip === undefined || state.isConflictAccepted || state.isUnproven) return undefined;
  const conflicts = await findConflicts(services, commit, tip, { holder: state.work.marker, scope });
  if (failed(conflicts)) return conflicts;
  return conflicts.length > 0 ? { type: 'base-changed', by: 'merge', conflicts } : undefined;
}

/** Returns a question, unless the conflict is an agent's to resolve or a person has been asked already. */
export function askAboutConflict(
  { services, state }: EffectContext,
  { files }: Conflict,
): Blocked | undefined {
  const { work, byHand, baseMerge, conflictRounds = 0 } = state;
  if (baseMerge === 'approved') return undefined;
  const list = (chosen: Conflict['files']) => oneLine(chosen.map(({ path }) => path).join(', '), 500);
  const binary = files.filter(({ kind }) => kind === 'binary');
  const hasAgent = !isManual(services.settings, work.playbook) && mendingStepWrites(work.playbook);
  const reason = [
    binary.length > 0 &&
      `Git cannot merge ${list(binary)} line by line, so one version must be chosen or a new one made.`,
    (byHand !== undefined || !hasAgent) && 'No agent is working on the change.',
    conflictRounds >= maxConflictRounds &&
      `The agent has resolved ${maxConflictRounds} conflicts already, and the base keeps changing the same files.`,
  ].find((each) => each !== false);
  return reason === undefined
    ? undefined
    : blocked('conflict', `It conflicts with ${work.base} in ${list(files)}. ${reason}`);
}

/** After the step that was to resolve a conflict: says where it left markers. It is asked once, and then the gate decides. */
export async function findUnresolvedConflicts(
  context: EffectContext,
  step: { id: string },
): Promise<Result<string | undefined>> {
  const { conflict, work, steps } = context.state;
  const isFirstAnswer = step.id === work.playbook.retryFrom && steps[step.id]?.repair === undefined;
  if (!conflict || conflict.isResolved || !isFirstAnswer) return undefined;
  const worktree = await heldWorktree(context);
  const current = failed(worktree) ? worktree : await worktree.snapshotAsCommit();
  const markers = failed(current)
    ? current
    : await context.services.repository.conflictMarkers(conflict.merge, current.commit);
  if (failed(markers)) return markers;
  const places = markers.slice(0, 20).map(({ path, line }) => `${path}:${line}`);
  return places.length > 0
    ? `Conflict markers are left at ${places.join(', ')}. Resolve those too.`
    : undefined;
}

/** Shows the reviewer how the run's conflict was resolved, which the change's own diff does not. */
export async function showResolution(
  { services, state }: EffectContext,
  commit: string,
): Promise<Result<string | undefined>> {
  const { repository } = services;
  const { conflict, work } = state;
  if (!conflict) return undefined;
  // The commit with the markers stays on the machine that made it.
  const hasMarkers = (await repository.resolve(conflict.unresolved)) !== undefined;
  const patch = await repository.patch(
    hasMarkers ? conflict.unresolved : conflict.merge,
    commit,
    maxResolutionLength,
  );
  if (failed(patch)) return patch;
  return blocks(
    `The change conflicted with ${work.base} in these files:`,
    bullets(conflict.files.map(({ path, kind }) => `${path} (${kind})`)),
    hasMarkers
      ? "This diff leads from the files as git left them to the commit under review. After `<<<<<<<` come the change's lines, and after `=======` the base's. A lockfile began as the base's version, and a binary file as the change's."
      : "This diff leads from the base's version of those files to the commit under review.",
    patch || 'Nothing was edited.',
  );
}
