// Joins the answers and the files of a step that was done in parallel parts.
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { stepsOf, type RunStep } from '../../model/steps.ts';
import { findConflicts, joinAnswers } from '../../playbooks/parts.ts';
import { roleFor } from '../../playbooks/roles/table.ts';
import { blocks } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import { blocked, type EffectContext, type EffectOutcome } from '../context.ts';
import { answerFile, readStepAnswer, finishStep } from '../stored-artifacts.ts';
import { readyWorktree } from '../worktree/acquire.ts';
import { readSideRecord, releaseParts } from './side-worktrees.ts';

export async function joinParts(context: EffectContext, step: RunStep): Promise<EffectOutcome> {
  const { state, artifacts } = context;
  const parts = stepsOf(state).filter(
    ({ id }) => step.joins?.includes(id) && state.steps[id]?.status === 'done',
  );
  const { isTakenOver } = state.steps[step.id] ?? {};
  if (parts.length === 0 && !isTakenOver) return { type: 'step-skipped' };
  await context.emit({ type: 'step-started' });
  // If any part is being redone after a conflict (`isInTurn`), the files have been joined already.
  const mustJoinFiles = step.writes && !step.joins?.some((id) => state.steps[id]?.isInTurn);
  const partIds = parts.map(({ id }) => id);
  const conflict = mustJoinFiles
    ? await joinFiles(context, partIds, { rebuildsConflicting: !isTakenOver })
    : undefined;
  if (failed(conflict)) return conflict;
  if (isTakenOver) return { type: 'handed-over' };
  if (conflict?.parts.length) return { type: 'parts-clashed', ...conflict };

  const role = roleFor(step, state.work.type);
  const found = await Promise.all(parts.map(({ id }) => readStepAnswer(role, artifacts, id)));
  const answers = found.filter((answer) => answer !== undefined);
  if (answers.length < parts.length)
    return blocked('artifact-lost', "A part's answer is missing from steps/.");
  // A change has a one-line summary, and no part's covers the whole. The parts' summaries become the details.
  const withDetails = answers.map((answer) => ({
    ...answer,
    details: blocks(answer.summary, role.describeChange?.(answer).details),
  }));
  const answer = step.writes
    ? { ...joinAnswers(withDetails), summary: state.work.title }
    : joinAnswers(answers);
  await artifacts.writeJson(answerFile(step.id), answer);
  const texts = answers.map((each, index) =>
    role.artifact?.(each).replace(/^# .*/, (heading) => `${heading}: ${parts[index]?.part?.name ?? ''}`),
  );
  return finishStep(context, step, {
    summary: `Joined ${plural(parts.length, 'part')}${step.writes ? '' : `: ${role.headline(answer)}`}`,
    artifact: blocks(...texts),
  });
}

/** The paths that differ between two commits. A rename counts as both of its paths. */
export async function pathsChanged(
  repository: Repository,
  from: string,
  to: string,
): Promise<Result<string[]>> {
  const changed = await repository.changedFiles(from, to);
  return failed(changed)
    ? changed
    : changed.flatMap(({ path, previousPath }) => (previousPath ? [previousPath, path] : path));
}

/**
 * Copies the files of parts that were built in side worktrees into the main one, uncommitted. Returns the
 * parts that conflict, and the files concerned. It is safe to repeat after a crash.
 */
async function joinFiles(
  context: EffectContext,
  partIds: string[],
  { rebuildsConflicting }: { rebuildsConflicting: boolean },
): Promise<Result<{ parts: string[]; files: string[] }>> {
  const { repository } = context.services;
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const main = await worktree.snapshotAsCommit();
  if (failed(main)) return main;

  const builtParts = [];
  for (const id of partIds) {
    const { start, commit } = (await readSideRecord(context, id)) ?? {};
    if (start === undefined || commit === undefined) continue;
    const [files, changedInMain, differing] = await Promise.all([
      pathsChanged(repository, start, commit),
      pathsChanged(repository, start, main.commit),
      pathsChanged(repository, commit, main.commit),
    ]);
    if (failed(files)) return files;
    if (failed(changedInMain)) return changedInMain;
    if (failed(differing)) return differing;
    // These files also changed in the ticket's worktree. One that equals the part's was joined before a crash.
    builtParts.push({
      id,
      commit,
      files,
      changedElsewhere: changedInMain.filter((file) => differing.includes(file)),
    });
  }
  const { joinable, files } = findConflicts(builtParts);
  const edits = joinable.flatMap((part) => part.files.map((path) => ({ path, from: part.commit })));
  const tree = await repository.compose(main.commit, edits);
  const parts = partIds.filter((id) => !joinable.some((part) => part.id === id));
  if (failed(tree)) return tree;
  const joinFailure = tree === undefined ? undefined : await worktree.restore({ head: main.head, tree });
  // A part that will be built again does not need its first branch.
  const obsolete = rebuildsConflicting ? partIds : joinable.map(({ id }) => id);
  return joinFailure ?? (await releaseParts(context, obsolete)) ?? { parts, files };
}
