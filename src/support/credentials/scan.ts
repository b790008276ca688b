// The scan for secrets that every commit, and all text that leaves the machine, goes through.
import { zeroWidthSpace } from '../markdown.ts';
import { isPublished, findKnownSecrets, redact, redactedMark } from '../secrets.ts';
import { findAssignedSecrets } from './assigned.ts';
import { googleKey, findByFormat, type Credential } from './formats.ts';

export type { Credential };

/** Google gives keys for browsers the same format as secret ones, so only the project can say which is which. */
const browserKeys = new Set<string>();

export function registerBrowserKey(value: string): void {
  browserKeys.add(value);
}

/** `isSample` is for tests and documents, where a password that tflo does not know is taken as made up. */
export function findCredentials(text: string, { isSample = false } = {}): Credential[] {
  const found = [
    ...findByFormat(text).filter(({ kind, pieces }) => kind !== googleKey || !browserKeys.has(pieces.join())),
    ...findKnownSecrets(text, { isStrict: true }).map(({ value, ...match }) => ({
      ...match,
      pieces: [value],
    })),
  ];
  const foundValues = new Set(found.flatMap(({ pieces }) => pieces));
  const assigned = (isSample ? [] : findAssignedSecrets(text)).filter(
    ({ pieces: [value = ''] }) => !foundValues.has(value) && !browserKeys.has(value),
  );
  return [...found, ...assigned].sort((a, b) => a.index - b.index);
}

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '@': '%40' };

/** Undoes escaping, since a token that was escaped for Markdown or Slack is still a token. */
function withoutEscapes(text: string): string {
  return Object.entries(entities).reduce(
    (result, [character, entity]) => result.replaceAll(entity, character),
    text.replaceAll(zeroWidthSpace, '').replace(/\\([^A-Za-z\d\s])/g, '$1'),
  );
}

function withAnyEscapes(piece: string): RegExp {
  const pattern = piece.replace(/[^A-Za-z\d]/g, (character) => {
    const plain = `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return String.raw`(?:${entities[character] ?? plain}|\\?${plain})${zeroWidthSpace}?`;
  });
  return new RegExp(pattern, 'g');
}

/** Replaces every credential with `[redacted]`. Call it before a text is cut short or changes its case. */
export function withoutCredentials(original: string): string {
  const text = redact(original);
  const pieces = [...new Set([text, withoutEscapes(text)])]
    .flatMap((variant) => findCredentials(variant))
    .flatMap((credential) => credential.pieces)
    .filter((piece) => !isPublished(piece));
  return [...new Set(pieces)]
    .sort((a, b) => b.length - a.length)
    .reduce((result, piece) => result.replace(withAnyEscapes(piece), redactedMark), text);
}

/** Serialises a value as JSON, with `withoutCredentials` applied to each string in it. */
export function jsonWithoutCredentials(value: unknown): string {
  return JSON.stringify(value, (_key, each: unknown) =>
    typeof each === 'string' ? withoutCredentials(each) : each,
  );
}
