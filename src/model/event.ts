import type { CardSeen, EscalationReason, FailedCommand } from './escalation.ts';
import type { Failure } from './failure.ts';
import type { Facts } from './playbook.ts';
import type { PullRequest } from './ports/forge.ts';
import type { Exception, Setback } from './proof.ts';
import type { Fate, Posted, StopPoint, RunSpec } from './state.ts';
import type { Usage } from './usage.ts';

/** What a person, or the clock, asks for. */
export type Request =
  | { type: 'claim'; work: RunSpec; stopAfter?: StopPoint }
  /** `handsBack` returns the writing from a person to the agent. */
  | { type: 'resume'; stopAfter?: StopPoint; handsBack?: boolean }
  /** `byHand` says that the agent is `manual`, so that no step is worth waiting for. */
  | { type: 'verify'; stopAfter?: StopPoint; byHand?: boolean; exceptions?: Exception[] }
  /** `by` names who answered on the card, and `comment` is the key of that comment. */
  | { type: 'answer'; option: string; note?: string; by?: string; comment?: string }
  | { type: 'abort'; reason?: string }
  | { type: 'pause'; isShutdown?: boolean }
  /** Its pull request is no longer open. */
  | { type: 'settled'; fate: Fate }
  | { type: 'wake' };

/** What one run of an agent cost. */
export interface Spent {
  durationMs: number;
  usage: Usage;
}

/**
 * What an effect tells of itself. All but `step-started`, `edited-by-hand`, `spent` and `effect-failed` mean
 * that it is over. `commentsRead` has the keys of comments on the card that no longer count as unread.
 */
export type EffectResult = { spent?: Spent; activeMs?: number; commentsRead?: string[] } & (
  | { type: 'card-taken'; card?: CardSeen }
  | { type: 'claim-refused'; failure: Failure }
  | { type: 'prepared'; worktree: string }
  | { type: 'step-started' }
  | { type: 'edited-by-hand'; files: string[] }
  | { type: 'step-done'; summary: string; assumptions: string[]; facts?: Facts }
  | { type: 'step-objected'; summary: string; objection: string; ran?: FailedCommand }
  | { type: 'parts-clashed'; parts: string[]; files: string[] }
  | { type: 'step-skipped' }
  | { type: 'step-failed'; failure: Failure; ran?: FailedCommand }
  | { type: 'step-malformed'; problem: string }
  | { type: 'handed-over' }
  | { type: 'given-back'; reason: string; fingerprint: string }
  | {
      type: 'blocked';
      reason: EscalationReason;
      detail: string;
      toRead?: string;
      card?: CardSeen;
      comments?: string[];
      ran?: FailedCommand;
    }
  | { type: 'committed'; commit: string }
  | { type: 'rules-passed' }
  | { type: 'gate-passed'; commit: string }
  | {
      type: 'gate-failed';
      commit: string;
      findings: string[];
      protectedFiles?: string[];
      setback: Setback;
      ran?: FailedCommand;
    }
  | { type: 'proof-voided' }
  /** `comments` has the keys of those on the card, and `feedback` the ids of those on the pull request. */
  | { type: 'commented'; detail: string; comments: string[]; feedback: string[] }
  /** The base was force-pushed, which takes a rebase, or the checks fail on its new commits, which takes a merge. */
  | { type: 'base-changed'; by: 'rebase' | 'merge' }
  | { type: 'base-followed'; by: 'rebase' | 'merge'; baseCommit: string }
  | { type: 'pushed'; remote?: string; warning?: string }
  | { type: 'opened'; pullRequest: PullRequest; warnings: string[] }
  | { type: 'concluded' }
  | { type: 'posted'; posted: Posted }
  /** The pull request is no longer as the round found it, so the round's work cannot go there. */
  | { type: 'overtaken'; reason: string }
  | { type: 'released'; isBranchKept: boolean; keptCommit?: string; openPullRequest?: string }
  | { type: 'card-updated'; warning?: string }
  | { type: 'remembered'; about: 'retro' | 'escalation'; warning?: string }
  /** It was stopped or dropped, and had cost something by then. */
  | { type: 'spent' }
  | { type: 'effect-failed'; failure: Failure }
);

/** Time arrives in events, so that deciding is pure. `effect` is the id of the effect that reports. */
export type Event = { at: string } & (Request | (EffectResult & { effect: string; step?: string }));
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
