// Nearly every look at a worktree runs the filters in git's config. While a ticket's filters are pinned,
// git is given them as they were, whatever the config says by now.
import path from 'node:path';
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { listFolder, writeAtomically } from '../../../support/files.ts';
import { digest } from '../../../support/text.ts';
import type { Context } from '../context.ts';
import type { Git } from '../git.ts';
import { toBytes } from '../output.ts';
import { remove } from '../paths.ts';
import { readRecord } from '../pool/leases.ts';
import type { Site } from '../pool/site.ts';
import { readConfig } from './trusted.ts';

/** The value in effect for each key. */
const filtersSchema = z.record(z.string(), z.string());
type Filters = z.infer<typeof filtersSchema>;

const filterKey = /^filter\.(.*)\.(clean|smudge|process|required)$/s;
/** Programs that the filter `lfs` runs in its turn. */
const lfsKey = /^lfs\.(extension\.|customtransfer\.)/;
const off = { clean: '', smudge: '', process: '', required: 'false' };

const folderOf = ({ store }: Context, owner: string) => path.join(store, 'filters', digest(owner));

export async function pinFilters({ context, git }: Site, owner: string, key: string): Promise<Result> {
  // What ran under an earlier pin may have changed them already.
  const filters = (await readPinned(context, owner)) ?? (await readFilters(git));
  if (failed(filters)) return filters;
  await writeAtomically(path.join(folderOf(context, owner), `${key}.json`), JSON.stringify(filters));
  return undefined;
}

export async function unpinFilters(
  context: Context,
  owner: string,
  isOver: (key: string) => boolean,
): Promise<undefined> {
  for (const file of await pinFiles(context, owner))
    if (isOver(path.basename(file, '.json'))) await remove(file);
}

export function forgetFilters(context: Context, owner: string): Promise<void> {
  return remove(folderOf(context, owner));
}

/** `site` itself if none has changed. Holds good until something runs that could change the config again. */
export async function withPinnedFilters(site: Site, owner: string): Promise<Result<Site>> {
  const pinned = await readPinned(site.context, owner);
  if (!pinned) return site;
  const now = await readFilters(site.git);
  if (failed(now)) return now;
  const text = settingsBack(pinned, now);
  if (text === '') return site;
  // As a file, since `-c` cannot carry a filter's name that holds `=` or is not UTF-8.
  const file = path.join(folderOf(site.context, owner), `${digest(text)}.config`);
  await writeAtomically(file, toBytes(text));
  return { ...site, git: site.git.with({ config: [`include.path=${file}`] }) };
}

function settingsBack(pinned: Filters, now: Filters): string {
  const differing = Object.keys({ ...pinned, ...now }).filter((key) => pinned[key] !== now[key]);
  const names = new Set(differing.map((key) => filterKey.exec(key)?.[1] ?? 'lfs'));
  const sections = [...names].map((name) => {
    const keyOf = (part: string) => `filter.${name}.${part}`;
    // No setting can be unset from here, and even an empty `process` keeps git from running `clean`.
    const isLost =
      (keyOf('process') in now && !(keyOf('process') in pinned)) ||
      (name === 'lfs' && differing.some((key) => lfsKey.test(key)));
    const lines = Object.entries(off)
      .filter(([part]) => isLost || differing.includes(keyOf(part)))
      .map(([part, none]) => `${part} = ${quoted(isLost ? none : (pinned[keyOf(part)] ?? none))}\n`);
    return `[filter ${quoted(name)}]\n${lines.join('')}`;
  });
  return sections.join('');
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

async function readFilters(git: Git): Promise<Result<Filters>> {
  const entries = await readConfig(git);
  if (failed(entries)) return entries;
  return Object.fromEntries(
    entries
      .filter(([key]) => filterKey.test(key) || lfsKey.test(key))
      .map(([key, entry]) => [key, entry === key ? 'true' : entry.slice(key.length + 1)]),
  );
}

/** All of an owner's pins hold the same. */
async function readPinned(context: Context, owner: string): Promise<Filters | undefined> {
  for (const file of await pinFiles(context, owner)) {
    const filters = await readRecord(file, filtersSchema);
    if (filters) return filters;
  }
  return undefined;
}

async function pinFiles(context: Context, owner: string): Promise<string[]> {
  const folder = folderOf(context, owner);
  const names = await listFolder(folder);
  return names.filter((name) => name.endsWith('.json')).map((name) => path.join(folder, name));
}
