// Reads a status that is written in a ticket's text, as in the user stories of BMAD, a planning method.
import { roleOfName } from '../../model/lists.ts';
import type { Block } from '../ticket-text/blocks.ts';
import type { Line } from '../ticket-text/lines.ts';

export interface BodyStatus {
  /** The name of a list. Undefined for BMAD's statuses that mean "ready to start". */
  name?: string;
  /** The line that has the value, and the value's offsets in the file. */
  line: Line;
  start: number;
  end: number;
}

/** Matches up to the value in `Status: x`, `**Status:** x`, `- **Status**: x`, `## Status: x` and `| Status | x |`. */
const statusField =
  /(?:^[\s#>*_+-]{0,12}(?:\p{Extended_Pictographic}\uFE0F? ?)?|[|·•][\s*_]{0,6})(?:(?:story|current) )?status[*_ ]{0,4}[:：]|^\|[\s*_]{0,6}status[\s*_]{0,40}\|/iu;
const statusHeading = /^\P{L}*(?:(?:story|current) )?status\P{L}*$/iu;
const metadataHeading = /^\P{L}*(?:(?:story|ticket) )?(?:meta ?data|info|information|details)\P{L}*$/iu;
const httpStatus = /^[1-5]\d\d\b(?!\s?%)/;
const readyToStart = /^(ready[\s_-]*for[\s_-]*dev(elopment)?|approved)$/i;
const startsLikeStatus = /^(on hold|blocked|waiting|paused|postponed|draft|not|needs|in|ready|approved)\b/i;
/** Matches a line of a metadata block: a name with its value, or a row of a table. */
const metadataLine = /^\||^[^:]{1,40}:[\s*_]*[^\s*_]/;

/** A `Status` section counts anywhere. A `Status:` line counts above the first section, or anywhere in a story. */
export function readBodyStatus(blocks: readonly Block[], title: Block | undefined): BodyStatus | undefined {
  const content = blocks.filter((block) => block !== title && !isBlankOrComment(block));
  const isUserStory = blocks.some(
    (block) => block.kind === 'heading' && /^(user )?story\b/i.test(block.text),
  );
  let isInMetadata = true;
  let isBelowProse = false;
  for (const [index, block] of content.entries()) {
    const [line] = block.lines;
    if (!line || isTableHead(line, content[index + 1])) continue;
    const isHeading = block.kind === 'heading';
    const isText = block.kind === 'text' && block.lines.length === 1;
    // Below ordinary text, a lowercase `status: paid` is probably sample data in a bug report.
    const isSampleData = isBelowProse && line.text.includes('status');
    isBelowProse ||= isText && !metadataLine.test(line.text);
    const mayBeField = isHeading || (isText && ((isInMetadata && !isSampleData) || isUserStory));
    const field = mayBeField ? statusField.exec(line.text) : null;
    const found =
      (field ? valueAt(line, field.index + field[0].length) : undefined) ??
      (mayBeField && statusHeading.test(line.text) ? valueBelow(content.slice(index + 1)) : undefined);
    if (found && (isUserStory || !isSentence(found.name))) return found;
    const isTitle = isHeading && (block.level === 1 || (index === 0 && !title));
    if (isHeading) isInMetadata = (isInMetadata && isTitle) || metadataHeading.test(block.text);
  }
  return undefined;
}

/** A sentence such as "Totals ignore the discount" is not a status, but "Done in the last sprint" is one. */
function isSentence(value = ''): boolean {
  const words = value.split(/\s+/);
  return words.length > 3 && !startsLikeStatus.test(value) && !roleOfName(words[0] ?? '', {});
}

/** The value in a `Status` section: its first line, or the last ticked box of a list of statuses. */
function valueBelow(blocks: readonly Block[]): BodyStatus | undefined {
  const end = blocks.findIndex(({ kind }) => kind !== 'task');
  const ticked = (end === -1 ? blocks : blocks.slice(0, end)).findLast(
    (box) => box.kind === 'task' && box.done,
  );
  const block = ticked ?? blocks[0];
  const line = block?.lines[0];
  if (!line) return undefined;
  if (ticked) return valueAt(line, line.text.indexOf(']') + 1);
  if (block.kind !== 'text' || block.lines.length > 1) return undefined;
  const field = statusField.exec(line.text);
  return valueAt(line, field ? field.index + field[0].length : 0);
}

/** In a table's first row, "Status" names a column, unless the next cell is a status. */
function isTableHead({ text }: Line, next: Block | undefined): boolean {
  const isHead = text.startsWith('|') && /^\|[\s:]*-{2}/.test(next?.lines[0]?.text ?? '');
  return isHead && !text.split('|').some((cell) => roleOfName(cell, {}));
}

function isBlankOrComment({ kind, lines }: Block): boolean {
  return kind === 'blank' || /^\s*<!--/.test(lines[0]?.text ?? '');
}

/** Reads the value without surrounding emphasis, emoji or a trailing remark, as in `**Done** ✅ (2025-03-01)`. */
function valueAt(line: Line, from: number): BodyStatus | undefined {
  const [rest = ''] = line.text.slice(from, from + 200).split(/<!--|(?<=\S.*)\|/);
  const words = /[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|[\s_'-](?=\p{L}))*/u.exec(rest);
  // A status that is only a symbol is still a status, though not one that tflo knows.
  const value = words ?? /[^\s*_`-]+/u.exec(rest);
  if (!value || httpStatus.test(rest.slice(value.index))) return undefined;
  const start = line.start + from + value.index;
  const place = { line, start, end: start + value[0].length };
  const isReady = readyToStart.test(value[0]);
  const hasMoreWords = /\p{L}/u.test(rest.slice(value.index + value[0].length));
  // "Ready, once the API exists" is not ready.
  if (hasMoreWords && (isReady || roleOfName(value[0], {}) === 'todo')) {
    const name = rest.slice(value.index).trim();
    return { ...place, name, end: start + name.length };
  }
  return isReady ? place : { ...place, name: value[0] };
}
