// Protects against changes to git's filters, which are programs that nearly every git command in a worktree runs.
// Before untrusted code runs, tflo saves ("pins") the filter settings for the ticket, here called the holder. While a
// pin exists, git gets the saved settings.
import path from 'node:path';
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { listFolder, writeAtomically } from '../../../support/files.ts';
import { digest } from '../../../support/text.ts';
import { readConfig, type GitConfig } from '../config-guard/settings.ts';
import type { GitContext } from '../context.ts';
import { toBytes } from '../output.ts';
import { readJsonFile, remove } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

/** The value in effect for each key. */
const filtersSchema = z.record(z.string(), z.string());
type Filters = z.infer<typeof filtersSchema>;

const filterKey = /^filter\.(.*)\.(clean|smudge|process|required)$/s;
/** These keys name further programs that the `lfs` filter runs. */
const lfsKey = /^lfs\.(extension\.|customtransfer\.)/;
const disabledFilter = { clean: '', smudge: '', process: '', required: 'false' };

const pinFolder = ({ dataDir }: GitContext, holder: string) => path.join(dataDir, 'filters', digest(holder));

export async function pinFilters(context: GitContext, holder: string, key: string, config: GitConfig) {
  // An existing pin is copied, since code that ran under it may have changed the filters already.
  const filters = (await readPinned(context, holder)) ?? filtersIn(config);
  await writeAtomically(path.join(pinFolder(context, holder), `${key}.json`), JSON.stringify(filters));
}

export async function unpinFilters(
  context: GitContext,
  holder: string,
  hasEnded: (key: string) => boolean,
): Promise<undefined> {
  for (const file of await pinFiles(context, holder))
    if (hasEnded(path.basename(file, '.json'))) await remove(file);
}

export function forgetFilters(context: GitContext, holder: string): Promise<void> {
  return remove(pinFolder(context, holder));
}

/** Returns the same object if no filter has changed. The result is valid until untrusted code runs again. */
export async function withPinnedFilters(
  worktree: PoolWorktree,
  holder: string,
): Promise<Result<PoolWorktree>> {
  const pinned = await readPinned(worktree.context, holder);
  if (!pinned) return worktree;
  const now = await readConfig(worktree.git);
  if (failed(now)) return now;
  const text = restoringConfig(pinned, filtersIn(now));
  if (text === '') return worktree;
  // The settings go in a file, since `-c` cannot carry a filter name that contains `=` or is not UTF-8.
  const file = path.join(pinFolder(worktree.context, holder), `${digest(text)}.config`);
  await writeAtomically(file, toBytes(text));
  return { ...worktree, git: worktree.git.with({ config: [`include.path=${file}`] }) };
}

function restoringConfig(pinned: Filters, now: Filters): string {
  const differing = Object.keys({ ...pinned, ...now }).filter((key) => pinned[key] !== now[key]);
  const names = new Set(differing.map((key) => filterKey.exec(key)?.[1] ?? 'lfs'));
  const sections = [...names].map((name) => {
    const keyOf = (setting: string) => `filter.${name}.${setting}`;
    // An included file cannot unset a setting, and even an empty `process` stops git from running `clean`. Such a
    // filter is switched off entirely.
    const mustDisable =
      (keyOf('process') in now && !(keyOf('process') in pinned)) ||
      (name === 'lfs' && differing.some((key) => lfsKey.test(key)));
    const lines = Object.entries(disabledFilter)
      .filter(([setting]) => mustDisable || differing.includes(keyOf(setting)))
      .map(
        ([setting, none]) =>
          `${setting} = ${quoted(mustDisable ? none : (pinned[keyOf(setting)] ?? none))}\n`,
      );
    return `[filter ${quoted(name)}]\n${lines.join('')}`;
  });
  return sections.join('');
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

function filtersIn({ entries }: GitConfig): Filters {
  return Object.fromEntries(
    entries
      .filter(([key]) => filterKey.test(key) || lfsKey.test(key))
      .map(([key, entry]) => [key, entry === key ? 'true' : entry.slice(key.length + 1)]),
  );
}

/** All of an owner's pins have the same content. */
async function readPinned(context: GitContext, holder: string): Promise<Filters | undefined> {
  for (const file of await pinFiles(context, holder)) {
    const filters = await readJsonFile(file, filtersSchema);
    if (filters) return filters;
  }
  return undefined;
}

async function pinFiles(context: GitContext, holder: string): Promise<string[]> {
  const folder = pinFolder(context, holder);
  const names = await listFolder(folder);
  return names.filter((name) => name.endsWith('.json')).map((name) => path.join(folder, name));
}
