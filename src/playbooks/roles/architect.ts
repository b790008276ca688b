// The architect turns the brief into a plan of tasks.
import * as z from 'zod';
import { blocks, bullets, numbered, section } from '../../support/markdown.ts';
import { plural, oneLine } from '../../support/text.ts';
import bug from '../prompts/architect-bug.md';
import discovering from '../prompts/architect-discovery.md';
import refactor from '../prompts/architect-refactor.md';
import instructions from '../prompts/architect.md';
import { commonAnswer, listOf, nonEmptyText, type Role } from './role.ts';

const planStep = z.object({
  change: nonEmptyText.describe('What to change, and how.'),
  files: listOf(z.string(), 'Paths from the working folder.'),
  group: z
    .union([z.string(), z.number()])
    .optional()
    .describe('Steps that depend on each other share a group.'),
  criteria: listOf(z.number(), 'The numbers of the criteria that this step serves.'),
});

const schema = commonAnswer.extend({ steps: z.array(planStep).describe('In the order of work.') });

export type Plan = z.infer<typeof schema>;

type Task = Omit<Plan['steps'][number], 'criteria'> & { criteria?: number[] };

export function taskText({ change, files, criteria = [] }: Task): string {
  const tags = criteria.length > 0 ? ` (AC: ${criteria.join(', ')})` : '';
  return `${change}${tags}${files.length > 0 ? `\n   Files: ${files.join(', ')}` : ''}`;
}

export const architect: Role<Plan> = {
  instructions,
  byType: { bug, refactor },
  schema,
  seesChecks: true,
  dealsWithTests: true,
  headline: ({ steps }) =>
    `${plural(steps.length, 'step')} across ${plural(new Set(steps.flatMap(({ files }) => files)).size, 'file')}`,
  artifact: ({ summary, steps, assumptions }) =>
    blocks(
      '# Plan',
      summary,
      section('Steps', numbered(steps.map(taskText))),
      section('Assumptions', bullets(assumptions)),
    ),
};

const finding = z.object({
  title: nonEmptyText.describe('The finding in one line.'),
  evidence: nonEmptyText.describe('What shows it, with path:line citations.'),
  recommendation: nonEmptyText,
  size: z.enum(['small', 'medium', 'large']).describe('Of the recommended work.'),
});

const discoveryAnswer = commonAnswer
  .extend({
    findings: listOf(finding, 'The most important first.'),
    steps: listOf(planStep.omit({ group: true, criteria: true }), 'What to do next, in order.'),
    openQuestions: listOf(z.string(), 'What the repository could not settle.'),
  })
  .refine(({ findings, steps }) => findings.length + steps.length > 0, {
    path: ['findings'],
    error: 'a discovery needs at least one',
  });

function findingSection({ title, evidence, recommendation, size }: z.infer<typeof finding>, index: number) {
  const body = blocks(evidence, `**Recommendation:** ${recommendation}`, `**Size:** ${size}`);
  return section(`${index + 1}. ${oneLine(title)}`, body, 3);
}

/** In a discovery ticket the architect has this role instead. Its answer is the document to deliver. */
export const discoveryArchitect: Role<z.infer<typeof discoveryAnswer>> = {
  instructions: discovering,
  schema: discoveryAnswer,
  headline: ({ findings }) => plural(findings.length, 'finding'),
  artifact: ({ summary, findings, steps, openQuestions, assumptions }) =>
    blocks(
      '# Discovery',
      summary,
      section('Findings', blocks(...findings.map(findingSection))),
      section('Next steps', numbered(steps.map(taskText))),
      section('Open questions', bullets(openQuestions)),
      section('Assumptions', bullets(assumptions)),
    ),
  describeChange({ summary, findings, openQuestions }) {
    const lines = findings.map(({ title, recommendation, size }) => `${title} (${size}): ${recommendation}`);
    const details = blocks(summary, bullets(lines.map((line) => oneLine(line, 500))));
    return { details, remaining: openQuestions };
  },
};
