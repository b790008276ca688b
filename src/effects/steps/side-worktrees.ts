// A part that writes has a worktree and a branch of its own, until it is joined.
import * as z from 'zod';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { worksAside, type LiveStep } from '../../model/steps.ts';
import { listFolder } from '../../support/files.ts';
import { newMarker } from '../../support/markers.ts';
import type { EffectContext } from '../context.ts';
import { answerFile } from '../stored-artifacts.ts';
import { acquireWork, heldWorktree, readyWorktree } from '../worktree/acquire.ts';
import { askAboutSubmodules } from '../worktree/submodules.ts';

/** `start` is the ticket's worktree as the part found it, and `commit` the part's finished work. */
const sideSchema = z.object({
  holder: z.string(),
  branch: z.string(),
  start: z.string(),
  commit: z.string().optional(),
});
export type Side = z.infer<typeof sideSchema>;

const folder = 'steps/sides';
const sideFile = (id: string) => `${folder}/${id}.json`;
const message = 'Keep one part of a change until tflo joins it';

export async function sideOf({ artifacts }: EffectContext, id: string): Promise<Side | undefined> {
  return sideSchema.safeParse(await artifacts.readJson(sideFile(id))).data;
}

/** It is on record before it exists, so that it is found after a crash. */
async function newSide(context: EffectContext, id: string): Promise<Result<Side>> {
  const worktree = await heldWorktree(context);
  const start = failed(worktree) ? worktree : await worktree.freeze();
  if (failed(start)) return start;
  const holder = newMarker();
  const side = {
    holder,
    branch: `tflo-part-${context.state.work.id}-${id}-${holder.slice(0, 6)}`,
    start: start.commit,
  };
  await context.artifacts.writeJson(sideFile(id), side);
  return side;
}

export async function worktreeFor(context: EffectContext, step: LiveStep): Promise<Result<Worktree>> {
  if (!worksAside(context.state, step)) return readyWorktree(context);
  const side = (await sideOf(context, step.id)) ?? (await newSide(context, step.id));
  if (failed(side)) return side;
  const acquired = await acquireWork(
    context,
    { holder: side.holder, partOf: context.state.work.marker, branch: side.branch, commit: side.start },
    `setup-${step.id}`,
  );
  return failed(acquired) ? acquired : acquired.worktree;
}

/** That commit is never part of the ticket's branch, so no hook runs for it. */
export async function keepPart(
  context: EffectContext,
  step: LiveStep,
): Promise<Result<EffectResult | undefined>> {
  const worktree = await worktreeFor(context, step);
  if (failed(worktree)) return worktree;
  const question = await askAboutSubmodules(worktree);
  if (question) return question;
  const saved = await worktree.commit(message, { scope: context.scope, rescue: true });
  if (failed(saved)) return saved;
  await context.artifacts.writeJson(sideFile(step.id), { ...(await sideOf(context, step.id)), ...saved });
  return undefined;
}

/** Frees the parts' worktrees. A branch goes too if it is empty, or holds only the finished work of a `spent` part. */
export async function releaseParts(context: EffectContext, spent: readonly string[] = []): Promise<Result> {
  const { services, scope, artifacts, notify } = context;
  for (const { id, side } of await sides(context)) {
    const saved = await (
      await services.worktrees.held(side.holder)
    )?.commit(message, { scope, rescue: true });
    const unreleased = failed(saved) ? saved : await services.worktrees.release('work', side.holder);
    if (unreleased) return unreleased;
    const head = await services.repository.branchHead(side.branch);
    if (head === undefined) continue;
    const isSpent = head === side.start || (spent.includes(id) && head === side.commit);
    const problem = isSpent ? await services.repository.deleteBranch(side.branch, head) : undefined;
    if (problem) return problem;
    if (isSpent) continue;
    notify(
      `The work of ${id} was never joined to the rest. It is on the branch ${side.branch}: branch KEPT.`,
    );
    await artifacts.remove(sideFile(id));
  }
  return undefined;
}

/** A new plan's parts have nothing to do with the last one's. */
export async function forgetParts(context: EffectContext): Promise<Result> {
  const earlier = await sides(context);
  const problem = await releaseParts(context);
  for (const { id } of problem ? [] : earlier) {
    await context.artifacts.remove(answerFile(id));
    await context.artifacts.remove(sideFile(id));
  }
  return problem;
}

async function sides(context: EffectContext): Promise<{ id: string; side: Side }[]> {
  const ids = (await listFolder(context.artifacts.pathOf(folder)))
    .map((name) => name.replace(/\.json$/, ''))
    .sort();
  const found = await Promise.all(ids.map(async (id) => ({ id, side: await sideOf(context, id) })));
  return found.flatMap(({ id, side }) => (side ? { id, side } : []));
}
