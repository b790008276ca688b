// Everything that a pass has read from the tracker, the forge and the journals. The decisions depend only on
// this and on the ledger.
import type { ConductorSettings } from '../../model/conductor-settings.ts';
import type { Feedback, Pull, PullDetails } from '../../model/ports/pulls.ts';
import type { PullRequestEnding, State } from '../../model/state.ts';
import type { Provenance } from '../../model/ticket.ts';
import type { SubjectRecord, SubjectRef } from './ledger.ts';

export interface IssueSnapshot extends Omit<SubjectRef, 'kind'> {
  labels: string[];
  updatedAt?: string;
  /** The issue is in the to-do list or the inbox. */
  isWaiting: boolean;
  /** The open issues that it depends on. */
  blockers: string[];
  /** Why tflo would not choose this issue by itself, apart from its blockers. */
  skipReason?: string;
  /** Who wrote, edited and labelled the issue. It is read only for issues that may need an action. */
  provenance?: Provenance;
  /** Absent if tflo has never worked on it. */
  work?: 'active' | 'ended';
}

/** The ticket that tflo opened a pull request for. */
export interface TicketSnapshot {
  id: string;
  isActive: boolean;
  isUnproven: boolean;
  reworks: number;
  /** The ids of the reviews and comments that a rework has already addressed. */
  handled: string[];
  /** The keys of the messages from `tflo tell` that came too late for an agent to read. */
  unreadMessages?: string[];
  /** The head that the pull request was opened with, if tflo has pushed no other. */
  firstHead?: string;
  /** The pull request that it is stacked on. */
  parent?: number;
  /** How the pull request ended, once the journal has recorded that. */
  fate?: PullRequestEnding;
}

export interface PullSnapshot extends Pull {
  ticket?: TicketSnapshot;
  /** `details` and `change` are read only for an open pull request that tflo opened or that has its labels. */
  details?: PullDetails;
  change?: Pick<NonNullable<SubjectRecord['version']>, 'diff' | 'risks' | 'stackBase' | 'conflicts'>;
  /** The posts that no rework has addressed. They are read only if tflo opened it, and it may be about to merge. */
  posts?: Pick<Feedback, 'id' | 'by' | 'at'>[];
  /** The description is wrong about whether the current head is the proven commit. */
  isNoticeDue?: boolean;
}

/** The latest journal entry of a job that has begun. */
export interface RunSnapshot {
  state: State;
  at: string;
  /** Someone has answered the run's question on the tracker. */
  hasAnswer?: boolean;
}

export interface Snapshot {
  now: string;
  /** A random value from which the pure pass derives the claim ids of new jobs. */
  seed: string;
  settings: ConductorSettings;
  /** Each of these is absent if it could not be read. `pulls` includes those closed since the last pass. */
  board?: { source: string; issues: IssueSnapshot[] };
  forge?: { repo: string; pulls: PullSnapshot[] };
  /** The next three fields identify subjects (issues and pull requests) by `keyOf`. */
  runs: Record<string, RunSnapshot | undefined>;
  /** The subjects whose job some process is running. */
  running: string[];
  /** The subjects that could not be read completely. The pass decides nothing for them. */
  unreadable: string[];
  /** Why a kind of job cannot run here, for example because no agent is set. */
  unavailable: Partial<Record<string, string>>;
}

export function issueRef({ id, key, title, url }: Omit<SubjectRef, 'kind'>): SubjectRef {
  return { kind: 'issue', id, key, title, url };
}

export function pullRef({ number, title, url }: Pick<Pull, 'number' | 'title' | 'url'>): SubjectRef {
  return { kind: 'pull', id: String(number), key: String(number), title, url };
}

export function hoursSince(at: string, now: string): number {
  return (Date.parse(now) - Date.parse(at)) / 3_600_000;
}
