import type { Failure } from '../../model/failure.ts';
import type { JournalReader } from '../../model/ports/store.ts';
import type { Ledger } from '../decide/ledger.ts';
import type { ConductorContext } from '../ledger-store.ts';

/** What the functions that build one snapshot share. */
export interface ReadContext extends ConductorContext {
  ledger: Ledger;
  journal: JournalReader;
  /** Records a failed read. With a subject's key, the pass also decides nothing for that subject. */
  reportUnreadable: (problem: Failure, key?: string) => void;
}

/** GitHub asks its clients to make few requests at a time. */
export const readsAtOnce = 4;
