// Questions about a run's state. They are not in state.ts, so that the editor can start without loading zod.
import type { Outcome, State, RunSpec } from './state.ts';

export const maxAttempts = 3;
export const maxReworks = 3;
export const maxConflictRounds = 2;

/** Whether anything is left to do, even if it is only an update to the ticket. */
export function isActive({ phase, pending }: State): boolean {
  return phase !== 'idle' || pending.length > 0;
}

/** How many of a run's attempts have reached the gate, including those before a person reset the count. */
export function countAttempts({ judgedAttempts, attempt, failedAttempts, gateRuns }: Omit<State, 'phase'>) {
  return judgedAttempts ?? failedAttempts + (gateRuns.at(-1)?.attempt === attempt ? 1 : 0);
}

export function isDelivered(outcome: Outcome | undefined): boolean {
  return outcome?.kind === 'pull-request' || outcome?.kind === 'branch' || outcome?.kind === 'comment';
}

/** The branch on which the change is delivered. A rework has a branch of its own only while it runs. */
export function deliveredBranchOf({ rework, branch }: RunSpec): string {
  return rework?.branch ?? branch;
}

/** Holds the agent's replies to a rework's points. */
export const repliesFile = 'replies.md';

/** The summary file of a run that has no ticket on which to report. */
export function summaryFileOf({ kind }: RunSpec): string | undefined {
  return kind === 'flow' ? 'summary.md' : kind === 'skill' ? 'run-summary.md' : undefined;
}

/** The commit at which the run's worktree starts. */
export function startCommitOf({ rework, adopted, subject, baseCommit }: RunSpec): string {
  return rework?.start ?? adopted?.commit ?? subject?.head ?? baseCommit;
}
