// Opens compressed files and archives in memory, within bounds, so that their contents can be scanned.
import { brotliDecompressSync, gunzipSync, inflateSync } from 'node:zlib';
import { unzipSync } from 'fflate';

export interface Entry {
  /** The path inside the archive. A slash also joins the paths of nested archives. */
  path: string;
  /** Absent if this is an archive that is damaged, encrypted, too large, or in a format that tflo cannot open. */
  bytes?: Buffer;
}

type Open = (bytes: Buffer, maxBytes: number) => Required<Entry>[] | undefined;

/** The most that one file may expand to, counting every level of nested archives. */
export const maxArchiveBytes = 200 * 2 ** 20;
/** How much of a file's beginning `isArchive` needs. */
export const headLength = 512;
const maxDepth = 6;
const tarBlock = 512;

const stream =
  (expand: (bytes: Buffer, options: { maxOutputLength: number }) => Buffer): Open =>
  (bytes, maxOutputLength) => [{ path: '', bytes: expand(bytes, { maxOutputLength }) }];

/** Each pattern matches a file's first bytes, in hexadecimal. */
const formats: [signature: RegExp, open: Open][] = [
  // An executable zip begins with a `#!` line.
  [/^(2321(..)*?0a)?504b0304/, openZip],
  [/^1f8b08/, stream(gunzipSync)],
  [/^.{514}7573746172(00|202000)/, openTar],
  // xz, bzip2, Zstandard, LZ4, 7z, RAR, and git's packs and bundles.
  [/^(fd377a585a00|425a683.314159265359|28b52ffd|04224d18|377abcaf271c|526172211a07)/, () => undefined],
  [/^(5041434b00000002|2320763[23]206769742062756e646c650a)/, () => undefined],
];

function openerFor(path: string, bytes: Buffer): Open | undefined {
  const head = bytes.toString('hex', 0, headLength);
  const known = formats.find(([signature]) => signature.test(head))?.[1];
  if (known) return known;
  // Brotli has no signature and zlib's is two bytes, so a file that does not expand is an ordinary file.
  const expand = /^78(01|5e|9c|da)/.test(head) ? inflateSync : path.endsWith('.br') && brotliDecompressSync;
  if (!expand) return undefined;
  return (whole, maxBytes) => {
    try {
      return stream(expand)(whole, maxBytes);
    } catch (error) {
      return error instanceof RangeError ? undefined : [];
    }
  };
}

export function isArchive(path: string, head: Buffer): boolean {
  return openerFor(path, head) !== undefined;
}

/** Yields everything in the archive called `name`, and in the archives inside it. */
export function* unpack(name: string, archive: Buffer): Generator<Entry> {
  let bytesLeft = maxArchiveBytes;
  function* visit(path: string, fileName: string, bytes: Buffer, depth: number): Generator<Entry> {
    const open = openerFor(fileName, bytes);
    // A tar holds nothing but its entries, which are already counted.
    const isTar = open === openTar;
    if (depth > 0 && !isTar) yield { path, bytes };
    if (!open) return;
    const entries = depth < maxDepth ? tryToOpen(open, bytes, bytesLeft) : undefined;
    if (!entries) yield { path };
    for (const entry of isTar ? [] : (entries ?? [])) bytesLeft -= entry.bytes.length;
    for (const entry of entries ?? [])
      yield* visit([path, entry.path].filter(Boolean).join('/'), entry.path, entry.bytes, depth + 1);
  }
  yield* visit('', name, archive, 0);
}

function tryToOpen(open: Open, bytes: Buffer, maxBytes: number) {
  try {
    return open(bytes, maxBytes);
  } catch {
    return undefined;
  }
}

function openZip(bytes: Buffer, maxBytes: number) {
  const isEncrypted = bytes.readUInt8(bytes.indexOf('PK\x03\x04') + 6) % 2 === 1;
  if (isEncrypted) return undefined;
  let [count, total] = [0, 0];
  const files = unzipSync(bytes, {
    filter({ size, originalSize }) {
      count++;
      total += Math.max(size, originalSize);
      return total <= maxBytes;
    },
  });
  const entries = Object.entries(files).map(([path, { buffer, byteOffset, length }]) => ({
    path,
    bytes: Buffer.from(buffer, byteOffset, length),
  }));
  // An entry is missing if it was past the bound, or if a later one has its name.
  return entries.length === count ? entries : undefined;
}

function openTar(bytes: Buffer) {
  const entries: Required<Entry>[] = [];
  for (let at = 0; at + tarBlock <= bytes.length;) {
    const field = (from: number, to: number) =>
      bytes.toString('utf8', at + from, at + to).split('\0')[0] ?? '';
    const path = [field(345, 500), field(0, 100)].filter(Boolean).join('/');
    const size = Number(`0o0${field(124, 136).trim()}`);
    if (Number.isNaN(size)) return undefined;
    at += tarBlock;
    if (path) entries.push({ path, bytes: bytes.subarray(at, at + size) });
    at += Math.ceil(size / tarBlock) * tarBlock;
  }
  return entries;
}
