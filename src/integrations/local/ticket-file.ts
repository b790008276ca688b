// Reads and parses one ticket file.
import { readFile, stat } from 'node:fs/promises';
import { failed, type Result } from '../../model/failure.ts';
import { diskFailure } from '../../support/files.ts';
import { decodeText, type TextFormat } from '../../support/text-file.ts';
import { splitLines } from '../ticket-text/lines.ts';
import { readBody, type Body } from './body.ts';
import { isSetting, readFields, type Fields } from './fields.ts';
import { damagedFile, displayName } from './file-names.ts';
import { readFrontMatter, type FrontMatter } from './front-matter.ts';

export interface TicketText {
  text: string;
  frontMatter?: FrontMatter;
  fields: Fields;
  body: Body;
}

export interface TicketFile extends TicketText {
  file: string;
  format: TextFormat;
}

export const maxTicketBytes = 2 * 1024 * 1024;

export async function readTicketFile(file: string): Promise<Result<TicketFile>> {
  const bytes = await readBytes(file).catch(diskFailure);
  if (failed(bytes)) return bytes;
  const { text, format } = decodeText(bytes);
  if (text.includes('\0')) {
    const line = splitLines(text.slice(0, text.indexOf('\0'))).length;
    const fix = 'Save it as plain text in UTF-8, without that character, or move it away.';
    return damagedFile(displayName(file), 'has a zero byte, so it is not a text file', fix, line);
  }
  const parsed = parseTicket(file, text);
  return failed(parsed) ? parsed : { ...parsed, file, format };
}

/** Returns the text without parsing it. It is empty if the file cannot be read. */
export async function readRawText(file: string): Promise<string> {
  const bytes = await readBytes(file).catch(diskFailure);
  return failed(bytes) ? '' : decodeText(bytes).text;
}

async function readBytes(file: string): Promise<Result<Uint8Array>> {
  const stats = await stat(file);
  // Reading a pipe or a device might never end.
  if (!stats.isFile()) return damagedFile(displayName(file), 'is not an ordinary file', 'Move it away.');
  if (stats.size <= maxTicketBytes) return readFile(file);
  const fix = 'Move logs and other long text to a file of their own, and link to it.';
  return damagedFile(displayName(file), 'is larger than the 2 MB that a ticket may be', fix);
}

export function parseTicket(file: string, text: string): Result<TicketText> {
  const lines = splitLines(text);
  const frontMatter = readFrontMatter(displayName(file), text, lines, isSetting);
  if (failed(frontMatter)) return frontMatter;
  const fields: Result<Fields> = frontMatter ? readFields(displayName(file), frontMatter) : {};
  if (failed(fields)) return fields;
  const body = readBody(lines.slice(frontMatter?.bodyLineIndex ?? 0), fields);
  const status = fields.status ?? body.status?.name;
  return { text, frontMatter, fields: status === undefined ? fields : { ...fields, status }, body };
}
