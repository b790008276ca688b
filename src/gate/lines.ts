// Helpers for lines and offsets in a file's text.

export interface Span {
  start: number;
  end: number;
}

export const spanOfMatch = ({ index, 0: text }: RegExpExecArray): Span => ({
  start: index,
  end: index + text.length,
});

/** Turns the spans into spaces. Line breaks stay, so that offsets and line numbers do not change. */
export function blankOut(text: string, spans: readonly Span[]): string {
  let result = '';
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(result.length, start);
    result += text.slice(result.length, end).replace(/[^\n]+/g, ({ length }) => ' '.repeat(length));
  }
  return result + text.slice(result.length);
}

/** Splits at line breaks, ignoring a byte-order mark and a final line break. */
export function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** Returns a function that gives the line number, counted from 1, of an offset in the text. */
export function lineFinder(text: string): (index: number) => number {
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return (index) => {
    let [low, high] = [0, breaks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((breaks[middle] ?? 0) < index) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
