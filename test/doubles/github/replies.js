// Builds the GitHub double's replies: successes, errors and pages.

export const ok = (body, status = 200) => ({ status, body });

export function error(status, message, extra = {}) {
  const body = {
    message,
    documentation_url: 'https://docs.github.com/rest',
    status: String(status),
    ...extra,
  };
  return { status, body };
}

export const notFound = () => error(404, 'Not Found');

export const invalid = (resource, problem) =>
  error(422, 'Validation Failed', { errors: [{ resource, ...problem }] });

/** One page of `items`, with the `Link` header that leads to the next. */
export function page({ query, url }, items, shape) {
  const size = Math.min(Number(query.per_page ?? 30), 100);
  const number = Number(query.page ?? 1);
  const reply = ok(items.slice((number - 1) * size, number * size).map(shape));
  if (number * size >= items.length) return reply;
  const link = (target, rel) => {
    const address = new URL(url);
    address.searchParams.set('page', target);
    return `<${address}>; rel="${rel}"`;
  };
  return {
    ...reply,
    headers: { link: `${link(number + 1, 'next')}, ${link(Math.ceil(items.length / size), 'last')}` },
  };
}

/**
 * One page, as GitHub lists issues. The link has a cursor, and pages far into the list cannot be read without
 * one.
 */
export function pageByCursor({ query, url }, items, shape) {
  const size = Math.min(Number(query.per_page ?? 30), 100);
  const number = Number(query.page ?? 1);
  if (!query.after && number * size > 1000)
    return error(422, 'Pagination with the page parameter is not supported for large datasets');
  const start = query.after
    ? items.findIndex(({ id }) => `${id}` === atob(query.after)) + 1
    : (number - 1) * size;
  const reply = ok(items.slice(start, start + size).map(shape));
  if (start + size >= items.length) return reply;
  const next = new URL(url);
  next.searchParams.set('page', number + 1);
  next.searchParams.set('after', btoa(items[start + size - 1].id));
  return { ...reply, headers: { link: `<${next}>; rel="next"` } };
}
