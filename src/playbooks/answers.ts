// The JSON schema that an agent's answer must fit, and the validation of that answer.
import * as z from 'zod';
import { oneLine } from '../support/text.ts';
import { commonAnswer, type CommonAnswer, type Role } from './roles/role.ts';

export function answerSchemaOf(role: Pick<Role, 'schema'>) {
  const { $schema, ...schema } = z.toJSONSchema(role.schema, {
    io: 'input',
    target: 'draft-7',
    override({ jsonSchema }) {
      // Zod gives every integer these bounds, which would only lengthen the prompt.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return schema;
}

/**
 * One schema that takes the answer of any of these roles, and requires only what all answers have. A conversation
 * must keep one schema, since the model's service bills all its turns again when the schema changes. The prompt
 * explains the role's own fields, so the descriptions are left out here.
 */
export function combinedSchemaOf(roles: readonly Role[]): Record<string, unknown> {
  const withoutDescription = (field: object) =>
    JSON.stringify(field, (key, value: unknown) =>
      key === 'description' && typeof value === 'string' ? undefined : value,
    );
  const forms = new Map<string, Set<string>>();
  for (const [name, field] of roles.flatMap((role) => Object.entries(answerSchemaOf(role).properties ?? {})))
    forms.set(name, new Set([...(forms.get(name) ?? []), withoutDescription(field as object)]));
  const properties = [...forms].map(([name, texts]) => {
    const anyOf = [...texts].map((text) => JSON.parse(text) as unknown);
    return [name, anyOf.length === 1 ? anyOf[0] : { anyOf }] as const;
  });
  return { ...answerSchemaOf({ schema: commonAnswer }), properties: Object.fromEntries(properties) };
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
