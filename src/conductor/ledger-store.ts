// The ledger on disk. One process at a time changes it, on one machine or on several.
import path from 'node:path';
import { failed, failure, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { diskFailure, readIfExists, writeAtomically } from '../support/files.ts';
import { jsonIn } from '../support/json.ts';
import { redact } from '../support/secrets.ts';
import { readConductorFile, withConductorFolder } from './access.ts';
import { emptyLedger, ledgerSchema, ledgerVersion, type Ledger } from './decide/ledger.ts';

export interface Stage {
  project: Project;
  services: Services;
}

export interface LedgerStore {
  ledger: Ledger;
  /** Returns once it is on disk and, with `isUrgent`, once every machine can see it. */
  write(ledger: Ledger, options?: { isUrgent: boolean }): Promise<Result>;
  /** Fails if another machine has taken over, as after a sleep. */
  confirm(): Promise<Result>;
}

const name = 'ledger.json';
const turnWaitMs = 10 * 60_000;

function parse(text: string | undefined, file: string): Result<Ledger> {
  if (text === undefined) return emptyLedger;
  const value = jsonIn(text);
  const { data } = ledgerSchema.safeParse(value);
  if (data) return data;
  const version = typeof value === 'object' && value !== null && 'v' in value ? value.v : undefined;
  return typeof version === 'number' && version > ledgerVersion
    ? failure('damaged', `${file} was written by a newer tflo. It is untouched.`, 'Update tflo.')
    : failure(
        'damaged',
        `${file} is damaged. It is untouched.`,
        'Restore it from a backup. Or take merge-ready off every pull request, since tflo could no longer tell its own labels from yours, and then delete the file.',
      );
}

export async function readLedger({ project, services }: Stage): Promise<Result<Ledger>> {
  const text = await readConductorFile(project, services, name);
  return failed(text) ? text : parse(text, path.join(project.layout.conductor, name));
}

export function withBooks<T>(
  { project, services }: Stage,
  work: (books: LedgerStore) => Promise<Result<T>>,
): Promise<Result<T>> {
  const file = path.join(project.layout.conductor, name);
  return withConductorFolder(project, services, { waitMs: turnWaitMs }, async (publish, confirm) => {
    let stored = await readIfExists(file);
    const found = parse(stored, file);
    if (failed(found)) return found;
    const books: LedgerStore = {
      ledger: found,
      confirm,
      async write(ledger, { isUrgent } = { isUrgent: false }) {
        const text = redact(JSON.stringify(ledger, null, 1));
        const problem = text === stored ? undefined : await writeAtomically(file, text).catch(diskFailure);
        if (problem) return problem;
        [stored, books.ledger] = [text, ledger];
        return isUrgent ? publish() : undefined;
      },
    };
    if (!project.settings.shared) return work(books);
    return (await import('./read/carried-cache.ts')).withCarriedCache(project, services, () => work(books));
  });
}
