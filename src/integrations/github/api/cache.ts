// Caches GitHub's replies with their ETags, in memory and in a file. A request with an ETag uses no rate limit
// when nothing has changed, so losing the cache costs only rate limit.
import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { Octokit } from '@octokit/rest';
import * as z from 'zod';
import { parseJson, tryParseJson } from '../../../support/json.ts';
import { compareText, digest } from '../../../support/text.ts';
import { isHttpError } from './failures.ts';

const entryShape = z.object({ tag: z.string(), json: z.string() });
const fileShape = z.array(z.tuple([z.string(), entryShape]));

/** Least recently used first. */
type Entries = Map<string, z.infer<typeof entryShape>>;

/** A `tag` is the version of a value, usually its ETag. A `shape` is a zod schema. */
export interface Cache {
  /** An entry that does not match `shape` counts as missing. */
  get<T>(key: string, shape: z.ZodType<T>): { tag: string; value: T } | undefined;
  set(key: string, tag: string, value: unknown): void;
  save(): void;
  /** Returns the newest of the wanted entries, as text that another machine can `adopt`. */
  extract(maxLength: number, isWanted: (key: string, json: string) => boolean): string;
  adopt(text: string): void;
}

const defaultBounds = { entries: 20_000, characters: 24_000_000 };
const saveDelayMs = 5000;

const cachesByFile = new Map<string, Cache>();

/** All clients in a process share one cache for each file. The file is saved only if its folder exists. */
export function cacheFor(file: string | undefined): Cache {
  if (file === undefined) return createCache(undefined);
  if (cachesByFile.size === 0) process.once('exit', saveAll);
  const cache = cachesByFile.get(file) ?? createCache(file);
  cachesByFile.set(file, cache);
  return cache;
}

function saveAll(): void {
  for (const cache of cachesByFile.values()) cache.save();
}

export function createCache(file: string | undefined, bounds = defaultBounds): Cache {
  const entries: Entries = file === undefined ? new Map<string, never>() : load(file);
  const keysUsedSinceSave = new Set<string>();
  let saveTimer: NodeJS.Timeout | undefined;

  function markUsed(key: string, entry: z.infer<typeof entryShape>) {
    putLast(entries, key, entry);
    keysUsedSinceSave.add(key);
  }

  function save() {
    if (saveTimer === undefined) return;
    clearTimeout(saveTimer);
    saveTimer = undefined;
    evictOldest(entries, bounds);
    if (file !== undefined) {
      // Another process may have saved meanwhile. If two save at once, the lost entries are fetched again.
      const merged = load(file);
      for (const [key, entry] of entries) if (keysUsedSinceSave.has(key)) putLast(merged, key, entry);
      evictOldest(merged, bounds);
      writeEntries(file, merged);
    }
    keysUsedSinceSave.clear();
  }

  return {
    get(key, shape) {
      const entry = entries.get(key);
      const parsed = entry && shape.safeParse(tryParseJson(entry.json));
      if (!entry || !parsed?.success) return undefined;
      markUsed(key, entry);
      return { tag: entry.tag, value: parsed.data };
    },
    set(key, tag, value) {
      markUsed(key, { tag, json: JSON.stringify(value) });
      saveTimer ??= setTimeout(save, saveDelayMs).unref();
    },
    save,
    extract(maxLength, isWanted) {
      const wanted = new Map([...entries].filter(([key, { json }]) => isWanted(key, json)));
      evictOldest(wanted, { entries: maxLength / 1000, characters: maxLength / 2 });
      return JSON.stringify([...wanted].sort(([a], [b]) => compareText(a, b)));
    },
    adopt(text) {
      for (const [key, entry] of parseJson(text, fileShape) ?? [])
        if (!entries.has(key)) entries.set(key, entry);
    },
  };
}

function putLast<V>(map: Map<string, V>, key: string, value: V): void {
  map.delete(key);
  map.set(key, value);
}

function evictOldest(entries: Entries, bounds: typeof defaultBounds): void {
  let characters = [...entries.values()].reduce((sum, { json }) => sum + json.length, 0);
  for (const [key, { json }] of entries) {
    if (entries.size <= bounds.entries && characters <= bounds.characters) return;
    entries.delete(key);
    characters -= json.length;
  }
}

function load(file: string): Entries {
  const text = ignoreErrors(() => readFileSync(file, 'utf8'));
  return new Map(parseJson(text, fileShape));
}

/** Writes synchronously, because it also runs while the process exits. */
function writeEntries(file: string, entries: Entries): void {
  const temporary = `${file}.${randomBytes(6).toString('hex')}.tmp`;
  ignoreErrors(() => {
    writeFileSync(temporary, JSON.stringify([...entries]), { mode: 0o600 });
    renameSync(temporary, file);
  });
  ignoreErrors(() => rmSync(temporary, { force: true }));
}

function ignoreErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export type Route = `GET /${string}`;
export type Parameters = Record<string, string | number | boolean | undefined>;

interface Reply<T> {
  data: T;
  /** The query of the next page. The link's host is dropped, so no reply can send the token elsewhere. */
  next?: Record<string, string>;
}

const nextQueryShape = z.record(z.string(), z.string()).optional();

/** A GET with an ETag. Returns undefined for a reply that does not match `shape`, and throws as Octokit does. */
export async function getConditionally<T>(
  { octokit, cache }: { octokit: Octokit; cache: Cache },
  shape: z.ZodType<T>,
  route: Route,
  parameters: Parameters,
): Promise<Reply<T> | undefined> {
  const key = `${octokit.request.endpoint(route, parameters).url} ${fingerprintOf(shape)}`;
  const cached = cache.get(key, z.object({ data: shape, next: nextQueryShape }));
  try {
    const headers = cached ? { 'if-none-match': cached.tag } : {};
    const response = await octokit.request(route, { ...parameters, headers });
    const parsed = shape.safeParse(response.data);
    if (!parsed.success) return undefined;
    const reply = { data: parsed.data, next: nextQueryOf(response.headers.link) };
    // A full last page reached by cursor is not cached: a 304 would hide the cursor of a new page after it.
    const isFull = Array.isArray(parsed.data) && parsed.data.length === parameters.per_page;
    const mayHideNewPage = isFull && !reply.next && 'after' in parameters;
    if (response.headers.etag && !mayHideNewPage) cache.set(key, response.headers.etag, reply);
    return reply;
  } catch (error) {
    if (cached && isHttpError(error) && error.status === 304) return cached.value;
    throw error;
  }
}

const fingerprints = new WeakMap<z.ZodType, string>();

/** The cache keeps only the fields that a shape reads, so each shape needs its own entry. */
function fingerprintOf(shape: z.ZodType): string {
  const fingerprint =
    fingerprints.get(shape) ??
    digest(JSON.stringify(z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any' })));
  fingerprints.set(shape, fingerprint);
  return fingerprint;
}

function nextQueryOf(link: string | undefined): Record<string, string> | undefined {
  const query = /<[^<>?]*\?([^<>]*)>;\s*rel="next"/.exec(link ?? '')?.[1];
  if (query === undefined) return undefined;
  const paging = [...new URLSearchParams(query)].filter(([name]) => /^(page|after|before)$/.test(name));
  return Object.fromEntries(paging);
}
