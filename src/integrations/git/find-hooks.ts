// Finds the hooks that git would run for an event, without running anything.
import { access, constants } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { exists } from '../../support/files.ts';
import { listConfig } from './config-guard/settings.ts';
import type { GitContext } from './context.ts';
import type { Git } from './git.ts';
import { readExtras } from './pool/extras.ts';
import type { PoolWorktree } from './pool/pool-worktree.ts';

/** A command line for the shell, and the arguments that come before git's own. */
export interface Hook {
  command: string;
  args: string[];
  /** The folder of a hook in the checkout, which the sandbox hides. */
  folderToShow?: string;
}

type Place = PoolWorktree | 'checkout';

/** Reads the config that `git` sees. The returned function takes the hook file from the first place that has one. */
export async function findHooks(
  context: GitContext,
  git: Git,
): Promise<Result<(event: string, places: readonly Place[]) => Promise<Hook[]>>> {
  const listed = await listConfig(git);
  if (failed(listed)) return listed;
  const entries = listed.filter(({ scope }) => scope !== 'command');
  const config = new Map(entries.map(({ key, value }) => [key, value]));
  const hasHooksPath = config.has('core.hookspath');
  const folder = hasHooksPath
    ? await git.with({ keepsHooksPath: true }).read(['config', '--type=path', 'core.hooksPath'])
    : path.join(context.commonDir, 'hooks');
  if (failed(folder)) return folder;

  const findFile = async (event: string, place: Place): Promise<string | undefined> => {
    const root = place === 'checkout' ? context.root : place.root;
    const { isSandboxed } = context.options.processes;
    const installed = isSandboxed && place !== 'checkout' ? (await readExtras(place)).hooks : undefined;
    for (const each of [installed?.path ?? [], folder].flat())
      if (await isHook(path.resolve(root, each, event))) return path.resolve(root, each, event);
    // This file exists only in the sandbox.
    return place !== 'checkout' && !hasHooksPath && installed?.files[event]
      ? path.join(place.gitDir, 'hooks', event)
      : undefined;
  };

  return async (event, places) => {
    // The newest gits also take hooks from config.
    const configured = entries.flatMap(({ key, value }): Hook[] => {
      const name = value === event && /^(hook\..+)\.event$/.exec(key)?.[1];
      const command = name && config.get(`${name}.enabled`) !== 'false' && config.get(`${name}.command`);
      return command ? [{ command, args: [] }] : [];
    });
    for (const place of places) {
      const file = await findFile(event, place);
      const folderToShow = file && place === 'checkout' ? path.dirname(file) : undefined;
      if (file) return [...configured, { command: 'exec', args: [file], folderToShow }];
    }
    return configured;
  };
}

async function isHook(file: string): Promise<boolean> {
  const isExecutable = (await access(file, constants.X_OK).catch(() => false)) !== false;
  // husky has a script in `.husky/_` for every hook, which only passes on to the one in `.husky` if that exists.
  const isHusky = isExecutable && /\.husky[\\/]_$/.test(path.dirname(file));
  return isHusky ? exists(path.join(file, '../..', path.basename(file))) : isExecutable;
}
