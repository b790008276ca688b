// Reads and writes the conductor's ledger. Only one process on one machine may change it at a time.
import path from 'node:path';
import { failed, failure, type Result } from '../model/failure.ts';
import { storeFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { diskFailure, readIfExists, writeAtomically } from '../support/files.ts';
import { tryParseJson } from '../support/json.ts';
import { redact } from '../support/secrets.ts';
import { withConductorFolder } from './access.ts';
import { emptyLedger, ledgerSchema, ledgerVersion, type Ledger } from './decide/ledger.ts';

/** What the conductor's functions need in order to reach the project and the outside world. */
export interface ConductorContext {
  project: Project;
  services: Services;
}

export interface LedgerStore {
  ledger: Ledger;
  /** Returns once the ledger is on disk. With `isUrgent`, it also waits until every machine can see it. */
  write(ledger: Ledger, options?: { isUrgent: boolean }): Promise<Result>;
  /** Fails if another machine has taken over, which can happen while this one sleeps. */
  confirm(): Promise<Result>;
}

const ledgerFile = 'ledger.json';
const lockWaitMs = 10 * 60_000;

function parseLedger(text: string | undefined, file: string): Result<Ledger> {
  if (text === undefined) return emptyLedger;
  const value = tryParseJson(text);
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

/** Reads the newest copy of the ledger. It takes no lock and changes no file. */
export async function readLedger({ project, services }: ConductorContext): Promise<Result<Ledger>> {
  const text = await (await storeFor(project)).readConductorFile(services, ledgerFile).catch(diskFailure);
  return failed(text) ? text : parseLedger(text, path.join(project.layout.conductor, ledgerFile));
}

/** Waits for exclusive access to the ledger, and runs `work` with it. */
export function withLedger<T>(
  { project, services }: ConductorContext,
  work: (store: LedgerStore) => Promise<Result<T>>,
): Promise<Result<T>> {
  const file = path.join(project.layout.conductor, ledgerFile);
  return withConductorFolder(project, services, { waitMs: lockWaitMs }, async (publish, confirm) => {
    let stored = await readIfExists(file);
    const parsed = parseLedger(stored, file);
    if (failed(parsed)) return parsed;
    const store: LedgerStore = {
      ledger: parsed,
      confirm,
      async write(ledger, { isUrgent } = { isUrgent: false }) {
        const text = redact(JSON.stringify(ledger, null, 1));
        const problem = text === stored ? undefined : await writeAtomically(file, text).catch(diskFailure);
        if (problem) return problem;
        [stored, store.ledger] = [text, ledger];
        return isUrgent ? publish() : undefined;
      },
    };
    return work(store);
  });
}
