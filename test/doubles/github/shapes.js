// Converts the double's users, repositories and pull requests to the JSON that GitHub sends.
import { createHash } from 'node:crypto';

export const web = 'https://github.com';
export const api = 'https://api.github.com';
export const longAgo = '2024-01-01T00:00:00Z';

const idOf = (name) => createHash('sha256').update(name).digest().readUInt32BE() >>> 4;
export const identity = (name) => ({ id: idOf(name), node_id: `N_${idOf(name)}` });
const each = (names, entry) => Object.fromEntries(names.trim().split(/\s+/).map(entry));
export const urls = (base, names) => each(names, (name) => [`${name}_url`, `${base}/${name}`]);
export const all = (value, names) => each(names, (name) => [name, value]);

export function userShape(login) {
  const url = `${api}/users/${encodeURIComponent(login)}`;
  return {
    ...identity(login),
    ...urls(
      url,
      'avatar events followers following gists organizations received_events repos starred subscriptions',
    ),
    login,
    url,
    html_url: `${web}/${encodeURIComponent(login)}`,
    gravatar_id: '',
    site_admin: false,
    type: login.endsWith('[bot]') ? 'Bot' : 'User',
  };
}

function teamShape(slug) {
  const url = `${api}/teams/${idOf(slug)}`;
  const links = { url, html_url: url, ...urls(url, 'members repositories') };
  return {
    ...identity(slug),
    ...links,
    name: slug,
    slug,
    permission: 'pull',
    type: 'organization',
    ...all(null, 'description parent'),
  };
}

export function labelShape(name) {
  const url = `${api}/labels/${idOf(name)}`;
  return {
    ...identity(name),
    url,
    name,
    color: 'ededed',
    description: '',
    default: false,
    ...all(null, 'archived_at archived_by'),
  };
}

export function repositoryShape(fullName, extra = {}) {
  const [owner, name] = fullName.split('/');
  const url = `${api}/repos/${fullName}`;
  return {
    ...identity(fullName),
    ...urls(
      url,
      `archive assignees blobs branches collaborators comments commits compare contents contributors deployments
       downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
       languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags
       teams trees`,
    ),
    ...all(null, 'description homepage language license mirror_url'),
    ...all(true, 'private has_issues has_downloads'),
    ...all(false, 'fork archived disabled has_projects has_wiki has_pages has_discussions'),
    ...all(
      0,
      'forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count',
    ),
    ...all(0, 'network_count subscribers_count'),
    ...all(longAgo, 'created_at updated_at pushed_at'),
    ...all(`${web}/${fullName}`, 'html_url svn_url'),
    name,
    full_name: fullName,
    owner: userShape(owner),
    url,
    clone_url: `${web}/${fullName}.git`,
    git_url: `git://github.com/${fullName}.git`,
    ssh_url: `git@github.com:${fullName}.git`,
    default_branch: 'main',
    ...extra,
  };
}

function endShape(fullName, ref, sha) {
  const repo = repositoryShape(fullName);
  return { label: `${repo.owner.login}:${ref}`, ref, sha, repo, user: repo.owner };
}

/** A pull request as it appears in a list. */
export function pullSummaryShape(pull) {
  const url = `${api}/repos/${pull.repo}/pulls/${pull.number}`;
  return {
    ...identity(url),
    ...urls(url, 'comments commits diff issue patch review_comment review_comments statuses'),
    ...all(null, 'assignee milestone auto_merge'),
    // Until it is merged, this names a trial merge.
    merge_commit_sha: pull.mergeCommit ?? (pull.merged ? pull.sha : 'f'.repeat(40)),
    created_at: pull.createdAt,
    updated_at: pull.updatedAt,
    _links: all({ href: url }, 'self html issue comments commits statuses review_comment review_comments'),
    url,
    html_url: pull.html_url,
    number: pull.number,
    title: pull.title,
    body: pull.body || null,
    state: pull.state,
    draft: pull.draft,
    locked: false,
    closed_at: pull.state === 'closed' ? longAgo : null,
    merged_at: pull.merged ? longAgo : null,
    user: userShape(pull.author),
    author_association: 'MEMBER',
    head: endShape(pull.headRepo, pull.head, pull.sha),
    base: endShape(pull.repo, pull.base, pull.baseSha),
    labels: pull.labels.map(labelShape),
    requested_reviewers: pull.reviewers.map(userShape),
    requested_teams: pull.teams.map(teamShape),
  };
}

/** The state is `unknown` until GitHub has worked it out. */
export function pullShape(pull, state = 'unknown') {
  return {
    ...pullSummaryShape(pull),
    ...all(0, 'additions deletions changed_files comments review_comments commits'),
    merged_by: null,
    mergeable: state === 'unknown' ? null : state !== 'dirty',
    mergeable_state: state,
    merged: pull.merged,
    maintainer_can_modify: false,
  };
}

function commitShape(fullName, sha) {
  const url = `${api}/repos/${fullName}/commits/${sha}`;
  const nobody = all(null, 'author committer');
  const commit = { ...nobody, url, message: '', comment_count: 0, tree: { sha, url } };
  return { ...nobody, ...urls(url, 'html comments'), url, sha, node_id: `C_${sha}`, commit, parents: [] };
}

export function comparisonShape(fullName, { base, mergeBase, ahead, behindBy }) {
  const url = `${api}/repos/${fullName}/compare`;
  const statuses = ahead.length > 0 ? ['ahead', 'diverged'] : ['identical', 'behind'];
  return {
    ...urls(url, 'html permalink diff patch'),
    url,
    status: statuses[Math.sign(behindBy)],
    ahead_by: ahead.length,
    behind_by: behindBy,
    total_commits: ahead.length,
    base_commit: commitShape(fullName, base),
    merge_base_commit: commitShape(fullName, mergeBase),
    commits: ahead.map((sha) => commitShape(fullName, sha)),
  };
}
