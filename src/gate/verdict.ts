// Combines the rules' verdicts into the gate's.
import { blockingFindings, type Proof, type RuleResult, type Setback } from '../model/proof.ts';
import type { TicketType } from '../model/ticket.ts';
import { isExcusable } from './exceptions.ts';
import type { Verdict } from './rule.ts';

export function toRuleResult(
  rule: string,
  { summary, findings, runs = [], isNotShown }: Verdict,
): RuleResult {
  return { rule, status: isNotShown ? 'not-shown' : 'passed', summary, runs, findings };
}

/**
 * Sets each rule's status, and `pass`, from the findings. A rule that needed an exception is `excepted`, never
 * `passed`.
 */
export function concludeProof(proof: Omit<Proof, 'pass'>): Proof {
  const statusOf = ({ status, findings }: RuleResult): RuleResult['status'] => {
    if (findings.some(({ blocking }) => blocking)) return 'failed';
    return findings.some(({ excusedBy }) => excusedBy !== undefined) ? 'excepted' : status;
  };
  const rules = proof.rules.map((result) => ({ ...result, status: statusOf(result) }));
  return { ...proof, rules, pass: blockingFindings({ rules }).length === 0 };
}

/** Says why a proof failed, which decides whether the agent tries again or a person is asked. */
export function setbackOf(proof: Proof, type: TicketType): Setback {
  const blocking = blockingFindings(proof);
  // A person is asked only when nothing is left that an agent could fix.
  const fixable = blocking.filter(({ rule, isUndecided }) => rule !== 'protected' && !isUndecided);
  if (
    blocking.some(({ isUndecided }) => isUndecided) &&
    fixable.every((finding) => isExcusable(finding, type))
  )
    return 'undecided';
  if (fixable.length === 0) return 'protected';
  return fixable.every((finding) => isExcusable(finding, type) && finding.excusedBy === undefined)
    ? 'needs-exception'
    : 'failed';
}
