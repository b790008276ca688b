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
  headline: ({ summary }) => summary,
  describeChange: (answer) => answer,
};

export const repliesAnswer = z.object({
  replies: listOf(
    z.object({ number: z.number().int(), text: nonEmptyText }),
    'One for each numbered point of the feedback.',
  ),
});

/** In a rework, the role that fixes the change also replies to each point of feedback. */
export function withReplies(role: Role): Role {
  const { schema } = role;
  return schema instanceof z.ZodObject
    ? { ...role, schema: schema.extend(repliesAnswer.shape) as unknown as Role['schema'] }
    : role;
}
