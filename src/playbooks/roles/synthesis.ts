// In a discovery ticket the architect has this role instead. Its answer is the document to deliver.
import * as z from 'zod';
import { blocks, bullets, numbered, section } from '../../support/markdown.ts';
import { oneLine, plural } from '../../support/text.ts';
import instructions from '../prompts/architect-discovery.md';
import { planStep, stepText } from './architect.ts';
import { baseAnswer, listOf, nonEmptyText, type Role } from './role.ts';

const finding = z.object({
  title: nonEmptyText.describe('The finding in one line.'),
  evidence: nonEmptyText.describe('What shows it, with path:line citations.'),
  recommendation: nonEmptyText,
  size: z.enum(['small', 'medium', 'large']).describe('Of the recommended work.'),
});

const schema = baseAnswer
  .extend({
    findings: listOf(finding, 'The most important first.'),
    steps: listOf(planStep.omit({ group: true, criteria: true }), 'What to do next, in order.'),
    openQuestions: listOf(z.string(), 'What the repository could not settle.'),
  })
  .refine(({ findings, steps }) => findings.length + steps.length > 0, {
    path: ['findings'],
    error: 'a discovery needs at least one',
  });

export const synthesis: Role<z.infer<typeof schema>> = {
  instructions,
  schema,
  headline: ({ findings }) => plural(findings.length, 'finding'),
  artifact: ({ summary, findings, steps, openQuestions, assumptions }) =>
    blocks(
      '# Discovery',
      summary,
      section(
        'Findings',
        blocks(
          ...findings.map(({ title, evidence, recommendation, size }, index) =>
            section(
              `${index + 1}. ${oneLine(title)}`,
              blocks(evidence, `**Recommendation:** ${recommendation}`, `**Size:** ${size}`),
              3,
            ),
          ),
        ),
      ),
      section('Next steps', numbered(steps.map(stepText))),
      section('Open questions', bullets(openQuestions)),
      section('Assumptions', bullets(assumptions)),
    ),
  describeChange: ({ summary, findings, openQuestions }) => ({
    details: blocks(
      summary,
      bullets(
        findings.map(({ title, recommendation, size }) =>
          oneLine(`${title} (${size}): ${recommendation}`, 500),
        ),
      ),
    ),
    remaining: openQuestions,
  }),
};
