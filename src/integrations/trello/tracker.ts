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
import type { TrackerCall, TimeLimits, TrelloLogin } from './http.ts';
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

type Work<T> = (call: TrackerCall) => Promise<Result<T>>;

/** Creates the tracker for a Trello board. It makes no request: invalid options make later calls fail instead. */
export function createTrelloTracker(options: TrelloOptions, limits: TimeLimits = defaultTimeLimits): Tracker {
  const connection = connect(options);
  const boardId = boardIdOf(options.board);
  // Trello allows few requests under /members, so the token's owner is fetched only once.
  const cachedMe = memoize<Person>();
  // Without this lock, two writes could read the same state of a card and post a comment twice.
  const withLock = keyedMutex();

  const withCall = async <T>(work: Work<T>) =>
    failed(connection) ? connection : work(beginCall(connection, limits));
  const withValidKey = async <T>(key: string, work: Work<T>) =>
    idPattern.test(key) ? withCall(work) : notFound.card;
  const withCardLock = (key: string, work: Work<undefined>) =>
    withValidKey(key, (call) => withLock(key, () => work(call)));
  const change = (key: string, cardChange: CardChange) =>
    withCardLock(key, (call) => changeCard(call, key, cardChange));
  // Calls that may add a label or a card run one at a time. A call's deadline starts when it gets the lock.
  const withBoardLock = async <T>(work: (call: TrackerCall, id: string) => Promise<Result<T>>) =>
    failed(boardId) ? boardId : withLock('the board', () => withCall((call) => work(call, boardId)));

  async function withTokenOwner<T>(
    call: TrackerCall,
    work: (me: Person) => Promise<Result<T>>,
  ): Promise<Result<T>> {
    const me = await cachedMe('me', () => fetchMe(call));
    return failed(me) ? me : work(me);
  }

  return {
    board: async () =>
      failed(boardId)
        ? boardId
        : withCall((call) => withTokenOwner(call, (me) => fetchBoard(call, boardId, me))),
    ticket: (key) => withValidKey(key, (call) => withTokenOwner(call, (me) => fetchTicket(call, key, me))),
    move: (key, list) => change(key, moveTo(list.id)),
    reorder: (key, position) => change(key, placeAt(position)),
    assign: (key, person, assigned) => change(key, assign(person.id, assigned)),
    comment: (key, commentKey, text) =>
      withCardLock(key, (call) => withTokenOwner(call, (me) => putComment(call, key, me, commentKey, text))),
    link: (key, url, title) => change(key, attachLink(url, title)),
    tick: (key, criteria) => change(key, tick(criteria)),
    download: (_key, attachment, maxBytes) => withCall((call) => download(call, attachment, maxBytes)),
    provenance: collaboratorProvenance,
    label: (key, name, isOn) =>
      withValidKey(key, () =>
        withBoardLock((call, id) => (isOn ? addLabel(call, id, key, name) : removeLabel(call, key, name))),
      ),
    ensureLabels: (labels, labelOptions) =>
      withBoardLock((call, id) => ensureLabels(call, id, labels, labelOptions)),
    addPart: (key, subTicket) =>
      withValidKey(key, () =>
        withBoardLock((call, id) => addPart(call, { id, lists: options.lists ?? {} }, key, subTicket)),
      ),
  };
}

function boardIdOf(board: string): Result<string> {
  const given = board.trim();
  const id = /^(?:https?:\/\/)?[^/]+\/b\/(\w+)/.exec(given)?.[1] ?? given;
  if (idPattern.test(id)) return id;
  if (!given) return badBoard('No Trello board is named.');
  return badBoard(`"${oneLine(redact(given))}" is not a Trello board's id or address.`);
}
