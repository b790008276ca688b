// Validates requests to the GitHub double, and its replies, against GitHub's own OpenAPI description.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { projectRoot } from '../../helpers/scratch.js';

const require = createRequire(import.meta.url);
const file = path.join(
  projectRoot,
  'test/github-api/node_modules/@octokit/openapi/generated/api.github.com.json',
);

/** Any request can get these, though few operations list them. */
const commonErrors = [401, 403, 404];

let description;
let ajv;
const validators = new Map();
const violationsByExchange = new Map();

function load() {
  description = JSON.parse(readFileSync(file, 'utf8'));
  const Ajv = require('ajv');
  ajv = new Ajv({
    strict: false,
    validateSchema: false,
    inlineRefs: false,
    logger: false,
    code: { optimize: 0 },
  });
  require('ajv-formats')(ajv);
}

function resolve(node) {
  if (!node?.$ref) return node;
  const keys = node.$ref.split('/').slice(1);
  return resolve(keys.reduce((parent, key) => parent[key], description));
}

const added = new Set();

/** Converts OpenAPI 3.0 to JSON Schema. Only the schemas that are referred to are converted. */
function convert(node) {
  if (Array.isArray(node)) return node.map(convert);
  if (node === null || typeof node !== 'object') return node;
  if (node.$ref) {
    const name = node.$ref.split('/').at(-1);
    if (!added.has(name)) {
      added.add(name);
      ajv.addSchema(convert(resolve(node)), name);
    }
    return { $ref: name };
  }
  const { nullable, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, convert(value)]));
  return nullable === true ? { anyOf: [{ type: 'null' }, schema] } : schema;
}

function mismatches(what, schema, value) {
  const key = schema.$ref ?? schema;
  if (!validators.has(key)) validators.set(key, ajv.compile(convert(schema)));
  const validate = validators.get(key);
  return validate(value) ? [] : [ajv.errorsText(validate.errors, { dataVar: what })];
}

function checkParameters(operation, values) {
  const known = (operation.parameters ?? []).map(resolve);
  return Object.entries(values).flatMap(([name, text]) => {
    const schema = known.find((parameter) => parameter.name === name)?.schema;
    if (!schema) return [`there is no parameter "${name}"`];
    return mismatches(name, schema, resolve(schema).type === 'integer' ? Number(text) : text);
  });
}

function checkBody(operation, body) {
  const schema = resolve(operation.requestBody)?.content['application/json'].schema;
  if (body === undefined) return operation.requestBody?.required ? ['the body is missing'] : [];
  if (!schema) return ['it takes no body'];
  // The description allows any other key, which GitHub ignores, so a misspelt one would pass.
  const keys = (schema.oneOf ?? [schema]).flatMap((form) => Object.keys(resolve(form).properties ?? {}));
  const unknown = Object.keys(body ?? {}).filter((key) => !keys.includes(key));
  return [...unknown.map((key) => `there is no body key "${key}"`), ...mismatches('body', schema, body)];
}

function checkReply(operation, { status, body, isUndescribed }) {
  // GitHub is known to give a few replies that its description lacks.
  if (isUndescribed) return [];
  const response = resolve(operation.responses[status]);
  if (!response && !commonErrors.includes(status)) return [`it never answers ${status}`];
  const schema = response
    ? response.content?.['application/json']?.schema
    : { $ref: '#/components/schemas/basic-error' };
  return schema ? mismatches('reply', schema, body) : [];
}

/** Lists the ways in which a request, and its reply if it has one, differ from the description. */
export function violationsOf({ route, params, query, body, reply }) {
  // Any GET can be answered with a 304, though few operations say so.
  const exchange = { route, params, query, body, reply: reply?.status === 304 ? undefined : reply };
  const key = createHash('sha256').update(JSON.stringify(exchange)).digest('base64');
  if (!violationsByExchange.has(key)) violationsByExchange.set(key, check(exchange));
  return violationsByExchange.get(key);
}

function check({ route, params, query, body, reply }) {
  if (!description) load();
  const [method, template] = route.split(' ');
  const operation = description.paths[template]?.[method.toLowerCase()];
  if (!operation) return [`${route}: GitHub has no such operation`];
  const parameters = { ...params, ...query };
  // GitHub's own links to further issues have a cursor, which its description lacks.
  if (route === 'GET /repos/{owner}/{repo}/issues') delete parameters.after;
  return [
    ...checkParameters(operation, parameters),
    ...checkBody(operation, body),
    ...(reply ? checkReply(operation, reply) : []),
  ].map((violation) => `${route}: ${violation}`);
}
