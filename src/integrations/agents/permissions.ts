// What the agent adapters share for enforcing a step's permissions: which files may be changed, and how commands
// are matched against the `allow` and `deny` settings.
import { readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { AgentTask } from '../../model/ports/agent.ts';
import { isInside } from '../../support/files.ts';

/** A step may edit only files in its working folder or its temporary `scratch` folder, and none in `.git`. */
export function isEditable(file: string, { cwd, scratch }: Pick<AgentTask, 'cwd' | 'scratch'>): boolean {
  const target = realPath(path.resolve(cwd, file));
  const folders = (scratch === undefined ? [cwd] : [cwd, scratch]).map(realPath);
  return folders.some(
    (folder) => isInside(folder, target) && !/(^|[\\/])\.git([\\/]|$)/i.test(path.relative(folder, target)),
  );
}

const maxLinks = 40;

/** Follows links as far as the path exists, including a link whose target does not exist yet. */
export const realPath = (file: string) => followLinks(file, 0);

function followLinks(file: string, linksFollowed: number): string {
  try {
    return realpathSync.native(file);
  } catch {
    if (path.dirname(file) === file) return file;
    const parent = followLinks(path.dirname(file), linksFollowed);
    const link = linksFollowed < maxLinks ? linkTarget(file) : undefined;
    if (link === undefined) return path.join(parent, path.basename(file));
    return followLinks(path.resolve(parent, link), linksFollowed + 1);
  }
}

function linkTarget(file: string): string | undefined {
  try {
    return readlinkSync(file);
  } catch {
    return undefined;
  }
}

/** Patterns for the shell keywords and wrapper programs that `deny` skips to find the real command. */
export const shellKeywords = '[!{]|if|then|elif|else|while|until|do';
export const wrapperPrograms = 'command|env|exec|nice|nohup|sudo|time|timeout|xargs';

/** Splits an entry of `allow` or `deny` at spaces. It keeps quotes, since some agents match the exact text. */
export function wordsOf(command: string): string[] {
  return command.trim().split(/\s+/);
}
