// Splits text into lines that know their offsets, whichever line endings it uses.
export interface Line {
  /** Without its line end. */
  text: string;
  /** Its offset in the file's text. */
  start: number;
}

export function splitLines(text: string): Line[] {
  const lines: Line[] = [];
  let start = 0;
  for (const end of text.matchAll(/\r\n?|\n/g)) {
    lines.push({ text: text.slice(start, end.index), start });
    start = end.index + end[0].length;
  }
  lines.push({ text: text.slice(start), start });
  return lines;
}

/** The line end that new lines in this file should have. */
export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

export function isBlank(line: Line | undefined): boolean {
  return line?.text.trim() === '';
}

/** Returns the index of the first line from `index` on that is not blank, or else the number of lines. */
export function skipBlanks(lines: readonly Line[], index: number): number {
  let next = index;
  while (isBlank(lines[next])) next++;
  return next;
}

export function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
