// What the CLI and the editor show, as plain data. The CLI prints it as JSON, so no field here may be renamed.
import type { Spending } from './budget.ts';
import type { Transition } from './entry.ts';
import type { Escalation } from './escalation.ts';
import type { Failure } from './failure.ts';
import type { StopKind } from './loop.ts';
import type { NextAction } from './next-action.ts';
import type { Playbook } from './playbook.ts';
import type { GateRun, PullRequestEnding, Outcome, Phase, Rework, Subject, RunSpec } from './state.ts';
import type { TicketSummary, TicketType } from './ticket.ts';
import type { Usage } from './usage.ts';

export type TransitionView = Omit<Transition, 'v'>;

export interface StepView {
  id: string;
  label: string;
  phase: Phase;
  status: 'waiting' | 'running' | 'interrupted' | 'done' | 'skipped';
  summary: string | null;
  /** Its path, once the step has produced it. */
  artifact: string | null;
  spentMs: number;
  usage: Usage;
}

/** Whether a ticket is running, and if not, why. `interrupted` means that its process died. */
export type Condition =
  'running' | 'waiting' | 'paused' | 'stopped' | 'interrupted' | 'by-hand' | 'escalated' | 'ended';

export type EscalationView = Pick<
  Escalation,
  'reason' | 'question' | 'why' | 'confidence' | 'options' | 'ran' | 'artifacts' | 'toRead' | 'denied'
>;

export interface TicketView {
  id: string;
  /** Only the kind `ticket` is on the tracker. `dispatch` is a conductor's job. */
  kind: RunSpec['kind'];
  playbook: string;
  ending: Playbook['ending'];
  title: string;
  url: string | null;
  type: TicketType;
  phase: Phase;
  condition: Condition;
  step: string | null;
  attempt: number;
  maxAttempts: number;
  branch: string;
  base: string;
  worktree: string | null;
  /** What to do next, in words, and the command that does it. */
  next: string;
  nextCommand: NonNullable<NextAction['command']> | null;
  escalation?: EscalationView;
  outcome?: Outcome;
  /** What a conductor's job reads and comments on. */
  subject?: Subject['kind'];
  /** Set when the latest run works on a change that was already delivered, on `branch`. */
  rework?: Pick<Rework, 'kind' | 'count' | 'pull' | 'branch' | 'isUncounted'>;
  /** A person has taken the ticket over, and `resume` would hand it back. */
  isTakenOver?: true;
  /** What became of the pull request, once the conductor has seen it. */
  fate?: PullRequestEnding;
  /** What to read now: the artifact that waits for approval, a rework's replies, or the summary of a flow or a skill. */
  document?: { file: string; text: string };
  branchKept?: boolean;
  /** Why the ticket is paused or waiting, or why the tracker is not up to date. */
  problem?: Failure;
  waitingUntil?: string;
  steps: StepView[];
  gateRuns: GateRun[];
  /** `usage` and `spentMs`, the time at work, are totals over all runs, including reworks and restacks. */
  usage: Usage;
  spentMs: number;
  /** The figures of `usage` that some agent did not report, and that are therefore only a lower bound. */
  unreported: (keyof Usage)[];
  /** Holds the journal and the artifacts. */
  folder: string;
  recent: TransitionView[];
}

type TicketHeading = Pick<TicketSummary, 'id' | 'title' | 'url'> & { type: TicketType };

export interface RankedView extends TicketHeading {
  score: number;
  parts: Record<string, number>;
}

export interface RankingView {
  /** Set when nothing is ranked. It says how to give tflo a ticket. */
  hint?: string;
  ranked: RankedView[];
  skipped: { id: string; title: string; reason: string }[];
}

export interface BoardTicketView extends TicketHeading {
  labels: string[];
  /** Set for a waiting ticket that tflo may claim. `place` counts from 1. */
  rank?: { place: number; score: number; parts: Record<string, number> };
  skipReason?: string;
}

export interface BoardView {
  name: string;
  url: string;
  readAt: string;
  /** The board comes from the saved snapshot, and may have changed since. */
  isStale: boolean;
  lists: {
    id: string;
    name: string;
    role: 'todo' | 'doing' | 'review' | 'done' | null;
    cards: BoardTicketView[];
  }[];
  unreadable: { id: string; title: string; reason: string }[];
  isUnordered?: boolean;
  /** Why the board could not be read just now, or could not be ranked. */
  problem?: Failure;
}

export interface LoopView {
  id: string;
  /** The run log's path. */
  log: string;
  count: number;
  stopped: { kind: StopKind; message: string } | null;
  /** `spent` is what each ticket has spent within this loop. */
  tickets: (TicketView & { result: string; attempts: number; spent: Spending })[];
  spent: Spending;
  unreported: (keyof Usage)[];
}

/** How a command that works on a ticket ended. */
export type RunView =
  | { kind: 'ticket'; ticket: TicketView; /** The latest gate run failed. */ gateFailed: boolean }
  | { kind: 'loop'; loop: LoopView }
  | { kind: 'nothing'; message: string; skipped: RankingView['skipped'] }
  | { kind: 'declined'; preview: ClaimPreview };

export interface ClaimPreview extends TicketHeading {
  branch: string;
  base: string;
}
