import type { Result } from '../../model/failure.ts';
import type { HoldLabel } from '../../model/labels.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Feedback, Pull, Pulls } from '../../model/ports/pulls.ts';
import type { Published } from '../../model/published.ts';
import type { Services } from '../../model/services.ts';
import type { Rework, RunSpec } from '../../model/state.ts';

export interface RoundOrder {
  kind: Rework['kind'];
  marker: string;
  /** What the checks printed when this head was tried merged with its base. */
  trial?: { head: string; output: string };
}

/** Why no round begins. With `hold`, a person must act before one can. */
export interface Declined {
  why: string;
  hold?: HoldLabel;
}

export interface Situation {
  services: Services;
  pulls: Pulls;
  pull: Pull;
  published: Published;
  order: RoundOrder;
  scope: Scope;
  hasOthersCommits: boolean;
}

/** Where a round begins, and what it is to answer. */
export type Footing = Pick<RunSpec, 'base' | 'baseCommit' | 'stackedOn'> & {
  start: string;
  feedback: Feedback[];
};

export type Planner = (situation: Situation) => Promise<Result<Footing | Declined>>;
