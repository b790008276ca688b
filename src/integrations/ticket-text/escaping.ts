// Text that a file cannot hold as it is goes in as Markdown's numeric references, which show as the
// characters they stand for. They are read back only where tflo wrote them: a person's `&#39;` stays.

const lineFlag = '<!-- tflo:escaped -->';
const unsafe = /&(?=#\d+;)|[^\P{Cc}\t]|\p{Cs}|[\u2028\u2029]/gu;

/** `also` is a global pattern for further characters to escape. */
export function escapeText(text: string, also?: RegExp): string {
  const reference = (character: string) => `&#${character.codePointAt(0) ?? 0};`;
  const escaped = text.replace(unsafe, reference);
  return also ? escaped.replace(also, reference) : escaped;
}

export function unescapeText(text: string): string {
  return text.replace(/&#(\d{1,7});/g, (whole, code: string) =>
    Number(code) <= 0x10ffff ? String.fromCodePoint(Number(code)) : whole,
  );
}

/** A title or a criterion, as the rest of a line. Nearly all are written as they are. */
export function writeInline(text: string): string {
  const isPlain = text !== '' && text === text.trim() && text === escapeText(text) && !/(#|-->)$/.test(text);
  return isPlain ? text : `${escapeText(text, /^\s|\s$/g)} ${lineFlag}`;
}

export function readInline(source: string): string {
  const text = source.trim();
  return text.endsWith(lineFlag) ? unescapeText(text.slice(0, -lineFlag.length).trim()) : text;
}
