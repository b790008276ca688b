// The JSON schema that an agent's answer must fit, and the validation of that answer.
import * as z from 'zod';
import { oneLine } from '../support/text.ts';
import { commonAnswer, type CommonAnswer, type Role } from './roles/role.ts';

export function answerSchemaOf(role: Role): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(role.schema, { io: 'input', target: 'draft-7' });
  return schema;
}

/** Validates an answer and drops undeclared fields. An agent that gives up needs only the base fields. */
export function readAnswer(role: Role, rawAnswer: unknown): { answer: CommonAnswer } | { problem: string } {
  if (rawAnswer === undefined) return { problem: 'The reply held no JSON object.' };
  const common = commonAnswer.safeParse(rawAnswer);
  const result =
    common.success && common.data.status !== 'done'
      ? common
      : role.schema.safeParse(rawAnswer, { reportInput: true });
  if (result.success) return { answer: result.data };
  const problems = result.error.issues.slice(0, 8).map(({ path, message, input }) => {
    const field = path.length > 0 ? `"${path.join('.')}"` : 'The answer';
    return input === undefined ? `${field} is missing.` : `${field} is wrong: ${oneLine(message)}.`;
  });
  return { problem: problems.join(' ') };
}
