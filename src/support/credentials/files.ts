// Finds the secret values in a file that the `copy` setting brings into worktrees, such as `.env`.
import path from 'node:path';
import { groupBy } from '../collections.ts';
import { findByFormat } from './formats.ts';
import {
  looksRandom,
  isKeyShapedLikeId,
  isPublicName,
  isUnnamedSecret,
  privateKeyLines,
  secretKindOf,
  secretsInValue,
} from './values.ts';

type Setting = [name: string, value: string];

export interface FoundSecrets {
  /** Each secret, with the name of the setting that holds it. */
  secrets: Map<string, string>;
  /** The values of settings such as `NEXT_PUBLIC_MAPS_KEY`. */
  publicValues: string[];
}

/** More random values than this in one list, column or map, under names that give no hint, are data. */
const maxUnnamedSecrets = 200;

const tableFile = /\.[ct]sv$/i;
const sourceFile = /\.(?:[cm]?[jt]s|py|rb|php|exs?|go|java|kts?|cs|swift|dart|gradle|lua)$/;
const quoted = String.raw`"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\])*"|'[^']*'|\x60[^\x60]*\x60`;
/**
 * A line of dotenv, shell, TOML, INI, .npmrc or Java properties, also one that is commented out. The value is
 * only looked ahead at, so that a quote which is never closed does not hide the lines below it.
 */
const settingLine = new RegExp(
  String.raw`^[ \t]*(?:(?:[#;]+[ \t]*)?(?:(?:export|set|declare -x)[ \t]+)?([^\s=]{1,200})[ \t]*=|([\w.-]{1,200})[ \t]*:)[ \t]*(?=(${quoted})|(.*))`,
  'gm',
);
/** Each of these gives a name and then a quoted or bare value, anywhere in a line. */
const otherSettings = [
  /([\w.-]{2,80})["']?\]?[ \t]{0,40}(?:=>|[=:])[ \t]{0,40}("(?:\\.|[^"\\\n])*"|'[^'\n]*')/g,
  /define\(\s*["'](\w+)["']\s*,\s*("[^"\n]*"|'[^'\n]*')/g,
  /<([\w.-]+)>([^<\n]+)<\//g,
  /\b(?:key|name)="([^"\n]+)"(?:\s+value=|>)("[^"\n]*"|[^<\n]+)/g,
];
/** Files of passwords that have no `=`. */
const passwordFiles: [file: RegExp, password: RegExp][] = [
  [/netrc$/, /\bpassword\s+(\S+)/g],
  [/pgpass/, /^(?:[^:\n]*:){4}(.+)/gm],
];

/** Programs disagree on escapes and on where a comment begins, so every interpretation counts. */
function possibleValues(written: string): string[] {
  const [, quote, inside = ''] = /^("""|'''|["'`])([^]*)\1$/.exec(written) ?? [];
  if (quote === undefined) {
    const untilComment = [written.replace(/(?:^|\s)[#;].*/, ''), written.replace(/#.*|\s;.*/, '')];
    // To a shell, `PASSWORD=#k9Zq` has no comment.
    return /^[#;]\S*\d\S*\s*$/.test(written) ? [written] : untilComment;
  }
  return [inside, inside.replace(/\\([^A-Za-z\d]|n)/g, (_all, next: string) => (next === 'n' ? '\n' : next))];
}

function settingsInLines(file: string, text: string): Setting[] {
  const lines = sourceFile.test(file) ? [] : [...text.matchAll(settingLine)];
  const written = [
    ...lines.map((found) => [found[1] ?? found[2], found[3] ?? found[4]]),
    ...otherSettings.flatMap((pattern) => [...text.matchAll(pattern)].map((found) => found.slice(1))),
    ...passwordFiles
      .filter(([name]) => name.test(file))
      .flatMap(([, pattern]) => [...text.matchAll(pattern)].map(([, value]) => ['password', value])),
  ];
  return written.flatMap(([name = '', value = '']) =>
    [...new Set(possibleValues(value))].map((candidate): Setting => [name, candidate.trim()]),
  );
}

/** A value's name includes its parent's, so that the entries of `secrets:` count. */
function settingsInTree(value: unknown, names: readonly string[]): Setting[] {
  if (typeof value === 'string' || typeof value === 'number')
    return [[names.slice(-2).join('.'), `${value}`]];
  if (typeof value !== 'object' || value === null || names.length > 20) return [];
  // An element takes its list's name. The empty name only counts the depth, as YAML aliases can form a cycle.
  if (Array.isArray(value)) return value.flatMap((item) => settingsInTree(item, ['', ...names]));
  const entries: [string, unknown][] = Object.entries(value);
  // Kubernetes and Postman write a variable as `{ name, value }` and `{ key, value }`.
  const label = entries.find(([key]) => key === 'name' || key === 'key')?.[1];
  return entries.flatMap(([key, item]) =>
    settingsInTree(item, [...names, key === 'value' && typeof label === 'string' ? label : key]),
  );
}

async function settingsIn(file: string, text: string): Promise<Setting[]> {
  if (tableFile.test(file)) return [...cellsOf(text), ...settingsInLines(file, text)];
  try {
    if (/\.jsonc?$/.test(file)) return settingsInTree(JSON.parse(text), []);
    if (/\.ya?ml$/.test(file)) {
      // yaml is CommonJS, so in the build a dynamic import of it has only a default export.
      const { parseAllDocuments } = (await import('yaml')).default;
      const documents = parseAllDocuments(text, { schema: 'failsafe', logLevel: 'silent' });
      if (documents.every(({ errors }) => errors.length === 0))
        return documents.flatMap((document) => settingsInTree(document.toJS(), []));
    }
  } catch {
    // A file with comments, template tags or a mistake still has its secrets, and is read line by line.
  }
  return settingsInLines(file, text);
}

/** The parent's name. Settings without a parent form one group, unless they are variables. */
const groupOf = (name: string) => name.slice(0, name.indexOf('.') + 1);

export function secretsInSettings(settings: readonly Setting[]): FoundSecrets {
  const publicValues = settings.filter(([name]) => isPublicName(name)).map(([, value]) => value);
  // A password that is also the name of the user or the database is too common to count as a secret.
  const accountNames = new Set(
    settings
      .filter(([name]) => /(?:user|name|database|db)$/i.test(name) && !/pass/i.test(name))
      .map(([, value]) => value),
  );
  const secrets = new Map<string, string>();
  const unnamed = new Set(settings.filter(([name, value]) => isUnnamedSecret(name, value)));
  const groups = groupBy([...unnamed], ([name]) => (/^[A-Z][A-Z\d_]*$/.test(name) ? name : groupOf(name)));
  const data = new Set([...groups.values()].filter(({ length }) => length > maxUnnamedSecrets).flat());
  for (const setting of settings) {
    const [name, value] = setting;
    const isOrdinary = data.has(setting) || (unnamed.has(setting) && publicValues.includes(value));
    const byFormat = value.length < 20 || isPublicName(name) ? [] : findByFormat(value);
    for (const secret of [
      ...(isOrdinary ? [] : secretsInValue(name, value)),
      ...byFormat.flatMap(({ pieces }) => pieces),
    ])
      if (!secrets.has(secret) && (!accountNames.has(secret) || looksRandom(secret)))
        secrets.set(secret, name);
  }
  return { secrets, publicValues };
}

export async function secretsInFile(file: string, content: string): Promise<FoundSecrets> {
  const name = path.basename(file);
  const text = content.replace(/\r\n?/g, '\n').trim();
  const settings = await settingsIn(name.toLowerCase(), text);
  // A file such as master.key or .git-credentials holds a value and nothing else.
  const stem = name.replace(/\.txt$/, '');
  const mayNameKey = !/(?:^|[\W_])(?:id|hash|sha\d*|sum|version|revision|pub)$/i.test(stem);
  if (/^[^\s={["]+=*$/.test(text))
    settings.push([mayNameKey && looksRandom(text) ? `${stem} key` : stem, text]);
  for (const [address] of text.matchAll(/^\w+:\/\/\S+$/gm)) settings.push([stem, address]);
  const found = secretsInSettings(settings);
  for (const [name, value] of settings)
    if (isKeyShapedLikeId(name, value) && !found.publicValues.includes(value)) found.secrets.set(value, name);
  for (const secret of keysIn(text))
    if (!found.secrets.has(secret) && !found.publicValues.includes(secret))
      found.secrets.set(secret, 'a key');
  return found;
}

function keysIn(text: string): string[] {
  return [...privateKeyLines(text), ...findByFormat(text).flatMap(({ pieces }) => pieces)];
}

/** A longer table is a data set, in which a column such as `token` may mean something else. */
const maxRows = 500;

export function isLongTable(file: string, text: string): boolean {
  return tableFile.test(file) && text.trim().split('\n').length > maxRows + 1;
}

const hintInName = /pass|pwd|psw|secret|token|key|auth|cred|dsn|hook/i;

/**
 * Finds the secrets in part of a dump, a database or a long table. Most of that is ordinary text, so a value counts
 * only if both its name and its shape say so. `headings` is a table's first line.
 */
export function secretsInData(file: string, headings: string, text: string): Map<string, string> {
  const lines = text.split('\n').filter((line) => line.includes('@') || hintInName.test(line));
  const settings = [
    ...(headings ? cellsOf(headings + text) : []),
    ...settingsInLines(file, lines.join('\n')),
  ].filter(([name, value]) => hintInName.test(name) || /:\/\/\S*@/.test(value));
  const found = [...secretsInSettings(settings).secrets].filter(
    ([value, name]) =>
      looksRandom(value) || (secretKindOf(name) !== 'key' && /^(?=.*\d)(?=.*[a-z])\S{8,}$/i.test(value)),
  );
  return new Map([...keysIn(text).map((key): Setting => [key, 'a key']), ...found]);
}

/** Returns each cell of a CSV or TSV file, such as AWS's file for a new access key, with its column's heading. */
function cellsOf(text: string): Setting[] {
  const lines = text.split('\n');
  const separator = /[,;\t]/.exec(lines[0] ?? '')?.[0];
  if (separator === undefined) return [];
  const cell = new RegExp(` *(?:"((?:[^"]|"")*)" *|([^${separator}]*))${separator}`, 'g');
  const [headings = [], ...rows] = lines.map((line) =>
    Array.from((line + separator).matchAll(cell), ([, quoted, bare = '']) =>
      (quoted?.replaceAll('""', '"') ?? bare).trim(),
    ),
  );
  return rows.flatMap((row) => row.map((value, column): Setting => [headings[column] ?? '', value]));
}
