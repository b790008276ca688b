// Changes in the ticket's worktree that nobody accounts for. tflo notes how each piece of work left it,
// and drops that note while anything may write, so whatever an interrupted step did counts as explained.
import * as z from 'zod';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Snapshot, Worktree } from '../../model/ports/worktrees.ts';
import type { EffectContext } from '../context.ts';
import { forgetLook, lookAt, recentLookAt } from './snapshot-cache.ts';

export const snapshotSchema = z.object({ head: z.string(), tree: z.string() });

const file = 'steps/worktree.json';

export function expectChanges(context: EffectContext): Promise<undefined> {
  forgetLook(context);
  return context.artifacts.remove(file);
}

export async function noteWorktree(context: EffectContext, known?: Snapshot): Promise<Result> {
  const { services, state, artifacts } = context;
  const worktree = await services.worktrees.held(state.work.marker);
  const now = known ?? (worktree && (await lookAt(context, worktree)));
  if (failed(now) || !now) return now;
  await artifacts.writeJson(file, now);
  return undefined;
}

export async function notedWorktree({ artifacts }: EffectContext): Promise<Snapshot | undefined> {
  return snapshotSchema.safeParse(await artifacts.readJson(file)).data;
}

/** Asks about any such change, or acts on the answer. */
export async function findStrays(context: EffectContext): Promise<Result<EffectResult | undefined>> {
  const { services, state } = context;
  const noted = await notedWorktree(context);
  const worktree = noted && !state.byHand ? await services.worktrees.held(state.work.marker) : undefined;
  const now = worktree && (await recentLookAt(context, worktree));
  if (failed(now)) return now;
  if (!noted || !worktree || !now || now.tree === noted.tree) return undefined;
  if (state.strays === 'keep') return noteWorktree(context);
  if (state.strays === 'set-aside') return setAside(context, worktree, noted);
  return {
    type: 'blocked',
    reason: 'unexplained',
    detail: await changesBetween(context, noted.tree, now.tree),
  };
}

export async function setAside(
  context: EffectContext,
  worktree: Worktree,
  to: z.infer<typeof snapshotSchema>,
): Promise<Result> {
  const branch = await worktree.saveAside();
  if (failed(branch)) return branch;
  forgetLook(context);
  context.notify(`The changes are set aside on the branch ${branch}.`);
  return worktree.restore(to);
}

export async function changesBetween(
  { services }: EffectContext,
  before: string,
  after: string,
): Promise<string> {
  const files = await services.repository.changedFiles(before, after);
  const names = failed(files) ? [] : files.slice(0, 10).map(({ path }) => path);
  return `Changed: ${names.join(', ') || "the branch's commits"}.`;
}
