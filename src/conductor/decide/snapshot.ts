// The world as one pass has read it.
import type { ConductorSettings } from '../../model/conductor-settings.ts';
import type { Pull, PullDetails } from '../../model/ports/pulls.ts';
import type { Fate, State } from '../../model/state.ts';
import type { Provenance } from '../../model/ticket.ts';
import type { Item, Ref } from './ledger.ts';

export interface IssueSeen extends Omit<Ref, 'kind'> {
  labels: string[];
  updatedAt?: string;
  /** It is where new work waits. */
  isWaiting: boolean;
  /** The open issues that it depends on. */
  blockers: string[];
  /** Why tflo would not take it by itself, its blockers aside. */
  skipReason?: string;
  /** Read only where it could matter. */
  provenance?: Provenance;
  /** Absent if tflo has never worked on it. */
  work?: 'active' | 'ended';
}

/** The ticket that tflo opened a pull request for. */
export interface TicketSeen {
  id: string;
  isActive: boolean;
  isUnproven: boolean;
  reworks: number;
  handled: string[];
  /** The head that it was opened with, if tflo has pushed no other. */
  firstHead?: string;
  /** The pull request that it is stacked on. */
  parent?: number;
  fate?: Fate;
}

export interface PullSeen extends Pull {
  ticket?: TicketSeen;
  /** Both are read only for an open one that is tflo's, or has one of its labels. */
  details?: PullDetails;
  change?: Pick<NonNullable<Item['version']>, 'diff' | 'risks' | 'stackBase'>;
  /** Its description does not say correctly whether its head is the commit that was proven. */
  isNoticeDue?: boolean;
}

/** A run's work, once it has begun. */
export interface WorkSeen {
  state: State;
  at: string;
  /** A member of the board has answered its question on the card. */
  hasAnswer?: boolean;
}

export interface Snapshot {
  now: string;
  /** New runs' markers are made from it. */
  seed: string;
  settings: ConductorSettings;
  /** Each is absent if it could not be read. `pulls` has the open ones, and those that were open last time. */
  board?: { source: string; issues: IssueSeen[] };
  forge?: { repo: string; pulls: PullSeen[] };
  /** The rest is by the items' keys. */
  work: Record<string, WorkSeen | undefined>;
  /** Some process is at work on the item's run. */
  live: string[];
  /** Something about the item could not be read, so nothing is decided for it. */
  unread: string[];
  /** Why a job cannot be run here, such as for want of an agent. */
  unable: Partial<Record<string, string>>;
}

export function issueRef({ id, key, title, url }: Omit<Ref, 'kind'>): Ref {
  return { kind: 'issue', id, key, title, url };
}

export function pullRef({ number, title, url }: Pick<Pull, 'number' | 'title' | 'url'>): Ref {
  return { kind: 'pull', id: String(number), key: String(number), title, url };
}

export function hoursSince(at: string, now: string): number {
  return (Date.parse(now) - Date.parse(at)) / 3_600_000;
}
