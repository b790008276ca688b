// Compiling takes as long as all else that a short command does. The cache only saves time, so no fault of it is told.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** V8's code for each chunk, by the chunk's name, and the command's memo. */
export type Compiled = ReadonlyMap<string, Buffer>;

/** The first line of the file. The chunks' code follows it, in this order. */
interface Contents {
  stamp: string;
  sizes: [name: string, bytes: number][];
}

export function readCodeCache(file: string, stamp: string): Compiled {
  try {
    const bytes = readFileSync(file);
    let offset = bytes.indexOf('\n') + 1;
    const contents = JSON.parse(bytes.toString('utf8', 0, offset)) as Contents;
    const compiled = new Map(
      contents.sizes.map(([name, size]) => [name, bytes.subarray(offset, (offset += size))]),
    );
    return contents.stamp === stamp && offset === bytes.length ? compiled : new Map();
  } catch {
    return new Map();
  }
}

export function writeCodeCache(file: string, stamp: string, compile: () => Compiled): void {
  const folder = path.dirname(file);
  const draft = `${file}.${process.pid}`;
  try {
    // Only real work makes TFLO_HOME, and only once it has found the place fit.
    if (!existsSync(path.join(folder, '..', 'repositories'))) return;
    const compiled = [...compile()];
    const contents: Contents = { stamp, sizes: compiled.map(([name, code]) => [name, code.length]) };
    const bytes = Buffer.concat([
      Buffer.from(`${JSON.stringify(contents)}\n`),
      ...compiled.map(([, code]) => code),
    ]);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    try {
      // V8 runs what it is given unchecked, so no power cut may leave half of it.
      writeFileSync(draft, bytes, { flush: true });
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // The next run compiles again.
  }
}
