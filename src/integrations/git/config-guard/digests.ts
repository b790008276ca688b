// Computes digests of the hooks and config entries that decide what git runs and where it pushes, as one worktree
// sees them.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { GitConfigDigests } from '../../../model/ports/worktrees.ts';
import { ifExists } from '../../../support/files.ts';
import { followLinks } from '../../../support/paths.ts';
import { digest } from '../../../support/text.ts';
import { safeNameToShow } from '../output.ts';
import { fileDigest } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { isGuardedKey, readConfig, readConfigElsewhere, type GitConfig } from './settings.ts';

type Entry = [name: string, content: string];
type Target = Pick<PoolWorktree, 'context' | 'git' | 'root'>;

const maxDepth = 3;
const maxFolderEntries = 1000;

export async function digestGitConfig(worktree: Target): Promise<Result<GitConfigDigests>> {
  const worktreeConfig = await readConfig(worktree.git);
  if (failed(worktreeConfig)) return worktreeConfig;
  const checkoutConfig = await readConfigElsewhere(worktree.context.git, worktreeConfig);
  return failed(checkoutConfig) ? checkoutConfig : digestsOf(worktree, worktreeConfig, checkoutConfig);
}

/** The checkout's config counts too, because fetch and push run there. */
export async function digestsOf(
  worktree: Target,
  worktreeConfig: GitConfig,
  checkoutConfig: GitConfig,
): Promise<Result<GitConfigDigests>> {
  const hasHooksPath = worktreeConfig.entries.some(([key]) => key === 'core.hookspath');
  const hooks = await hookEntries(worktree, hasHooksPath);
  if (failed(hooks)) return hooks;
  const settings = [...worktreeConfig.entries, ...checkoutConfig.entries]
    .filter(([key]) => isGuardedKey(key))
    .map(([key, content]): Entry => [`config ${key}`, content]);
  const digests = new Map<string, string>();
  for (const [name, content] of [...hooks, ...settings]) {
    const safeName = safeNameToShow(name);
    digests.set(safeName, digest(`${digests.get(safeName) ?? ''}${content}`));
  }
  return Object.fromEntries(digests);
}

async function hookEntries({ context, git, root }: Target, hasHooksPath: boolean): Promise<Result<Entry[]>> {
  const defaultFolder = await followLinks(path.join(context.commonDir, 'hooks'));
  const hooksPath = hasHooksPath
    ? await git.with({ keepsHooksPath: true }).read(['rev-parse', '--git-path', 'hooks'])
    : defaultFolder;
  if (failed(hooksPath)) return hooksPath;
  const activeFolder = await followLinks(path.resolve(root, hooksPath));
  // husky points git at `.husky/_`, whose scripts only pass on to those in `.husky`.
  const isHusky = path.basename(activeFolder) === '_';
  return [
    ...(await filesIn(activeFolder, 'hook ', maxDepth)),
    ...(isHusky ? await filesIn(path.dirname(activeFolder), 'hook ', 1) : []),
    ...(defaultFolder === activeFolder ? [] : await filesIn(defaultFolder, 'hook .git/hooks/', maxDepth)),
  ];
}

async function filesIn(folder: string, label: string, depth: number): Promise<Entry[]> {
  const names = ((await ifExists(readdir(folder))) ?? []).filter((name) => !name.endsWith('.sample')).sort();
  if (names.length > maxFolderEntries) return [[`${label}*`, names.join('/')]];
  const entries: Entry[] = [];
  for (const name of names) {
    const file = path.join(folder, name);
    const stats = await stat(file).catch(() => undefined);
    if (stats?.isFile()) entries.push([label + name, `${stats.mode & 0o111} ${await fileDigest(file)}`]);
    else if (stats?.isDirectory() && depth > 1 && name !== '__pycache__') {
      entries.push(...(await filesIn(file, `${label}${name}/`, depth - 1)));
    }
  }
  return entries;
}
