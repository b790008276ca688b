// Gives the detectors a bounded view of a project's files. Whatever cannot be read counts as absent, because
// detection only makes suggestions.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { decodeText } from '../../support/text-file.ts';

export interface ProjectFiles {
  /** Paths relative to the project's folder, with forward slashes, the shallowest first. */
  files: readonly string[];
  /** `has` and `read` accept any relative path, even one that is not in `files`. */
  has: (name: string) => boolean;
  /** Returns the empty string if there is no such file. */
  read: (name: string) => string;
  /** The prefixes `./`, `../` and so on, up to the repository's root. */
  ancestors: readonly string[];
}

const maxFolders = 2000;
const maxFileBytes = 1_000_000;
const skippedFolder = /^(\..*|node_modules|vendor|target|venv|site-packages|__pycache__|testdata|fixtures)$/;

function orUndefined<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

export function readTree(folder: string): ProjectFiles {
  return { ...openTree(folder), files: listFiles(folder) };
}

/** Like `readTree`, but skips the slow listing of files. */
export function openTree(folder: string): Omit<ProjectFiles, 'files'> {
  const stat = (name: string) => orUndefined(() => statSync(path.join(folder, name)));
  const has = (name: string) => stat(name) !== undefined;
  function read(name: string): string {
    const found = stat(name);
    if (!found?.isFile() || found.size > maxFileBytes) return '';
    return orUndefined(() => decodeText(readFileSync(path.join(folder, name))).text) ?? '';
  }
  const levels = path.resolve(folder).split(path.sep);
  const above = levels.map((_, depth) => (depth === 0 ? './' : '../'.repeat(depth)));
  const top = above.findIndex((prefix) => has(`${prefix}.git`));
  return { has, read, ancestors: above.slice(0, Math.max(top, 0) + 1) };
}

function listFiles(folder: string): string[] {
  const files: string[] = [];
  const queue = [''];
  for (const prefix of queue) {
    const entries = orUndefined(() => readdirSync(path.join(folder, prefix), { withFileTypes: true })) ?? [];
    for (const entry of entries) {
      if (!entry.isDirectory()) files.push(prefix + entry.name);
      else if (!skippedFolder.test(entry.name) && queue.length < maxFolders)
        queue.push(`${prefix}${entry.name}/`);
    }
  }
  return files;
}
