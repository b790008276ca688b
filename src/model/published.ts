import type { Entry } from './entry.ts';
import type { State, RunSpec } from './state.ts';

/** A ticket's pull request, as its journal knows it. */
export interface Published {
  pull: { number: number; url: string; draft: boolean };
  /** The state in which it was last pushed. A round that was given up since has changed none of that. */
  state: State;
  branch: string;
  /** Rounds that were given up count too. */
  reworks: number;
  stackedOn: RunSpec['stackedOn'];
  last: State;
  /** False once the ticket has been claimed afresh, for another pull request. */
  isCurrent: boolean;
}

export function publishedIn(entries: readonly Entry[]): Published | undefined {
  const last = entries.at(-1)?.state;
  const state = entries.findLast((entry) => entry.state.outcome?.kind === 'pull-request')?.state;
  if (!last || state?.outcome?.kind !== 'pull-request' || state.outcome.number === undefined)
    return undefined;
  const { number, url, draft } = state.outcome;
  const { rework, branch, stackedOn } = state.work;
  const isReworked = last.work.rework?.pull.number === number;
  const latest = isReworked ? last.work.rework : rework;
  return {
    pull: { number, url, draft },
    state,
    branch: rework?.branch ?? branch,
    reworks: latest?.count ?? 0,
    stackedOn,
    last,
    isCurrent: isReworked || last.work.marker === state.work.marker,
  };
}
