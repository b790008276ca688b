import type { Effect, EffectOf } from '../model/effect.ts';
import type { EscalationReason } from '../model/escalation.ts';
import type { EffectResult } from '../model/event.ts';
import type { Result } from '../model/failure.ts';
import type { Scope } from '../model/ports/processes.ts';
import type { WorktreeSnapshot } from '../model/ports/worktrees.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import type { Usage } from '../model/usage.ts';
import type { Artifacts } from '../store/artifacts.ts';

/** What every effect handler receives. */
export interface EffectContext {
  services: Services;
  /** The ticket's state when the effect started. It is not updated while the effect runs. */
  state: State;
  /** The ticket's state now, with any message that has come since the effect started. */
  latestState: () => State;
  /** Stays the same when the effect is repeated after a pause or a crash. */
  effectId: string;
  /** Tags the effect's child processes, and carries the signal that stops it. */
  scope: Scope;
  /** The files in the ticket's folder. */
  artifacts: Artifacts;
  /**
   * The worktree as the previous effect left it, if this effect follows that one directly. It saves a
   * `git status`, which is the slowest call in a large repository. Use it only before anything could write.
   */
  worktreeSnapshot?: WorktreeSnapshot;
  /** Records an intermediate result, such as `step-started`, in the journal. */
  emit: (result: EffectResult) => Promise<void>;
  /** Shows a passing line of progress. */
  onActivity: (text: string) => void;
  /** Receives the total that the effect's agent has spent so far. */
  onUsage?: (usage: Usage) => void;
  /** Shows the user a message that is not a journal entry. */
  notify: (text: string) => void;
}

/**
 * Performs one effect. A handler must be safe to repeat, because tflo may crash after the work is done and
 * before its result is in the journal.
 */
export type EffectHandler<Kind extends Effect['kind'] = Effect['kind']> = (
  context: EffectContext,
  effect: EffectOf<Kind>,
) => Promise<EffectOutcome>;

export type Blocked = Extract<EffectResult, { type: 'blocked' }>;
export type EffectOutcome = Result<EffectResult>;

/** What a precondition returns: undefined to go ahead, or else the outcome with which the effect ends. */
export type Obstacle = EffectOutcome | undefined;

/** The result with which an effect stops the run and asks a person. src/workflow/questions.ts has the wording. */
export function blocked(reason: EscalationReason, detail: string, more?: Partial<Blocked>): Blocked {
  return { type: 'blocked', reason, detail, ...more };
}
