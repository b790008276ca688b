// Turns a schema error in tflo.json into a cause and a fix for the user.
import * as z from 'zod';
import { clip, nearest, oneLine, plain } from '../support/text.ts';
import { fullSettingsSchema } from './schema.ts';

export type Path = (string | number)[];
export type SettingsProblem = { path: Path; problem: string; fix: string };

const secretOrAddress = /token|secret|password|(^|api_?)key$|url$/i;
const typeNames: Record<string, string> = {
  string: 'text in double quotes',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list in [brackets]',
  object: 'an object in {braces}',
  record: 'an object in {braces}',
};

/** `sandbox` is a switch or an object. For an object, this returns what is wrong inside it. */
export function withinSandboxSetting(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  const inner =
    issue.code === 'invalid_union' && issue.path[0] === 'sandbox' ? issue.errors.at(-1) : undefined;
  const isNoObject = inner?.some(({ code, path }) => code === 'invalid_type' && path.length === 0);
  return !inner || isNoObject
    ? [issue]
    : inner.map((each) => ({ ...each, path: [...issue.path, ...each.path] }));
}

export function explainIssue(issue: z.core.$ZodIssue, settings: unknown): SettingsProblem {
  const path = issue.path.filter((part) => typeof part !== 'symbol');
  const name = path.length > 0 ? `"${oneLine(path.join('.'))}"` : 'the file';

  if (issue.code === 'unrecognized_keys') {
    const key = issue.keys[0] ?? '';
    const schema = schemaAt(fullSettingsSchema(), settings, path);
    const keys = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
    const validKeys = keys.filter((each) => each !== '$schema');
    const fix = secretOrAddress.test(key)
      ? 'Remove it. Tokens and service addresses are never read from tflo.json: set them in the environment, or with "tflo: Set Up" in VS Code.'
      : `Did you mean "${nearest(key, validKeys) ?? ''}"? The settings here are ${validKeys.join(', ')}.`;
    return { path: [...path, key], problem: `"${oneLine([...path, key].join('.'))}" is not a setting.`, fix };
  }

  const choices = choicesFor(issue, settings, path);
  const givenValue = valueAt(settings, path);
  if (choices) {
    const isText = typeof givenValue === 'string';
    const guess = isText ? `Did you mean "${nearest(givenValue, choices) ?? ''}"? ` : '';
    const problem = isText
      ? `${name} cannot be ${JSON.stringify(clip(plain(givenValue), 60))}.`
      : `${name} is ${givenValue === undefined ? 'missing' : 'not text'}.`;
    return { path, problem, fix: `${guess}It must be one of ${choices.join(', ')}.` };
  }
  if (issue.code === 'invalid_type') {
    const wanted = typeNames[issue.expected] ?? issue.expected;
    return givenValue === undefined
      ? { path, problem: `${name} is missing.`, fix: `Add it, as ${wanted}.` }
      : { path, problem: `${name} is of the wrong kind.`, fix: `Make it ${wanted}.` };
  }
  const fix = 'Correct it, or remove it to get the default.';
  return { path, problem: `${name} ${describeConstraint(issue)}.`, fix };
}

function describeConstraint(issue: z.core.$ZodIssue): string {
  if (issue.code === 'too_small')
    return issue.origin === 'number'
      ? `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
      : 'cannot be empty';
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}`;
  if (issue.code === 'invalid_key')
    return issue.path[0] === 'checks'
      ? 'must be a name made of letters, digits and hyphens'
      : (issue.issues[0]?.message ?? issue.message);
  return issue.message;
}

function choicesFor(issue: z.core.$ZodIssue, settings: unknown, path: Path): string[] | undefined {
  if (issue.code === 'invalid_value') return issue.values.map(String);
  const parent =
    issue.code === 'invalid_union' ? schemaAt(fullSettingsSchema(), settings, path.slice(0, -1)) : undefined;
  return parent instanceof z.ZodUnion ? parent.options.map(kindOf) : undefined;
}

/** Finds the schema for a path. A union is narrowed to the member that has the value's `kind`, if any. */
function schemaAt(schema: unknown, value: unknown, path: Path): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return schemaAt(schema.unwrap(), value, path);
  }
  const member =
    schema instanceof z.ZodUnion &&
    schema.options.find(
      (option) => option instanceof z.ZodObject && kindOf(option) === (valueAt(value, ['kind']) ?? ''),
    );
  if (member) return schemaAt(member, value, path);
  const [key, ...rest] = path;
  if (key === undefined) return schema;
  return schemaAt(innerSchema(schema, key), valueAt(value, [key]), rest);
}

function innerSchema(schema: unknown, key: string | number): unknown {
  if (schema instanceof z.ZodRecord) return schema.valueType;
  if (schema instanceof z.ZodArray) return schema.element;
  return schema instanceof z.ZodObject ? valueAt(schema.shape, [key]) : undefined;
}

function kindOf(option: unknown): string {
  const kind = option instanceof z.ZodObject ? valueAt(option.shape, ['kind']) : undefined;
  return kind instanceof z.ZodLiteral ? String(kind.value) : '';
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce(
    (inner, key) =>
      typeof inner === 'object' && inner !== null ? (inner as Record<string, unknown>)[key] : undefined,
    value,
  );
}
