// On the local board, an attachment is an image or a text file in the project that the ticket links to.
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { unescape } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { failure, type Result } from '../../model/failure.ts';
import type { Attachment } from '../../model/ticket.ts';
import { errorCode, isInside } from '../../support/files.ts';
import { decodeText } from '../../support/text-file.ts';
import { oneLine } from '../../support/text.ts';
import type { TicketFile } from './ticket-file.ts';

const maxLinks = 100;
const sniffedBytes = 4096;
const imageExtension = /\.(png|jpe?g|gif|webp|avif|bmp|svg)$/i;

const linkPatterns = [
  /\]\( ?<([^<>\n]{1,500})>/g,
  /\]\( ?((?:[^\s<()]|\([^\s()]{0,100}\)){1,500})[\s)]/g,
  /^ {0,3}\[[^\]\n]{1,200}\]: *<?([^\s<>]{1,500})/gm,
  /<img\s[^<>]{0,500}?src=["']([^"'\n]{1,500})["']/gi,
];

/** Links in tflo's own comments are ignored. */
export async function attachmentsOf({ file, body }: TicketFile): Promise<Attachment[]> {
  const userTexts = [...body.tasks, ...body.comments.filter(({ marker }) => !marker)].map(({ text }) => text);
  const targets = relativeLinks([body.description, ...userTexts].join('\n')).slice(0, maxLinks);
  const found = new Map<string, Attachment>();
  for (const target of targets) {
    const attachment = await attachmentAt(path.dirname(file), target).catch((error: unknown) => {
      // A link to a missing or unreadable file is ignored.
      if (errorCode(error) === undefined) throw error;
    });
    if (attachment) found.set(attachment.id, attachment);
  }
  return [...found.values()];
}

function relativeLinks(text: string): string[] {
  const targets = linkPatterns
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .sort((a, b) => a.index - b.index)
    .map(([, target = '']) => unescape(target.replace(/[?#].*/s, '')).replaceAll('\\', '/'));
  return [...new Set(targets)].filter((target) => target !== '' && !/^(\/|[a-z][a-z\d+.-]*:)/i.test(target));
}

async function attachmentAt(dir: string, target: string): Promise<Attachment | undefined> {
  const projectDir = path.dirname(dir);
  const linked = path.resolve(dir, target);
  if (!isReadableIn(projectDir, linked)) return undefined;
  const file = await realpath(linked);
  if (!isReadableIn(await realpath(projectDir), file)) return undefined;
  const stats = await stat(file);
  if (!stats.isFile()) return undefined;
  if (!imageExtension.test(file) && decodeText(await readStart(file, sniffedBytes)).text.includes('\0'))
    return undefined;
  const id = path.relative(projectDir, linked).replaceAll(path.sep, '/');
  const url = pathToFileURL(linked).href;
  return { id, name: path.basename(linked), url, isFile: true, bytes: stats.size };
}

/** Refuses files outside the project, and hidden files and folders such as `.env`, which may hold secrets. */
function isReadableIn(projectDir: string, file: string): boolean {
  const segments = path.relative(projectDir, file).split(path.sep);
  return isInside(projectDir, file) && !segments.some((segment) => segment.startsWith('.'));
}

/** Does not trust `wanted`: the ticket must still link to the file, and the file must still pass every check. */
export async function readAttachment(
  ticket: TicketFile,
  wanted: Attachment,
  maxBytes: number,
): Promise<Result<Uint8Array>> {
  const name = oneLine(wanted.name);
  const attachment = (await attachmentsOf(ticket)).find(({ id }) => id === wanted.id);
  if (!attachment) {
    const cause = `The ticket links no image or text file "${name}" in the project.`;
    return failure('missing', cause, 'Put the file back, or correct the link.');
  }
  const bytes = await readStart(new URL(attachment.url), maxBytes + 1);
  if (bytes.length <= maxBytes) return bytes;
  return failure('refused', `"${name}" is larger than ${maxBytes} bytes.`, 'Link a smaller file.');
}

function readStart(file: string | URL, length: number): Promise<Buffer> {
  return buffer(createReadStream(file, { end: length - 1 }));
}
