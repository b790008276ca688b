// Reads and writes text files in whichever encoding the user saved them.
import { isUtf8 } from 'node:buffer';

/** How a file was saved, so that it can be written back the same way. */
export interface TextFormat {
  encoding: 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';
  hasBom: boolean;
}

/**
 * Reads a file as people save them: UTF-8 or UTF-16, with or without a byte-order mark, and as a last
 * resort Windows-1252. `encodeText` gives the same bytes back. Line ends are left alone.
 */
export function decodeText(bytes: Uint8Array): { text: string; format: TextFormat } {
  const buffer = Buffer.from(bytes);
  const encoding = guessEncoding(buffer);
  const text = decode(buffer, encoding);
  const hasBom = text.startsWith('\uFEFF');
  return { text: hasBom ? text.slice(1) : text, format: { encoding, hasBom } };
}

export function encodeText(text: string, { encoding, hasBom }: TextFormat): Uint8Array {
  const whole = hasBom ? `\uFEFF${text}` : text;
  if (encoding === 'utf-16be') return Buffer.from(whole, 'utf16le').swap16();
  if (encoding === 'windows-1252') {
    const characters = decode(Buffer.from([...Array(256).keys()]), encoding);
    const byteOf = (each: string) => characters.indexOf(characters.includes(each) ? each : '?');
    return Buffer.from(Array.from(whole, byteOf));
  }
  return Buffer.from(whole, encoding);
}

/** Statistical detectors such as chardet take a short UTF-8 ticket with one accent for Latin-1. */
function guessEncoding(buffer: Buffer): TextFormat['encoding'] {
  const [first, second] = buffer;
  if (buffer.length > 0 && buffer.length % 2 === 0) {
    // Without a byte-order mark, UTF-16 is recognised by the zero byte in its first character, which is nearly
    // always ASCII.
    if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
    if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  }
  return isUtf8(buffer) ? 'utf-8' : 'windows-1252';
}

function decode(buffer: Buffer, encoding: TextFormat['encoding']): string {
  if (encoding === 'utf-16be') return buffer.swap16().toString('utf16le');
  if (encoding !== 'windows-1252') return buffer.toString(encoding);
  // Without `stream`, some releases of Node decode Windows-1252 as Latin-1, which lacks € and curly quotes.
  return new TextDecoder(encoding).decode(buffer, { stream: true });
}
