// The interface of a gate rule. To add one, write it in rules/ and list it in rule-sets.ts.
import type { Result } from '../model/failure.ts';
import type { Counterexample, Finding, Proof, RuleResult } from '../model/proof.ts';
import type { TicketType } from '../model/ticket.ts';
import type { Change } from './change/change.ts';
import type { TestOrigins } from './change/test-origins.ts';
import type { CheckRunner } from './checks/check-runner.ts';
import type { GateEnvironment } from './checks/types.ts';

/** What a rule may look at. */
export interface RuleInput {
  change: Change;
  type: TicketType;
  /** The document that the agent said it wrote, relative to the project. If absent, it is taken from the diff. */
  document?: string;
  /** Set for an Agent Skill. `folder` is relative to the project, and its tests run on a copy in `scratch`. */
  skill?: { folder: string; scratch: string };
  /** The reviewer's challenges that failed on earlier attempts. */
  counterexamples?: readonly Counterexample[];
  /** Set if the project has a preview. The pictures go into `folder`, which is relative to `proofFolder`. */
  screenshots?: { camera: string; morePages: readonly string[]; proofFolder: string; folder: string };
  environment: GateEnvironment;
  checkRunner: CheckRunner;
  /** Says which tests the change added or edited. */
  origins: TestOrigins;
}

/** What a rule concluded. Most rules gather evidence in `apply`, and judge it in a pure `judge…` function. */
export type Verdict = Pick<RuleResult, 'summary' | 'findings'> &
  Partial<
    Pick<Proof, 'results' | 'redToGreen' | 'flaky' | 'alreadyRed' | 'pointers' | 'suite' | 'screenshots'>
  > & {
    runs?: RuleResult['runs'];
    /** The rule could not be applied, or did not need to be. */
    isNotShown?: boolean;
    /** The later rules run although this one blocks, because they can say more exactly what is wrong. */
    runsLaterRules?: boolean;
  };

export interface Rule<Input = RuleInput> {
  name: string;
  apply(input: Input): Promise<Result<Verdict>>;
}

/** A rule that needs only git, and runs no command. */
export type StaticRule = Rule<Pick<RuleInput, 'change'>>;

/** The verdict of a rule that could not be applied, or did not need to be. It neither passes nor blocks. */
export function notShown(summary: string, runs: RuleResult['runs'] = []): Verdict {
  return { summary, runs, findings: [], isNotShown: true };
}

export function blocker(rule: string, message: string, details?: Partial<Finding>): Finding {
  return { rule, blocking: true, message, ...details };
}
