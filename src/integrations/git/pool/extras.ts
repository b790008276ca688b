import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../../support/files.ts';
import { readRecord } from './leases.ts';
import type { Site } from './site.ts';

const extrasSchema = z.object({
  /** Paths are from the worktree's top. */
  copied: z.array(z.string()),
  /** What `setup` made, each with its stamp. */
  made: z.array(z.tuple([z.string(), z.string()])),
  /** The name of the worktree's folder that those files may mention. Without one, the worktree's own name. */
  folder: z.string().optional(),
  /** When they were last searched for that name, in the file system's time. */
  searchedAtMs: z.number().optional(),
  /** What `setup` left changed inside submodules, each with its stamp. */
  inSubmodules: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** New files that a git hook left behind, each with its stamp. */
  leftByHooks: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** While `setup` runs: what was untracked before, so that its files can be told even after a crash. */
  beforeSetup: z.array(z.string()).optional(),
  /** `setup` has had to run again for a holder that was already at work. */
  wasInUse: z.boolean().optional(),
  /** Absent unless the last `setup` finished well. */
  setup: z
    .object({
      /** A digest of what comes from the person: the settings and the copied files. */
      given: z.string(),
      /** The tracked files that it depends on, and their digest. */
      files: z.array(z.string()),
      inputs: z.string(),
    })
    .optional(),
});

/** What a worktree holds besides its commit and someone's work. */
export type Extras = z.infer<typeof extrasSchema>;

export function extrasFile(store: string, name: string): string {
  return path.join(store, 'extras', `${name}.json`);
}

export async function readExtras({ context, name }: Site): Promise<Extras> {
  return (await readRecord(extrasFile(context.store, name), extrasSchema)) ?? { copied: [], made: [] };
}

export function writeExtras({ context, name, pool }: Site, extras: Extras): Promise<void> {
  const content = JSON.stringify(extras);
  return writeAtomically(extrasFile(context.store, name), content, { durable: pool === 'work' });
}
