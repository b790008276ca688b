// Lists the rules that apply to each kind of ticket.
import { isDocumentType } from '../model/ticket.ts';
import type { Rule, RuleInput } from './rule.ts';
import { baseTests } from './rules/base-tests.ts';
import { challenges } from './rules/challenges.ts';
import { changes } from './rules/changes.ts';
import { checks } from './rules/checks.ts';
import { checksOfLoadedCode } from './rules/loaded-code.ts';
import { onlyTests } from './rules/only-tests.ts';
import { protectedFiles } from './rules/protected.ts';
import { redGreen } from './rules/red-green.ts';
import { secrets } from './rules/secrets.ts';
import { suppressions } from './rules/suppressions.ts';
import { testsKept } from './rules/tests-kept.ts';

interface RuleSet {
  /** The cheapest rule comes first, because the gate stops at a finding that cannot be excused. */
  rules: readonly Rule[];
  /** The rules that a reviewer then judges. */
  judged: readonly string[];
  /** Whether the gate also looks for suspicious edits to show to the reviewer. */
  hasReviewHints?: boolean;
}

export const judgedRules = ['criteria', 'review'];

/** Most tickets do not need these rules, and should not have to load them. */
const lazyRule = (name: string, load: () => Promise<Rule>): Rule => ({
  name,
  apply: async (input) => (await load()).apply(input),
});
const documents = lazyRule('documents', async () => (await import('./rules/documents.ts')).documents);
const skill = lazyRule('skill', async () => (await import('./rules/skill.ts')).skill);
const screenshots = lazyRule('screenshots', async () => (await import('./rules/screenshots.ts')).screenshots);
const protectedOutsideSkill = lazyRule(
  protectedFiles.name,
  async () => (await import('./rules/skill.ts')).protectedOutsideSkill,
);

const diffRules: Rule[] = [changes, secrets];
const codeRules = [
  protectedFiles,
  suppressions,
  checksOfLoadedCode,
  testsKept,
  baseTests,
  redGreen,
  challenges,
];
const reviewed = { judged: judgedRules, hasReviewHints: true };

const ruleSets = {
  code: { rules: [...diffRules, ...codeRules], ...reviewed },
  testsOnly: { rules: [...diffRules, onlyTests, ...codeRules], ...reviewed },
  document: { rules: [...diffRules, protectedFiles, documents, checks], ...reviewed },
  // Each side of a merge is already proven, so the checks only have to show that they work together.
  merge: { rules: [checks], judged: [] },
  skill: { rules: [...diffRules, protectedOutsideSkill, skill], judged: [] },
} satisfies Record<string, RuleSet>;

/** The facts about a ticket that select its rule set. */
export interface TicketKind extends Partial<Pick<RuleInput, 'type' | 'skill' | 'screenshots'>> {
  isMerge?: boolean;
  isTestsOnly?: boolean;
}

export function ruleSetFor(ticket: TicketKind): RuleSet {
  if (ticket.isMerge) return ruleSets.merge;
  if (ticket.skill) return ruleSets.skill;
  if (ticket.isTestsOnly) return ruleSets.testsOnly;
  if (isDocumentType(ticket.type ?? 'code')) return ruleSets.document;
  return ticket.screenshots
    ? { ...ruleSets.code, rules: [...ruleSets.code.rules, screenshots] }
    : ruleSets.code;
}
