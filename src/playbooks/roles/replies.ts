// In a rework, the role that fixes the change also replies to each point of feedback.
import * as z from 'zod';
import { listOf, nonEmptyText, type Role } from './role.ts';

export const repliesAnswer = z.object({
  replies: listOf(
    z.object({ number: z.number().int(), text: nonEmptyText }),
    'One for each numbered point of the feedback.',
  ),
});

export function withReplies(role: Role): Role {
  const { schema } = role;
  return schema instanceof z.ZodObject
    ? { ...role, schema: schema.extend(repliesAnswer.shape) as unknown as Role['schema'] }
    : role;
}
