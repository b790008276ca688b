import { mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { listFolder, move, readBytes, writeAtomically } from '../support/files.ts';
import { tryParseJson } from '../support/json.ts';
import { redact } from '../support/secrets.ts';
import { withUserFacingPaths } from '../support/shown-paths.ts';
import { decodeText } from '../support/text-file.ts';

/** Reads and writes one ticket's files. Each is written atomically, before the entry that refers to it. */
export function artifactsIn(folder: string) {
  const pathOf = (name: string) => path.join(folder, name);
  // The user may have edited the file and saved it in any encoding.
  const read = async (name: string) => {
    const bytes = await readBytes(pathOf(name));
    return bytes && decodeText(bytes).text;
  };
  const write = (name: string, text: string) =>
    writeAtomically(pathOf(name), redact(withUserFacingPaths(text.endsWith('\n') ? text : `${text}\n`)));
  return {
    pathOf,
    read,
    write,
    remove: (name: string) => rm(pathOf(name), { force: true }).then(() => undefined),
    writeJson: (name: string, value: unknown) => write(name, JSON.stringify(value, null, 2)),
    /** Undefined if the file is gone or is not JSON. */
    readJson: async (name: string) => tryParseJson(await read(name)),
    /** Moves a finished round's files into `rounds/`, so that a new run starts clean. The journal stays. */
    async setRoundAside(round: number): Promise<void> {
      const names = (await listFolder(folder)).filter(
        (name) => !name.startsWith('transitions.') && name !== 'rounds',
      );
      const target = pathOf(path.join('rounds', `${round}-${Date.now()}`));
      if (names.length > 0) await mkdir(target, { recursive: true });
      for (const name of names) await move(pathOf(name), path.join(target, name));
    },
  };
}

export type Artifacts = ReturnType<typeof artifactsIn>;
