// Reads git's config, and compares and restores the guarded settings: those that name a program or a remote.
import path from 'node:path';
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import type { Git } from '../git.ts';

export const settingsSchema = z.array(z.object({ file: z.string(), key: z.string(), value: z.string() }));
export type GitSettings = z.infer<typeof settingsSchema>;
type KeyInFile = Pick<GitSettings[number], 'file' | 'key'>;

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

export interface GitConfig {
  /** Every entry but tflo's own options. The text is the key, a line break and the value, as git prints them. */
  entries: [key: string, text: string][];
  /** The guarded entries, each with the file that it is in. */
  settings: GitSettings;
}

export interface ConfigEntry {
  scope: string;
  file: string | undefined;
  key: string;
  value: string;
  text: string;
}

/** Lists every entry in the order in which git reads them, with tflo's own options last. */
export async function listConfig(git: Git): Promise<Result<ConfigEntry[]>> {
  const fields = await git.list(['config', '-z', '--list', '--includes', '--show-scope', '--show-origin']);
  if (failed(fields)) return fields;
  const entries: ConfigEntry[] = [];
  for (let index = 0; index < fields.length; index += 3) {
    const [scope = '', origin = '', text = ''] = fields.slice(index, index + 3);
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(text) ?? [];
    const file = /^file:(.+)$/s.exec(origin)?.[1];
    entries.push({ scope, file: file && path.resolve(git.options.cwd, file), key, value, text });
  }
  return entries;
}

export async function readConfig(git: Git): Promise<Result<GitConfig>> {
  const entries = await listConfig(git);
  if (failed(entries)) return entries;
  const config: GitConfig = { entries: [], settings: [] };
  for (const { scope, file, key, value, text } of entries) {
    if (scope !== 'command') config.entries.push([key, text]);
    if (file !== undefined && isGuardedKey(key)) config.settings.push({ file, key, value });
  }
  return config;
}

/** The checkout and its worktrees see the same config, unless it has a conditional include or per-worktree settings. */
export async function readConfigElsewhere(git: Git, known: GitConfig): Promise<Result<GitConfig>> {
  const mayDiffer = known.entries.some(([key]) => /^(includeif\.|extensions\.worktreeconfig$)/.test(key));
  return mayDiffer ? readConfig(git) : known;
}

export async function readSettings(git: Git): Promise<Result<GitSettings>> {
  const config = await readConfig(git);
  return failed(config) ? config : config.settings;
}

function valuesAt(settings: GitSettings, { file, key }: KeyInFile): string[] {
  return settings.filter((each) => each.file === file && each.key === key).map(({ value }) => value);
}

/** Settings are compared by key alone, so that moving the checkout or a config file is not a change. */
export function changedKeys(before: GitSettings, now: GitSettings): string[] {
  const valuesOf = (settings: GitSettings, key: string) =>
    JSON.stringify(settings.filter((each) => each.key === key).map(({ value }) => value));
  const keys = new Set([...before, ...now].map(({ key }) => key));
  return [...keys].filter((key) => valuesOf(before, key) !== valuesOf(now, key));
}

/** Includes are restored first, so that a newly included file is dropped instead of edited. */
export async function restoreSettings(git: Git, before: GitSettings): Promise<Result> {
  for (const pattern of [/^include/, /^/]) {
    const now = await readSettings(git);
    if (failed(now)) return now;
    const keys = changedKeys(before, now).filter((key) => pattern.test(key));
    const changed = [...before, ...now].filter(({ key }) => keys.includes(key));
    const places = new Map(changed.map((place) => [`${place.file}\n${place.key}`, place]));
    for (const place of places.values()) {
      const [oldValues, newValues] = [valuesAt(before, place), valuesAt(now, place)];
      if (JSON.stringify(oldValues) === JSON.stringify(newValues)) continue;
      const inFile = ['config', '--file', place.file];
      const problem = await git.do(
        ...(newValues.length > 0 ? [[...inFile, '--unset-all', '--', place.key]] : []),
        ...oldValues.map((value) => [...inFile, '--add', '--', place.key, value]),
      );
      if (problem) return problem;
    }
  }
  return undefined;
}
