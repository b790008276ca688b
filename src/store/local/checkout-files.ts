// `git clean` also deletes a tflo.json or a local ticket that was never committed, and a run needs them. So
// tflo backs up its settings and the file of each unfinished ticket, and restores them.
import { execFile } from 'node:child_process';
import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { tokenVariables } from '../../integrations/providers.ts';
import type { DataFolder } from '../../model/layout.ts';
import { settingsFile, ticketsFolder } from '../../model/project.ts';
import { isActive } from '../../model/run.ts';
import type { State } from '../../model/state.ts';
import { localSource } from '../../model/ticket.ts';
import {
  exists,
  ifExists,
  isInside,
  listFolder,
  readIfExists,
  writeAtomically,
} from '../../support/files.ts';
import { keepBackup, linkOrCopy } from '../../support/hard-links.ts';
import { withoutSecrets } from '../../support/secrets.ts';

/** Holds the relative path of `memory.dir`, git's HEAD file and the checked-out commit at the last backup. */
const noteFile = ({ checkout }: DataFolder) => path.join(checkout, 'note');
const headOf = async ({ gitDir }: DataFolder) => (await readIfExists(path.join(gitDir, 'HEAD'))) ?? '';

export async function backUpSettings(dataFolder: DataFolder, memoryDir: string): Promise<void> {
  await keepBackup(path.join(dataFolder.folder, settingsFile), path.join(dataFolder.checkout, settingsFile));
  const note = `${path.relative(dataFolder.folder, memoryDir)}\n${await headOf(dataFolder)}${await lastCommitOf(dataFolder)}`;
  if (note !== (await readIfExists(noteFile(dataFolder))))
    await writeAtomically(noteFile(dataFolder), note, { durable: false });
}

export async function backUpTicketFile(dataFolder: DataFolder, state: State): Promise<void> {
  const { card, url } = state.work;
  if (card?.source !== localSource || !url?.startsWith('file:')) return;
  const file = fileURLToPath(url);
  if (!isInside(path.join(dataFolder.folder, ticketsFolder), file)) return;
  const name = encodeURIComponent(path.relative(dataFolder.folder, file));
  const backup = path.join(dataFolder.checkout, ticketsFolder, name);
  await (isActive(state) ? keepBackup(file, backup) : rm(backup, { force: true }));
}

/**
 * Restores the uncommitted files that `git clean` deleted, and returns their names. A file that git removed
 * on purpose, by `git rm` or a branch switch, stays removed. `git clean -fd` keeps `memory.dir` and so looks
 * like any other deletion; in that case a file is restored only if an unfinished ticket needs it.
 */
export async function restoreCheckoutFiles(dataFolder: DataFolder): Promise<string[]> {
  const note = (await readIfExists(noteFile(dataFolder))) ?? '';
  const [, memoryDir, head, commit = ''] = /^(.*)\n(.*\r?\n)?(\w*)$/.exec(note) ?? [];
  if (memoryDir === undefined) return [];
  const tickets = await listFolder(path.join(dataFolder.checkout, ticketsFolder));
  const restored: string[] = [];
  for (const name of [settingsFile, ...tickets.filter((each) => !each.startsWith('.'))]) {
    const isSettings = name === settingsFile;
    const file = path.join(dataFolder.folder, decodeURIComponent(name));
    const backup = path.join(dataFolder.checkout, isSettings ? '' : ticketsFolder, name);
    if ((await exists(file)) || !(await exists(backup))) continue;
    const wasCleaned = !(await exists(path.resolve(dataFolder.folder, memoryDir, '.state')));
    // A ticket's backup exists only while it is unfinished. If the backup has another hard link, the file was
    // only moved.
    const isNeeded = isSettings
      ? (await listFolder(path.join(dataFolder.data, '.state', 'active'))).length > 0
      : (await ifExists(stat(backup)))?.nlink === 1;
    const mayRestore =
      (wasCleaned || isNeeded) && head === (await headOf(dataFolder)) && !(await wasRenamed(file));
    const status = mayRestore ? await statusInGit(dataFolder, file, commit) : 'removed';
    // Even a tracked tflo.json is restored, or an unfinished ticket would continue with the default settings.
    if (status === 'untracked' || (status === 'tracked' && isSettings && isNeeded)) {
      await linkOrCopy(backup, file);
      restored.push(decodeURIComponent(name));
    } else await rm(backup, { force: true });
  }
  return restored;
}

/** Whether another file has this ticket's number. Restoring the old file would make both unreadable. */
async function wasRenamed(file: string): Promise<boolean> {
  const numberOf = (name: string) => /^0*(\d+).*\.md$/i.exec(name)?.[1];
  const number = numberOf(path.basename(file));
  if (number === undefined) return false;
  return (await listFolder(path.dirname(file))).some((name) => numberOf(name) === number);
}

/** The checked-out commit, read from the reflog so that no process starts. Empty if there is no reflog. */
async function lastCommitOf({ gitDir }: DataFolder): Promise<string> {
  const log = (await readIfExists(path.join(gitDir, 'logs', 'HEAD')))?.trimEnd() ?? '';
  return /^\w+ (\w+) /.exec(log.slice(log.lastIndexOf('\n') + 1))?.[1] ?? '';
}

/**
 * `tracked` means that the index has the file, so no clean can have deleted it. `removed` means that git
 * took it away, as `git rm`, a pull or a reset does, after the commit `since` was checked out.
 */
async function statusInGit(dataFolder: DataFolder, file: string, since: string) {
  const lists = (...args: string[]) =>
    promisify(execFile)('git', ['--literal-pathspecs', '-c', 'core.fsmonitor=false', ...args, '--', file], {
      cwd: dataFolder.root,
      env: withoutSecrets(process.env, tokenVariables),
    }).then(
      ({ stdout }) => stdout !== '',
      // If git fails, as it does before the first commit, the file counts as untracked and is restored.
      () => false,
    );
  if (await lists('ls-files')) return 'tracked';
  const isRemoved =
    (await lists('ls-tree', 'HEAD')) || (since !== '' && (await lists('rev-list', '-1', `${since}...HEAD`)));
  return isRemoved ? 'removed' : 'untracked';
}
