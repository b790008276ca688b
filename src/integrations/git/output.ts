// Collects, decodes and parses the output of git commands.
import { isUtf8 } from 'node:buffer';
import { redact } from '../../support/secrets.ts';
import { clipMiddle, oneLine, plain } from '../../support/text.ts';

/** Collects a stream in bounded memory. Past the limit, only the start and the end are kept. */
export function collector(maxBytes: number) {
  const start: Buffer[] = [];
  const end: Buffer[] = [];
  let [startBytes, endBytes, isCut] = [0, 0, false];
  return {
    add: (chunk: Buffer): void => {
      if (startBytes < maxBytes / 2) {
        startBytes += chunk.length;
        start.push(chunk);
        return;
      }
      endBytes += chunk.length;
      end.push(chunk);
      while (endBytes > maxBytes / 2 && end.length > 1) {
        endBytes -= end.shift()?.length ?? 0;
        isCut = true;
      }
    },
    isCut: () => isCut,
    bytes: () => Buffer.concat([...start, ...(isCut ? [Buffer.from('\n[…]\n')] : []), ...end]),
  };
}

// A file's name need not be UTF-8. The bytes of such a name are stored as lone surrogates, which never occur in
// real text, so that the name can be passed back to git or the file system unchanged.
const surrogateOffset = 0xdc00;
const escapedByte = /([\uDC80-\uDCFF])/u;

export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xFF]+/g, (nonAscii) => {
    const part = Buffer.from(nonAscii, 'latin1');
    if (isUtf8(part)) return part.toString();
    return Array.from(part, (byte) => String.fromCharCode(surrogateOffset + byte)).join('');
  });
}

export function toBytes(text: string): Buffer {
  const parts = text
    .split(escapedByte)
    .map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - surrogateOffset) : Buffer.from(part)));
  return Buffer.concat(parts);
}

/** Splits the output of a command that was given `-z`. */
export function splitAtNul(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

/** Builds the input for a command that was given `-z --stdin`. */
export function joinWithNul(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join('');
}

export function joinLines(lines: Iterable<string>): string {
  return Array.from(lines, (line) => `${line}\n`).join('');
}

/** Makes the name of a hook or setting safe to show. A config key can contain a URL with a token. */
export function safeNameToShow(name: string): string {
  return oneLine(withoutUserInfo(redact(name)));
}

export function withoutUserInfo(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, '$1');
}

/** Makes the output of git or a hook safe for a log, a ticket or a prompt. */
export function cleanOutput(text: string, maxLength: number): string {
  return clipMiddle(withoutUserInfo(redact(plain(text))).trim(), maxLength);
}

/** One file of a diff. `mode` and `blob` are those from before the change, and zeros for a new file. */
export interface RawChange {
  path: string;
  change: string;
  mode: string;
  blob: string;
  newMode: string;
}

/** Reads the fields of a diff that was given `-z --raw --no-renames`. */
export function rawChanges(raw: readonly string[]): RawChange[] {
  return raw.flatMap((field, index) => {
    if (index % 2 === 1) return [];
    const [mode = '', newMode = '', blob = '', , change = ''] = field.trim().slice(1).split(' ');
    return { path: raw[index + 1] ?? '', change, mode, blob, newMode };
  });
}
