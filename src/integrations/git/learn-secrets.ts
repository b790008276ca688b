// Teaches the registry of secrets the values in the `copy` files, the checkout's dotenv files and the
// environment, and keeps fingerprints of them for later commands.
import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { failed } from '../../model/failure.ts';
import { secretsInFile, secretsInSettings, type FoundSecrets } from '../../support/credentials/files.ts';
import { fingerprintOf } from '../../support/credentials/fingerprints.ts';
import { registerBrowserKey } from '../../support/credentials/scan.ts';
import { listFolder, readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { isOwnToken, registerFingerprint, registerValue, setPublished } from '../../support/secrets.ts';
import { decodeText } from '../../support/text-file.ts';
import { oneLine } from '../../support/text.ts';
import { findTexts } from './contents.ts';
import type { Context } from './context.ts';
import { readExtras } from './pool/extras.ts';
import { readMembers } from './pool/leases.ts';
import { siteOf } from './pool/site.ts';
import { dependencyFolder } from './pool/untracked.ts';

const recordsSchema = z.array(
  z.object({
    start: z.string().length(2),
    end: z.string(),
    length: z.number(),
    digest: z.string(),
    kind: z.string(),
    /** A commit of the base that holds the value, which is then no secret. */
    publishedIn: z.string().optional(),
  }),
);
type SecretRecord = z.infer<typeof recordsSchema>[number];

const dotenvFile = /^\.env(?:rc|\.(?!.*(?:example|sample|template|dist)$).+)?$/;
const keyStore = /\.(?:p12|pfx|jks|keystore|der|key|gpg|kdbx|keytab)$/i;
const maxFileBytes = 2 ** 20;
/** How many values are remembered after they have left every file and variable. */
const maxRetired = 300;

const parsedFiles = new Map<string, { stamp: string; found: FoundSecrets }>();

/** `copied` is what `copy` matches in the checkout. Call this before a worktree's copies are overwritten. */
export async function learnSecrets(context: Context, copied: readonly string[]): Promise<void> {
  const current = await currentSecrets(context, copied);
  for (const [value, kind] of current) registerValue(value, kind);

  const file = path.join(context.store, 'secrets', 'fingerprints.json');
  const stored = await readIfExists(file);
  const earlier = new Map((parseJson(stored, recordsSchema) ?? []).map((each) => [each.digest, each]));
  const records = new Map<string, SecretRecord>();
  const unchecked: string[] = [];
  for (const [value, kind] of current) {
    const print = fingerprintOf(value);
    const record = earlier.get(print.digest);
    records.set(value, record ?? { ...print, kind });
    // A value that was published is checked again, since it may have been purged from the base.
    if (!record || record.publishedIn !== undefined) unchecked.push(value);
    earlier.delete(print.digest);
  }
  await checkBase(context, records, unchecked);
  // The name of the project or of its user is in paths that tflo must be able to read back.
  const places = [context.root, context.store, context.remote?.url].join('\n');
  for (const [value, { publishedIn }] of records)
    setPublished(value, publishedIn !== undefined || places.includes(value));
  const retired = [...earlier.values()].filter(({ publishedIn }) => !publishedIn).slice(0, maxRetired);
  for (const record of retired) registerFingerprint(record, record.kind);

  const kept = [...records].filter(([value]) => !places.includes(value)).map(([, record]) => record);
  const text = JSON.stringify([...kept, ...retired]);
  if (text === (stored ?? '[]')) return;
  await mkdir(context.store, { recursive: true });
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await writeAtomically(file, text);
}

/** Each secret, with words that name it. */
async function currentSecrets(context: Context, copied: readonly string[]): Promise<Map<string, string>> {
  const current = new Map<string, string>();
  const add = ({ secrets, publicValues }: FoundSecrets, where: string) => {
    publicValues.forEach(registerBrowserKey);
    for (const [value, name] of secrets)
      if (!current.has(value) && !isOwnToken(value))
        current.set(value, oneLine(`the value of ${name}${where}`, 200));
  };
  const folders: { root: string; files: readonly string[] }[] = [
    { root: context.root, files: [...copied, ...(await dotenvFiles(context))] },
  ];
  for (const member of await readMembers(context)) {
    const site = siteOf(context, member);
    folders.push({ root: site.root, files: (await readExtras(site)).copied });
  }
  for (const { root, files } of folders) {
    for (const file of files.filter((each) => !each.split('/').some((part) => dependencyFolder.test(part)))) {
      const found = await readSecrets(path.join(root, file));
      if (found) add(found, ` in ${file}`);
    }
  }
  add(secretsInSettings(Object.entries(context.options.env).map(([name, value = '']) => [name, value])), '');
  return current;
}

/** An agent can read these in the checkout even if `copy` does not name them. */
async function dotenvFiles({ root, options }: Context): Promise<string[]> {
  const files: string[] = [];
  for (const folder of new Set([root, options.folder]))
    for (const name of await listFolder(folder))
      if (dotenvFile.test(name)) files.push(path.relative(root, path.join(folder, name)));
  return files;
}

/** A file that cannot be read cannot be copied either, and that is reported where it is copied. */
async function readSecrets(file: string): Promise<FoundSecrets | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size > maxFileBytes) return undefined;
  const stamp = `${stats.size} ${stats.ctimeMs}`;
  const parsed = parsedFiles.get(file);
  if (parsed?.stamp === stamp) return parsed.found;
  const bytes = await readFile(file).catch(() => undefined);
  if (!bytes) return undefined;
  const { text } = decodeText(bytes);
  const found = await secretsInFile(file, text.includes('\0') ? '' : text);
  if (keyStore.test(file) && !isUtf8(bytes))
    for (const sample of samplesOf(bytes)) found.secrets.set(sample, 'a key');
  parsedFiles.set(file, { stamp, found });
  return found;
}

/** A binary key is known by a piece from its middle, as the scan reads it in a copy of the file and in base64. */
function samplesOf(bytes: Buffer): string[] {
  const length = 64;
  return [bytes.toString(), bytes.toString('base64')]
    .map((text) => text.slice(Math.max((text.length - length) >> 1, 0)).slice(0, length))
    .filter((sample) => new Set(sample).size >= 10);
}

/** Sets `publishedIn` for these values. Whatever cannot be checked stays secret. */
async function checkBase(context: Context, records: Map<string, SecretRecord>, values: readonly string[]) {
  if (values.length === 0) return;
  const base = await lastSeenBase(context);
  const stale = values.filter((value) => records.get(value)?.publishedIn !== base);
  const held = base === undefined ? [] : await findTexts(context.git, base, stale);
  for (const value of stale) {
    const record = records.get(value);
    if (record) record.publishedIn = !failed(held) && held.includes(value) ? base : undefined;
  }
}

/** Asks no remote, and never takes the checked-out branch, which may be the very one that leaks. */
async function lastSeenBase({ git, remote, options }: Context): Promise<string | undefined> {
  const prefix = remote ? `refs/remotes/${remote.name}/` : 'refs/heads/';
  const refs = (options.base ? [options.base] : ['HEAD', 'main', 'master']).map((name) => prefix + name);
  const listed = await git.find(['for-each-ref', '--count=1', '--format=%(objectname)', ...refs]);
  return listed || undefined;
}
