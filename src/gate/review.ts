// Completes a proof with the reviewer's answer: runs its challenges, checks its citations, and applies its decisions.
import { failed, type Result } from '../model/failure.ts';
import { isCounterexample, type Proof, type Review } from '../model/proof.ts';
import { clipMiddle } from '../support/text.ts';
import type { GateEnvironment } from './checks/types.ts';
import { decideExceptions } from './exceptions.ts';
import type { TicketKind } from './rule-sets.ts';
import { judgeChallenges, tryChallenges } from './rules/challenges.ts';
import { judgeCriteria, type Criterion } from './rules/criteria.ts';
import { judgeReview } from './rules/review.ts';
import { concludeProof, toRuleResult } from './verdict.ts';

interface ReviewInput extends TicketKind {
  review: Review;
  criteria: readonly Criterion[];
  /** The reviewer has not had its one chance to repair its answer yet. */
  mayRepair: boolean;
}

/** Returns a `problem` if the review is not usable as it is. That is the reviewer's fault, and not the change's. */
export async function withReview(
  environment: GateEnvironment,
  unreviewed: Proof,
  { review, criteria: wanted, mayRepair, type, isTestsOnly = false }: ReviewInput,
): Promise<Result<Proof | { problem: string }>> {
  const { repository } = environment;
  const keepsBehaviour = type === 'refactor' || isTestsOnly;
  const tried = await tryChallenges(environment, unreviewed, review.challenges ?? [], { keepsBehaviour });
  if (failed(tried)) return tried;
  const challenges = tried.results;
  const judged = await judgeCriteria(wanted, review, { ...unreviewed, challenges }, repository);
  if (failed(judged)) return judged;
  const opinions = judgeReview(review, challenges, repository.prefix);

  const decided = decideExceptions(
    unreviewed,
    review.acceptedExceptions,
    'The reviewer refused its exception.',
  );
  const rules = decided.rules.map((result) => {
    const { rule } = result;
    if (rule === 'challenges') return toRuleResult(rule, judgeChallenges(result, challenges, tried.runs));
    const verdict = rule === 'criteria' ? judged : rule === 'review' && opinions;
    return verdict ? { ...toRuleResult(rule, verdict), isJudged: true } : result;
  });
  const { suite, ...rest } = unreviewed;
  const proof = concludeProof({ ...rest, ...decided, rules, criteria: judged.criteria, challenges });

  // A counterexample fails the attempt whatever else the reviewer would repair.
  if (challenges.some(isCounterexample)) return proof;
  const broken = challenges.flatMap(({ file, reason, output = '' }) =>
    reason === undefined
      ? []
      : `The challenge ${file} ${reason}. Repair it or leave it out.\n${clipMiddle(output, 600)}`.trim(),
  );
  const problems = [
    ...(proof.pass || mayRepair ? judged.mistakes : []),
    ...(mayRepair ? [...opinions.mistakes, ...broken] : []),
  ];
  return problems.length > 0 ? { problem: problems.join('\n') } : proof;
}
