// The events that the workflow reacts to: requests from outside, and the results of effects. The journal
// stores each event's `type`, so those keep the word "card" for a ticket.
import type { Conflict } from './conflict.ts';
import type { TicketDigests, EscalationReason, FailedCommand, StoredDenials } from './escalation.ts';
import type { Failure } from './failure.ts';
import type { Facts } from './playbook.ts';
import type { PullRequest } from './ports/forge.ts';
import type { WorktreeSnapshot } from './ports/worktrees.ts';
import type { Exception, GateFailureKind } from './proof.ts';
import type { PullRequestEnding, Posted, StopPoint, RunSpec } from './state.ts';
import type { Usage } from './usage.ts';

/** An event that comes from a command, the conductor or a timer. */
export type Request =
  | { type: 'claim'; work: RunSpec; stopAfter?: StopPoint }
  /** `handsBack` returns a ticket that a person took over to the agent. */
  | { type: 'resume'; stopAfter?: StopPoint; handsBack?: boolean }
  /** `byHand` means that the agent is `manual`, so the steps that remain are skipped. */
  | { type: 'verify'; stopAfter?: StopPoint; byHand?: boolean; exceptions?: Exception[] }
  /** For an answer given in a comment on the ticket, `by` is its author and `comment` is its key. */
  | { type: 'answer'; option: string; note?: string; by?: string; comment?: string }
  | { type: 'abort'; reason?: string }
  /** A message for the agent. A request may be applied twice after a crash, which `id` shows. */
  | { type: 'tell'; id: string; text: string }
  | { type: 'take-over' }
  | { type: 'pause'; isShutdown?: boolean }
  /** The ticket's pull request was merged or closed. */
  | { type: 'settled'; fate: PullRequestEnding }
  /** The time that the run was waiting for has come. */
  | { type: 'wake' };

/** What one run of an agent cost. */
export interface AgentRunCost {
  durationMs: number;
  usage: Usage;
}

interface EffectResultBase {
  spent?: AgentRunCost;
  /** The working time to add to the ticket's total. */
  activeMs?: number;
  /** The keys of the ticket's comments that an agent has now read. */
  commentsRead?: string[];
  /** The worktree as the effect left it, for the next effect. See `EffectContext.worktreeSnapshot`. */
  worktreeSnapshot?: WorktreeSnapshot;
}

/**
 * What an effect reports. Every result ends the effect, except `step-started`, `edited-by-hand`, `spent` and
 * `effect-failed`, after which it stays pending.
 */
export type EffectResult = EffectResultBase &
  (
    | { type: 'card-taken'; card?: TicketDigests }
    | { type: 'claim-refused'; failure: Failure }
    | { type: 'prepared'; worktree: string }
    | { type: 'step-started' }
    | { type: 'edited-by-hand'; files: string[] }
    | { type: 'step-done'; summary: string; assumptions: string[]; facts?: Facts }
    | { type: 'step-objected'; summary: string; objection: string; ran?: FailedCommand }
    /** Steps that were built in parallel changed the same `files`, so these `parts` must be built again. */
    | { type: 'parts-clashed'; parts: string[]; files: string[] }
    | { type: 'step-skipped' }
    | { type: 'step-failed'; failure: Failure; ran?: FailedCommand }
    | { type: 'step-malformed'; problem: string }
    /** A person is to make the change. */
    | { type: 'handed-over' }
    /** The work so far is committed, for the person who has taken over. */
    | { type: 'work-saved' }
    /** The ticket is too vague to work on. */
    | { type: 'given-back'; reason: string; fingerprint: string }
    /** The effect needs a person's decision, so the run escalates. */
    | {
        type: 'blocked';
        reason: EscalationReason;
        detail: string;
        toRead?: string;
        card?: TicketDigests;
        comments?: string[];
        denied?: StoredDenials;
        ran?: FailedCommand;
      }
    | { type: 'committed'; commit: string }
    /** A rework has only answered questions. `commit` is the one that was proven before. */
    | { type: 'unchanged'; commit: string }
    /** The gate's mechanical rules passed. The review is still to come. */
    | { type: 'rules-passed' }
    | { type: 'gate-passed'; commit: string }
    | {
        type: 'gate-failed';
        commit: string;
        findings: string[];
        protectedFiles?: string[];
        disputes?: Exception[];
        failureKind: GateFailureKind;
        ran?: FailedCommand;
      }
    /** The branch or its files changed after the gate passed. */
    | { type: 'proof-voided' }
    /**
     * Comments arrived before publishing. `comments` has the keys of those on the ticket, and `feedback` the
     * ids of those on the pull request.
     */
    | { type: 'commented'; detail: string; comments: string[]; feedback: string[] }
    /**
     * `rebase`: the base was force-pushed. `merge`: the change conflicts with the base's new commits in `conflicts`,
     * or else the checks fail together with them.
     */
    | { type: 'base-changed'; by: 'rebase' | 'merge'; conflicts?: string[] }
    /** The branch includes the newer base, and the worktree has the conflicts that are left to resolve. */
    | { type: 'base-conflicted'; baseCommit: string; conflict: Conflict }
    /** The branch includes the newer base. Moving a branch that has no commits of its own counts as `merge`. */
    | { type: 'base-followed'; by: 'rebase' | 'merge'; baseCommit: string }
    | { type: 'pushed'; remote?: string; warning?: string }
    | { type: 'opened'; pullRequest: PullRequest; warnings: string[] }
    | { type: 'concluded' }
    | { type: 'posted'; posted: Posted }
    /** Someone changed or closed the pull request during a rework or restack, so the result cannot be pushed. */
    | { type: 'overtaken'; reason: string }
    | { type: 'released'; isBranchKept: boolean; keptCommit?: string; openPullRequest?: string }
    | { type: 'card-updated'; warning?: string }
    | { type: 'remembered'; about: 'retro' | 'escalation'; warning?: string }
    /** Records the cost of an effect that was stopped before it could report a result. */
    | { type: 'spent' }
    | { type: 'effect-failed'; failure: Failure }
  );

/** Each event carries its time, so the workflow never reads a clock. `effect` is the id of its source. */
export type Event = { at: string } & (Request | (EffectResult & { effect: string; step?: string }));
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
