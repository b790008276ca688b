import { realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { failure } from '../../model/failure.ts';
import { maxInstructionsLength } from '../../model/playbook-settings.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { readInstructionsFile } from '../../settings/instructions-file.ts';
import { ifExists, isInside } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';

/** Reads a role's custom instructions from the user's checkout, so that a branch cannot change them. */
export async function readInstructions(
  { settings, folder, root }: Project,
  role: string,
): ReturnType<Services['instructions']> {
  const { instructions, replace = false } = settings.roles[role] ?? {};
  if (instructions === undefined) return undefined;
  const refuse = (problem: string, fix: string) =>
    failure(
      'settings',
      `"roles.${role}.instructions" in tflo.json names ${oneLine(instructions)}, which ${problem}.`,
      fix,
    );
  const file = await ifExists(realpath(path.resolve(folder, instructions)));
  const stats = file === undefined ? undefined : await stat(file);
  if (file === undefined || !stats?.isFile())
    return refuse('is not a file', "Give a Markdown file's path, from the folder of tflo.json.");
  if (!isInside(root, file)) return refuse('is outside the repository', 'Move it into the repository.');
  const text = await readInstructionsFile(file, stats.size);
  if (text === undefined)
    return refuse(
      `is over ${maxInstructionsLength} characters long`,
      'Shorten it, and have it point to other files for the rest.',
    );
  return text.trim()
    ? { text: text.replaceAll('\r\n', '\n'), replaces: replace }
    : refuse('is empty', 'Write the instructions in it.');
}
