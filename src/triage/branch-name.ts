import { conventionalTypes, type TicketType } from '../model/ticket.ts';
import { withoutCredentials } from '../support/credentials/scan.ts';

const maxLength = 60;
const minTitleLength = 20;

/**
 * Fills in the `titles.branch` pattern, in characters that every file system and forge accepts. If the name is in
 * use, in any letter case or as a folder of branches, it gets a number, so that no old branch is reused.
 */
export function branchName(
  pattern: string,
  { id, title, type }: { id: string; title: string; type: TicketType },
  existing: readonly string[],
): string {
  const taken = existing.map((name) => `${name.toLowerCase()}/`);
  const words = withoutCredentials(title)
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, '')
    .match(/[a-z0-9]+/g) ?? ['ticket'];
  const values: Record<string, string> = { id, type, conventional: conventionalTypes[type] };
  const fill = (slug: string) =>
    pattern.replace(/\{(\w+)\}/g, (_whole, name: string) => values[name] ?? slug);
  for (let number = 1; ; number++) {
    const suffix = number === 1 ? '' : `-${number}`;
    const room = Math.max(maxLength - suffix.length - fill('').length, minTitleLength);
    const wanted = fill(shorten(words, room)) + suffix;
    // Git cannot have both the branch `fix` and the branch `fix/1`.
    const name = taken.some((each) => wanted.toLowerCase().startsWith(each))
      ? wanted.replaceAll('/', '-')
      : wanted;
    if (!taken.some((each) => each.startsWith(`${name.toLowerCase()}/`))) return name;
  }
}

/** Cuts between words, unless the first word alone is too long. */
function shorten(words: readonly string[], length: number): string {
  const whole = words.join('-');
  if (whole.length <= length) return whole;
  const cut = whole.lastIndexOf('-', length);
  return whole.slice(0, cut > 0 ? cut : length);
}
