// Implements the guard on git's hooks and config. Before anything untrusted runs, they are copied into a file
// called a watch, which is deleted once they are found unchanged. So a watch that differs from the repository
// shows a change that no person has accepted, whichever ticket made it and however that ticket ended.
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { GitConfigGuard, WatchId } from '../../../model/ports/worktrees.ts';
import { exists, isInside, listFolder, writeAtomically } from '../../../support/files.ts';
import { digest } from '../../../support/text.ts';
import { linkedGitDir } from '../../../support/worktree-pointer.ts';
import type { GitContext } from '../context.ts';
import { catchDiskErrors } from '../failures.ts';
import { safeNameToShow } from '../output.ts';
import { readJsonFile, remove } from '../paths.ts';
import { isRouteKey } from '../remote-config.ts';
import { withRepositoryLock } from '../repository-lock.ts';
import { changedHookFiles, hookFilesSchema, readHookFiles, restoreHookFiles } from './hook-files.ts';
import { changedKeys, readSettings, restoreSettings, settingsSchema, type GitSettings } from './settings.ts';

const watchSchema = z.object({
  /** The ticket or command that the watch is for. `key` tells its watches apart. */
  holder: z.string(),
  key: z.string(),
  beganAt: z.number(),
  /** True if the watched process may still be running. Accepting a change then updates the watch instead of ending it. */
  isRunning: z.boolean(),
  settings: settingsSchema,
  /** The hooks that every worktree runs. */
  hooks: hookFilesSchema,
  /** The hooks and settings of one worktree, such as husky's. They concern only that worktree's ticket. */
  local: hookFilesSchema,
});
type Watch = z.infer<typeof watchSchema>;

const watchesFolder = ({ dataDir }: GitContext) => path.join(dataDir, 'watches');
const watchFile = (context: GitContext, { holder, key }: WatchId) =>
  path.join(watchesFolder(context), `${digest(`${holder} ${key}`)}.json`);

export function createWatches(context: GitContext): GitConfigGuard {
  return {
    async begin(id, worktree) {
      const settings = await readSettings(context.git);
      return failed(settings) ? settings : catchDiskErrors(beginWatch(context, id, settings, worktree));
    },
    end: (id) => catchDiskErrors(remove(watchFile(context, id)).then(() => undefined)),
    changes: (except) => catchDiskErrors(unacceptedChanges(context, except)),
    settle: (answer, hasEnded) =>
      catchDiskErrors(withRepositoryLock(context, () => settle(context, answer, hasEnded))),
  };
}

/** Returns the newest first. */
async function readWatches(context: GitContext): Promise<Watch[]> {
  const names = (await listFolder(watchesFolder(context))).filter((name) => name.endsWith('.json'));
  const watches = await Promise.all(
    names.map((name) => readJsonFile(path.join(watchesFolder(context), name), watchSchema)),
  );
  return watches.filter((watch) => watch !== undefined).sort((a, b) => b.beganAt - a.beganAt);
}

/** Only the user may read the folder, since a setting can hold a token. */
async function writeWatch(context: GitContext, watch: Watch): Promise<undefined> {
  await mkdir(context.dataDir, { recursive: true });
  await mkdir(watchesFolder(context), { recursive: true, mode: 0o700 });
  await writeAtomically(watchFile(context, watch), JSON.stringify(watch), { durable: false });
  return undefined;
}

export async function beginWatch(
  context: GitContext,
  id: WatchId,
  settings: GitSettings,
  worktree: { root: string } | undefined,
): Promise<Result> {
  // After a crash the earlier watch is kept, so that changes from before the crash are still noticed.
  if (await exists(watchFile(context, id))) return undefined;
  const hooksPath = settings
    .findLast(({ key }) => key === 'core.hookspath')
    ?.value.replace(/^~(?=\/)/, context.options.env.HOME ?? '~');
  const isAbsolute = hooksPath !== undefined && path.isAbsolute(hooksPath);
  // husky points git at `.husky/_`, whose scripts only pass on to those in `.husky`.
  const local =
    worktree && hooksPath !== undefined && !isAbsolute
      ? [path.resolve(worktree.root, hooksPath.replace(/\/_\/?$/, ''))]
      : [];
  const gitDir = worktree && (await linkedGitDir(worktree.root));
  if (gitDir) local.push(path.join(gitDir, 'config.worktree'));
  return writeWatch(context, {
    ...id,
    beganAt: Date.now(),
    isRunning: worktree !== undefined,
    settings,
    hooks: await readHookFiles([path.join(context.commonDir, 'hooks'), ...(isAbsolute ? [hooksPath] : [])]),
    local: await readHookFiles(local),
  });
}

async function changesSince({ settings, hooks }: Watch, now: GitSettings): Promise<string[]> {
  const nameOf = (file: string) =>
    path.relative(hooks.roots.find((root) => file.startsWith(root)) ?? '', file) || 'folder';
  return [
    ...(await changedHookFiles(hooks)).map((file) => `hook ${nameOf(file)}`),
    ...changedKeys(settings, now).map((key) => `config ${key}`),
  ];
}

async function unacceptedChanges(context: GitContext, except?: WatchId): Promise<Result<string[]>> {
  const watches = (await readWatches(context)).filter(
    ({ holder, key }) => holder !== except?.holder || key !== except.key,
  );
  if (watches.length === 0) return [];
  const now = await readSettings(context.git);
  if (failed(now)) return now;
  const changes = await Promise.all(watches.map((watch) => changesSince(watch, now)));
  return [...new Set(changes.flat())].map(safeNameToShow);
}

/**
 * Fails if a setting that affects fetches has an unaccepted change. One such as `core.sshCommand` could run a
 * program, or send the token elsewhere, at the very first fetch.
 */
export async function checkNoUnacceptedRoute(context: GitContext): Promise<Result> {
  const changes = await unacceptedChanges(context);
  if (failed(changes)) return changes;
  const keys = changes.flatMap((name) => /^config (.*)/.exec(name)?.[1] ?? []).filter(isRouteKey);
  if (keys.length === 0) return undefined;
  return failure(
    'settings',
    `Git's setting ${keys.join(', ')} changed while an agent or its code ran, so tflo does not fetch or push.`,
    'Run `tflo trust --restore` to put it back, or `tflo trust --accept` if you made the change yourself.',
  );
}

/** Accepts or undoes the changes. Returns the folder with a backup of what was undone, if anything was. */
async function settle(
  context: GitContext,
  answer: 'accept' | 'restore',
  hasEnded: (id: WatchId) => boolean,
): Promise<Result<string | undefined>> {
  const backup = path.join(context.dataDir, 'undone', new Date().toISOString().replace(/\W/g, ''));
  const watches = await readWatches(context);
  let now = await readSettings(context.git);
  // The oldest watch is restored last, so that its copy wins.
  for (const [index, watch] of answer === 'restore' ? watches.entries() : []) {
    if (failed(now)) return now;
    const folder = path.join(backup, String(index + 1));
    const keys = changedKeys(watch.settings, now);
    if (keys.length > 0) {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const undone = now.filter(({ key }) => keys.includes(key));
      await writeFile(path.join(folder, 'settings.json'), JSON.stringify(undone, null, 2));
    }
    await restoreHookFiles(watch.hooks, folder);
    if (hasEnded(watch)) await restoreHookFiles(watch.local, path.join(folder, 'worktree'));
    now = (await restoreSettings(context.git, watch.settings)) ?? (await readSettings(context.git));
  }
  if (failed(now)) return now;
  for (const watch of watches) {
    if (hasEnded(watch) || !watch.isRunning) await remove(watchFile(context, watch));
    else if (await exists(watchFile(context, watch)))
      await writeWatch(context, { ...watch, settings: now, hooks: await readHookFiles(watch.hooks.roots) });
  }
  return (await exists(backup)) ? backup : undefined;
}

/** A worktree whose own hooks were changed must not be reused, since reuse keeps the files that `setup` installed. */
export async function hasUnacceptedHooks(context: GitContext, root: string): Promise<boolean> {
  for (const { local } of await readWatches(context))
    if (local.roots.some((folder) => isInside(root, folder)) && (await changedHookFiles(local)).length > 0)
      return true;
  return false;
}

/** Deletes the watches of a ticket that has ended, except those that have found a change. */
export async function closeWatches(context: GitContext, holder: string): Promise<void> {
  const watches = (await readWatches(context)).filter((watch) => watch.holder === holder && watch.isRunning);
  const now = watches.length > 0 ? await readSettings(context.git) : [];
  for (const watch of watches) {
    const isChanged = failed(now) || (await changesSince(watch, now)).length > 0;
    await (isChanged
      ? writeWatch(context, { ...watch, isRunning: false, local: { roots: [], files: {} } })
      : remove(watchFile(context, watch)));
  }
}
