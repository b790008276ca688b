// How the Trello double validates ids and parameters, selects fields and splits results into pages.

/** Thrown to answer with one of Trello's plain-text errors. */
export class Refusal extends Error {
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

export const longId = /^[0-9a-f]{24}$/;
const shortLink = /^[A-Za-z0-9]{8}$/;

export function refuse(status, text) {
  throw new Refusal(status, text);
}

export const invalid = (name) => refuse(400, `invalid value for ${name}`);
export const notFound = () => refuse(404, 'The requested resource was not found.');

/** Only boards and cards have short links. */
export function find(items, id, { byShortLink = false } = {}) {
  if (!longId.test(id) && !(byShortLink && shortLink.test(id))) refuse(400, 'invalid id');
  return items.find((item) => item.id === id || item.shortLink === id) ?? notFound();
}

export const oneOf =
  (...allowed) =>
  (value) =>
    allowed.includes(String(value));
export const someOf =
  (...allowed) =>
  (value) =>
    String(value)
      .split(',')
      .every(oneOf(...allowed));
export const textUpTo = (maxLength) => (value) => typeof value === 'string' && value.length <= maxLength;
export const matching = (pattern) => (value) => typeof value === 'string' && pattern.test(value);
export const required = (check) => Object.assign((value) => check(value), { isRequired: true });
export const isBoolean = oneOf('true', 'false');
export const isLimit = (value) => /^\d+$/.test(value) && Number(value) <= 1000;
export const isNames = matching(/^\w+(,\w+)*$/);
export const isCursor = (value) => longId.test(value) || !Number.isNaN(Date.parse(value));

/** Trello ignores an unknown parameter. The double refuses it, so that a typo fails the test. */
export function checkParameters(parameters, checks) {
  for (const name of Object.keys(parameters)) {
    if (!Object.hasOwn(checks, name)) refuse(400, `unknown parameter ${name}`);
  }
  for (const [name, check] of Object.entries(checks)) {
    if (parameters[name] === undefined ? check.isRequired : !check(parameters[name])) invalid(name);
  }
}

export function withFields(shape, fields = 'all') {
  if (fields === 'all') return shape;
  const names = ['id', ...fields.split(',')];
  if (!names.every((name) => name in shape)) invalid('fields');
  return Object.fromEntries(names.map((name) => [name, shape[name]]));
}

export function filtered(items, filter) {
  return items.filter((item) => filter === 'all' || filter === (item.closed ? 'closed' : 'open'));
}

/** The newest items, newest first. As on Trello, `before` counts whole seconds even when it is an id. */
export function page(items, { limit, before }, defaultLimit) {
  const secondOf = (value) =>
    longId.test(value) ? parseInt(value.slice(0, 8), 16) : Date.parse(value) / 1000;
  return items
    .filter((item) => before === undefined || secondOf(item.id) < secondOf(before))
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, Number(limit ?? defaultLimit));
}
