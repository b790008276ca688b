// Facts about a state. They are apart from its schema, so that activation loads no schema.
import type { Outcome, State, RunSpec } from './state.ts';

export const maxAttempts = 3;
export const maxReworks = 3;

/** Whether anything is left to do, if only a card to update. */
export function isActive({ phase, pending }: State): boolean {
  return phase !== 'idle' || pending.length > 0;
}

/** How many of a round's attempts have reached the gate, whatever fresh ones a person gave. */
export function attemptsOf({
  judgedAttempts,
  attempt,
  failedAttempts,
  gateRuns,
}: Omit<State, 'phase'>): number {
  return judgedAttempts ?? failedAttempts + (gateRuns.at(-1)?.attempt === attempt ? 1 : 0);
}

export function isDelivered(outcome: Outcome | undefined): boolean {
  return outcome?.kind === 'pull-request' || outcome?.kind === 'branch' || outcome?.kind === 'comment';
}

/** The artifact that closes work which has no card to tell of it. */
export function summaryFileOf({ kind }: RunSpec): string | undefined {
  return kind === 'flow' ? 'summary.md' : kind === 'skill' ? 'run-summary.md' : undefined;
}

/** The commit that the work's worktree begins at. */
export function startOf({ rework, adopted, subject, baseCommit }: RunSpec): string {
  return rework?.start ?? adopted?.commit ?? subject?.head ?? baseCommit;
}
