import { failed, type Result } from '../../model/failure.ts';
import type { ListNames } from '../../model/lists.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { Person } from '../../model/ticket.ts';
import { keyedMutex } from '../../support/keyed-mutex.ts';
import { memoize } from '../../support/memoize.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine } from '../../support/text.ts';
import { collaboratorProvenance } from '../ticket-text/collaborators-only.ts';
import { download } from './download.ts';
import { badBoard, notFound } from './failures.ts';
import { beginCall, connect, defaultTimeLimits } from './http.ts';
import type { Call, TimeLimits, TrelloLogin } from './http.ts';
import { addLabel, ensureLabels, removeLabel } from './labels.ts';
import { addPart } from './parts.ts';
import { fetchBoard, fetchMe, fetchTicket } from './reads.ts';
import { idPattern } from './schemas.ts';
import { assign, attachLink, changeCard, moveTo, placeAt, putComment, tick } from './writes.ts';
import type { CardChange } from './writes.ts';

interface TrelloOptions extends TrelloLogin {
  /** An id, a short link or a board's address. */
  board: string;
  lists?: ListNames;
}

type Work<T> = (call: Call) => Promise<Result<T>>;

/** Creates the tracker for a Trello board. It makes no request: invalid options make later calls fail instead. */
export function createTrelloTracker(options: TrelloOptions, limits: TimeLimits = defaultTimeLimits): Tracker {
  const connection = connect(options);
  const boardId = boardIdOf(options.board);
  // Trello allows few requests under /members, so the token's owner is fetched only once.
  const cachedMe = memoize<Person>();
  // Without this lock, two writes could read the same state of a card and post a comment twice.
  const withLock = keyedMutex();

  const run = async <T>(work: Work<T>) =>
    failed(connection) ? connection : work(beginCall(connection, limits));
  const onCard = async <T>(key: string, work: Work<T>) => (idPattern.test(key) ? run(work) : notFound.card);
  const write = (key: string, work: Work<undefined>) =>
    onCard(key, (call) => withLock(key, () => work(call)));
  const change = (key: string, how: CardChange) => write(key, (call) => changeCard(call, key, how));
  // Calls that may add a label or a card run one at a time. A call's deadline starts when it gets the lock.
  const onBoard = async <T>(work: (call: Call, id: string) => Promise<Result<T>>) =>
    failed(boardId) ? boardId : withLock('the board', () => run((call) => work(call, boardId)));

  async function asMe<T>(call: Call, work: (me: Person) => Promise<Result<T>>): Promise<Result<T>> {
    const me = await cachedMe('me', () => fetchMe(call));
    return failed(me) ? me : work(me);
  }

  return {
    board: async () =>
      failed(boardId) ? boardId : run((call) => asMe(call, (me) => fetchBoard(call, boardId, me))),
    ticket: (key) => onCard(key, (call) => asMe(call, (me) => fetchTicket(call, key, me))),
    move: (key, list) => change(key, moveTo(list.id)),
    reorder: (key, position) => change(key, placeAt(position)),
    assign: (key, person, assigned) => change(key, assign(person.id, assigned)),
    comment: (key, marker, text) =>
      write(key, (call) => asMe(call, (me) => putComment(call, key, me, marker, text))),
    link: (key, url, title) => change(key, attachLink(url, title)),
    tick: (key, criteria) => change(key, tick(criteria)),
    download: (_key, attachment, maxBytes) => run((call) => download(call, attachment, maxBytes)),
    provenance: collaboratorProvenance,
    label: (key, name, isOn) =>
      onCard(key, () =>
        onBoard((call, id) => (isOn ? addLabel(call, id, key, name) : removeLabel(call, key, name))),
      ),
    ensureLabels: (labels, how) => onBoard((call, id) => ensureLabels(call, id, labels, how)),
    addPart: (key, part) =>
      onCard(key, () => onBoard((call, id) => addPart(call, { id, lists: options.lists ?? {} }, key, part))),
  };
}

function boardIdOf(board: string): Result<string> {
  const given = board.trim();
  const id = /^(?:https?:\/\/)?[^/]+\/b\/(\w+)/.exec(given)?.[1] ?? given;
  if (idPattern.test(id)) return id;
  if (!given) return badBoard('No Trello board is named.');
  return badBoard(`"${oneLine(redact(given))}" is not a Trello board's id or address.`);
}
