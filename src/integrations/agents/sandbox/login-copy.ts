// Keeps a copy of an agent's login file that all sandboxes share, and brings refreshed tokens back from it. A refresh
// voids the old token, so one that was lost would log the user out. The copy outlives a crash, and the next run then
// brings its tokens back.
import { constants, unwatchFile, watchFile } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Result } from '../../../model/failure.ts';
import type { Environment } from '../../../model/ports/processes.ts';
import { diskFailure, megabyte, readIfExists, writeAtomically } from '../../../support/files.ts';
import { parseJsonObject } from '../../../support/json.ts';
import { withLock } from '../../../support/lock.ts';
import { tfloHome } from '../../../support/paths.ts';
import { digest } from '../../../support/text.ts';

export interface LoginCopy {
  /** The user's own file. */
  original: string;
  /** A sandbox may write this file and its folder. */
  copy: string;
  /** No sandbox sees this folder. */
  folder: string;
}

export function loginCopyOf(original: string, env: Environment): LoginCopy {
  const folder = path.join(tfloHome(env), 'sandbox/logins', digest(original).slice(0, 16));
  return { original, folder, copy: path.join(folder, 'shared', path.basename(original)) };
}

const pollMs = 100;

/** Keeps the copy and the original alike while `work` runs. */
export async function withLoginCopy<T>(login: LoginCopy, work: () => Promise<T>): Promise<Result<T>> {
  const problem = await reconcile(login, { repairs: true });
  if (problem) return problem;
  // If this fails, the tokens stay in the copy, and the next run reports why.
  const onChange = () => void reconcile(login, { repairs: false });
  const files = [login.original, login.copy];
  for (const file of files) watchFile(file, { interval: pollMs, persistent: false }, onChange);
  try {
    return await work();
  } finally {
    for (const file of files) unwatchFile(file, onChange);
    void (await reconcile(login, { repairs: false }));
  }
}

/** Without `repairs`, a copy that cannot be read is left alone, because an agent may be in the middle of writing it. */
async function reconcile(
  { original, copy, folder }: LoginCopy,
  { repairs }: { repairs: boolean },
): Promise<Result> {
  const lastFile = path.join(folder, 'last.json');
  const work = async () => {
    const [ownText, lastText, copyText] = await Promise.all([
      readIfExists(original),
      readIfExists(lastFile),
      readCopy(copy),
    ]);
    if (ownText === undefined) return void (await Promise.all([copy, lastFile].map(remove)));
    const [own, last, copied] = [ownText, lastText, copyText].map(parseJsonObject);
    if (!own || (!copied && !repairs)) return undefined;
    const text = JSON.stringify(withNewTokens(own, last, copied));
    if (text !== JSON.stringify(own)) await writeAtomically(original, text);
    if (copyText === undefined) await remove(copy);
    if (text !== JSON.stringify(copied)) await writeCopy(copy, text);
    if (text !== lastText) await writeAtomically(lastFile, text);
    return undefined;
  };
  return mkdir(path.dirname(copy), { recursive: true, mode: 0o700 })
    .then(() => withLock(path.join(folder, 'lock'), work))
    .catch(diskFailure);
}

const remove = (file: string) => rm(file, { recursive: true, force: true });

const tokenField = /^(access|refresh|last_refresh|(access|refresh|id)_?token)$|expires(At)?$/i;
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * Only new values of the original's own tokens come back. Anything else in a login file could make the user's next run
 * load settings from an address of the agent's choice. `last` is what both files held when they were last alike.
 */
export function withNewTokens(own: unknown, last: unknown, copied: unknown, key = ''): unknown {
  if (isObject(own) && isObject(last) && isObject(copied))
    return Object.fromEntries(
      Object.entries(own).map(([name, value]) => [
        name,
        withNewTokens(value, last[name], copied[name], name),
      ]),
    );
  const isNew = tokenField.test(key) && typeof copied === typeof own && Boolean(copied) && copied !== last;
  // A program whose refresh came second may have emptied its tokens.
  return isNew && !isObject(copied) && (own === last || !own) ? copied : own;
}

/** A sandbox may have put a link or a pipe in the copy's place. */
const plainFileOnly = constants.O_NOFOLLOW | constants.O_NONBLOCK;

async function readCopy(file: string): Promise<string | undefined> {
  const handle = await open(file, constants.O_RDONLY | plainFileOnly).catch(() => undefined);
  try {
    const found = await handle?.stat();
    return found?.isFile() && found.size < megabyte ? await handle?.readFile('utf8') : undefined;
  } finally {
    await handle?.close();
  }
}

/** The file is written in place, because a sandbox that has it mounted would not see a new one. */
async function writeCopy(file: string, text: string): Promise<void> {
  const handle = await open(file, constants.O_WRONLY | constants.O_CREAT | plainFileOnly, 0o600);
  try {
    await handle.writeFile(text);
    await handle.truncate(Buffer.byteLength(text));
  } finally {
    await handle.close();
  }
}
