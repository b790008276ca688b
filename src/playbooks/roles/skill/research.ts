// The role that researches a skill, and the validator, which can send that research back.
import * as z from 'zod';
import { blocks, bullets, numbered, section } from '../../../support/markdown.ts';
import { plural } from '../../../support/text.ts';
import researching from '../../prompts/skill/researcher.md';
import validating from '../../prompts/skill/validator.md';
import { commonAnswer, listOf, nonEmptyText, type Role } from '../role.ts';

export const researchModes = {
  base: { depth: 1, breadth: 3, tokens: 8000 },
  deep: { depth: 2, breadth: 4, tokens: 16_000 },
};

const research = commonAnswer
  .extend({
    topic: nonEmptyText,
    recommendation: nonEmptyText,
    options: z.array(nonEmptyText).min(1).describe('Each with what speaks for and against it.'),
    evidence: z.array(
      z.object({ claim: nonEmptyText, source: z.int().describe('Its place in `sources`, from 1.') }),
    ),
    risks: listOf(nonEmptyText, 'What could make the skill wrong or harmful.'),
    openQuestions: listOf(nonEmptyText, 'What you could not settle.'),
    sources: z.array(
      z.object({
        title: nonEmptyText,
        url: nonEmptyText.describe('A web address, or a path in the repository.'),
      }),
    ),
  })
  .superRefine(({ evidence, sources }, context) => {
    const index = evidence.findIndex(({ source }) => !sources[source - 1]);
    const message = `it must be the number of one of the ${sources.length} sources`;
    if (index >= 0)
      context.addIssue({ code: 'custom', path: ['evidence', index, 'source'], message, input: 0 });
  });

export type Research = z.infer<typeof research>;

export const skillResearcher: Role<Research> = {
  instructions: researching,
  schema: research,
  browses: true,
  headline: ({ evidence, sources }) =>
    `${plural(evidence.length, 'claim')} from ${plural(sources.length, 'source')}`,
};

export function researchBrief(found: Research, mode: keyof typeof researchModes): string {
  const evidence = found.evidence.map(({ claim, source }) => `${claim} [${source}]`);
  return blocks(
    '# Research brief',
    bullets([`Topic: ${found.topic}`, `Mode: ${mode}`]),
    section('Recommendation', found.recommendation),
    section('Options', bullets(found.options)),
    section('Evidence', bullets(evidence) || 'None.'),
    section('Risks', bullets(found.risks) || 'None.'),
    section('Open questions', bullets(found.openQuestions) || 'None.'),
    section('Sources', numbered(found.sources.map(({ title, url }) => `${title}: ${url}`)) || 'None.'),
  );
}

const validation = commonAnswer
  .extend({
    verdict: z.enum(['proceed', 're-research']),
    validPoints: listOf(nonEmptyText, 'What the author may rely on.'),
    gaps: listOf(nonEmptyText, 'What is missing or unsupported.'),
  })
  .refine(({ verdict, gaps }) => verdict === 'proceed' || gaps.length > 0, {
    path: ['gaps'],
    error: 'more research needs at least one gap to close',
  });

export const validator: Role<z.infer<typeof validation>> = {
  instructions: validating,
  schema: validation,
  browses: true,
  headline: ({ verdict, gaps }) => `${verdict}, with ${plural(gaps.length, 'gap')}`,
  objection: ({ verdict, gaps }) =>
    verdict === 'proceed' ? undefined : `The research is inconclusive.\n${bullets(gaps)}`,
  artifact: ({ verdict, summary, validPoints, gaps, assumptions }) =>
    blocks(
      '# Validation report',
      `Verdict: ${verdict}`,
      summary,
      section('Valid points', bullets(validPoints) || 'None.'),
      section('Gaps', bullets(gaps) || 'None.'),
      section('Assumptions', bullets(assumptions) || 'None.'),
    ),
};
