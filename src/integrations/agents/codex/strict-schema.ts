// OpenAI refuses an answer schema that is not strict: every property required, no other property, and only some
// keywords. So an optional property becomes one that may be null, and such nulls are dropped from the answer.

interface Schema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  [keyword: string]: unknown;
}

const keptKeywords = new Set(
  'type enum const pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems'.split(
    ' ',
  ),
);

/** Returns undefined if no strict schema allows the same answers, as for a map with arbitrary keys. */
export function strictSchema(schema: Schema): Schema | undefined {
  return schema.type === 'object' && canBeStrict(schema) ? toStrict(schema) : undefined;
}

function canBeStrict(schema: Schema): boolean {
  const { type, properties, items, anyOf, oneOf } = schema;
  const alternatives = anyOf ?? oneOf;
  if (alternatives) return alternatives.every(canBeStrict);
  if (type === 'array') return items !== undefined && canBeStrict(items);
  if (type !== 'object') return type !== undefined;
  if (schema.additionalProperties || properties === undefined) return false;
  return Object.values(properties).every(canBeStrict);
}

function toStrict(schema: Schema): Schema {
  const { $schema, additionalProperties, description, properties, required, items, anyOf, oneOf, ...rest } =
    schema;
  const keywords = Object.entries(rest);
  // Keywords that the service rejects move into the description. tflo validates them afterwards.
  const notes = keywords
    .filter(([keyword]) => !keptKeywords.has(keyword))
    .map(([keyword, value]) => `(${keyword}: ${JSON.stringify(value)})`);
  const fullDescription = [description ?? '', ...notes].join(' ').trim();
  const alternatives = anyOf ?? oneOf;
  return {
    ...Object.fromEntries(keywords.filter(([keyword]) => keptKeywords.has(keyword))),
    ...(fullDescription && { description: fullDescription }),
    ...(items && { items: toStrict(items) }),
    ...(alternatives && { anyOf: alternatives.map(toStrict) }),
    ...(properties && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, property]) => [
          name,
          needsAddedNull(schema, name) ? orNull(toStrict(property)) : toStrict(property),
        ]),
      ),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
}

function orNull({ description, ...schema }: Schema): Schema {
  return { ...(description && { description }), anyOf: [...(schema.anyOf ?? [schema]), { type: 'null' }] };
}

function needsAddedNull({ properties, required }: Schema, name: string): boolean {
  const property = properties?.[name];
  if (property === undefined || required?.includes(name)) return false;
  return !alternativesOf(property).some(({ type }) => [type].flat().includes('null'));
}

function alternativesOf(schema: Schema): Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(alternativesOf) ?? [schema];
}

/** Converts an answer to `strictSchema(schema)` into an answer to `schema`. */
export function withoutAddedNulls(value: unknown, schema: Schema = {}): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const alternatives = alternativesOf(schema);
  if (Array.isArray(value)) {
    const items = { anyOf: alternatives.flatMap(({ items: each }) => (each ? [each] : [])) };
    return value.map((each) => withoutAddedNulls(each, items));
  }
  const entries: [string, unknown][] = Object.entries(value);
  const fits = ({ properties }: Schema) =>
    entries.every(([name, each]) => properties?.[name] && (properties[name].const ?? each) === each);
  const matchingBranch = alternatives.find(fits) ?? schema;
  return Object.fromEntries(
    entries
      .filter(([name, each]) => each !== null || !needsAddedNull(matchingBranch, name))
      .map(([name, each]) => [name, withoutAddedNulls(each, matchingBranch.properties?.[name])]),
  );
}
