// When a step that edits files is split into parallel parts, each gets its own ("side") worktree and branch until the
// parts are joined.
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { usesSideWorktree, type RunStep } from '../../model/steps.ts';
import { listFolder } from '../../support/files.ts';
import { newRandomId } from '../../support/process-tags.ts';
import type { EffectContext, Obstacle } from '../context.ts';
import { answerFile } from '../stored-artifacts.ts';
import { acquireWorktree, heldWorktree, readyWorktree } from '../worktree/acquire.ts';
import { askAboutSubmodules } from '../worktree/submodules.ts';

/** `start` is a commit of the ticket's worktree as the part found it, and `commit` is the part's finished work. */
const sideSchema = z.object({
  holder: z.string(),
  branch: z.string(),
  start: z.string(),
  commit: z.string().optional(),
});
type SideWorktree = z.infer<typeof sideSchema>;

const sidesFolder = 'steps/sides';
const sideFile = (id: string) => `${sidesFolder}/${id}.json`;
const commitMessage = 'Keep one part of a change until tflo joins it';

export async function readSideRecord(
  { artifacts }: EffectContext,
  id: string,
): Promise<SideWorktree | undefined> {
  return sideSchema.safeParse(await artifacts.readJson(sideFile(id))).data;
}

/** The record is written before the worktree is made, so that cleanup finds the worktree after a crash. */
async function createSideRecord(context: EffectContext, id: string): Promise<Result<SideWorktree>> {
  const worktree = await heldWorktree(context);
  const start = failed(worktree) ? worktree : await worktree.snapshotAsCommit();
  if (failed(start)) return start;
  const holder = newRandomId();
  const branch = `tflo-part-${context.state.work.id}-${id}-${holder.slice(0, 6)}`;
  const side = { holder, branch, start: start.commit };
  await context.artifacts.writeJson(sideFile(id), side);
  return side;
}

export async function worktreeForStep(context: EffectContext, step: RunStep): Promise<Result<Worktree>> {
  if (!usesSideWorktree(context.state, step)) return readyWorktree(context);
  const side = (await readSideRecord(context, step.id)) ?? (await createSideRecord(context, step.id));
  if (failed(side)) return side;
  const { holder, branch, start } = side;
  const request = { holder, partOf: context.state.work.marker, branch, commit: start };
  const acquired = await acquireWorktree(context, request, `setup-${step.id}`);
  return failed(acquired) ? acquired : acquired.worktree;
}

/** Commits a part's finished work. No hook runs, because this commit never joins the ticket's branch. */
export async function commitPart(context: EffectContext, step: RunStep): Promise<Obstacle> {
  const worktree = await worktreeForStep(context, step);
  if (failed(worktree)) return worktree;
  const question = await askAboutSubmodules(worktree);
  if (question) return question;
  const saved = await worktree.commit(commitMessage, { scope: context.scope, rescue: true });
  if (failed(saved)) return saved;
  await context.artifacts.writeJson(sideFile(step.id), {
    ...(await readSideRecord(context, step.id)),
    ...('commit' in saved && { commit: saved.commit }),
  });
  return undefined;
}

/** Frees the side worktrees, and deletes branches that are empty or hold only an `obsolete` part. */
export async function releaseParts(context: EffectContext, obsolete: string[] = []): Promise<Result> {
  const { services, scope, artifacts, notify } = context;
  for (const { id, side } of await listSideRecords(context)) {
    const worktree = await services.worktrees.findHeld(side.holder);
    const saved = await worktree?.commit(commitMessage, { scope, rescue: true });
    const releaseFailure = failed(saved) ? saved : await services.worktrees.release('work', side.holder);
    if (releaseFailure) return releaseFailure;
    const head = await services.repository.branchHead(side.branch);
    if (head === undefined) continue;
    const canDelete = head === side.start || (obsolete.includes(id) && head === side.commit);
    const problem = canDelete ? await services.repository.deleteBranch(side.branch, head) : undefined;
    if (problem) return problem;
    if (canDelete) continue;
    notify(
      `The work of ${id} was never joined to the rest. It is on the branch ${side.branch}: branch KEPT.`,
    );
    await artifacts.remove(sideFile(id));
  }
  return undefined;
}

/** Removes the parts of the previous plan, which mean nothing to a new one. */
export async function discardParts(context: EffectContext): Promise<Result> {
  const earlier = await listSideRecords(context);
  const problem = await releaseParts(context);
  for (const { id } of problem ? [] : earlier) {
    await context.artifacts.remove(answerFile(id));
    await context.artifacts.remove(sideFile(id));
  }
  return problem;
}

async function listSideRecords(context: EffectContext): Promise<{ id: string; side: SideWorktree }[]> {
  const ids = (await listFolder(context.artifacts.pathOf(sidesFolder)))
    .map((name) => name.replace(/\.json$/, ''))
    .sort();
  const found = await Promise.all(ids.map(async (id) => ({ id, side: await readSideRecord(context, id) })));
  return found.flatMap(({ id, side }) => (side ? { id, side } : []));
}
