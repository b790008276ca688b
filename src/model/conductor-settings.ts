// The conductor's part of tflo.json. The editor shows the descriptions as hints.
import * as z from 'zod';
import { jobLabels, labelIds } from './labels.ts';

const hours = (defaultValue: number, meaning: string) =>
  z.number().positive().default(defaultValue).describe(meaning);
const count = (defaultValue: number, meaning: string) =>
  z.int().min(0).default(defaultValue).describe(`${meaning} 0 turns it off.`);

const name = z
  .string()
  .trim()
  .regex(/^[^,\n]{1,50}$/, 'must be 1 to 50 characters, without a comma');

function optionalKeys<Key extends string, Value extends z.ZodType>(keys: readonly Key[], value: Value) {
  const shape = Object.fromEntries(keys.map((key) => [key, value.optional()]));
  return z.strictObject(shape as Record<Key, z.ZodOptional<Value>>);
}

export const conductorSetting = z.strictObject({
  dispatch: z
    .boolean()
    .default(false)
    .describe('Whether it starts work by itself. Labels that a collaborator applies start work either way.'),
  merge: z.boolean().default(false).describe('Whether it merges approved, green pull requests.'),
  triageFrom: z
    .int()
    .min(0)
    .optional()
    .describe('Issues from this number up count as new. Default: those opened after its first pass.'),
  parallel: z.int().min(1).max(16).default(2).describe('How many jobs run at once.'),
  passMinutes: z.number().positive().max(1440).default(5).describe('The time between passes.'),
  labels: optionalKeys(labelIds, name).prefault({}).describe('Other names for the labels.'),
  chains: optionalKeys(jobLabels, z.enum([...jobLabels, 'merge-ready']))
    .prefault({})
    .describe('The label to add when a job succeeds. Both go by their default names.'),
  escalate: z
    .strictObject({
      redHours: hours(24, 'How long CI may be red.'),
      dispatchHours: hours(6, 'How long a job may go without a result.'),
      idleHours: hours(72, 'How long anything may sit idle.'),
      newDependencies: z.boolean().default(true).describe('Whether a new dependency is escalated.'),
      deletedFiles: count(20, 'This many deleted files are a mass deletion.'),
      deletedLines: count(1000, 'This many more lines removed than added are a mass deletion.'),
    })
    .prefault({}),
});

export type ConductorSettings = z.infer<typeof conductorSetting>;
