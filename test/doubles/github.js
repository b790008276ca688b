// A stand-in for GitHub on loopback. It keeps state, refuses what GitHub refuses, and checks every request
// and reply against GitHub's OpenAPI description and GraphQL schema. To add an operation, add it to the table
// in github/routes.js.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { createClock } from './github/clock.js';
import { violationsOf } from './github/description.js';
import { faults } from './github/faults.js';
import { startLogHost } from './github/log-host.js';
import { graphQlRoute } from './github/graphql.js';
import { error, notFound } from './github/replies.js';
import { createRepository } from './github/repository.js';
import { routes } from './github/routes.js';
import { graphQlViolationsOf } from './github/schema.js';
import { faultAtWith } from './service-faults.js';

const madeUpToken = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;

const bot = 'tflo-app[bot]';

const table = Object.entries(routes).map(([route, handler]) => ({
  route,
  handler,
  pattern: new RegExp(`^${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
}));

/**
 * `parent` makes the repository a fork of that one, `formerName` is a name that redirects to it, and
 * `prefix` is the path that the API is under, such as `/api/v3`. `isOld` makes it an Enterprise Server from
 * before sub-issues and dependencies.
 *
 * `login`, `maintainer` and the `collaborators` may write, `triager` may only label, and `outsider` may only
 * read. `appToken` acts as `bot`. `deletesMerged` and `mergeQueue` are as for `configure`, in github/merging.js.
 */
export async function startGitHub({
  bare,
  repo = 'acme/shop',
  login = 'tflo-user',
  token = madeUpToken('writer'),
  drafts = true,
  archived = false,
  collaborators = [],
  teams = [],
  parent,
  formerName,
  prefix = '',
  isOld = false,
  hasIssues = true,
  deletesMerged = false,
  mergeQueue,
}) {
  const clock = createClock();
  const logHost = await startLogHost();
  const roles = new Map([
    ...collaborators.map((name) => [name.toLowerCase(), 'write']),
    ...Object.entries({ maintainer: 'maintain', triager: 'triage', outsider: 'read', [bot]: 'none' }),
    [login.toLowerCase(), 'write'],
  ]);
  const shared = {
    bare,
    login,
    drafts,
    collaborators,
    teams,
    clock,
    roles,
    isOld,
    hasIssues,
    logHost,
    deletesMerged,
    mergeQueue,
  };
  const repository = createRepository({ ...shared, name: repo, archived, parent, formerName });
  const upstream = parent && {
    ...createRepository({ ...shared, name: parent, archived: false }),
    fork: repository,
  };
  const [readOnlyToken, appToken] = [madeUpToken('reader'), madeUpToken('ghs')];
  const services = {
    prefix,
    repositories: upstream ? [repository, upstream] : [repository],
    accounts: new Map([
      [token, { login }],
      [readOnlyToken, { login, readOnly: true }],
      [appToken, { login: bot, isApp: true }],
    ]),
    apps: new Map([[bot, { isPrivate: true }]]),
    plannedFaults: [],
    requests: [],
    violations: [],
  };
  const server = createServer((incoming, response) => {
    handle(services, incoming, response).catch((thrown) => {
      // A client that is killed in mid-request has done nothing wrong.
      if (incoming.complete) services.violations.push(`${incoming.method} ${incoming.url}: ${thrown.stack}`);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}${prefix}`;

  return {
    url,
    token,
    readOnlyToken,
    appToken,
    repo,
    login,
    bot,
    env: { GITHUB_TOKEN: token, GITHUB_API_URL: url },
    pulls: repository.pulls,
    parentPulls: upstream?.pulls,
    addPull: repository.addPull,
    closePull: repository.closePull,
    ...repository.asPeople,
    /** The repository's labels. */
    labels: repository.labels,
    now: clock.now,
    advance: clock.advance,
    inOneSecond: clock.inOneSecond,
    /** `role` is admin, maintain, write, triage, read or none. */
    setRole: (name, role) => void roles.set(name.toLowerCase(), role),
    /** `app` is as in github/app-routes.js. `bot` is a private app's, and any other a vendor's, unless set. */
    setApp: (name, app) => void services.apps.set(name, app),
    /** Makes a token for another user or a bot. */
    tokenOf(name) {
      const isApp = name.endsWith('[bot]');
      const made = madeUpToken(isApp ? 'ghs' : 'other');
      services.accounts.set(made, { login: name, isApp });
      return made;
    },
    /** The requests so far. Each has `counted`, which says whether it counted against the rate limit. */
    requests: services.requests,
    /**
     * Applies a fault from github/faults.js to `times` requests whose `METHOD /path` matches, after letting
     * `after` of them through. Returns a function that removes the fault.
     */
    fault(pattern, kind, { times = 1, after = 0, seconds = 600 } = {}) {
      if (!faults[kind]) throw new Error(`There is no fault "${kind}"`);
      const planned = { pattern: new RegExp(pattern), kind, times, after, seconds };
      services.plannedFaults.push(planned);
      return () => void (planned.times = 0);
    },
    faultAt: faultAtWith((kind, after, before) => {
      services.plannedFaults.push({ pattern: /^/, kind, times: 1, after, seconds: 1, before });
    }),
    /** Calls `work` just before the next matching request is served, to simulate a race. */
    onRequest(pattern, work) {
      services.plannedFaults.push({
        pattern: new RegExp(pattern),
        kind: 'meanwhile',
        times: 1,
        after: 0,
        work,
      });
    },
    async close() {
      server.close();
      server.closeAllConnections();
      logHost.close();
      const violations = [
        ...services.violations,
        ...logHost.violations,
        ...services.requests
          .filter(({ route }) => route)
          .flatMap((request) =>
            request.route === graphQlRoute ? graphQlViolationsOf(request.body) : violationsOf(request),
          ),
      ];
      if (violations.length > 0) throw new Error(`Not as GitHub describes it:\n${violations.join('\n')}`);
    },
  };
}

async function handle(services, incoming, response) {
  const url = new URL(incoming.url, `http://${incoming.headers.host}`);
  // On Enterprise Server, GraphQL is beside the REST API.
  const prefix = url.pathname.endsWith('/graphql') ? services.prefix.replace(/\/v3$/, '') : services.prefix;
  const path = url.pathname.slice(prefix.length);
  const line = `${incoming.method} ${path}`;
  const text = await readText(incoming);
  const match = url.pathname.startsWith(prefix) ? table.find(({ pattern }) => pattern.test(line)) : undefined;
  const groups = Object.entries(match?.pattern.exec(line).groups ?? {});
  const request = {
    method: incoming.method,
    path,
    url: url.href,
    route: match?.route,
    params: Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)])),
    query: Object.fromEntries(url.searchParams),
    body: text ? JSON.parse(text) : undefined,
    counted: true,
  };
  services.requests.push(request);
  if (!match) services.violations.push(`${line}: the double has no such route`);

  const serve = () =>
    (request.reply = match
      ? tagged(request, answer(services, request, match.handler, incoming.headers), incoming.headers)
      : notFound());
  const fault = takeFault(services, line);
  fault?.before?.(request);
  const reply = fault
    ? faults[fault.kind]({ ...fault, serve, response })
    : (redirect(services, request) ?? serve());
  if (!reply) return;
  response.writeHead(reply.status, { 'content-type': 'application/json; charset=utf-8', ...reply.headers });
  response.end(reply.text ?? JSON.stringify(reply.body));
}

/** Adds an ETag. As on GitHub, it depends on the token and the body, but not on the `Link` header. */
function tagged(request, reply, headers) {
  if (request.method !== 'GET' || reply.status !== 200) return reply;
  const content = `${headers.authorization} ${reply.text ?? JSON.stringify(reply.body)}`;
  const etag = `W/"${createHash('sha256').update(content).digest('hex')}"`;
  if (headers['if-none-match'] !== etag) return { ...reply, headers: { ...reply.headers, etag } };
  request.counted = false;
  return { status: 304, text: '', headers: { etag } };
}

function takeFault({ plannedFaults }, line) {
  const fault = plannedFaults.find(
    (planned) => planned.times > 0 && planned.pattern.test(line) && planned.after-- <= 0,
  );
  if (fault) fault.times--;
  return fault;
}

function redirect({ repositories }, { method, params, url }) {
  const moved = repositories.find(({ formerName }) => formerName === `${params.owner}/${params.repo}`);
  if (!moved) return undefined;
  const location = url.replace(moved.formerName, moved.name);
  return { ...error(method === 'GET' ? 301 : 307, 'Moved Permanently'), headers: { location } };
}

function answer({ accounts, apps, repositories }, request, handler, headers) {
  const { method, params } = request;
  if (!headers['user-agent']) return error(403, 'Request forbidden by administrative rules.');
  // The repository is private, so without a token it does not exist.
  if (!headers.authorization) return notFound();
  const account = accounts.get(/^(?:token|bearer) (.*)$/i.exec(headers.authorization)?.[1]);
  if (!account) return error(401, 'Bad credentials');

  if (request.route === graphQlRoute) return handler({ ...request, account, repositories });

  const name = `${params.owner}/${params.repo}`.toLowerCase();
  const repository = repositories.find((candidate) => candidate.name.toLowerCase() === name);
  repository?.noticePushes();
  const number = params.pull_number ?? params.issue_number;
  const issue = repository?.issue(number);
  const pull = issue?.isPull ? issue : undefined;
  if ((params.repo && !repository) || (number && !issue) || (params.pull_number && !pull)) return notFound();
  if (issue?.isDeleted) return error(method === 'GET' ? 410 : 404, 'This issue was deleted');
  if (method !== 'GET' && account.readOnly) return faults[403]();
  if (method !== 'GET' && repository?.archived) return error(403, 'Repository was archived so is read-only.');
  return handler({ ...request, account, apps, repository, issue, pull });
}
