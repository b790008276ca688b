// Combines the rules' verdicts into the gate's.
import type { Processes } from '../model/ports/processes.ts';
import { blockingFindings } from '../model/proof.ts';
import type { Exception, Finding, GateFailureKind, Proof, RuleResult } from '../model/proof.ts';
import type { TicketType } from '../model/ticket.ts';
import { oneLine } from '../support/text.ts';
import { isExcusable } from './exceptions.ts';
import type { Verdict } from './rule.ts';

export function toRuleResult(rule: string, verdict: Verdict): RuleResult {
  const { summary, findings, runs = [], isNotShown } = verdict;
  return { rule, status: isNotShown ? 'not-shown' : 'passed', summary, runs, findings };
}

/** Sets `pass` and each rule's status from the findings. A rule that needed an exception is `excepted`. */
export function concludeProof(proof: Omit<Proof, 'pass'>): Proof {
  const statusOf = ({ status, findings }: RuleResult): RuleResult['status'] => {
    if (findings.some(({ blocking }) => blocking)) return 'failed';
    return findings.some(({ excusedBy }) => excusedBy !== undefined) ? 'excepted' : status;
  };
  const rules = proof.rules.map((result) => ({ ...result, status: statusOf(result) }));
  return { ...proof, rules, pass: blockingFindings({ rules }).length === 0 };
}

export function withSandboxState<T extends Omit<Proof, 'pass'>>(proof: T, { isSandboxed }: Processes): T {
  return isSandboxed ? proof : { ...proof, isUnsandboxed: true };
}

const isDisputed = ({ wasUpheld, excusedBy }: Finding) => wasUpheld === true && excusedBy !== undefined;

/** The exceptions with which the developer disputes a counterexample for the second time. */
export function repeatedDisputes(proof: Proof): Exception[] {
  return blockingFindings(proof)
    .filter(isDisputed)
    .map(({ rule, file, excusedBy }) => {
      const reason = proof.exceptions.find(({ number }) => number === excusedBy)?.reason ?? '';
      return { rule, file, reason: oneLine(reason, 500) };
    });
}

/** Says why a proof failed, which decides whether the agent tries again or a person is asked. */
export function classifyGateFailure(proof: Proof, type: TicketType): GateFailureKind {
  const blocking = blockingFindings(proof);
  // A person is asked only when nothing is left that an agent could fix.
  // An undecided finding is one for which tflo cannot tell whether the change caused it.
  const fixable = blocking.filter(
    (each) => each.rule !== 'protected' && !each.isUndecided && !isDisputed(each),
  );
  // A counterexample is not a formality that the developer may have forgotten to declare.
  const areExcusable = fixable.every((each) => each.rule !== 'challenges' && isExcusable(each, type));
  if (areExcusable && blocking.some(({ isUndecided }) => isUndecided)) return 'undecided';
  if (fixable.length === 0) return blocking.some(isDisputed) ? 'disputed' : 'protected';
  const wasRefused = fixable.some(({ excusedBy }) => excusedBy !== undefined);
  return areExcusable && !wasRefused ? 'needs-exception' : 'failed';
}
