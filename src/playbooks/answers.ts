// The JSON schema that an agent's answer must fit, and the validation of that answer.
import * as z from 'zod';
import { oneLine } from '../support/text.ts';
import { baseAnswer, type BaseAnswer, type Role } from './roles/role.ts';

export function answerSchemaOf(role: Role): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(role.schema, { io: 'input', target: 'draft-7' });
  return schema;
}

/** Validates an answer and drops undeclared fields. An agent that gives up needs only the base fields. */
export function readAnswer(role: Role, given: unknown): { answer: BaseAnswer } | { problem: string } {
  if (given === undefined) return { problem: 'The reply held no JSON object.' };
  const base = baseAnswer.safeParse(given);
  const result =
    base.success && base.data.status !== 'done' ? base : role.schema.safeParse(given, { reportInput: true });
  if (result.success) return { answer: result.data };
  const problems = result.error.issues.slice(0, 8).map(({ path, message, input }) => {
    const field = path.length > 0 ? `"${path.join('.')}"` : 'The answer';
    return input === undefined ? `${field} is missing.` : `${field} is wrong: ${oneLine(message)}.`;
  });
  return { problem: problems.join(' ') };
}
