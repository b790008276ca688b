// A round is a further run of a ticket on its open pull request. A rework addresses feedback, and a restack
// rebases the pull request once the one below it has ended. Each has a planner, which chooses where it
// starts.
import type { Result } from '../../model/failure.ts';
import type { HoldLabel } from '../../model/labels.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Feedback, Pull, Pulls } from '../../model/ports/pulls.ts';
import type { Published } from '../../model/published.ts';
import type { Services } from '../../model/services.ts';
import type { Rework, RunSpec } from '../../model/state.ts';

export interface RoundRequest {
  kind: Rework['kind'];
  marker: string;
  /** The output of the checks that failed when this head was merged with its base. */
  trial?: { head: string; output: string };
}

/** Why the round does not begin. With `hold`, a person must act first. */
export interface Declined {
  why: string;
  hold?: HoldLabel;
}

export interface PlannerInput {
  services: Services;
  pulls: Pulls;
  pull: Pull;
  published: Published;
  request: RoundRequest;
  scope: Scope;
  hasOthersCommits: boolean;
}

/** The commit that a round starts from, its base, and the feedback that it must address. */
export type RoundPlan = Pick<RunSpec, 'base' | 'baseCommit' | 'stackedOn'> & {
  start: string;
  feedback: Feedback[];
};

export type Planner = (input: PlannerInput) => Promise<Result<RoundPlan | Declined>>;
