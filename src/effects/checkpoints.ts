// Checkpoints are small files in a ticket's folder that record how things were before an agent or its code
// ran. They survive a crash, so a repeated effect still notices what changed during the interrupted one.
import * as z from 'zod';
import { failed, type Result } from '../model/failure.ts';
import type { EffectContext } from './context.ts';

export const baselinesFolder = 'steps';
export const snapshotSchema = z.object({ head: z.string(), tree: z.string() });

export type CheckpointStore = ReturnType<typeof checkpointsFor>;

export function checkpointsFor({ artifacts, effectId }: Pick<EffectContext, 'artifacts' | 'effectId'>) {
  function checkpoint<T>(name: string, schema: z.ZodType<T>) {
    const file = `${baselinesFolder}/${name}.json`;
    return {
      read: async () => schema.safeParse(await artifacts.readJson(file)).data,
      write: (value: T) => artifacts.writeJson(file, value),
      remove: () => artifacts.remove(file),
    };
  }

  return {
    /** `worktree.json`: the worktree as tflo last left it. It is absent while anything may write there. */
    expectedWorktree: checkpoint('worktree', snapshotSchema),

    /** `attempt.json`: the last commit that tflo made of an agent's work alone. */
    attemptCommit: checkpoint('attempt', z.object({ commit: z.string(), parent: z.string() })),

    /** `STEP.undo.json`: the worktree before a read-only step changed it, and the number of that step's run. */
    undoPoint: (step: string) =>
      checkpoint(`${step}.undo`, z.object({ run: z.number(), snapshot: snapshotSchema })),

    /**
     * A measurement to compare with later, such as `STEP.trusted.json` (git's hooks and config) or
     * `STEP.files.json` (the worktree). It is valid for this effect only. Remove it once the comparison has
     * found no change, so that what the user changes during a pause is not blamed on the effect.
     */
    baseline<T>(name: string, schema: z.ZodType<T>) {
      const stored = checkpoint(name, z.object({ effectId: z.literal(effectId), value: schema }));
      const read = async () => (await stored.read())?.value;
      return {
        read,
        remove: stored.remove,
        /** An effect that is repeated after a crash gets its first measurement back. */
        async readOrMeasure(measure: () => Promise<Result<T>>): Promise<Result<T>> {
          const earlier = await read();
          if (earlier !== undefined) return earlier;
          const value = await measure();
          if (!failed(value)) await stored.write({ effectId, value });
          return value;
        },
      };
    },
  };
}
