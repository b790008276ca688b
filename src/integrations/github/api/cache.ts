// Caches GitHub's replies with their ETags, in memory and in a file. Losing the cache only costs rate limit.
import { randomBytes } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { tryParseJson, parseJson } from '../../../support/json.ts';
import { compareText } from '../../../support/text.ts';

const entryShape = z.object({ tag: z.string(), json: z.string() });
const fileShape = z.array(z.tuple([z.string(), entryShape]));

/** Least recently used first. */
type Entries = Map<string, z.infer<typeof entryShape>>;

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

const byFile = new Map<string, Cache>();

/** All clients in a process share one cache for each file. The file is saved only if its folder exists. */
export function cacheFor(file: string | undefined): Cache {
  if (file === undefined) return createCache(undefined);
  if (byFile.size === 0) process.once('exit', saveAll);
  const cache = byFile.get(file) ?? createCache(file);
  byFile.set(file, cache);
  return cache;
}

function saveAll(): void {
  for (const cache of byFile.values()) cache.save();
}

export function createCache(file: string | undefined, bounds = defaultBounds): Cache {
  const entries: Entries = file === undefined ? new Map<string, never>() : load(file);
  const used = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function use(key: string, entry: z.infer<typeof entryShape>) {
    putLast(entries, key, entry);
    used.add(key);
  }

  function save() {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    trim(entries, bounds);
    if (file !== undefined) {
      // Another process may have saved in the meantime. If two save at once, the lost entries are simply fetched
      // again.
      const merged = load(file);
      for (const [key, entry] of entries) if (used.has(key)) putLast(merged, key, entry);
      trim(merged, bounds);
      store(file, merged);
    }
    used.clear();
  }

  return {
    get(key, shape) {
      const entry = entries.get(key);
      const read = entry && shape.safeParse(tryParseJson(entry.json));
      if (!entry || !read?.success) return undefined;
      use(key, entry);
      return { tag: entry.tag, value: read.data };
    },
    set(key, tag, value) {
      use(key, { tag, json: JSON.stringify(value) });
      timer ??= setTimeout(save, saveDelayMs).unref();
    },
    save,
    extract(maxLength, isWanted) {
      const wanted = new Map([...entries].filter(([key, { json }]) => isWanted(key, json)));
      trim(wanted, { entries: maxLength / 1000, characters: maxLength / 2 });
      return JSON.stringify([...wanted].sort(([a], [b]) => compareText(a, b)));
    },
    adopt(text) {
      for (const [key, entry] of parse(text)) if (!entries.has(key)) entries.set(key, entry);
    },
  };
}

function putLast<V>(map: Map<string, V>, key: string, value: V): void {
  map.delete(key);
  map.set(key, value);
}

function trim(entries: Entries, bounds: typeof defaultBounds): void {
  let characters = [...entries.values()].reduce((sum, { json }) => sum + json.length, 0);
  for (const [key, { json }] of entries) {
    if (entries.size <= bounds.entries && characters <= bounds.characters) return;
    entries.delete(key);
    characters -= json.length;
  }
}

function parse(text: string): Entries {
  return new Map(parseJson(text, fileShape));
}

function load(file: string): Entries {
  return parse(attempt(() => readFileSync(file, 'utf8')) ?? '');
}

/** Writes synchronously, because it also runs while the process exits. */
function store(file: string, entries: Entries): void {
  const temporary = `${file}.${randomBytes(6).toString('hex')}.tmp`;
  attempt(() => {
    try {
      writeFileSync(temporary, JSON.stringify([...entries]), { mode: 0o600 });
      renameSync(temporary, file);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
