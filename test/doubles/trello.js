// A stand-in for Trello's REST API on loopback. It keeps state and is as strict as the service.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { faultAtWith } from './service-faults.js';
import { addCard, addComment, cardNumbered, createBoard, editCard, setLabel, touch } from './trello-board.js';
import { createRoutes } from './trello-routes.js';
import { checkParameters, Refusal, refuse } from './trello-rules.js';
import { attachmentShape, cardShape, checkItems } from './trello-shapes.js';

const maxUrlLength = 8000;
const json = 'application/json; charset=utf-8';
const plainText = 'text/plain; charset=utf-8';
const html = 'text/html; charset=utf-8';

/**
 * `lists` are names, or `{ name, archived }`. `cards` are in board order:
 *
 *     { id, title, description, list, labels, members, criteria, checklists, closed, isTemplate, cardRole,
 *       pos, raw, comments: [text | { text, author, copiedBy }],
 *       attachments: [{ name, content } | { name, url }] }
 *
 * People are usernames. The token belongs to `owner`, and a comment is by `teammate` unless it says otherwise.
 * `roles` maps a username to `admin`, `normal` (the default), `observer`, `deactivated` or `none`. `prefs` has
 * the board's `permissionLevel`, `comments` and `selfJoin`.
 */
export async function startTrello({
  lists = ['To-Do', 'In-Progress', 'In Review', 'Done'],
  cards = [],
  name = 'Sample board',
  boardId,
  prefs,
  roles,
  readOnly = false,
} = {}) {
  const board = createBoard({ lists, cards, name, boardId, prefs, roles });
  const routes = createRoutes(board);
  const login = {
    key: randomBytes(16).toString('hex'),
    token: `ATTA${randomBytes(32).toString('hex')}`,
    readOnly,
  };
  const requests = [];
  let faults = [];

  function asPerson(id, change) {
    change(cardNumbered(board, id));
    touch(board, cardNumbered(board, id));
  }

  async function serve(incoming, response) {
    const request = await readRequest(incoming);
    if (!request) return;
    requests.push(request);
    const fault = faults.find((each) => applies(each, request) && each.after-- <= 0);
    if (fault) fault.hits++;
    fault?.before?.(request);
    const isApplied = fault?.answer === undefined || fault.applied;
    const reply = isApplied ? answer(request, routes, login) : undefined;
    if (fault?.answer === 'drop') return response.destroy();
    if (fault?.answer === 'hang') return;
    const { status, headers, body } = fault?.answer === undefined ? reply : faultReply(fault.answer);
    request.status = status;
    response.writeHead(status, headers).end(body);
  }

  const server = createServer({ maxHeaderSize: 1024 * 1024 }, serve).listen(0, '127.0.0.1');
  await once(server, 'listening');
  board.apiUrl = `http://127.0.0.1:${server.address().port}/1`;

  return {
    url: board.apiUrl,
    key: login.key,
    token: login.token,
    boardId: board.id,
    shortLink: board.shortLink,
    me: board.me,
    env: { TRELLO_API_KEY: login.key, TRELLO_TOKEN: login.token, TRELLO_API_URL: board.apiUrl },
    /** `{ method, path, url, query, body, headers, status }`, where `path` leaves out the `/1`. */
    requests,
    writes: () => requests.filter(({ method }) => method !== 'GET'),
    card: (id) => viewOf(board, cardNumbered(board, id)),
    cards: () => board.cards.map((card) => viewOf(board, card)),
    /** The board's labels, as `{ name, color }`. */
    labels: () => board.labels.map(({ name, color }) => ({ name, color })),
    addCard: (card) => void addCard(board, card),
    editCard: (id, changes) => asPerson(id, (card) => editCard(board, card, changes)),
    label: (id, name) => asPerson(id, (card) => setLabel(board, card, name, true)),
    unlabel: (id, name) => asPerson(id, (card) => setLabel(board, card, name, false)),
    removeCard: (id) => void board.cards.splice(board.cards.indexOf(cardNumbered(board, id)), 1),
    addComment: (id, text, author) => asPerson(id, (card) => addComment(board, card, { text, author })),
    removeComments: (id) => void cardNumbered(board, id).comments.splice(0),
    setRole: (username, role) => void (board.roles[username] = role),
    closeBoard: () => void (board.closed = true),
    setReadOnly: (isReadOnly) => void (login.readOnly = isReadOnly),
    /**
     * Makes the next `times` requests fail (1 by default), among those with this `method` whose path matches
     * `path`, which is a pattern or a substring. `answer` is a status, `'html'`, `'hang'`, `'drop'` or `{
     * status, headers, body }`. With `applied`, the request still takes effect. `before` is called first, and
     * needs no `answer`. `after` lets that many requests through first. The returned object counts its
     * `hits`.
     */
    fault(fault) {
      faults.push({ times: 1, after: 0, ...fault, hits: 0 });
      return faults.at(-1);
    },
    faultAt: faultAtWith((name, after, before) => {
      faults.push({
        answer: Number(name) || name,
        applied: name === 'drop',
        after,
        before,
        times: 1,
        hits: 0,
      });
    }),
    clearFaults: () => void (faults = []),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

/** Returns undefined if the client died while it was sending. */
async function readRequest(incoming) {
  const { method, url, headers } = incoming;
  const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
  const text = await readText(incoming).catch(() => undefined);
  if (text === undefined) return undefined;
  const path = pathname.replace(/^\/1(?=\/)/, '');
  return {
    method,
    url,
    path,
    headers,
    query: Object.fromEntries(searchParams),
    body: parseBody(text, headers),
  };
}

/** Returns null for a malformed body. Like Trello, it ignores a body whose content type it does not know. */
function parseBody(text, { 'content-type': type = '' }) {
  if (type.startsWith('application/x-www-form-urlencoded'))
    return Object.fromEntries(new URLSearchParams(text));
  try {
    return type.startsWith('application/json') && text ? JSON.parse(text) : {};
  } catch {
    return null;
  }
}

function applies({ method, path = '', times, hits }, request) {
  const isOnPath = path instanceof RegExp ? path.test(request.path) : request.path.includes(path);
  return hits < times && isOnPath && (method ?? request.method) === request.method;
}

function reply(status, type, body) {
  return { status, headers: { 'content-type': type }, body };
}

function faultReply(answer) {
  if (answer === 'html') return reply(200, html, '<!doctype html><title>Sign in to this network</title>');
  if (answer === 429) return reply(429, json, JSON.stringify({ error: 'API_TOKEN_LIMIT_EXCEEDED' }));
  return typeof answer === 'number' ? reply(answer, html, `<html><h1>Error ${answer}</h1></html>`) : answer;
}

function answer(request, routes, login) {
  try {
    if (request.url.length > maxUrlLength) refuse(414, 'Request-URI Too Large');
    if (request.body === null) refuse(400, 'Error parsing body');
    const { checks, handle, ids } = route(request, routes);
    const { key, token, ...parameters } = { ...request.query, ...request.body };
    authorise(request, { key, token }, login);
    checkParameters(parameters, checks);
    const value = handle(parameters, ...ids);
    if (Buffer.isBuffer(value)) return reply(200, 'application/octet-stream', value);
    return reply(200, json, JSON.stringify(value));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return reply(error.status, plainText, error.message);
  }
}

function route({ method, url, path }, routes) {
  for (const [name, [checks, handle]] of url.startsWith('/1/') ? Object.entries(routes) : []) {
    const match = new RegExp(`^${name.replace(/:\w+/g, '([^/]+)')}$`).exec(`${method} ${path}`);
    if (match) return { checks, handle, ids: match.slice(1) };
  }
  return refuse(404, `Cannot ${method} ${path}`);
}

/** Downloads take the key and the token only from the header. */
function authorise({ method, path, headers }, inParameters, login) {
  const header = /^OAuth oauth_consumer_key="([^"]*)", ?oauth_token="([^"]*)"$/.exec(
    headers.authorization ?? '',
  );
  if (!header && path.includes('/download/')) refuse(401, 'unauthorized permission requested');
  const { key, token } = header ? { key: header[1], token: header[2] } : inParameters;
  if (key !== login.key) refuse(401, 'invalid key');
  if (token !== login.token || (login.readOnly && method !== 'GET')) refuse(401, 'invalid token');
}

function viewOf(board, card) {
  const nameIn = (items, field) => (id) => items.find((item) => item.id === id)[field];
  return {
    id: String(card.idShort),
    key: card.id,
    shortLink: card.shortLink,
    url: cardShape(board, card).url,
    title: card.name,
    description: card.desc,
    closed: card.closed,
    list: nameIn(board.lists, 'name')(card.idList),
    members: card.idMembers.map(nameIn(board.people, 'username')),
    labels: card.idLabels.map(nameIn(board.labels, 'name')),
    comments: card.comments.map((comment) => comment.text),
    attachments: card.attachments.map((each) => ({
      name: each.name,
      url: attachmentShape(board, card, each).url,
    })),
    checkItems: checkItems(card).map(({ name, state }) => ({ name, state })),
  };
}
