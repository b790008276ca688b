// The reviewer is the gate's last rule. It judges the change, tries to break it, and cites evidence for each criterion.
import * as z from 'zod';
import { challengeSchema } from '../../model/proof.ts';
import answering from '../prompts/reviewer-answer.md';
import design from '../prompts/reviewer-design.md';
import discovery from '../prompts/reviewer-discovery.md';
import doc from '../prompts/reviewer-doc.md';
import ofDocuments from '../prompts/reviewer-document.md';
import refactor from '../prompts/reviewer-refactor.md';
import ofCode from '../prompts/reviewer.md';
import { commonAnswer, listOf, nonEmptyText, type Role } from './role.ts';

export const locationFields = {
  file: z.string().nullish().describe('From the working folder.'),
  line: z.number().int().nullish(),
};

const finding = z.object({
  severity: z.enum(['critical', 'high', 'medium', 'low']),
  ...locationFields,
  problem: nonEmptyText,
});

/** This list has no default, so that a missing field is never taken to mean that the reviewer found nothing. */
export const findings = z.array(finding);

const text = z.string().nullish();
const textOrFlag = z.union([z.string(), z.boolean()]).nullish();

const documentSchema = commonAnswer.extend({
  findings,
  criteria: listOf(
    z.object({
      number: z.number().int(),
      met: z.boolean(),
      ...{ test: text, check: text, removed: textOrFlag, page: text, byHand: textOrFlag },
      ...locationFields,
      quote: text,
      why: text,
    }),
    'One for every acceptance criterion.',
  ),
  acceptedExceptions: listOf(z.number().int(), 'Their numbers.'),
});

const schema = documentSchema.extend({
  findings: z.array(finding.extend({ challenge: text })),
  challenges: listOf(challengeSchema, 'Five at most.'),
});

export const reviewer: Role<z.infer<typeof schema>> = {
  instructions: `${ofCode}\n${answering}`,
  byType: { refactor },
  schema,
  dealsWithTests: true,
  headline: ({ summary }) => summary,
};

export const documentReviewer: Role<z.infer<typeof documentSchema>> = {
  instructions: `${ofDocuments}\n${answering}`,
  byType: { discovery, design, doc },
  schema: documentSchema,
  headline: ({ summary }) => summary,
};

export function readReview(answer: unknown): { review: z.infer<typeof schema> } | { problem: string } {
  const review = schema.safeParse(answer).data;
  return review?.status === 'done'
    ? { review }
    : { problem: 'A review has the status "done", whatever its verdict.' };
}
