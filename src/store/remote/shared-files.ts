// Which of a ticket's files travel, and reading a folder for a parcel.
import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { isParcelPath, maxParcelFileBytes } from '../../model/ports/refs.ts';
import { ifExists } from '../../support/files.ts';
import { decodeText } from '../../support/text-file.ts';
import { digest } from '../../support/text.ts';

export type Files = ReadonlyMap<string, string>;

/** Rewriting can make a file longer. */
export const maxSentFileBytes = maxParcelFileBytes / 2;

const artifacts =
  /^([^/]+\.(md|json|diff)|gate\/\d+\/[^/]+\.json|steps\/.+\.(md|json)|steps\/retained-[\d.]+)$/;
/** Made anew from the journal; from a private memory; an agent's raw output; or measured on this machine. */
const staying =
  /^(escalation\.md|recalled\.md|transitions\..*|steps\/(.+\.(trusted|files|schema|reply)|worktree|latest-handoff)\.json)$/;

/** Logs, prompts and attachments are in folders, or have endings, that are not named here. */
export function travels(name: string): boolean {
  const inRound = name.replace(/^rounds\/[\d-]+\//, '');
  return (
    artifacts.test(inRound) && !staying.test(inRound) && !(inRound !== name && inRound.endsWith('.diff'))
  );
}

/** Plain files only: a link could lead to anything on this machine. Earlier rounds come last. */
export async function readFolder(
  folder: string,
  isWanted: (name: string) => boolean,
  maxBytes = maxSentFileBytes,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  async function walk(parts: string[]): Promise<void> {
    const entries = (await ifExists(readdir(path.join(folder, ...parts), { withFileTypes: true }))) ?? [];
    const order = (name: string) => `${name === 'rounds' ? 1 : 0}${name}`;
    for (const entry of entries.sort((a, b) => (order(a.name) < order(b.name) ? -1 : 1))) {
      const name = [...parts, entry.name].join('/');
      if (!isParcelPath(`files/${name}`)) continue;
      if (entry.isDirectory()) await walk([...parts, entry.name]);
      if (!entry.isFile() || !isWanted(name)) continue;
      const file = path.join(folder, name);
      const fits = ((await ifExists(stat(file)))?.size ?? Infinity) <= maxBytes;
      const bytes = fits ? await ifExists(readFile(file)) : undefined;
      if (bytes) files.set(name, decodeText(bytes).text);
    }
  }
  await walk([]);
  return files;
}

export function digestOf(files: Files): string {
  return digest(JSON.stringify([...files].sort(([a], [b]) => (a < b ? -1 : 1))));
}

export function below(folder: string, files: Files): Map<string, string> {
  const inside = [...files].filter(([name]) => name.startsWith(`${folder}/`));
  return new Map(inside.map(([name, text]) => [name.slice(folder.length + 1), text]));
}
