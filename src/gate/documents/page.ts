// Checks what a document ticket changed: its document must exist in the right folder, and only prose and
// pictures may change.
import type { ChangedFile } from '../../model/ports/git.ts';
import type { Finding } from '../../model/proof.ts';
import type { Versions } from '../change/versions.ts';

export const rule = 'documents';

/** A prose document that the change touches. */
export type Page = Versions<ChangedFile>;

export function fault(message: string, file?: string, line?: number): Finding {
  return { rule, blocking: true, message, file, line };
}
