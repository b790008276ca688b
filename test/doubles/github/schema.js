// Validates GraphQL requests, and the double's replies to them, against GitHub's own schema.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { projectRoot } from '../../helpers/scratch.js';

const packageFolder = path.join(projectRoot, 'test/github-api');
const maxPageSize = 100;

let graphql;
let schema;

function load() {
  graphql = createRequire(path.join(packageFolder, 'package.json'))('graphql');
  // The package's entry would build a schema of its own, and cannot be required.
  const file = path.join(packageFolder, 'node_modules/@octokit/graphql-schema/schema.json');
  schema = graphql.buildClientSchema(JSON.parse(readFileSync(file, 'utf8')), { assumeValid: true });
  // A schema only names its scalars, so they would take any value.
  schema.getType('GitObjectID').parseValue = (value) => {
    if (typeof value === 'string' && /^[0-9a-f]{40}$/.test(value)) return value;
    throw new Error('It is not the whole id of a commit.');
  };
}

/** Lists the ways in which a request's body violates the schema. */
export function graphQlViolationsOf(body) {
  if (!schema) load();
  return check(body ?? {}).map((violation) => `POST /graphql: ${violation}`);
}

function check({ query, variables = {}, ...others }) {
  let document;
  try {
    document = graphql.parse(query);
  } catch (error) {
    return [error.message];
  }
  const flaws = graphql.validate(schema, document);
  if (flaws.length > 0) return flaws.map(({ message }) => message);
  const declared = graphql.getOperationAST(document)?.variableDefinitions;
  if (!declared) return ['the document does not hold exactly one operation'];
  const { errors = [] } = graphql.getVariableValues(schema, declared, variables);
  // GitHub ignores undeclared variables, so a misspelt name would otherwise pass.
  const undeclared = Object.keys(variables).filter((name) =>
    declared.every(({ variable }) => variable.name.value !== name),
  );
  return [
    ...Object.keys(others).map((key) => `there is no body key "${key}"`),
    ...undeclared.map((name) => `there is no variable "$${name}"`),
    ...errors.map(({ message }) => message),
  ];
}

/**
 * A resolver throws this to answer with one of GitHub's errors. Anything else that it throws is a violation.
 */
export const refusal = (type, message) => Object.assign(new Error(message), { type });

/** GitHub's rule for every connection, which its schema cannot state. */
export function firstOf(items, { first }) {
  if (!(first >= 1 && first <= maxPageSize)) throw new Error(`"first" must be from 1 to ${maxPageSize}`);
  return { totalCount: items.length, nodes: items.slice(0, first) };
}

/**
 * Runs a query, and returns the reply's body. `rootValue` has a value or a resolver for each field that the
 * double knows.
 */
export function execute(body, rootValue) {
  const violations = graphQlViolationsOf(body);
  if (violations.length > 0) return { errors: violations.map((message) => ({ message })) };
  const { data, errors } = graphql.executeSync({
    schema,
    document: graphql.parse(body.query),
    variableValues: body.variables,
    rootValue,
    fieldResolver(source, args, context, info) {
      if (info.fieldName in source) return graphql.defaultFieldResolver(source, args, context, info);
      throw new Error(`The double knows no ${info.parentType}.${info.fieldName}`);
    },
  });
  const unexpected = errors?.find(({ originalError }) => !originalError?.type);
  if (unexpected) throw unexpected;
  return {
    data,
    errors: errors?.map(({ originalError: { type }, path, message }) => ({ type, path, message })),
  };
}
