import type { Entry } from './entry.ts';
import type { State, RunSpec } from './state.ts';

/** What a ticket's journal says about its pull request. */
export interface Published {
  pull: { number: number; url: string; draft: boolean };
  /** The ticket's state when it was last published. A later rework that was aborted does not change this. */
  state: State;
  branch: string;
  /** The number of reworks so far, including aborted ones. */
  reworks: number;
  stackedOn: RunSpec['stackedOn'];
  /** The ticket's latest state. */
  last: State;
  /** False if the ticket has since been claimed again, for a new pull request. */
  isCurrent: boolean;
}

/** Finds the ticket's latest pull request. Undefined if it has none on a forge. */
export function findPublishedPull(entries: readonly Entry[]): Published | undefined {
  const last = entries.at(-1)?.state;
  const state = entries.findLast((entry) => entry.state.outcome?.kind === 'pull-request')?.state;
  if (!last || state?.outcome?.kind !== 'pull-request' || state.outcome.number === undefined)
    return undefined;
  const { number, url, draft } = state.outcome;
  const { rework, branch, stackedOn } = state.work;
  const isReworked = last.work.rework?.pull?.number === number;
  const latestRework = isReworked ? last.work.rework : rework;
  return {
    pull: { number, url, draft },
    state,
    branch: rework?.branch ?? branch,
    reworks: latestRework?.count ?? 0,
    stackedOn,
    last,
    isCurrent: isReworked || last.work.marker === state.work.marker,
  };
}

/** Finds a ticket's or a flow's change that is delivered only on a branch, unless the ticket was claimed again since. */
export function findDeliveredBranch(
  entries: readonly Entry[],
): Pick<Published, 'state' | 'last'> | undefined {
  const last = entries.at(-1)?.state;
  const state = entries.findLast(
    ({ state: { outcome } }) => outcome?.kind === 'pull-request' || outcome?.kind === 'branch',
  )?.state;
  if (!last || !state || state.work.kind === 'skill') return undefined;
  const hasPull = state.outcome?.kind === 'pull-request' && state.outcome.number !== undefined;
  const isCurrent = last.work.rework !== undefined || last.work.marker === state.work.marker;
  return isCurrent && !hasPull ? { state, last } : undefined;
}
