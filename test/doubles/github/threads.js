// The state that issues and pull requests share in the GitHub double: numbers, labels, comments and events.
import { same } from './names.js';

export function createThreads({ name: repo, clock }) {
  const issues = [];
  const labels = [];
  // GitHub's ids have outgrown 32 bits.
  let lastId = 5_000_000_000;
  const nextId = () => ++lastId;
  const issue = (number) => issues[number - 1];

  /** Advances `updated_at`, and returns the new time. */
  const touch = (item) => (item.updatedAt = clock.tick());

  function record(item, event, by, details = {}) {
    item.events.push({ id: nextId(), event, by, at: touch(item), ...details });
  }

  function blank() {
    const at = clock.tick();
    const lists = {
      labels: [],
      assignees: [],
      comments: [],
      events: [],
      edits: [],
      subIssues: [],
      blockedBy: [],
    };
    return {
      ...lists,
      id: nextId(),
      number: issues.length + 1,
      repo,
      body: '',
      state: 'open',
      createdAt: at,
      updatedAt: at,
    };
  }

  /** Initial labels count as added by the author, as the labels of an issue template do. */
  function add(item) {
    const names = item.labels;
    issues.push(Object.assign(item, { labels: [] }));
    for (const name of names) label(item.number, name, item.author);
    return item;
  }

  /** `comments` are texts, by the maintainer. */
  function addIssue({ by = 'maintainer', comments = [], ...fields } = {}) {
    const item = blank();
    const html_url = `https://github.com/${repo}/issues/${item.number}`;
    const added = add({ ...item, html_url, title: `Issue ${item.number}`, author: by, ...fields });
    for (const text of comments) comment(item.number, text);
    return added;
  }

  function addLabel(name, fields = {}) {
    if (!labels.some((each) => same(each.name, name))) labels.push({ name, ...fields });
    return labels.find((each) => same(each.name, name));
  }

  function label(number, given, by = 'maintainer') {
    const [item, { name }] = [issue(number), addLabel(given)];
    if (item.labels.includes(name)) return;
    item.labels.push(name);
    record(item, 'labeled', by, { label: name });
  }

  function unlabel(number, given, by = 'maintainer') {
    const item = issue(number);
    const index = item.labels.findIndex((name) => same(name, given));
    if (index >= 0) record(item, 'unlabeled', by, { label: item.labels.splice(index, 1)[0] });
  }

  function comment(number, body, by = 'maintainer') {
    const at = touch(issue(number));
    const made = { id: nextId(), body, by, createdAt: at, updatedAt: at };
    issue(number).comments.push(made);
    return made;
  }

  /** A new title is an event. A new body is not, and shows only in GraphQL. */
  function editIssue(number, { title, body }, by = 'maintainer') {
    const item = issue(number);
    if (title !== undefined && title !== item.title) {
      record(item, 'renamed', by, { rename: { from: item.title, to: title } });
      item.title = title;
    }
    if (body !== undefined && body !== item.body) {
      // The first edit also puts the original into the history.
      if (item.edits.length === 0) item.edits.push({ by: item.author, at: item.createdAt });
      item.edits.push({ by, at: touch(item) });
      item.body = body;
    }
  }

  function setState(number, state, stateReason, by) {
    const item = issue(number);
    if (item.state === state) return;
    Object.assign(item, { state, stateReason });
    record(item, state === 'open' ? 'reopened' : 'closed', by);
  }

  const asPeople = {
    addIssue,
    issue,
    editIssue,
    addLabel,
    label,
    unlabel,
    comment,
    closeIssue: (number, by = 'maintainer', reason = 'completed') => setState(number, 'closed', reason, by),
    reopenIssue: (number, by = 'maintainer') => setState(number, 'open', 'reopened', by),
    deleteIssue: (number) => void (issue(number).isDeleted = true),
  };
  return { ...asPeople, asPeople, issues, labels, nextId, touch, record, blank, add };
}
