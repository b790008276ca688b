// What must be shown for each kind of work.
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
import type { StaticRule } from './static/rule.ts';

export interface Standard {
  /** Cheapest first. The gate goes on past a finding that an exception or a person could lift, and no other. */
  rules: readonly Rule[];
  /** The rules that a reviewer then judges. */
  judged: readonly string[];
  /** Whether the reviewer is pointed to what is suspicious. */
  hasPointers?: boolean;
}

export const judgedRules = ['criteria', 'review'];

const fromDiff = (rule: StaticRule): Rule => ({ name: rule.name, apply: ({ change }) => rule.apply(change) });
const first = [changes, fromDiff(secrets)];

const standards = {
  code: {
    rules: [
      ...first,
      fromDiff(protectedFiles),
      fromDiff(suppressions),
      checksOfLoadedCode,
      testsKept,
      baseTests,
      redGreen,
    ],
    judged: judgedRules,
    hasPointers: true,
  },
  document: {
    rules: [...first, fromDiff(protectedFiles), documents, checks],
    judged: judgedRules,
    hasPointers: true,
  },
  // Each side of a merge is proven already. What is left to show is that they work together.
  merge: { rules: [checks], judged: [] },
  skill: { rules: [...first, protectedBesideSkill, skill], judged: [] },
} satisfies Record<string, Standard>;

/** What decides the standard. */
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
