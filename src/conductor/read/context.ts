import type { Failure } from '../../model/failure.ts';
import type { JournalReader } from '../access.ts';
import type { Ledger } from '../decide/ledger.ts';
import type { ConductorContext } from '../ledger-store.ts';

/** What the functions that build one snapshot share. */
export interface ReadContext extends ConductorContext {
  ledger: Ledger;
  journal: JournalReader;
  /**
   * Records a failed read. Given a subject's key, it also keeps the pass from deciding anything for that
   * subject.
   */
  reportUnreadable: (problem: Failure, key?: string) => void;
}

/** GitHub asks its clients to make few requests at a time. */
export const readsAtOnce = 4;
