// tflo keeps its files inside git's folder, but users reach them through a link in their checkout, which the
// `memory.dir` setting names. This file rewrites the real paths to go through that link.
import { pathToFileURL } from 'node:url';

const replacements = new Map<string, string>();

const encodings = [
  (folder: string) => folder,
  (folder: string) => pathToFileURL(folder).pathname,
  (folder: string) => JSON.stringify(folder).slice(1, -1),
];

export function showPathAs(real: string, shown: string): void {
  for (const encode of encodings) replacements.set(encode(real), encode(shown));
}

/** Call on text that a person will read. It also rewrites paths inside `file:` addresses and JSON. */
export function withUserFacingPaths(text: string): string {
  let result = text;
  for (const [real, shown] of replacements) result = result.replaceAll(real, () => shown);
  return result;
}
