// The roles of the conductor's comment jobs. Each only reads, and its answer is posted as a comment.
import * as z from 'zod';
import { ticketTypes } from '../../model/ticket.ts';
import { plural } from '../../support/text.ts';
import enriching from '../prompts/conductor/enricher.md';
import planning from '../prompts/conductor/planner.md';
import reviewing from '../prompts/conductor/reviewer.md';
import securing from '../prompts/conductor/security.md';
import triaging from '../prompts/conductor/triager.md';
import { findings, locationFields } from './reviewer.ts';
import { commonAnswer, listOf, nonEmptyText, type Role } from './role.ts';

const maxParts = 10;

const triage = commonAnswer.extend({
  type: z.enum(ticketTypes),
  complexity: z.enum(['small', 'medium', 'large']),
  duplicates: listOf(
    z.object({ id: z.union([z.string(), z.number()]), why: nonEmptyText }),
    'Open issues that ask for the same thing.',
  ),
});

export const triager: Role<z.infer<typeof triage>> = {
  instructions: triaging,
  schema: triage,
  headline: ({ type, complexity }) => `${type}, ${complexity}`,
};

const enrichment = commonAnswer.extend({
  criteria: listOf(z.string(), 'Acceptance criteria that the issue lacks.'),
  code: listOf(
    z.object({ ...locationFields, file: nonEmptyText, why: nonEmptyText }),
    'The places concerned.',
  ),
  questions: listOf(z.string(), 'What only the author can settle.'),
});

export const enricher: Role<z.infer<typeof enrichment>> = {
  instructions: enriching,
  schema: enrichment,
  headline: ({ criteria, code }) =>
    `${plural(criteria.length, 'criterion', 'criteria')}, ${plural(code.length, 'place')} in the code`,
};

const part = z.object({
  title: nonEmptyText,
  description: nonEmptyText,
  criteria: listOf(z.string(), 'Its acceptance criteria.'),
  dependsOn: listOf(z.number().int(), 'The numbers of earlier parts, from 1.'),
  complexity: z.enum(['small', 'medium']).default('medium'),
});

const plan = commonAnswer.extend({
  parts: z
    .array(part)
    .max(maxParts)
    .refine((parts) => parts.length !== 1, { error: 'one part is no split, so give several or none' })
    .refine((parts) => parts.every(({ dependsOn }, index) => dependsOn.every((n) => n >= 1 && n <= index)), {
      error: 'a part may depend only on parts before it',
    }),
});

export const planner: Role<z.infer<typeof plan>> = {
  instructions: planning,
  schema: plan,
  headline: ({ parts }) => (parts.length > 0 ? plural(parts.length, 'part') : 'No split'),
};

const review = commonAnswer.extend({ findings });

export const pullReviewer: Role<z.infer<typeof review>> = {
  instructions: reviewing,
  schema: review,
  headline: ({ summary }) => summary,
};

export const security: typeof pullReviewer = {
  instructions: securing,
  schema: review,
  isConfidential: true,
  headline: () => 'Reviewed',
};
