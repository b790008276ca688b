// The gate's entry points. `runRules` applies the rules to a commit and returns the proof. `withoutReview`, or
// `withReview` in review.ts, then completes that proof.
import { failed, type Result } from '../model/failure.ts';
import type { Exception, Finding, Proof, NumberedException } from '../model/proof.ts';
import { isDocumentType, type TicketType } from '../model/ticket.ts';
import type { Change } from './change/change.ts';
import { readChange } from './change/read.ts';
import { findReviewHints } from './change/review-hints.ts';
import { readOrigins } from './change/test-origins.ts';
import { createCheckRunner } from './checks/check-runner.ts';
import type { GateEnvironment } from './checks/types.ts';
import { applyExceptions, decideExceptions, explainUnused, isExcusable } from './exceptions.ts';
import { judgedRules, ruleSetFor, type TicketKind } from './rule-sets.ts';
import { notShown, type RuleInput, type Verdict } from './rule.ts';
import { checks, judgeHookRefusal } from './rules/checks.ts';
import { protectedFiles } from './rules/protected.ts';
import { concludeProof, toRuleResult, withSandboxState } from './verdict.ts';

const maxListed = 500;

/** A commit to be proven. */
export interface Candidate extends TicketKind, Pick<RuleInput, 'document' | 'counterexamples'> {
  base: string;
  commit: string;
  type: TicketType;
  exceptions: { person: readonly Exception[]; developer: readonly Exception[] };
  /** A commit whose changes to protected files a person has approved. */
  approved?: string;
}

type ProofTarget = Pick<Candidate, 'base' | 'commit'> & TicketKind;

/** Applies the rules that need no model, and stops at a finding that no exception or approval could unblock. */
export async function runRules(environment: GateEnvironment, candidate: Candidate): Promise<Result<Proof>> {
  const { base, commit, type, document, skill, counterexamples, screenshots } = candidate;
  const { settings, repository } = environment;
  const { rules, hasReviewHints } = ruleSetFor(candidate);
  const change = await readChange({ base, commit, settings, repository });
  if (failed(change)) return change;
  const [origins, hints] = await Promise.all([
    readOrigins(change),
    hasReviewHints ? findReviewHints(change) : [],
  ]);
  if (failed(origins)) return origins;
  if (failed(hints)) return hints;

  const checkRunner = createCheckRunner(environment, change);
  const input = {
    change,
    type,
    document,
    skill,
    counterexamples,
    screenshots,
    origins,
    environment,
    checkRunner,
  };
  const verdicts = new Map<string, Verdict>();
  for (const rule of rules) {
    const found = await rule.apply(input);
    if (failed(found)) return found;
    const verdict =
      rule.name === protectedFiles.name ? await withApproval(found, change, candidate.approved) : found;
    if (failed(verdict)) return verdict;
    verdicts.set(rule.name, verdict);
    const cannotBeExcused = (finding: Finding) =>
      finding.blocking && finding.rule !== protectedFiles.name && !isExcusable(finding, 'code');
    if (verdict.findings.some(cannotBeExcused) && !verdict.runsLaterRules) break;
  }
  const proof = withSandboxState(proofOf(candidate, verdicts), environment.processes);
  const context = { type, files: change.files, prefix: repository.prefix };
  const given = numberExceptions(candidate);
  const excused = applyExceptions(proof.rules, given, context);
  const unusedExceptions = explainUnused(given, excused, context);
  const concluded = concludeProof({
    ...proof,
    ...(settings.checks.test === false && hasReviewHints && !isDocumentType(type) && { hasNoTests: true }),
    pointers: [...proof.pointers, ...hints],
    ...excused,
    ...(unusedExceptions.length > 0 && { unusedExceptions }),
  });
  const suite = concluded.pass ? [...verdicts.values()].find((each) => each.suite)?.suite : undefined;
  return suite ? { ...concluded, suite } : concluded;
}

/** The developer's exceptions come first, so that their numbers match its own list. */
function numberExceptions({ exceptions: { developer, person } }: Candidate): NumberedException[] {
  return [
    ...developer.map((each) => ({ ...each, by: 'developer' as const, status: 'pending' as const })),
    ...person.map((each) => ({ ...each, by: 'person' as const, status: 'accepted' as const })),
  ].map((each, index) => ({ ...each, number: index + 1 }));
}

/** Unblocks the protected files that have not changed since a person approved them. */
async function withApproval(verdict: Verdict, { repository, commit }: Change, approved: string | undefined) {
  if (approved === undefined || verdict.findings.length === 0) return verdict;
  const newer = await repository.changedFiles(approved, commit);
  if (failed(newer)) return newer;
  const changed = new Set(newer.flatMap(({ path, previousPath }) => [path, previousPath]).filter(Boolean));
  const approve = (finding: Finding) =>
    changed.has(finding.file)
      ? finding
      : { ...finding, blocking: false, message: `${finding.message} A person approved it.` };
  return { ...verdict, findings: verdict.findings.map(approve) };
}

/** Applies only the `protected` rule, for a commit that is to be pushed without a proof. */
export async function unapprovedFiles(
  { settings, repository }: Pick<GateEnvironment, 'settings' | 'repository'>,
  { base, commit, approved }: Pick<Candidate, 'base' | 'commit' | 'approved'>,
): Promise<Result<Finding[]>> {
  const change = await readChange({ base, commit, settings, repository });
  if (failed(change)) return change;
  const found = await protectedFiles.apply({ change });
  const verdict = failed(found) ? found : await withApproval(found, change, approved);
  return failed(verdict) ? verdict : verdict.findings.filter(({ blocking }) => blocking);
}

/** Makes a failed proof for a change that a git hook refused to commit. */
export function proofOfHookRefusal(target: ProofTarget, hook: string, output: string): Proof {
  return concludeProof(proofOf(target, new Map([[checks.name, judgeHookRefusal(hook, output)]])));
}

function proofOf(target: ProofTarget, verdicts: ReadonlyMap<string, Verdict>): Omit<Proof, 'pass'> {
  const all = [...verdicts.values()];
  const listed = (key: 'redToGreen' | 'flaky' | 'alreadyRed') =>
    [...new Set(all.flatMap((verdict) => verdict[key] ?? []))].slice(0, maxListed);
  const { base, commit } = target;
  const { rules, judged } = ruleSetFor(target);
  // A hook's refusal is listed even if the rule set has no `checks` rule.
  const names = [...new Set([...rules.map(({ name }) => name), ...verdicts.keys(), ...judged])];
  const notReached = notShown('Not reached, since another rule failed');
  return {
    v: 1,
    commit,
    base,
    results: all.find(({ results }) => results)?.results,
    rules: names.map((name) => toRuleResult(name, verdicts.get(name) ?? notReached)),
    redToGreen: listed('redToGreen'),
    flaky: listed('flaky'),
    alreadyRed: listed('alreadyRed'),
    pointers: all.flatMap(({ pointers = [] }) => pointers),
    exceptions: [],
    criteria: [],
    screenshots: all.find(({ screenshots }) => screenshots)?.screenshots,
  };
}

/** `why` completes "No reviewer ran, …". The developer's exceptions are refused, since nobody accepted them. */
export function withoutReview({ suite, ...proof }: Proof, why: string): Proof {
  const decided = decideExceptions(proof, [], 'No reviewer ran to accept its exception.');
  const verdict = notShown(`No reviewer ran, ${why}`);
  const unjudged = decided.rules.map((each) =>
    judgedRules.includes(each.rule) ? toRuleResult(each.rule, verdict) : each,
  );
  return concludeProof({ ...proof, ...decided, rules: unjudged });
}
