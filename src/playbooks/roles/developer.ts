// The developer makes the change, and describes it for the commit and the pull request.
import * as z from 'zod';
import bug from '../prompts/developer-bug.md';
import refactor from '../prompts/developer-refactor.md';
import instructions from '../prompts/developer.md';
import { commonAnswer, listOf, nonEmptyText, type Role } from './role.ts';

export const developerAnswer = commonAnswer.extend({
  details: z.string().optional().describe('For the reviewer: what changed and why.'),
  howToCheck: listOf(z.string(), 'Steps by which a person can see the change work.'),
  risk: z.string().optional().describe('What could break, and for whom.'),
  remaining: listOf(
    z.string(),
    'Anything that the ticket asks for, or that you noticed, and that is not done.',
  ),
  pages: listOf(z.string(), 'Only for a web project: the paths of pages that look different now.'),
  exceptions: listOf(
    z.object({
      rule: nonEmptyText,
      file: z
        .string()
        .nullish()
        .transform((file) => file ?? undefined),
      reason: nonEmptyText,
    }),
    'Where the ticket itself calls for what a rule of the gate refuses.',
  ),
});

export const developer: Role<z.infer<typeof developerAnswer>> = {
  instructions,
  byType: { bug, refactor },
  schema: developerAnswer,
  seesChecks: true,
  dealsWithTests: true,
  headline: ({ summary }) => summary,
  describeChange: (answer) => answer,
};

export const repliesAnswer = z.object({
  roundSummary: z.string().nullish().describe('Like `summary`, but only for what this round changed.'),
  replies: listOf(
    z.object({ number: z.number().int(), text: nonEmptyText }),
    'One for each numbered point of the feedback.',
  ),
});

export const criteriaAnswer = z.object({
  newCriteria: listOf(
    nonEmptyText,
    'Only if a new comment or the owner’s note asks for a result that no acceptance criterion covers: that result, as a criterion.',
  ),
  withdrawnCriteria: listOf(
    z.number().int(),
    'Only if a new comment takes back what an earlier one asked for: the numbers of those added criteria.',
  ),
});

/**
 * The role that mends the change also turns new demands into criteria. In a rework, it `replies` to each point of
 * feedback as well.
 */
export function asMendingRole(role: Role, { replies }: { replies: boolean }): Role {
  const { schema } = role;
  const fields = { ...criteriaAnswer.shape, ...(replies && repliesAnswer.shape) };
  return schema instanceof z.ZodObject
    ? { ...role, schema: schema.extend(fields) as unknown as Role['schema'] }
    : role;
}
