// The machine on which tflo finds and starts programs.
import { access, constants, open, readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { errorCode } from '../../support/files.ts';

/** What finding and starting a program needs from the machine. Tests use it to run one platform's rules on another. */
export interface Machine {
  platform: NodeJS.Platform;
  path: path.PlatformPath;
  /** The program that runs tflo: Node, or the editor, which can act as Node. */
  runtime: { file: string; isElectron: boolean };
  /** Returns `file` for a file that is not executable, and undefined for a path that is missing or inaccessible. */
  kindOf(file: string): Promise<'program' | 'file' | 'folder' | undefined>;
  /** Returns no names if the folder cannot be read. */
  list(folder: string): Promise<string[]>;
  /** Reads the first few kilobytes, or nothing if the file cannot be read. */
  readStart(file: string): Promise<string>;
}

const startBytes = 8192;

export const thisMachine: Machine = {
  platform: process.platform,
  path,
  runtime: { file: process.execPath, isElectron: 'electron' in process.versions },
  async kindOf(file) {
    const found = await stat(file).catch((error: unknown) => errorCode(error) ?? '');
    if (typeof found === 'string') return isStoreAlias(file, found) ? 'program' : undefined;
    if (!found.isFile()) return found.isDirectory() ? 'folder' : undefined;
    return access(file, constants.X_OK).then(
      () => 'program' as const,
      () => 'file' as const,
    );
  },
  list: (folder) => readdir(folder).catch(() => []),
  readStart: (file) => readStart(file).catch(() => ''),
};

/** A program from the Microsoft Store is a link that can be started, but that `stat` may not follow. */
export function isStoreAlias(file: string, statError: string): boolean {
  return statError === 'EACCES' && /\\Microsoft\\WindowsApps\\[^\\]+\.exe$/i.test(file);
}

async function readStart(file: string): Promise<string> {
  const handle = await open(file, 'r');
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(startBytes), 0, startBytes, 0);
    return buffer.toString('utf8', 0, bytesRead);
  } finally {
    await handle.close();
  }
}
