// Measures, cuts, wraps and aligns text by terminal columns. A Chinese character or an emoji takes two columns.
import stringWidth from 'fast-string-width';
import { oneLine } from '../support/text.ts';
import { bold, hyperlink, type Style } from './style.ts';

export const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

export function padded(text: string, width: number): string {
  return text + ' '.repeat(Math.max(width - widthOf(text), 0));
}

export function cut(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (widthOf(kept + segment) >= width) break;
    kept += segment;
  }
  return width > 0 ? `${kept}…` : '';
}

/** Breaks only at spaces, so that a path or an address can still be copied. */
export function wrapped(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  const rows: string[] = [];
  for (const word of text.split(' ')) {
    const last = rows.at(-1);
    if (last !== undefined && widthOf(`${last} ${word}`) <= width) rows[rows.length - 1] = `${last} ${word}`;
    else rows.push(word);
  }
  return rows;
}

export type Cell = string | { text: string; url?: string | null; style?: Style; isNumber?: boolean };

const gap = '  ';
/** Most tables are indented by this much. */
const margin = 2;
const minLastWidth = 30;

/**
 * Aligned columns. The last one is not padded, so it is the place for text of any length. On a terminal it
 * wraps within its column; anywhere else a row is one line, for `grep`.
 */
export function columns(
  rows: readonly (readonly Cell[])[],
  maxWidth = process.stdout.isTTY ? process.stdout.columns : Infinity,
): string {
  const cells = rows.map((row) =>
    row
      .map((cell) => (typeof cell === 'string' ? { text: cell } : cell))
      .map((cell) => ({ ...cell, text: oneLine(cell.text, 2000) })),
  );
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, index) => cells.reduce((widest, row) => Math.max(widest, widthOf(row[index]?.text ?? '')), 0));
  const lastColumnStart = widths.reduce((sum, width) => sum + (width > 0 ? width + gap.length : 0), 0);
  const lastWidth = maxWidth - margin - lastColumnStart;

  const rowText = (row: (typeof cells)[number]) =>
    row.map(({ text, url, style, isNumber }, index) => {
      const show = (part: string) => part && hyperlink(style?.(part) ?? part, url);
      const width = widths[index];
      if (width === undefined)
        return (lastWidth >= minLastWidth ? wrapped(text, lastWidth) : [text])
          .map(show)
          .join(`\n${' '.repeat(lastColumnStart)}`);
      const space = padded('', width - widthOf(text));
      return width === 0 ? '' : (isNumber ? space + show(text) : show(text) + space) + gap;
    });
  return cells.map((row) => rowText(row).join('').trimEnd()).join('\n');
}

/** Like `columns`, with a row of headings. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const isNumber = (index: number) => typeof rows[0]?.[index] === 'object' && rows[0][index].isNumber;
  return columns([
    headings.map((text, index) => ({ text, style: bold, isNumber: isNumber(index) })),
    ...rows,
  ]);
}
