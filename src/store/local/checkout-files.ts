// `git clean` also deletes a tflo.json or a local ticket that was never committed, and a run needs them. So
// tflo backs up its settings and the file of each unfinished ticket, and restores them.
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
const backupInfoFile = ({ checkout }: DataFolder) => path.join(checkout, 'note');
const readHeadFile = async ({ gitDir }: DataFolder) => (await readIfExists(path.join(gitDir, 'HEAD'))) ?? '';

export async function backUpSettings(dataFolder: DataFolder, memoryDir: string): Promise<void> {
  await keepBackup(path.join(dataFolder.folder, settingsFile), path.join(dataFolder.checkout, settingsFile));
  const backupInfo = `${path.relative(dataFolder.folder, memoryDir)}\n${await readHeadFile(dataFolder)}${await checkedOutCommit(dataFolder)}`;
  if (backupInfo !== (await readIfExists(backupInfoFile(dataFolder))))
    await writeAtomically(backupInfoFile(dataFolder), backupInfo, { durable: false });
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
  const backupInfo = (await readIfExists(backupInfoFile(dataFolder))) ?? '';
  const [, memoryDir, headAtBackup, commit = ''] = /^(.*)\n(.*\r?\n)?(\w*)$/.exec(backupInfo) ?? [];
  if (memoryDir === undefined) return [];
  const ticketBackups = await listFolder(path.join(dataFolder.checkout, ticketsFolder));
  const restored: string[] = [];
  for (const name of [settingsFile, ...ticketBackups.filter((each) => !each.startsWith('.'))]) {
    const isSettings = name === settingsFile;
    const file = path.join(dataFolder.folder, decodeURIComponent(name));
    const backup = path.join(dataFolder.checkout, isSettings ? '' : ticketsFolder, name);
    if ((await exists(file)) || !(await exists(backup))) continue;
    const wasCleaned = !(await exists(path.resolve(dataFolder.folder, memoryDir, '.state')));
    // A ticket's backup exists only while it is unfinished. If the backup has another hard link, the file was
    // only moved.
    const isNeededByRun = isSettings
      ? (await listFolder(path.join(dataFolder.data, '.state', 'active'))).length > 0
      : (await ifExists(stat(backup)))?.nlink === 1;
    const mayRestore =
      (wasCleaned || isNeededByRun) &&
      headAtBackup === (await readHeadFile(dataFolder)) &&
      !(await wasRenamed(file));
    const status = mayRestore ? await statusInGit(dataFolder, file, commit) : 'removed';
    // Even a tracked tflo.json is restored, or an unfinished ticket would continue with the default settings.
    if (status === 'untracked' || (status === 'tracked' && isSettings && isNeededByRun)) {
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
async function checkedOutCommit({ gitDir }: DataFolder): Promise<string> {
  const log = (await readIfExists(path.join(gitDir, 'logs', 'HEAD')))?.trimEnd() ?? '';
  return /^\w+ (\w+) /.exec(log.slice(log.lastIndexOf('\n') + 1))?.[1] ?? '';
}

/**
 * `tracked` means that the index has the file, so no clean can have deleted it. `removed` means that git
 * took it away, as `git rm`, a pull or a reset does, after `commitAtBackup` was checked out.
 */
async function statusInGit(dataFolder: DataFolder, file: string, commitAtBackup: string) {
  const { execFile } = await import('node:child_process');
  const gitPrintsAnything = (...args: string[]) =>
    promisify(execFile)('git', ['--literal-pathspecs', '-c', 'core.fsmonitor=false', ...args, '--', file], {
      cwd: dataFolder.root,
      env: withoutSecrets(process.env, tokenVariables),
    }).then(
      ({ stdout }) => stdout !== '',
      // If git fails, as it does before the first commit, the file counts as untracked and is restored.
      () => false,
    );
  if (await gitPrintsAnything('ls-files')) return 'tracked';
  const isRemoved =
    (await gitPrintsAnything('ls-tree', 'HEAD')) ||
    (commitAtBackup !== '' && (await gitPrintsAnything('rev-list', '-1', `${commitAtBackup}...HEAD`)));
  return isRemoved ? 'removed' : 'untracked';
}
