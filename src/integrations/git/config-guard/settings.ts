// Copies the git settings that name a program or a remote, so that they can be compared and restored later.
import path from 'node:path';
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import type { Git } from '../git.ts';
import { isGuardedKey } from './digests.ts';

export const settingsSchema = z.array(z.object({ file: z.string(), key: z.string(), value: z.string() }));
export type GitSettings = z.infer<typeof settingsSchema>;
type Place = Pick<GitSettings[number], 'file' | 'key'>;

export async function readSettings(git: Git): Promise<Result<GitSettings>> {
  const listed = await git.list(['config', '-z', '--list', '--includes', '--show-origin']);
  if (failed(listed)) return listed;
  // Each entry follows its origin. Those that come from no file are tflo's own precautions.
  return listed.flatMap((entry, index) => {
    const file = index % 2 === 1 ? /^file:(.+)$/s.exec(listed[index - 1] ?? '')?.[1] : undefined;
    const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry) ?? [];
    return file !== undefined && isGuardedKey(key)
      ? { file: path.resolve(git.options.cwd, file), key, value }
      : [];
  });
}

function valuesAt(settings: GitSettings, { file, key }: Place): string[] {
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
    const places = new Map(
      [...before, ...now]
        .filter(({ key }) => keys.includes(key))
        .map((place) => [`${place.file}\n${place.key}`, place]),
    );
    for (const place of places.values()) {
      const [was, is] = [valuesAt(before, place), valuesAt(now, place)];
      if (JSON.stringify(was) === JSON.stringify(is)) continue;
      const inFile = ['config', '--file', place.file];
      const problem = await git.do(
        ...(is.length > 0 ? [[...inFile, '--unset-all', '--', place.key]] : []),
        ...was.map((value) => [...inFile, '--add', '--', place.key, value]),
      );
      if (problem) return problem;
    }
  }
  return undefined;
}
