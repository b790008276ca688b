import * as z from 'zod';
import { failed, type Result } from '../model/failure.ts';
import type { EffectContext } from './context.ts';

/** Where a baseline is kept, and whose it is. */
export type CheckpointStore = Pick<EffectContext, 'artifacts' | 'effectId'>;

export const baselinesFolder = 'steps';
const baselineFile = (name: string) => `${baselinesFolder}/${name}.json`;

/** Once a comparison has found nothing, whatever changes during a pause is the person's doing. */
export function forgetBaseline({ artifacts }: CheckpointStore, name: string): Promise<undefined> {
  return artifacts.remove(baselineFile(name));
}

/** What an earlier run of this effect measured, unless that has been forgotten. */
export async function keptBaseline<T>(
  { artifacts, effectId }: CheckpointStore,
  name: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  return z
    .object({ effectId: z.literal(effectId), value: schema })
    .safeParse(await artifacts.readJson(baselineFile(name))).data?.value;
}

/**
 * Measures something once for each effect, and stores it. An effect that was interrupted gets the
 * first measurement back, so that what happened before a crash is still noticed.
 */
export async function baseline<T>(
  keeping: CheckpointStore,
  name: string,
  schema: z.ZodType<T>,
  measure: () => Promise<Result<T>>,
): Promise<Result<T>> {
  const kept = await keptBaseline(keeping, name, schema);
  if (kept !== undefined) return kept;
  const value = await measure();
  if (!failed(value))
    await keeping.artifacts.writeJson(baselineFile(name), { effectId: keeping.effectId, value });
  return value;
}
