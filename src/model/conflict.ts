// A conflict between a ticket's change and its base, as the journal stores it.
import * as z from 'zod';

const conflictedFileSchema = z.object({
  /** From the repository's root. */
  path: z.string(),
  /** `deleted` means that one side deleted or moved the file. `binary` includes links and submodules. */
  kind: z.enum(['text', 'lockfile', 'deleted', 'binary']),
});

export const conflictSchema = z.object({
  files: z.array(conflictedFileSchema),
  /** The merge commit. It has the base's version of each of `files`, so that no commit holds conflict markers. */
  merge: z.string(),
  /** A commit that no branch has, with `files` as git left them. The resolution is what has changed since. */
  unresolved: z.string(),
  /** The step that mends the change has answered. */
  isResolved: z.boolean().optional(),
});

export type Conflict = z.infer<typeof conflictSchema>;
export type ConflictedFile = z.infer<typeof conflictedFileSchema>;
