// The clarifier turns a ticket into a brief: its objective, scope, complexity and acceptance criteria.
import * as z from 'zod';
import { complexities } from '../../model/playbook.ts';
import { blocks, bullets, numbered, section } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';
import { limitParts } from '../parts.ts';
import document from '../prompts/clarifier-document.md';
import instructions from '../prompts/clarifier.md';
import { commonAnswer, listOf, nonEmptyText, type Role } from './role.ts';

const schema = commonAnswer.extend({
  objective: nonEmptyText.describe('What will be true when the ticket is done.'),
  scope: z.union([z.string(), z.array(z.string())]).describe('What is part of the work, and what is not.'),
  complexity: z.enum(complexities),
  criteria: listOf(z.string(), 'Acceptance criteria, each one checkable.'),
  areas: listOf(z.string(), 'The independent parts of the code that are concerned.'),
});

export type Brief = z.infer<typeof schema>;

export function scopeText({ scope }: Brief): string {
  return typeof scope === 'string' ? scope : bullets(scope);
}

export const clarifier: Role<Brief> = {
  instructions,
  byType: { discovery: document, design: document, doc: document },
  schema,
  facts: ({ complexity, areas }) => ({
    complexity,
    areas:
      complexity === 'simple'
        ? []
        : limitParts([...new Set(areas.map((area) => oneLine(area, 300)).filter(Boolean))], (rest) =>
            oneLine(rest.join('; '), 1000),
          ),
  }),
  headline: ({ complexity, objective }) => `${complexity}: ${objective}`,
  artifact: (brief) =>
    blocks(
      '# Brief',
      brief.summary,
      section('Objective', brief.objective),
      section('Scope', scopeText(brief)),
      section('Acceptance Criteria', numbered(brief.criteria)),
      section('Complexity', brief.complexity),
      section('Areas', bullets(brief.areas)),
      section('Assumptions', bullets(brief.assumptions)),
    ),
};
