// A ticket's file is named like `12-totals.md`. This file lists, builds and displays such names.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { failure, type Failure } from '../../model/failure.ts';
import { ifExists } from '../../support/files.ts';

/** Notepad adds `.txt` to a name that is typed with `.md`. */
const extension = /\.(md|markdown)(\.txt)?$/i;
/** Matches a README, hidden files, editors' lock files, and templates such as `_template.md`. */
const notATicket = /^(readme\b|[._~])/i;
/** At four bytes a character, this stays well within the 255 bytes that a name may have. */
const maxSlugLength = 48;

export interface Listing {
  /** File names by ticket number. Two files with one number are a mistake that the caller reports. */
  numbered: Map<string, [string, ...string[]]>;
  unnumbered: string[];
}

export async function listTickets(dir: string): Promise<Listing> {
  const entries = (await ifExists(readdir(dir, { withFileTypes: true }))) ?? [];
  const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
  const listing: Listing = { numbered: new Map(), unnumbered: [] };
  for (const name of names.sort()) {
    if (!extension.test(name) || notATicket.test(name)) continue;
    const digits = /^\d+/.exec(name)?.[0];
    const id = digits && withoutLeadingZeros(digits);
    if (id) listing.numbered.set(id, [...(listing.numbered.get(id) ?? []), name]);
    else listing.unnumbered.push(name);
  }
  return listing;
}

export function withoutLeadingZeros(digits: string): string {
  return digits.replace(/^0+(?=\d)/, '');
}

export function titleFromName(name: string): string {
  const stem = name.replace(extension, '');
  const words = stem
    .replace(/^\d+[\s.)_-]*/, '')
    .replace(/[\s_-]+/g, ' ')
    .trim();
  return words ? words.replace(/^./u, (first) => first.toUpperCase()) : `Ticket ${stem}`;
}

export function fileNameFor(id: string, title: string): string {
  const lowercase = title.normalize('NFC').toLowerCase();
  const words = lowercase.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
  const slug = Array.from(words.join('-')).slice(0, maxSlugLength).join('').replace(/-$/, '');
  return slug ? `${id}-${slug}.md` : `${id}.md`;
}

/** Reports a problem in a ticket file. `what` continues a sentence that starts with the file's name and line. */
export function damagedFile(file: string, what: string, fix: string, line?: number): Failure {
  return failure('damaged', `${line === undefined ? file : `${file}, line ${line},`} ${what}.`, fix);
}

/** The file as messages name it, such as `tickets/12-totals.md`. */
export function displayName(file: string): string {
  return `${path.basename(path.dirname(file))}/${path.basename(file)}`;
}

/** Returns the highest of the ids that are numbers, or 0. A dependency may instead be a package's name. */
export function highestNumber(ids: readonly string[]): bigint {
  return ids
    .filter((id) => /^\d+$/.test(id))
    .map(BigInt)
    .reduce((a, b) => (a > b ? a : b), 0n);
}
