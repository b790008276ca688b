// Converts the double's issues, comments, events and permissions to the JSON that GitHub sends.
import { all, api, identity, labelShape, longAgo, urls, userShape } from './shapes.js';

export function profileShape(login) {
  return {
    ...userShape(login),
    ...all(null, 'bio blog company email hireable location name'),
    ...all(0, 'followers following public_gists public_repos'),
    ...all(longAgo, 'created_at updated_at'),
    user_view_type: 'public',
  };
}

export function permissionShape(login, role) {
  const permission = { maintain: 'write', triage: 'read' }[role] ?? role;
  return { permission, role_name: role, user: { ...userShape(login), role_name: role } };
}

const countOpen = (issues) => issues.filter(({ state }) => state === 'open').length;

function summaries({ subIssues, blockedBy }) {
  const completed = subIssues.length - countOpen(subIssues);
  return {
    sub_issues_summary: {
      total: subIssues.length,
      completed,
      percent_completed: Math.floor((100 * completed) / (subIssues.length || 1)),
    },
    issue_dependencies_summary: {
      blocked_by: countOpen(blockedBy),
      total_blocked_by: blockedBy.length,
      ...all(0, 'blocking total_blocking'),
    },
  };
}

/** `issue.sent` replaces fields of the reply. */
export function issueShape(issue, { isOld = false } = {}) {
  const url = `${api}/repos/${issue.repo}/issues/${issue.number}`;
  return {
    ...identity(url),
    ...urls(url, 'comments events labels'),
    ...(issue.isPull
      ? { pull_request: { url, ...urls(url, 'diff html patch') } }
      : !isOld && summaries(issue)),
    id: issue.id,
    url,
    html_url: issue.html_url,
    repository_url: `${api}/repos/${issue.repo}`,
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    state_reason: issue.stateReason ?? null,
    locked: false,
    milestone: null,
    user: issue.author ? userShape(issue.author) : null,
    labels: issue.labels.map(labelShape),
    assignee: issue.assignees.map(userShape)[0] ?? null,
    assignees: issue.assignees.map(userShape),
    comments: issue.comments.length,
    created_at: issue.createdAt,
    updated_at: issue.updatedAt,
    closed_at: issue.state === 'closed' ? issue.updatedAt : null,
    ...issue.sent,
  };
}

export function commentShape(issue, { id, body, by, createdAt, updatedAt }) {
  return {
    id,
    node_id: `IC_${id}`,
    url: `${api}/repos/${issue.repo}/issues/comments/${id}`,
    html_url: `${issue.html_url}#issuecomment-${id}`,
    issue_url: `${api}/repos/${issue.repo}/issues/${issue.number}`,
    body,
    user: by ? userShape(by) : null,
    created_at: createdAt,
    updated_at: updatedAt,
  };
}

export function eventShape({ id, event, by, at, label, rename, dismissed, commit = null }) {
  return {
    id,
    node_id: `E_${id}`,
    url: `${api}/events/${id}`,
    event,
    actor: userShape(by),
    created_at: at,
    commit_id: commit,
    ...all(null, 'commit_url performed_via_github_app'),
    ...(dismissed && { dismissed_review: dismissed }),
    // GitHub's description has no schema for events such as `closed`. These are the fewest fields that match
    // another event's schema.
    ...(label ? { label: { name: label, color: 'ededed' } } : rename ? { rename } : { lock_reason: null }),
  };
}
