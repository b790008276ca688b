// Moves the content of a `memory.dir` that is a real folder into the data folder. Every step is a single
// rename or is safe to repeat, so the next command can continue after a kill. Nothing is overwritten: if two
// files conflict, one is archived.
import { lstat, mkdir, readFile, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { DataFolder, Layout } from '../../model/layout.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import { isActive } from '../../model/run.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { exists, ifExists, listFolder, removeAll, syncFolder, writeAtomically } from '../../support/files.ts';
import { lockOwner, withLock } from '../../support/lock.ts';
import { showPathAs } from '../../support/shown-paths.ts';
import { decodeText, encodeText } from '../../support/text-file.ts';
import { ensureActiveList, listAsActive } from '../journal-index.ts';
import { readLast } from '../journal-tail.ts';
import { layoutOf, prepareMemoryDir } from '../layout.ts';
import { isLinkIntoDataFolder, storedFolders } from './data-folder.ts';
import { haveSameContent, moveAnywhere } from './move-anywhere.ts';

/**
 * If `isRealFolder` is false, `memory.dir` is already a link, and someone has created a real folder inside
 * it.
 */
export async function migrateMemory(
  project: Project,
  defaults: DataFolder,
  isRealFolder: boolean,
): Promise<Result<Layout>> {
  const { dir } = project.layout;
  const linked = layoutOf(dir, defaults);
  if (isRealFolder && (await isInUse(project.layout))) return project.layout;
  const tracked = isRealFolder ? await trackedEntries({ ...project, layout: linked }) : [];
  // Without git, commands can only read, and they read the folder where it is.
  if (failed(tracked)) return project.layout;
  // `.state` holds locks and indexes, which are never used if they came with a clone.
  const inPlace = layoutOf(dir, {
    ...defaults,
    view: dir,
    tracked: tracked.filter((name) => name !== '.state'),
  });
  showPathAs(defaults.data, dir);

  return withLock(linked.lock('migration'), async () => {
    const tellUser = (text: string) => notify(project.host, text);
    if (tracked.length === 0) {
      await moveIntoDataFolder(isRealFolder ? dir : defaults.view, linked, { leave: [], tellUser });
      await prepareMemoryDir(linked);
      // A mount point cannot be replaced by a link.
      if (!(await ifExists(lstat(dir)))?.isDirectory()) return linked;
    }
    await moveIntoDataFolder(dir, inPlace, { leave: tracked, tellUser });
    await prepareMemoryDir(inPlace);
    return inPlace;
  });
}

/**
 * An earlier release of tflo writes directly into the folder. While one is running, this process shares its
 * files and locks.
 */
async function isInUse({ dir, lock }: Layout): Promise<boolean> {
  if (await isLinkIntoDataFolder(path.join(dir, '.state'))) return false;
  const owners = await Promise.all((await listFolder(lock(''))).map((name) => lockOwner(lock(name))));
  return owners.some((pid) => pid !== undefined);
}

/**
 * Files that git tracks stay where they are. tflo refuses a tracked journal, but would trust it in the data
 * folder.
 */
async function trackedEntries(project: Project): Promise<Result<string[]>> {
  const { dir } = project.layout;
  const git = await adaptersFor(project).git();
  if (failed(git)) return git;
  if (!(await git.repository.tracks(dir))) return [];
  const names = await listFolder(dir);
  const answers = await Promise.all(names.map((name) => git.repository.tracks(path.join(dir, name))));
  return names.filter((_, index) => answers[index]);
}

interface Migration {
  source: string;
  layout: Layout;
  tellUser: (text: string) => void;
  /**
   * True if tflo wrote the source folder. Otherwise the user created it, by saving a file after the link was
   * deleted.
   */
  isOldFolder: boolean;
}

const journalName = 'transitions.jsonl';
const appendOnlyFiles = /^(index|learnings|verify-log|daily[\\/].+)\.md$/;
const maxJoinedBytes = 16 * 2 ** 20;

/** The caller must hold the migration lock. The entries in `leave` stay where they are. */
async function moveIntoDataFolder(
  source: string,
  layout: Layout,
  { leave, tellUser }: { leave: readonly string[]; tellUser: Migration['tellUser'] },
): Promise<void> {
  const dataFolder = layout.dataFolder;
  if (!dataFolder) return;
  const names = (await listFolder(source)).filter((name) => !leave.includes(name));
  // Another process has finished the migration, so `names` may already list the data folder.
  if (await isLinkIntoDataFolder(source)) return;
  const isView = source === dataFolder.view;
  const migration = { source, layout, tellUser, isOldFolder: !isView && names.includes('.gitignore') };
  // From here on, a command that finds no `memory.dir` knows that it must be rebuilt.
  for (const folder of [dataFolder.backup, dataFolder.view]) await mkdir(folder, { recursive: true });
  for (const name of names.filter((each) => each !== '.gitignore')) {
    const from = path.join(source, name);
    if (await isLinkIntoDataFolder(from)) {
      if (!isView) await removeAll(from);
    } else if (storedFolders.includes(name)) await merge(migration, from, path.join(dataFolder.data, name));
    else if (!isView) await merge(migration, from, path.join(dataFolder.view, name));
  }
  if (names.includes('tickets')) await ensureActiveList(layout);
  for (const folder of [layout.tickets, dataFolder.data, dataFolder.view]) await ifExists(syncFolder(folder));
  faultPoint('store.moved-all');
  // The `.gitignore` is removed last, so that git never sees the remaining files.
  if (migration.isOldFolder) await removeAll(path.join(source, '.gitignore'));
}

async function merge(migration: Migration, from: string, to: string): Promise<void> {
  const name = path.relative(migration.source, from).split(path.sep).join('/');
  // The locks' owners are dead, and the list of active tickets is rebuilt from the journals.
  if (name === '.state/locks' || name === '.state/active') return removeAll(from);
  const target = /^tickets\/[^/]+$/.test(name) ? await chooseTicketFolder(migration, from, to) : to;
  const [incoming, present] = await Promise.all([lstat(from), ifExists(lstat(target))]);
  if (incoming.isDirectory() && (present?.isDirectory() ?? (name === 'tickets' || name === '.state'))) {
    // The journal is moved last, because it shows which ticket the remaining files belong to.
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
    appendOnlyFiles.test(name) &&
    incoming.isFile() &&
    incoming.size < maxJoinedBytes
  )
    await appendMissingText(from, target);
  else if (incoming.mtimeMs > present.mtimeMs || present.isDirectory()) {
    await archive(migration, target, name);
    await moveAnywhere(from, target, journalName);
  } else await archive(migration, from, name);
  faultPoint('store.moved');
}

/**
 * Returns the folder to move a ticket to. If two worktrees each have a ticket with this id, an unfinished one
 * keeps it.
 */
async function chooseTicketFolder(
  { layout, tellUser }: Migration,
  from: string,
  to: string,
): Promise<string> {
  const id = path.basename(from);
  const [incoming, present] = [path.join(from, journalName), path.join(to, journalName)];
  if (!(await exists(incoming))) return to;
  const isIncomingActive = await isUnfinished(incoming);
  const isConflict = (await exists(present)) && !(await haveSameContent(incoming, present));
  if (isConflict) {
    const keepsPresent = !isIncomingActive || (await isUnfinished(present));
    // The name does not depend on the current time, so that a killed migration continues in the same folder.
    const { mtimeMs } = await lstat(keepsPresent ? incoming : present);
    const archived = path.join(layout.archive, `${id}-${Math.round(mtimeMs)}`);
    tellUser(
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
  // A damaged journal counts as unfinished, so that it keeps being reported.
  return failed(tail) || tail.entries.slice(-1).some(({ state }) => isActive(state));
}

/** Appends one log or notes file to another, for when two worktrees each kept their own. */
async function appendMissingText(from: string, to: string): Promise<void> {
  const [incoming, present] = [decodeText(await readFile(from)), decodeText(await readFile(to))];
  if (!present.text.includes(incoming.text)) {
    const text = `${present.text}\n${incoming.text}`;
    await writeAtomically(to, encodeText(text, { ...present.format, encoding: 'utf-8' }));
  }
  await removeAll(from);
}

async function archive({ layout, tellUser }: Migration, file: string, name: string): Promise<void> {
  // An empty folder is simply removed.
  if ((await rmdir(file).catch(() => false)) !== false) return;
  const { mtimeMs } = await lstat(file);
  const target = path.join(layout.archive, `replaced-${Math.round(mtimeMs)}`, name);
  await moveAnywhere(file, target, journalName);
  if (name !== 'current-ticket.md' && name !== 'board-snapshot.md')
    tellUser(`There were two versions of ${name}. The newer one counts, and the other is kept as ${target}.`);
}
