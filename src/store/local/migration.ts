// Moves the content of a real `memory.dir` into the store. Every step is one rename, or can be repeated, so
// after a kill the next command goes on with what is left. Nothing is overwritten: the loser of a conflict is archived.
import { lstat, mkdir, readFile, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { failed } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import { isActive } from '../../model/work.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { exists, ifExists, listFolder, removeAll, syncFolder, writeAtomically } from '../../support/files.ts';
import { haveSameContent, moveAnywhere } from '../../support/move-anywhere.ts';
import { decodeText, encodeText } from '../../support/text-file.ts';
import { ensureActiveList, listAsActive } from '../journal-index.ts';
import { readLast } from '../journal-tail.ts';
import { isLinkIntoStore, storedFolders } from './data-folder.ts';

interface Migration {
  source: string;
  layout: Layout;
  emit: (text: string) => void;
  /** tflo wrote the source folder. Otherwise a person made it, by saving a file after the link was deleted. */
  isOldFolder: boolean;
}

const journalName = 'transitions.jsonl';
const growingFiles = /^(index|learnings|verify-log|daily[\\/].+)\.md$/;
const maxJoinedBytes = 16 * 2 ** 20;

/** Needs the migration lock. The entries in `leave` stay where they are. */
export async function moveIntoStore(
  source: string,
  layout: Layout,
  { leave, emit }: { leave: readonly string[]; emit: Migration['emit'] },
): Promise<void> {
  const { store } = layout;
  if (!store) return;
  const names = (await listFolder(source)).filter((name) => !leave.includes(name));
  // Another process has finished the migration, and the listing may already be that of the store.
  if (await isLinkIntoStore(source)) return;
  const isView = source === store.view;
  const migration = { source, layout, emit, isOldFolder: !isView && names.includes('.gitignore') };
  // From here on, a command that finds no `memory.dir` knows that it must be rebuilt.
  for (const folder of [store.backup, store.view]) await mkdir(folder, { recursive: true });
  for (const name of names.filter((each) => each !== '.gitignore')) {
    const from = path.join(source, name);
    if (await isLinkIntoStore(from)) {
      if (!isView) await removeAll(from);
    } else if (storedFolders.includes(name)) await merge(migration, from, path.join(store.data, name));
    else if (!isView) await merge(migration, from, path.join(store.view, name));
  }
  if (names.includes('tickets')) await ensureActiveList(layout);
  for (const folder of [layout.tickets, store.data, store.view]) await ifExists(syncFolder(folder));
  faultPoint('store.moved-all');
  // This goes last, so that git never sees what is left.
  if (migration.isOldFolder) await removeAll(path.join(source, '.gitignore'));
}

async function merge(migration: Migration, from: string, to: string): Promise<void> {
  const name = path.relative(migration.source, from).split(path.sep).join('/');
  // Their owners are dead, and the list is made again from the journals.
  if (name === '.state/locks' || name === '.state/active') return removeAll(from);
  const target = /^tickets\/[^/]+$/.test(name) ? await placeForTicket(migration, from, to) : to;
  const [incoming, present] = await Promise.all([lstat(from), ifExists(lstat(target))]);
  if (incoming.isDirectory() && (present?.isDirectory() ?? (name === 'tickets' || name === '.state'))) {
    // The journal goes last: as long as it is here, it tells which ticket the other files belong to.
    const children = (await listFolder(from)).sort(
      (a, b) => Number(a === journalName) - Number(b === journalName),
    );
    await mkdir(target, { recursive: true });
    for (const child of children) await merge(migration, path.join(from, child), path.join(target, child));
    return rmdir(from);
  }
  if (!present) await moveAnywhere(from, target, journalName);
  else if (name.startsWith('.state/') || (await haveSameContent(from, target))) await removeAll(from);
  else if (
    migration.isOldFolder &&
    growingFiles.test(name) &&
    incoming.isFile() &&
    incoming.size < maxJoinedBytes
  )
    await join(from, target);
  else if (incoming.mtimeMs > present.mtimeMs || present.isDirectory()) {
    await archive(migration, target, name);
    await moveAnywhere(from, target, journalName);
  } else await archive(migration, from, name);
  faultPoint('store.moved');
}

/** Two worktrees can each have a ticket with this number. An unfinished one keeps the number. */
async function placeForTicket({ layout, emit }: Migration, from: string, to: string): Promise<string> {
  const id = path.basename(from);
  const [incoming, present] = [path.join(from, journalName), path.join(to, journalName)];
  if (!(await exists(incoming))) return to;
  const isIncomingActive = await isUnfinished(incoming);
  const isConflict = (await exists(present)) && !(await haveSameContent(incoming, present));
  if (isConflict) {
    const keepsPresent = !isIncomingActive || (await isUnfinished(present));
    // The name does not depend on the time of day, so that a migration that was killed goes on in the same folder.
    const { mtimeMs } = await lstat(keepsPresent ? incoming : present);
    const archived = path.join(layout.archive, `${id}-${Math.round(mtimeMs)}`);
    emit(
      `There were two journals for ticket ${id}, as from two worktrees. One is now in ${archived}; its branch is untouched.`,
    );
    if (keepsPresent) return archived;
    await moveAnywhere(to, archived, journalName);
  }
  if (isIncomingActive) await listAsActive(layout, id);
  return to;
}

async function isUnfinished(journal: string): Promise<boolean> {
  const tail = await readLast(journal);
  // A damaged journal must go on being reported.
  return failed(tail) || tail.entries.slice(-1).some(({ state }) => isActive(state));
}

/** For logs and notes that two worktrees have each kept. */
async function join(from: string, to: string): Promise<void> {
  const [incoming, present] = [decodeText(await readFile(from)), decodeText(await readFile(to))];
  if (!present.text.includes(incoming.text)) {
    const text = `${present.text}\n${incoming.text}`;
    await writeAtomically(to, encodeText(text, { ...present.format, encoding: 'utf-8' }));
  }
  await removeAll(from);
}

async function archive({ layout, emit }: Migration, file: string, name: string): Promise<void> {
  if (
    await rmdir(file).then(
      () => true,
      () => false,
    )
  )
    return;
  const { mtimeMs } = await lstat(file);
  const target = path.join(layout.archive, `replaced-${Math.round(mtimeMs)}`, name);
  await moveAnywhere(file, target, journalName);
  if (name !== 'current-ticket.md' && name !== 'board-snapshot.md')
    emit(`There were two versions of ${name}. The newer one counts, and the other is kept as ${target}.`);
}
