import { readFile } from 'node:fs/promises';
import { maxInstructionsLength } from '../model/playbook-settings.ts';
import { decodeText } from '../support/text-file.ts';

/** Reads a role's instructions from a file of size `bytes`. It returns undefined if the text is too long. */
export async function readInstructionsFile(file: string, bytes: number): Promise<string | undefined> {
  // No character takes more than four bytes.
  if (bytes > 4 * maxInstructionsLength) return undefined;
  const { text } = decodeText(await readFile(file));
  return text.length > maxInstructionsLength ? undefined : text;
}
