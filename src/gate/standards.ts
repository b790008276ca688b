// Lists the rules that apply to each kind of ticket.
import { isDocumentType } from '../model/ticket.ts';
import type { Rule, Subject } from './rule.ts';
import { baseTests } from './rules/base-tests.ts';
import { changes } from './rules/changes.ts';
import { checks } from './rules/checks.ts';
import { documents } from './rules/documents.ts';
import { checksOfLoadedCode } from './rules/loaded-code.ts';
import { onlyTests } from './rules/only-tests.ts';
import { protectedFiles } from './rules/protected.ts';
import { redGreen } from './rules/red-green.ts';
import { secrets } from './rules/secrets.ts';
import { protectedBesideSkill, skill } from './rules/skill.ts';
import { suppressions } from './rules/suppressions.ts';
import { testsKept } from './rules/tests-kept.ts';

export interface Standard {
  /** The cheapest rule comes first, because the gate stops at a finding that nobody could lift. */
  rules: readonly Rule[];
  /** The rules that a reviewer then judges. */
  judged: readonly string[];
  /** Whether the gate also looks for suspicious edits to show to the reviewer. */
  hasPointers?: boolean;
}

export const judgedRules = ['criteria', 'review'];

const first: Rule[] = [changes, secrets];

const standards = {
  code: {
    rules: [      ...first,
      protectedFiles,
      suppressions,
      checksOfLoadedCode,
      testsKept,
      baseTests,
      redGreen,
    ],
    judged: judgedRules,
    hasPointers: true,
  },
  document: {    rules: [...first, protectedFiles, documents, checks],
    judged: judgedRules,
    hasPointers: true,
  },
  // Each side of a merge is already proven, so the checks only have to show that they work together.
  merge: { rules: [checks], judged: [] },
  skill: { rules: [...first, protectedBesideSkill, skill], judged: [] },
} satisfies Record<string, Standard>;

/** The facts about a ticket that select its rule set. */
export interface Kind extends Partial<Pick<Subject, 'type' | 'skill'>> {
  isMerge?: boolean;
  isTestsOnly?: boolean;
}

export function standardFor(work: Kind): Standard {
  if (work.isMerge) return standards.merge;
  if (work.skill) return standards.skill;
  if (work.isTestsOnly)
    return { ...standards.code, rules: standards.code.rules.toSpliced(first.length, 0, onlyTests) };
  return isDocumentType(work.type ?? 'code') ? standards.document : standards.code;
}
