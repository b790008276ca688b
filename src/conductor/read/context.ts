import type { Failure } from '../../model/failure.ts';
import type { JournalReader } from '../access.ts';
import type { Ledger } from '../decide/ledger.ts';
import type { Stage } from '../ledger-store.ts';

/** What the parts of one reading of the world share. */
export interface Reading extends Stage {
  ledger: Ledger;
  journal: JournalReader;
  /** Notes what could not be read. With an item's key, nothing is decided for that item. */
  miss: (problem: Failure, key?: string) => void;
}

/** GitHub asks for few requests at a time. */
export const readsAtOnce = 4;
