import { withoutCredentials } from '../support/credentials/scan.ts';

const maxLength = 60;

/**
 * Returns `ID-short-title`, in characters that every file system and forge accepts. If the name is in use, in
 * any letter case or as a folder of branches, it gets a number, so that no old branch is reused.
 */
export function branchName(id: string, title: string, existing: readonly string[]): string {
  const taken = new Set(existing.map((name) => name.toLowerCase().split('/')[0]));
  const words = withoutCredentials(title)
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, '')
    .match(/[a-z0-9]+/g) ?? ['ticket'];
  for (let number = 1; ; number++) {
    const suffix = number === 1 ? '' : `-${number}`;
    const name = shorten([id, ...words], maxLength - suffix.length) + suffix;
    if (!taken.has(name.toLowerCase())) return name;
  }
}

/** Cuts between words, unless the first word alone is too long. */
function shorten(words: readonly string[], length: number): string {
  const whole = words.join('-');
  if (whole.length <= length) return whole;
  const cut = whole.lastIndexOf('-', length);
  return whole.slice(0, cut > whole.indexOf('-') ? cut : length);
}
