// Finds the `pre-push` hooks where git would.
import { access, constants } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { exists } from '../../support/files.ts';
import type { Context } from './context.ts';
import { readConfig } from './worktree/trusted.ts';

/** A command line for the shell, and the arguments that come before git's own. */
export interface Hook {
  command: string;
  args: string[];
}

/** Gives a function that lists the hooks. It takes the hook's file from the first of the worktrees that has one. */
export async function findPrePushHooks(
  context: Context,
): Promise<Result<(roots: readonly string[]) => Promise<Hook[]>>> {
  const entries = await readConfig(context.git);
  if (failed(entries)) return entries;
  const config = new Map(entries.map(([key, entry]) => [key, entry.slice(key.length + 1)]));
  const folder = config.has('core.hookspath')
    ? await context.git.with({ keepsHooksPath: true }).read(['config', '--type=path', 'core.hooksPath'])
    : path.join(context.commonDir, 'hooks');
  if (failed(folder)) return folder;
  // The newest gits also take hooks from config.
  const configured = entries.flatMap(([, entry]): Hook[] => {
    const name = /^(hook\..+)\.event\npre-push$/.exec(entry)?.[1];
    const command = name && config.get(`${name}.enabled`) !== 'false' && config.get(`${name}.command`);
    return command ? [{ command, args: [] }] : [];
  });
  return async (roots) => {
    for (const root of roots) {
      const file = path.resolve(root, folder, 'pre-push');
      if (await isHook(file)) return [...configured, { command: 'exec', args: [file] }];
    }
    return configured;
  };
}

async function isHook(file: string): Promise<boolean> {
  const isExecutable = await access(file, constants.X_OK).then(
    () => true,
    () => false,
  );
  // husky has a script in `.husky/_` for every hook, which only passes on to the one in `.husky` if that exists.
  const isHusky = isExecutable && /\.husky[\\/]_$/.test(path.dirname(file));
  return isHusky ? exists(path.join(file, '../../pre-push')) : isExecutable;
}
