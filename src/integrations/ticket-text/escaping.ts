// Escapes the characters that a ticket file cannot hold, as numeric references such as `&#8232;`. They are
// unescaped only in text that tflo wrote, so a `&#39;` that a person typed stays as it is.

const escapedSuffix = '<!-- tflo:escaped -->';
const unsafe = /&(?=#\d+;)|[^\P{Cc}\t]|\p{Cs}|[\u2028\u2029]/gu;

/** `alsoEscape` is a global pattern for further characters to escape. */
export function escapeText(text: string, alsoEscape?: RegExp): string {
  const reference = (character: string) => `&#${character.codePointAt(0) ?? 0};`;
  const escaped = text.replace(unsafe, reference);
  return alsoEscape ? escaped.replace(alsoEscape, reference) : escaped;
}

export function unescapeText(text: string): string {
  return text.replace(/&#(\d{1,7});/g, (whole, code: string) =>
    Number(code) <= 0x10ffff ? String.fromCodePoint(Number(code)) : whole,
  );
}

/** Escapes a title or a criterion so that it fits on one line. Most need no change. */
export function escapeInline(text: string): string {
  const isPlain = text !== '' && text === text.trim() && text === escapeText(text) && !/(#|-->)$/.test(text);
  return isPlain ? text : `${escapeText(text, /^\s|\s$/g)} ${escapedSuffix}`;
}

export function unescapeInline(source: string): string {
  const text = source.trim();
  return text.endsWith(escapedSuffix) ? unescapeText(text.slice(0, -escapedSuffix.length).trim()) : text;
}
