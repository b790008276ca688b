// Reads the ticket files in a folder as a board. An unreadable file is reported, and does not hide the others.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { defaultListNames, listRoles, normalizeName, roleOfName, type ListNames } from '../../model/lists.ts';
import { localSource } from '../../model/ticket.ts';
import type {
  Board,
  BoardList,
  Person,
  Ticket,
  TicketSummary,
  UnreadableTicket,
} from '../../model/ticket.ts';
import { mapConcurrently } from '../../support/collections.ts';
import { maxOpenFiles } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { criterionOf } from '../ticket-text/tasks.ts';
import { attachmentsOf } from './attachments.ts';
import { damagedFile, displayName, listTickets, titleFromName } from './file-names.ts';
import { readRawText, readTicketFile, type TicketFile } from './ticket-file.ts';

export interface LocalBoard {
  /** The absolute path of the `tickets` folder. */
  dir: string;
  lists: ListNames;
  me: Person;
}

export async function readBoard(board: LocalBoard): Promise<Board> {
  const { dir, lists, me } = board;
  const { numbered, unnumbered } = await listTickets(dir);
  const results = await mapConcurrently(maxOpenFiles, [...numbered], async ([id, names]) => {
    const ticket = await readUniqueFile(dir, id, names);
    if (failed(ticket)) return { unreadable: toUnreadable(id, names[0], ticket) };
    const conflict = statusConflict(ticket, lists);
    if (conflict) return { unreadable: toUnreadable(id, names[0], conflict) };
    const { status, partOf } = ticket.fields;
    return { summary: toSummary(board, id, ticket), status, partOf };
  });
  const parentLinks = results.flatMap(({ summary, partOf }) =>
    summary && partOf ? [{ id: summary.id, partOf }] : [],
  );
  const statuses = results.flatMap(({ status }) => status ?? []);
  return {
    source: localSource,
    name: `${path.basename(path.dirname(dir))}/${path.basename(dir)}`,
    url: pathToFileURL(dir).href,
    me,
    lists: listsOf(statuses, lists),
    cards: results.flatMap(({ summary }) => (summary ? addSubTicketBlockers(summary, parentLinks) : [])),
    unreadable: [
      ...results.flatMap(({ unreadable }) => unreadable ?? []),
      ...unnumbered.map((name) => toUnreadable(name, name, lacksNumber(path.join(dir, name)))),
    ],
  };
}

interface ParentLink {
  id: string;
  partOf?: string;
}

/** Adds a ticket's sub-tickets to its blockers. */
function addSubTicketBlockers(summary: TicketSummary, parentLinks: readonly ParentLink[]): TicketSummary {
  const subTicketIds = parentLinks.filter(({ partOf }) => partOf === summary.id).map(({ id }) => id);
  return subTicketIds.length === 0
    ? summary
    : { ...summary, blockedBy: [...new Set([...summary.blockedBy, ...subTicketIds])] };
}

/** Finds the tickets that name a parent. It parses only files that may do so, because it runs before every step. */
async function readParentLinks(dir: string): Promise<ParentLink[]> {
  const candidates = await findFilesMatching(dir, /part[\s_-]*of["']?\s*:/i);
  return mapConcurrently(maxOpenFiles, candidates, async ([id, names]) => {
    const ticket = await readUniqueFile(dir, id, names);
    return { id, partOf: failed(ticket) ? undefined : ticket.fields.partOf };
  });
}

/** Returns the numbers and file names of the tickets whose text matches. */
export async function findFilesMatching(dir: string, pattern: RegExp) {
  const all = [...(await listTickets(dir)).numbered];
  const matches = await mapConcurrently(maxOpenFiles, all, async ([, [name]]) =>
    pattern.test(await readRawText(path.join(dir, name))),
  );
  return all.filter((_, index) => matches[index]);
}

/** Looks the file up each time, because people rename them. */
export async function readTicket(dir: string, id: string): Promise<Result<TicketFile>> {
  const names = (await listTickets(dir)).numbered.get(id);
  if (names) return readUniqueFile(dir, id, names);
  const cause = `${dir} has no ticket ${oneLine(id)}.`;
  return failure('missing', cause, "Put the ticket's file back, with that number at the start of its name.");
}

async function readUniqueFile(dir: string, id: string, names: [string, ...string[]]) {
  if (names.length === 1) return readTicketFile(path.join(dir, names[0]));
  const files = names.map((name) => displayName(path.join(dir, name))).join(' and ');
  const fix = 'Rename all but one, so that each has its own number.';
  return damagedFile(files, `have the same number, ${id}`, fix);
}

function toSummary({ lists, me }: LocalBoard, id: string, ticket: TicketFile): TicketSummary {
  const { file, fields, body } = ticket;
  const name = path.basename(file);
  return {
    id,
    key: id,
    aliases: [name],
    title: body.title ?? titleFromName(name),
    url: pathToFileURL(file).href,
    listId: listIdOf(fields.status, lists),
    position: fields.order ?? Number(id),
    labels: [...new Set([...(fields.labels ?? []), ...(fields.tags ?? [])])],
    assignees: (fields.assignees ?? []).map((assignee) => personOf(assignee, me)),
    blockedBy: [...new Set([...(fields.blockedBy ?? []), ...(fields.dependencies ?? [])])],
    ...(fields.type ? { type: fields.type } : {}),
  };
}

/** The front matter's status wins, but tflo must not start a ticket whose text says that it is finished. */
function statusConflict({ file, fields, body }: TicketFile, lists: ListNames): Failure | undefined {
  const statusInText = body.status?.name;
  const isFinished = ['review', 'done'].includes(listIdOf(statusInText, lists));
  if (!isFinished || listIdOf(fields.status, lists) !== 'todo') return undefined;
  const what = `has the status "${oneLine(fields.status ?? '')}" in its front matter, and "${oneLine(statusInText ?? '')}" in its text`;
  return damagedFile(displayName(file), what, 'Remove one of the two.');
}

function personOf(name: string, me: Person): Person {
  const fold = (spelling: string) => spelling.normalize('NFC').toLowerCase();
  const isMe = [me.id, me.name, ...(me.aliases ?? [])].some((mine) => fold(mine) === fold(name));
  return isMe ? me : { id: name, name };
}

function lacksNumber(file: string): Failure {
  const fix = 'Start its name with a number that no other ticket has, or with `_` if it is not a ticket.';
  return damagedFile(displayName(file), 'has no number at the start of its name', fix);
}

function toUnreadable(id: string, name: string, { cause, fix }: Failure): UnreadableTicket {
  return { id, title: titleFromName(name), reason: `${cause} ${fix}` };
}

/** All spellings of a standard list (to-do, doing, review, done) give the same list id. */
export function listIdOf(status: string | undefined, names: ListNames): string {
  if (status === undefined) return 'todo';
  return roleOfName(status, names) ?? `status:${normalizeName(status)}`;
}

/** Returns the standard lists, each named by its commonest spelling, and then a list for each other status. */
function listsOf(statuses: readonly string[], names: ListNames): BoardList[] {
  const counts = new Map<string, number>();
  for (const status of statuses) counts.set(status, (counts.get(status) ?? 0) + 1);
  const commonest = new Map<string, string>();
  for (const [status] of [...counts].sort((a, b) => b[1] - a[1])) {
    const id = listIdOf(status, names);
    if (!commonest.has(id)) commonest.set(id, status);
  }
  const roles = listRoles.map((id) => ({ id, name: names[id] ?? commonest.get(id) ?? defaultListNames[id] }));
  const others = [...commonest]
    .filter(([id]) => !roles.some((role) => role.id === id))
    .map(([id, name]) => ({ id, name }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return [...roles, ...others].map((list) => ({ ...list, archived: false }));
}

export async function toTicket(board: LocalBoard, id: string, ticket: TicketFile): Promise<Ticket> {
  const { description, tasks, comments } = ticket.body;
  return {
    ...addSubTicketBlockers(toSummary(board, id, ticket), await readParentLinks(board.dir)),
    closed: false,
    description,
    criteria: tasks.map(criterionOf),
    comments,
    attachments: await attachmentsOf(ticket),
  };
}
