// Decides which hooks git finds in the sandbox: the user's own, read-only, and those that `setup` installed in its
// private git folder, which tflo keeps for that worktree alone.
import { lstat, readFile, readlink, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import type { UntrustedKind } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import { isInside, listFolder, megabyte } from '../../../support/files.ts';
import type { ConfigEntry } from '../config-guard/settings.ts';
import type { GitContext } from '../context.ts';
import { readExtras, writeExtras, type Extras } from '../pool/extras.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { homeOf, pathSetting } from './config.ts';
import { listPlainFolder, readPlainFile } from './plain-files.ts';

type Installed = NonNullable<Extras['hooks']>;
type HookEntry = { content: Uint8Array; isProgram: true } | { target: string };

const maxInstalledFiles = 100;

/** `entries` go in the private git folder. */
export async function hooksFor(worktree: PoolWorktree, config: readonly ConfigEntry[], kind: UntrustedKind) {
  if (kind !== 'agent' && kind !== 'git-hook' && kind !== 'setup') return undefined;
  const { context, root } = worktree;
  const { hooks: installed } = await readExtras(worktree);
  const entries: Record<string, HookEntry> = {};
  for (const [name, { text, isLink }] of Object.entries(installed?.files ?? {})) {
    // The worktree's folder is renamed for each ticket.
    const current = text.replaceAll(installed?.root ?? root, () => root);
    entries[`hooks/${name}`] = isLink
      ? { target: current }
      : { content: Buffer.from(current), isProgram: true };
  }
  // An installer would fail if it met hooks that it cannot replace.
  if (kind === 'setup') return { hooksPath: installed?.path, entries, mounts: [] };
  const usersPath = pathSetting(config, 'core.hookspath', context.options.env);
  const folder = usersPath ?? path.join(context.commonDir, 'hooks');
  for (const name of usersPath === undefined ? await listHooks(folder) : [])
    entries[`hooks/${name}`] = await copyOrLink(path.join(folder, name));
  return { hooksPath: installed?.path ?? usersPath, entries, mounts: await showHooks(context, folder) };
}

/** A script is copied, because lefthook rewrites its own whenever it finds that it is in a new repository. */
async function copyOrLink(file: string): Promise<HookEntry> {
  const stats = await lstat(file);
  const isScript = stats.isFile() && (stats.mode & 0o111) !== 0 && stats.size < megabyte;
  return isScript ? { content: await readFile(file), isProgram: true } : { target: file };
}

async function listHooks(folder: string): Promise<string[]> {
  return (await listFolder(folder)).filter((name) => !name.endsWith('.sample'));
}

/** Makes a folder of the user's hooks readable, with the programs that links in it lead to. */
export async function showHooks(context: GitContext, folder: string): Promise<Mount[]> {
  if (!path.isAbsolute(folder) || isInside(context.dataDir, folder)) return [];
  // husky's scripts in `.husky/_` only pass on to those in `.husky`.
  const whole = path.basename(folder) === '_' ? path.dirname(folder) : folder;
  const real = await realpath(whole).catch(() => undefined);
  if (real === undefined) return [];
  const holdsMuchElse = [context.root, context.commonDir, homeOf(context.options.env)].some((each) =>
    isInside(real, each),
  );
  const shown = holdsMuchElse ? [] : [whole];
  for (const name of await listHooks(folder)) {
    const stats = await stat(path.join(folder, name)).catch(() => undefined);
    if (stats?.isFile() && stats.mode & 0o111) shown.push(path.join(folder, name));
  }
  return shown.map((file) => ({ kind: 'read', path: file }));
}

/** Records the hooks that `setup` left in its private git folder, and the `core.hooksPath` that it set there. */
export async function keepInstalledHooks(worktree: PoolWorktree, gitDir: string, hooksPath: string) {
  const { root } = worktree;
  const files: Installed['files'] = {};
  for (const entry of (await listPlainFolder(path.join(gitDir, 'hooks'))).slice(0, maxInstalledFiles)) {
    const file = path.join(gitDir, 'hooks', entry.name);
    const isLink = entry.isSymbolicLink();
    const text = isLink ? await readlink(file) : (await readPlainFile(file, megabyte))?.toString();
    if (text && !entry.name.startsWith('.')) files[entry.name] = { text, isLink };
  }
  const folder = path.resolve(root, hooksPath);
  const isInWorktree = hooksPath !== '' && isInside(root, folder);
  const hooks = { root, files, path: isInWorktree ? path.relative(root, folder) || '.' : undefined };
  await writeExtras(worktree, { ...(await readExtras(worktree)), hooks });
}
