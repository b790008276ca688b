// Takes what is not prose out of Markdown. Blanks stand in for it, so that every line keeps its number.
import { fenceAfter } from '../../support/fences.ts';

const listItem = /^[\s>]*([-*+]|\d+[.)])\s/;
const indented = /^( {4}|\t)/;
/** A comment may hold blank lines only if it begins a line. A code span ends with its paragraph or item. */
const escapeCommentOrSpan =
  /\\.|^ *<!--[^]*?(?:-->|(?![^]))|<!--(?:.|\n(?! *\n)){0,2000}?-->|(?<!`)(`+)(?!`)(?:.|\n(?!\s*(?:\n|[-*+] |\d+\. |[#|]))){1,2000}?(?<!`)\1(?!`)/gm;

export const blank = (text: string) => text.replace(/[^\n]/g, ' ');

export function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

/** Two texts of one length, without code blocks or comments. Only `withSpans` keeps the code spans. */
export function proseOf(markdown: string): { withSpans: string; withoutSpans: string } {
  const text = withoutCodeBlocks(linesOf(markdown)).join('\n');
  const without = (isKept: RegExp) =>
    text.replace(escapeCommentOrSpan, (found) => (isKept.test(found) ? found : blank(found)));
  return { withSpans: without(/^[\\`]/), withoutSpans: without(/^\\/) };
}

function withoutCodeBlocks(lines: readonly string[]): string[] {
  let fence: string | undefined;
  let [isInList, isInParagraph] = [false, false];
  return lines.map((line) => {
    const unquoted = line.replace(/^[^`~]*/, (start) => start.replaceAll('>', ' '));
    if (fence !== undefined) {
      fence = fenceAfter(unquoted, fence);
      return '';
    }
    // In a list, an indented line goes on with the item.
    if (indented.test(line) && !isInList && !isInParagraph) return '';
    if (listItem.test(line)) isInList = true;
    else if (/^\S/.test(line) && !isInParagraph) isInList = false;
    fence = fenceAfter(unquoted);
    isInParagraph = fence === undefined && !/^\s*$|^#/.test(line);
    return fence === undefined ? line : '';
  });
}
