// Moves the content of a `memory.dir` that is a real folder into the data folder. Every step is a single
// rename or is safe to repeat, so the next command can continue after a kill. Nothing is overwritten: if two
// files conflict, one is archived.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cp, lstat, mkdir, open, readFile, readlink, rm, rmdir, stat, symlink } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { notify, type Host } from '../../model/host.ts';
import type { DataFolder, Layout } from '../../model/layout.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import { isActive } from '../../model/run.ts';
import { faultPoint } from '../../support/fault-points.ts';
import {
  errorCode,
  exists,
  ifExists,
  listFolder,
  move,
  removeAll,
  syncFolder,
  writeAtomically,
} from '../../support/files.ts';
import { lockOwner, withLock } from '../../support/lock.ts';
import { showPathAs } from '../../support/shown-paths.ts';
import { decodeText, encodeText } from '../../support/text-file.ts';
import { ensureActiveList, listAsActive } from '../journal-index.ts';
import { readLast } from '../journal-tail.ts';
import { layoutOf, prepareMemoryDir } from '../layout.ts';
import { isLinkIntoDataFolder, dataSubfolders } from './data-folder.ts';

/** If `isRealFolder` is false, `memory.dir` is already a link, but someone made a real folder inside it. */
export async function migrateMemory(
  project: Project,
  dataFolder: DataFolder,
  isRealFolder: boolean,
): Promise<Result<Layout>> {
  const { dir: memoryDir } = project.layout;
  const linkedLayout = layoutOf(memoryDir, dataFolder);
  if (isRealFolder && (await isInUse(project.layout))) return project.layout;
  const tracked = isRealFolder ? await trackedEntries({ ...project, layout: linkedLayout }) : [];
  // Without git, commands can only read, and they read the folder where it is.
  if (failed(tracked)) return project.layout;
  // `.state` holds locks and indexes, which are never used if they came with a clone.
  const usedInPlace = tracked.filter((name) => name !== '.state');
  const inPlaceLayout = layoutOf(memoryDir, { ...dataFolder, linkFolder: memoryDir, tracked: usedInPlace });
  showPathAs(dataFolder.data, memoryDir);

  return withLock(linkedLayout.lock('migration'), async () => {
    if (tracked.length === 0) {
      await moveIntoDataFolder(
        isRealFolder ? memoryDir : dataFolder.linkFolder,
        linkedLayout,
        project.host,
        [],
      );
      await prepareMemoryDir(linkedLayout);
      // A mount point cannot be replaced by a link.
      if (!(await ifExists(lstat(memoryDir)))?.isDirectory()) return linkedLayout;
    }
    await moveIntoDataFolder(memoryDir, inPlaceLayout, project.host, tracked);
    await prepareMemoryDir(inPlaceLayout);
    return inPlaceLayout;
  });
}

/** An earlier release writes into the folder itself. While one runs, this process uses its files and locks. */
async function isInUse({ dir: memoryDir, lock }: Layout): Promise<boolean> {
  if (await isLinkIntoDataFolder(path.join(memoryDir, '.state'))) return false;
  const owners = await Promise.all((await listFolder(lock(''))).map((name) => lockOwner(lock(name))));
  return owners.some((pid) => pid !== undefined);
}

/** Files that git tracks stay in place. Anyone could commit a journal, and tflo would trust it once moved. */
async function trackedEntries(project: Project): Promise<Result<string[]>> {
  const { dir: memoryDir } = project.layout;
  const git = await adaptersFor(project).git();
  if (failed(git)) return git;
  if (!(await git.repository.tracks(memoryDir))) return [];
  const names = await listFolder(memoryDir);
  const isTracked = await Promise.all(names.map((name) => git.repository.tracks(path.join(memoryDir, name))));
  return names.filter((_, index) => isTracked[index]);
}

interface Migration {
  source: string;
  layout: Layout;
  host: Host;
  /** False if the user made the source folder, by saving a file after the link was deleted. */
  wasMadeByTflo: boolean;
}

const journalName = 'transitions.jsonl';
const appendOnlyFiles = /^(index|learnings|verify-log|daily[\\/].+)\.md$/;
const maxAppendBytes = 16 * 2 ** 20;

/** The caller must hold the migration lock. The entries in `namesToLeave` stay where they are. */
async function moveIntoDataFolder(
  source: string,
  layout: Layout,
  host: Host,
  namesToLeave: readonly string[],
): Promise<void> {
  const dataFolder = layout.dataFolder;
  if (!dataFolder) return;
  const names = (await listFolder(source)).filter((name) => !namesToLeave.includes(name));
  // Another process has finished the migration, so `names` may already list the data folder.
  if (await isLinkIntoDataFolder(source)) return;
  const isLinkFolder = source === dataFolder.linkFolder;
  const migration = { source, layout, host, wasMadeByTflo: !isLinkFolder && names.includes('.gitignore') };
  // From here on, a command that finds no `memory.dir` knows that it must be rebuilt.
  for (const folder of [dataFolder.backup, dataFolder.linkFolder]) await mkdir(folder, { recursive: true });
  for (const name of names.filter((each) => each !== '.gitignore')) {
    const from = path.join(source, name);
    if (await isLinkIntoDataFolder(from)) {
      if (!isLinkFolder) await removeAll(from);
    } else if (dataSubfolders.includes(name)) await merge(migration, from, path.join(dataFolder.data, name));
    else if (!isLinkFolder) await merge(migration, from, path.join(dataFolder.linkFolder, name));
  }
  if (names.includes('tickets')) await ensureActiveList(layout);
  for (const folder of [layout.tickets, dataFolder.data, dataFolder.linkFolder])
    await ifExists(syncFolder(folder));
  faultPoint('store.moved-all');
  // The `.gitignore` is removed last, so that git never sees the remaining files.
  if (migration.wasMadeByTflo) await removeAll(path.join(source, '.gitignore'));
}

async function merge(migration: Migration, from: string, to: string): Promise<void> {
  const name = path.relative(migration.source, from).split(path.sep).join('/');
  // The locks' owners are dead, and the list of active tickets is rebuilt from the journals.
  if (name === '.state/locks' || name === '.state/active') return removeAll(from);
  const target = /^tickets\/[^/]+$/.test(name) ? await chooseTicketFolder(migration, from, to) : to;
  const [incoming, existing] = await Promise.all([lstat(from), ifExists(lstat(target))]);
  if (incoming.isDirectory() && (existing?.isDirectory() ?? (name === 'tickets' || name === '.state'))) {
    const children = await listJournalLast(from);
    await mkdir(target, { recursive: true });
    for (const child of children) await merge(migration, path.join(from, child), path.join(target, child));
    return rmdir(from);
  }
  const isLog = appendOnlyFiles.test(name) && incoming.isFile() && incoming.size < maxAppendBytes;
  if (!existing) await moveAcrossDisks(from, target);
  else if (name.startsWith('.state/') || (await haveSameContent(from, target))) await removeAll(from);
  else if (migration.wasMadeByTflo && isLog) await appendMissingText(from, target);
  else if (incoming.mtimeMs > existing.mtimeMs || existing.isDirectory()) {
    await archive(migration, target, name);
    await moveAcrossDisks(from, target);
  } else await archive(migration, from, name);
  faultPoint('store.moved');
}

/** The journal is moved last, because it shows which ticket the remaining files belong to. */
async function listJournalLast(folder: string): Promise<string[]> {
  return (await listFolder(folder)).sort((a, b) => Number(a === journalName) - Number(b === journalName));
}

/** The folder to move a ticket to. If two worktrees both have this id, an unfinished ticket keeps it. */
async function chooseTicketFolder({ layout, host }: Migration, from: string, to: string): Promise<string> {
  const id = path.basename(from);
  const [incoming, existing] = [path.join(from, journalName), path.join(to, journalName)];
  if (!(await exists(incoming))) return to;
  const isIncomingActive = await isUnfinished(incoming);
  const isConflict = (await exists(existing)) && !(await haveSameContent(incoming, existing));
  if (isConflict) {
    const keepsExisting = !isIncomingActive || (await isUnfinished(existing));
    // The name does not depend on the current time, so that a killed migration continues in the same folder.
    const { mtimeMs } = await lstat(keepsExisting ? incoming : existing);
    const archived = path.join(layout.archive, `${id}-${Math.round(mtimeMs)}`);
    notify(
      host,
      `There were two journals for ticket ${id}, as from two worktrees. One is now in ${archived}; its branch is untouched.`,
    );
    if (keepsExisting) return archived;
    await moveAcrossDisks(to, archived);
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
  const [incoming, existing] = [decodeText(await readFile(from)), decodeText(await readFile(to))];
  if (!existing.text.includes(incoming.text)) {
    const text = `${existing.text}\n${incoming.text}`;
    await writeAtomically(to, encodeText(text, { ...existing.format, encoding: 'utf-8' }));
  }
  await removeAll(from);
}

async function archive({ layout, host }: Migration, file: string, name: string): Promise<void> {
  // An empty folder is simply removed.
  if ((await rmdir(file).catch(() => false)) !== false) return;
  const { mtimeMs } = await lstat(file);
  const target = path.join(layout.archive, `replaced-${Math.round(mtimeMs)}`, name);
  await moveAcrossDisks(file, target);
  if (name !== 'current-ticket.md' && name !== 'board-snapshot.md')
    notify(
      host,
      `There were two versions of ${name}. The newer one counts, and the other is kept as ${target}.`,
    );
}

/** Moves a file, link or folder. Between file systems, each file is deleted only once its copy is on disk. */
async function moveAcrossDisks(from: string, to: string): Promise<void> {
  const stats = await lstat(from);
  await mkdir(path.dirname(to), { recursive: true });
  if (stats.isSymbolicLink()) {
    // A relative link would lead somewhere else from its new place.
    await rm(to, { force: true });
    await symlink(path.resolve(path.dirname(from), await readlink(from)), to);
    return rm(from);
  }
  try {
    await move(from, to);
    return;
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
  }
  if (stats.isDirectory()) {
    await mkdir(to, { recursive: true });
    for (const name of await listJournalLast(from))
      await moveAcrossDisks(path.join(from, name), path.join(to, name));
    return rmdir(from);
  }
  if (stats.isFile()) await copyDurably(from, to);
  faultPoint('store.copied');
  await rm(from);
}

async function copyDurably(from: string, to: string): Promise<void> {
  const tempFile = path.join(path.dirname(to), `.tflo-${path.basename(to)}.tmp`);
  await cp(from, tempFile, { preserveTimestamps: true });
  const handle = await open(tempFile, 'r+');
  await handle.sync().finally(() => handle.close());
  await move(tempFile, to);
  await syncFolder(path.dirname(to));
}

/** Returns false unless both are regular files. */
async function haveSameContent(one: string, other: string): Promise<boolean> {
  const [first, second] = await Promise.all([ifExists(stat(one)), ifExists(stat(other))]);
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return (await hashOf(one)) === (await hashOf(other));
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
