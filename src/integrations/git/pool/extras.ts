// Records which files in a worktree are neither from its commit nor someone's work: copied files, and what
// `setup` and hooks created. A stamp (see untracked.ts) shows whether such a file has changed since.
import path from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../../support/files.ts';
import { readJsonFile } from './leases.ts';
import type { PoolWorktree } from './pool-worktree.ts';

const extrasSchema = z.object({
  /** The files from `copy`. All paths here are relative to the worktree's root. */
  copied: z.array(z.string()),
  /** What `setup` made, each with its stamp. */
  made: z.array(z.tuple([z.string(), z.string()])),
  /** The name of the worktree's folder that those files may contain. It defaults to the worktree's own name. */
  folder: z.string().optional(),
  /** When they were last searched for that name, in the file system's time. */
  searchedAtMs: z.number().optional(),
  /** What `setup` left changed inside submodules, each with its stamp. */
  inSubmodules: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** New files that a git hook left behind, each with its stamp. */
  leftByHooks: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** Present while `setup` runs: the files that were untracked before, so that its files are known even after a crash. */
  beforeSetup: z.array(z.string()).optional(),
  /** True if `setup` had to run again after the holder had started work. */
  wasInUse: z.boolean().optional(),
  /** Present only if the last `setup` succeeded. */
  setup: z
    .object({
      /** A digest of the user's inputs: the settings and the copied files. */
      given: z.string(),
      /** The tracked files that `setup` depends on. `inputs` is their digest. */
      files: z.array(z.string()),
      inputs: z.string(),
    })
    .optional(),
});

export type Extras = z.infer<typeof extrasSchema>;

export function extrasFile(dataDir: string, name: string): string {
  return path.join(dataDir, 'extras', `${name}.json`);
}

export async function readExtras({ context, name }: PoolWorktree): Promise<Extras> {
  return (await readJsonFile(extrasFile(context.dataDir, name), extrasSchema)) ?? { copied: [], made: [] };
}

export function writeExtras({ context, name, pool }: PoolWorktree, extras: Extras): Promise<void> {
  const content = JSON.stringify(extras);
  return writeAtomically(extrasFile(context.dataDir, name), content, { durable: pool === 'work' });
}
