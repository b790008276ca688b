// Registers the values in `copy` files, the checkout's dotenv files and the environment as secrets, so that they
// are redacted and never pushed. Their fingerprints are saved, so that later commands know them too.
import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import { secretsInDataFile } from '../../support/credentials/data-files.ts';
import {
  isLongTable,
  secretsInFile,
  secretsInSettings,
  type FoundSecrets,
} from '../../support/credentials/files.ts';
import { fingerprintOf } from '../../support/credentials/fingerprints.ts';
import { registerBrowserKey } from '../../support/credentials/scan.ts';
import { diskFailure, listFolder, readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { staysInside } from '../../support/paths.ts';
import { isOwnToken, registerFingerprint, registerOtherSecret, setPublished } from '../../support/secrets.ts';
import { decodeText } from '../../support/text-file.ts';
import { oneLine } from '../../support/text.ts';
import { findTexts } from './contents.ts';
import type { GitContext } from './context.ts';
import { findCopyFiles } from './pool/copy.ts';
import { dependencyFolder, listUntracked, readExtras } from './pool/extras.ts';
import { readPoolRecords } from './pool/leases.ts';

const recordsSchema = z.array(
  z.object({
    start: z.string().length(2),
    end: z.string(),
    length: z.number(),
    digest: z.string(),
    kind: z.string(),
    /** A commit of the base that contains the value, which is therefore not a secret. */
    publishedIn: z.string().optional(),
    /** The value is from a file that only a thorough search reads. */
    isFromThoroughSearch: z.boolean().optional(),
  }),
);
type SecretRecord = z.infer<typeof recordsSchema>[number];

const dotenvFile = /^\.env(?:rc|\.(?!.*(?:example|sample|template|dist)$).+)?$/;
const keyFileName = /\.(?:p12|pfx|jks|keystore|der|key|gpg|kdbx|keytab)$/i;
/** A larger file is read as data, and only by a thorough search. */
const maxFileBytes = 2 ** 20;
/** How many values are remembered after they have left every file and variable. */
const maxFormer = 300;

const parsedFiles = new Map<string, { sizeAndTime: string; found: FoundSecrets }>();

/**
 * `copied` is what `copy` matches in the checkout. Call this before a worktree's copies are overwritten.
 * A thorough search also reads large files, and the dotenv files in every folder. It is too slow for every command,
 * so the others know those values by their fingerprints.
 */
export async function learnSecrets(
  context: GitContext,
  copied: readonly string[],
  { isThorough = false } = {},
): Promise<void> {
  const quick = await currentSecrets(context, copied);
  const current = isThorough ? new Map([...(await furtherSecrets(context, copied)), ...quick]) : quick;
  for (const [value, kind] of current) registerOtherSecret(value, kind);

  const file = path.join(context.dataDir, 'secrets', 'fingerprints.json');
  const stored = await readIfExists(file);
  const earlier = new Map((parseJson(stored, recordsSchema) ?? []).map((each) => [each.digest, each]));
  const records = new Map<string, SecretRecord>();
  const unchecked: string[] = [];
  for (const [value, kind] of current) {
    const fingerprint = fingerprintOf(value);
    const record = earlier.get(fingerprint.digest);
    const isFromThoroughSearch = !quick.has(value) || undefined;
    records.set(value, { ...(record ?? { ...fingerprint, kind }), isFromThoroughSearch });
    // A value that was published is checked again, since it may have been purged from the base.
    if (!record || record.publishedIn !== undefined) unchecked.push(value);
    earlier.delete(fingerprint.digest);
  }
  await markPublished(context, records, unchecked);
  // A value that occurs in these paths, such as the project's name, is not redacted: tflo must read the paths back.
  const ownPaths = [context.root, context.dataDir, context.remote?.url].join('\n');
  for (const [value, { publishedIn }] of records)
    setPublished(value, publishedIn !== undefined || ownPaths.includes(value));
  const unseen = [...earlier.values()].filter(({ publishedIn }) => !publishedIn);
  const mayBeCurrent = (record: SecretRecord) => !isThorough && record.isFromThoroughSearch === true;
  const gone = unseen.filter((record) => !mayBeCurrent(record)).slice(0, maxFormer);
  const former = [
    ...unseen.filter(mayBeCurrent),
    ...gone.map((record) => ({ ...record, isFromThoroughSearch: undefined })),
  ];
  for (const record of former) registerFingerprint(record, record.kind);

  const kept = [...records].filter(([value]) => !ownPaths.includes(value)).map(([, record]) => record);
  const text = JSON.stringify([...kept, ...former]);
  if (text === (stored ?? '[]')) return;
  await mkdir(context.dataDir, { recursive: true });
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await writeAtomically(file, text);
}

export async function learnAllSecrets(context: GitContext): Promise<Result> {
  const copied = await findCopyFiles(context);
  if (failed(copied)) return copied;
  await learnSecrets(context, copied, { isThorough: true });
  return undefined;
}

/** Maps each secret to a description of where it is from. */
async function currentSecrets(context: GitContext, copied: readonly string[]): Promise<Map<string, string>> {
  const current = new Map<string, string>();
  const folders: { root: string; files: readonly string[] }[] = [
    { root: context.root, files: [...copied, ...(await dotenvFiles(context))] },
  ];
  for (const worktree of await readPoolRecords(context))
    folders.push({ root: worktree.root, files: (await readExtras(worktree)).copied });
  for (const { root, files } of folders) {
    for (const file of files.filter(isProjectFile)) {
      // A step may have replaced its copy with a link.
      if (root !== context.root && !(await staysInside(root, path.join(root, file)).catch(() => false)))
        continue;
      add(current, await readSecrets(path.join(root, file), 'small'), ` in ${file}`);
    }
  }
  const variables = Object.entries(context.options.env);
  add(current, secretsInSettings(variables.map(([name, value = '']) => [name, value])), '');
  return current;
}

async function furtherSecrets(context: GitContext, copied: readonly string[]): Promise<Map<string, string>> {
  const further = new Map<string, string>();
  for (const file of copied.filter(isProjectFile))
    add(further, await readSecrets(path.join(context.root, file), 'large'), ` in ${file}`);
  // A folder with no tracked file is one entry, so that `node_modules` and the like are not searched.
  const untracked = await listUntracked(context.git);
  for (const file of failed(untracked) ? [] : untracked)
    if (dotenvFile.test(path.basename(file)))
      add(further, await readSecrets(path.join(context.root, file), 'small'), ` in ${file}`);
  return further;
}

function add(known: Map<string, string>, found: FoundSecrets | undefined, where: string): void {
  found?.publicValues.forEach(registerBrowserKey);
  for (const [value, name] of found?.secrets ?? [])
    if (!known.has(value) && !isOwnToken(value))
      known.set(value, oneLine(`the value of ${name}${where}`, 200));
}

function isProjectFile(file: string): boolean {
  return !file.split('/').some((part) => dependencyFolder.test(part));
}

/** An agent can read these in the checkout even if `copy` does not name them. */
async function dotenvFiles({ root, options }: GitContext): Promise<string[]> {
  const files: string[] = [];
  for (const folder of new Set([root, options.folder]))
    for (const name of await listFolder(folder))
      if (dotenvFile.test(name)) files.push(path.relative(root, path.join(folder, name)));
  return files;
}

/** An unreadable file is skipped here, since copying it reports the error. */
async function readSecrets(file: string, size: 'small' | 'large'): Promise<FoundSecrets | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || size !== (stats.size > maxFileBytes ? 'large' : 'small')) return undefined;
  const sizeAndTime = `${stats.size} ${stats.ctimeMs}`;
  const parsed = parsedFiles.get(file);
  if (parsed?.sizeAndTime === sizeAndTime) return parsed.found;
  const found = await (size === 'large' ? secretsInDataFile : secretsInSmallFile)(file).catch(diskFailure);
  if (failed(found)) return undefined;
  parsedFiles.set(file, { sizeAndTime, found });
  return found;
}

async function secretsInSmallFile(file: string): Promise<FoundSecrets> {
  const bytes = await readFile(file);
  const { text } = decodeText(bytes);
  const isData = text.includes('\0') || isLongTable(file, text);
  const found = await (isData ? secretsInDataFile(file) : secretsInFile(file, text));
  if (keyFileName.test(file) && !isUtf8(bytes))
    for (const sample of samplesOf(bytes)) found.secrets.set(sample, 'a key');
  return found;
}

/** A binary key is recognised by a piece from its middle, both as text and in base64. */
function samplesOf(bytes: Buffer): string[] {
  const length = 64;
  return [bytes.toString(), bytes.toString('base64')]
    .map((text) => text.slice(Math.max((text.length - length) >> 1, 0)).slice(0, length))
    .filter((sample) => new Set(sample).size >= 10);
}

/** Sets `publishedIn` for the values that the base contains. A value that cannot be checked stays secret. */
async function markPublished(
  context: GitContext,
  records: Map<string, SecretRecord>,
  values: readonly string[],
) {
  if (values.length === 0) return;
  const base = await lastSeenBase(context);
  const toSearch = values.filter((value) => records.get(value)?.publishedIn !== base);
  const found = base === undefined ? [] : await findTexts(context.git, base, toSearch);
  for (const value of toSearch) {
    const record = records.get(value);
    if (record) record.publishedIn = !failed(found) && found.includes(value) ? base : undefined;
  }
}

/** This does not contact the remote. It never uses the checked-out branch, which may be the one that leaks. */
async function lastSeenBase({ git, remote, options }: GitContext): Promise<string | undefined> {
  const prefix = remote ? `refs/remotes/${remote.name}/` : 'refs/heads/';
  const refs = (options.base ? [options.base] : ['HEAD', 'main', 'master']).map((name) => prefix + name);
  const listed = await git.find(['for-each-ref', '--count=1', '--format=%(objectname)', ...refs]);
  return listed || undefined;
}
