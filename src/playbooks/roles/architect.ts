// The architect turns the brief into a plan of tasks.
import * as z from 'zod';
import { blocks, bullets, numbered, section } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import bug from '../prompts/architect-bug.md';
import refactor from '../prompts/architect-refactor.md';
import instructions from '../prompts/architect.md';
import { baseAnswer, listOf, nonEmptyText, type Role } from './role.ts';

export const planStep = z.object({
  change: nonEmptyText.describe('What to change, and how.'),
  files: listOf(z.string(), 'Paths from the working folder.'),
  group: z
    .union([z.string(), z.number()])
    .optional()
    .describe('Steps that depend on each other share a group.'),
  criteria: listOf(z.number(), 'The numbers of the criteria that this step serves.'),
});

const schema = baseAnswer.extend({ steps: z.array(planStep).describe('In the order of work.') });

export type Plan = z.infer<typeof schema>;

export function stepText({
  change,
  files,
  criteria = [],
}: {
  change: string;
  files: string[];
  criteria?: number[];
}): string {
  const tags = criteria.length > 0 ? ` (AC: ${criteria.join(', ')})` : '';
  return `${change}${tags}${files.length > 0 ? `\n   Files: ${files.join(', ')}` : ''}`;
}

export const architect: Role<Plan> = {
  instructions,
  byType: { bug, refactor },
  schema,
  seesChecks: true,
  headline: ({ steps }) =>
    `${plural(steps.length, 'step')} across ${plural(new Set(steps.flatMap(({ files }) => files)).size, 'file')}`,
  artifact: ({ summary, steps, assumptions }) =>
    blocks(
      '# Plan',
      summary,
      section('Steps', numbered(steps.map(stepText))),
      section('Assumptions', bullets(assumptions)),
    ),
};
