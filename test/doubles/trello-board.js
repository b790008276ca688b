// The Trello double's state, and what a person can do to it in Trello's own pages.
import { randomBytes } from 'node:crypto';

const posStep = 16_384;
const colours = ['green', 'yellow', 'orange', 'red', 'purple', 'blue'];

export function createBoard({ lists, cards, name, boardId, prefs, roles }) {
  const origin = randomBytes(5).toString('hex');
  let made = 0;
  // The initial contents are dated yesterday, with several objects in each second. Later objects get the
  // current time.
  let lastMs = Date.now() - 86_400_000;
  let isStarted = false;
  /** Returns a new object's id and time. As on Trello, the id starts with the time in seconds. */
  function stamp() {
    lastMs = isStarted ? Math.max(lastMs, Date.now()) : lastMs + 150;
    const id = Math.floor(lastMs / 1000).toString(16) + origin + (++made).toString(16).padStart(6, '0');
    return { id, date: new Date(lastMs).toISOString() };
  }

  const board = {
    id: boardId ?? randomBytes(12).toString('hex'),
    shortLink: 'aBc12345',
    name,
    closed: false,
    prefs: checkedPrefs(prefs),
    roles: { owner: 'admin', ...roles },
    lists: [],
    labels: [],
    people: [],
    get members() {
      return board.people.filter((person) => roleOf(board, person) !== 'none');
    },
    cards: [],
    lastNumber: 0,
    stamp,
  };
  board.me = memberNamed(board, 'owner');
  for (const list of lists) {
    const given = typeof list === 'string' ? { name: list } : list;
    const pos = (board.lists.length + 1) * posStep;
    board.lists.push({ id: stamp().id, name: given.name, closed: given.archived ?? false, pos });
  }
  for (const card of cards) addCard(board, card);
  isStarted = true;
  return board;
}

function checkedPrefs({ permissionLevel = 'private', comments = 'members', selfJoin = true } = {}) {
  const needs = { org: ['org', 'public'], public: ['public'] }[comments];
  if (needs?.includes(permissionLevel) === false) {
    throw new Error(`Trello does not open a ${permissionLevel} board to ${comments} comments`);
  }
  return { permissionLevel, comments, selfJoin };
}

export function roleOf(board, { username }) {
  return board.roles[username] ?? 'normal';
}

export function memberNamed(board, username) {
  const known = board.people.find((member) => member.username === username);
  if (known) return known;
  const fullName = `${username[0].toUpperCase()}${username.slice(1)} Example`;
  board.people.push({ id: board.stamp().id, username, fullName });
  return board.people.at(-1);
}

function labelNamed(board, name) {
  const known = board.labels.find((label) => label.name === name);
  if (known) return known;
  const color = colours[board.labels.length % colours.length];
  board.labels.push({ id: board.stamp().id, idBoard: board.id, name, color });
  return board.labels.at(-1);
}

/** As on Trello, any change to a card moves its `dateLastActivity`. */
export function touch(board, card) {
  card.date = board.stamp().date;
}

export function setLabel(board, card, name, isOn) {
  const { id } = labelNamed(board, name);
  card.idLabels = [...card.idLabels.filter((each) => each !== id), ...(isOn ? [id] : [])];
}

export function cardNumbered(board, id) {
  const card = board.cards.find((each) => each.idShort === Number(id));
  if (!card) throw new Error(`The Trello double has no card ${id}`);
  return card;
}

export function addCard(board, { id, comments = [], attachments = [], ...fields }) {
  const card = {
    ...board.stamp(),
    idShort: Number(id),
    shortLink: `Cd${String(id).padStart(6, '0')}`,
    name: '',
    desc: '',
    closed: false,
    isTemplate: false,
    cardRole: null,
    idList: board.lists[0].id,
    pos: (board.cards.length + 1) * posStep,
    idLabels: [],
    idMembers: [],
    checklists: [],
    comments: [],
    attachments: [],
    raw: {},
  };
  editCard(board, card, fields);
  board.cards.push(card);
  for (const comment of comments) {
    addComment(board, card, typeof comment === 'string' ? { text: comment } : comment);
  }
  for (const attachment of attachments) addAttachment(board, card, attachment);
  board.lastNumber = Math.max(board.lastNumber, card.idShort);
  return card;
}

/** The fields of `raw` override the card's in every reply, so a test can make a card as odd as it needs. */
export function editCard(board, card, changes) {
  const same = (field) => (value) => ({ [field]: value });
  const edits = {
    title: same('name'),
    description: same('desc'),
    ...Object.fromEntries(
      ['closed', 'isTemplate', 'cardRole', 'pos', 'raw'].map((name) => [name, same(name)]),
    ),
    list(name) {
      const list = board.lists.find((each) => each.name === name);
      if (!list) throw new Error(`The Trello double has no list ${name}`);
      return { idList: list.id };
    },
    labels: (names) => ({ idLabels: names.map((name) => labelNamed(board, name).id) }),
    members: (names) => ({ idMembers: names.map((name) => memberNamed(board, name).id) }),
    criteria: (texts) => edits.checklists(texts.length > 0 ? [texts] : []),
    checklists: (lists) => ({ checklists: lists.map((texts, index) => checklist(board, texts, index)) }),
  };
  for (const [field, value] of Object.entries(changes)) {
    if (!edits[field]) throw new Error(`The Trello double's cards have no ${field}`);
    if (value !== undefined) Object.assign(card, edits[field](value));
  }
}

export function checklist(board, texts, index) {
  const item = (name, at) => ({ id: board.stamp().id, name, state: 'incomplete', pos: (at + 1) * posStep });
  return { id: board.stamp().id, name: 'Checklist', pos: (index + 1) * posStep, items: texts.map(item) };
}

export function addComment(board, card, { text, author = 'teammate', type = 'commentCard', copiedBy }) {
  const writer = memberNamed(board, author);
  const copy = copiedBy && { type: 'copyCommentCard', author: memberNamed(board, copiedBy) };
  card.comments.push({ ...board.stamp(), type, text, writer, author: writer, ...copy });
  return card.comments.at(-1);
}

/** A file has `content`, and a link has `url`. */
export function addAttachment(board, card, { name, url, content, mimeType = null }) {
  const bytes = content === undefined ? undefined : Buffer.from(content);
  const pos = (card.attachments.length + 1) * posStep;
  card.attachments.push({ ...board.stamp(), name: name ?? url, url, content: bytes, mimeType, pos });
  return card.attachments.at(-1);
}
