import { readFile } from 'node:fs/promises';
import { maxInstructionsLength } from '../model/playbook-settings.ts';
import { decodeText } from '../support/text-file.ts';

/** The text of a file of `bytes` bytes. Undefined if that is too long to be a role's instructions. */
export async function instructionsIn(file: string, bytes: number): Promise<string | undefined> {
  // No character takes more than four bytes.
  if (bytes > 4 * maxInstructionsLength) return undefined;
  const { text } = decodeText(await readFile(file));
  return text.length > maxInstructionsLength ? undefined : text;
}
