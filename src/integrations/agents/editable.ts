// Decides which files an agent may change, with symbolic links resolved.
import { readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { AgentTask } from '../../model/ports/agent.ts';
import { isInside } from '../../support/files.ts';

/** A step that writes may change a file that is in its working or scratch folder, and not in `.git`. */
export function isEditable(file: string, { cwd, scratch }: Pick<AgentTask, 'cwd' | 'scratch'>): boolean {
  const target = realPath(path.resolve(cwd, file));
  const folders = (scratch === undefined ? [cwd] : [cwd, scratch]).map(realPath);
  return folders.some(
    (folder) => isInside(folder, target) && !/(^|[\\/])\.git([\\/]|$)/i.test(path.relative(folder, target)),
  );
}

/** Follows links as far as the path exists, including a link whose target does not exist yet. */
export function realPath(file: string): string {
  return follow(file, 0);
}

const maxLinks = 40;

function follow(file: string, linksFollowed: number): string {
  try {
    return realpathSync.native(file);
  } catch {
    if (path.dirname(file) === file) return file;
    const parent = follow(path.dirname(file), linksFollowed);
    const link = linksFollowed < maxLinks ? linkTarget(file) : undefined;
    if (link === undefined) return path.join(parent, path.basename(file));
    return follow(path.resolve(parent, link), linksFollowed + 1);
  }
}

function linkTarget(file: string): string | undefined {
  try {
    return readlinkSync(file);
  } catch {
    return undefined;
  }
}
