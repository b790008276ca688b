import type { Result } from '../model/failure.ts';
import type { Proof, RuleResult } from '../model/proof.ts';
import type { TicketType } from '../model/ticket.ts';
import type { Origins } from './change/origins.ts';
import type { Change } from './change/types.ts';
import type { CheckRunner } from './checks/check-runner.ts';
import type { GateEnvironment } from './checks/types.ts';

/** What a rule may look at. */
export interface Subject {
  change: Change;
  type: TicketType;
  /** The path, from the project's folder, that the role said it wrote. Without it, the diff tells. */
  document?: string;
  /** Set when the work is an Agent Skill. `folder` is from the project's folder. */
  skill?: { folder: string; scratch: string };
  environment: GateEnvironment;
  lab: CheckRunner;
  origins: Origins;
}

/** A rule gathers its evidence, and then judges it with a pure function that returns this. */
export type Verdict = Pick<RuleResult, 'summary' | 'findings'> &
  Partial<Pick<Proof, 'results' | 'redToGreen' | 'flaky' | 'alreadyRed' | 'pointers'>> & {
    runs?: RuleResult['runs'];
    /** The rule could not be applied, or did not need to be. */
    isNotShown?: boolean;
    /** The later rules run although this one blocks, since they can say more exactly what is wrong. */
    goesOn?: boolean;
  };

export interface Rule {
  name: string;
  apply(subject: Subject): Promise<Result<Verdict>>;
}

export function notShown(summary: string, runs: RuleResult['runs'] = []): Verdict {
  return { summary, runs, findings: [], isNotShown: true };
}
