// Compares and collects names as GitHub does.

/** GitHub ignores case in logins, labels and repositories' names. */
export const same = (a, b) => a.toLowerCase() === b.toLowerCase();

export const addNew = (list, names) =>
  list.push(...names.filter((name) => !list.some((other) => same(name, other))));
