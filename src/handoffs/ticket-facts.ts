import type { ChangedFile } from '../model/ports/git.ts';
import type { State } from '../model/state.ts';

export type ChangeSoFar = ChangedFile & { isCommitted: boolean };

/** What a ticket's handoff is made from. */
export interface TicketFacts {
  state: State;
  /** A live process is driving the ticket. */
  isOwned: boolean;
  description: string;
  criteria: string[];
  assumptions: string[];
  checks: string[];
  /** Since the base, or why git could not tell. */
  changes: ChangeSoFar[] | { unknown: string };
  /** The paths of the artifacts worth reading. */
  artifacts: string[];
}
