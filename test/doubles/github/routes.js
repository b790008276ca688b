// A handler gets `{ repository, issue, pull, params, query, body, url, account, apps }` and returns a reply.
// `repository`, `issue` and `pull` are those that the path names: a path that names none is already a 404.
// A pull request is an `issue` too.
import { appRoutes } from './app-routes.js';
import { checkRoutes } from './check-routes.js';
import { answerGraphQl, graphQlRoute } from './graphql.js';
import { issueRoutes } from './issue-routes.js';
import { mergeRoutes } from './merge-routes.js';
import { pullRoutes } from './pull-routes.js';
import { reviewRoutes } from './review-routes.js';
import { error, notFound, ok } from './replies.js';
import { permissionShape, profileShape } from './issue-shapes.js';
import { repositoryShape } from './shapes.js';
import { threadRoutes } from './thread-routes.js';

export const routes = {
  [graphQlRoute]: answerGraphQl,
  'GET /user': getUser,
  'GET /repos/{owner}/{repo}': getRepository,
  'GET /repos/{owner}/{repo}/collaborators/{username}/permission': getPermission,
  ...appRoutes,
  ...threadRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...reviewRoutes,
  ...checkRoutes,
  ...mergeRoutes,
};

function getUser({ account }) {
  return account.isApp
    ? error(403, 'Resource not accessible by integration')
    : ok(profileShape(account.login));
}

function getPermission({ repository, params: { username } }) {
  const role = repository.roles.get(username.toLowerCase());
  return role ? ok(permissionShape(username, role)) : notFound();
}

function getRepository({ repository, account }) {
  const parent = repository.parent && repositoryShape(repository.parent);
  return ok(
    repositoryShape(repository.name, {
      archived: repository.archived,
      has_issues: repository.hasIssues,
      default_branch: repository.defaultBranch(),
      permissions: { admin: false, pull: !account.isApp, push: !account.isApp && !account.readOnly },
      ...(parent && { fork: true, parent, source: parent }),
    }),
  );
}
