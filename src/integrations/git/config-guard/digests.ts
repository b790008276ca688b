// Computes digests of the hooks and config entries that decide what git runs and where it pushes, as one worktree
// sees them.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { GitConfigDigests } from '../../../model/ports/worktrees.ts';
import { ifExists } from '../../../support/files.ts';
import { followLinks } from '../../../support/paths.ts';
import { digest } from '../../../support/text.ts';
import type { Git } from '../git.ts';
import { cleanName } from '../output.ts';
import { fileDigest } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

type Entry = [name: string, content: string];
type Target = Pick<PoolWorktree, 'context' | 'git' | 'root'>;

/** Keys as git prints them, in lower case. A key that ends like a program's name counts in any section. */
const guardedKeys = [
  /^(alias|credential|filter|hook|http|include|includeif|pager|protocol|ssh|url)\./,
  /^core\.(hookspath|fsmonitor|editor|pager|askpass|gitproxy|worktree|attributesfile)$/,
  /^remote\..+\.(url|pushurl|receivepack|uploadpack|proxy|vcs|push|mirror|lfsurl|lfspushurl)$/,
  /^(diff\.(external|.+\.textconv)|merge\..+\.driver|(diff|merge)tool\..+\.path)$/,
  /^(sequence\.editor|interactive\.difffilter|init\.templatedir|submodule\..+\.(url|update))$/,
  /^lfs\.(url|pushurl|standalonetransferagent|customtransfer\..+|extension\..+)$/,
  /^(?!branch\.).*(program|command|cmd|hook)$/,
];

export function isGuardedKey(key: string): boolean {
  return guardedKeys.some((pattern) => pattern.test(key));
}

const maxDepth = 3;
const maxFolderEntries = 1000;

export async function digestGitConfig(worktree: Target): Promise<Result<GitConfigDigests>> {
  const worktreeConfig = await readConfig(worktree.git);
  if (failed(worktreeConfig)) return worktreeConfig;
  const has = (pattern: RegExp) => worktreeConfig.some(([key]) => pattern.test(key));
  // Fetch and push run in the checkout. With either of these keys, it can have settings that the worktree does not see.
  const [checkoutConfig, hooks] = await Promise.all([
    has(/^(includeif\.|extensions\.worktreeconfig$)/) ? readConfig(worktree.context.git) : worktreeConfig,
    hookEntries(worktree, has(/^core\.hookspath$/)),
  ]);
  if (failed(checkoutConfig)) return checkoutConfig;
  if (failed(hooks)) return hooks;
  const settings = [...worktreeConfig, ...checkoutConfig]
    .filter(([key]) => isGuardedKey(key))
    .map(([key, content]): Entry => [`config ${key}`, content]);
  const digests = new Map<string, string>();
  for (const [name, content] of [...hooks, ...settings]) {
    const shown = cleanName(name);
    digests.set(shown, digest(`${digests.get(shown) ?? ''}${content}`));
  }
  return Object.fromEntries(digests);
}

export async function readConfig(git: Git): Promise<Result<Entry[]>> {
  const listed = await git.list(['config', '-z', '--list', '--includes', '--show-scope']);
  if (failed(listed)) return listed;
  return listed.flatMap((entry, index): Entry[] => {
    // Each entry follows its scope. The scope `command` holds tflo's own options.
    if (index % 2 === 0 || listed[index - 1] === 'command') return [];
    const [key = ''] = entry.split('\n', 1);
    return [[key, entry]];
  });
}

async function hookEntries({ context, git, root }: Target, hasHooksPath: boolean): Promise<Result<Entry[]>> {
  const own = await followLinks(path.join(context.commonDir, 'hooks'));
  const answer = hasHooksPath
    ? await git.with({ keepsHooksPath: true }).read(['rev-parse', '--git-path', 'hooks'])
    : own;
  if (failed(answer)) return answer;
  const inEffect = await followLinks(path.resolve(root, answer));
  // husky points git at `.husky/_`, whose scripts only pass on to those in `.husky`.
  const isHusky = path.basename(inEffect) === '_';
  return [
    ...(await filesIn(inEffect, 'hook ', maxDepth)),
    ...(isHusky ? await filesIn(path.dirname(inEffect), 'hook ', 1) : []),
    ...(own === inEffect ? [] : await filesIn(own, 'hook .git/hooks/', maxDepth)),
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
