// tflo keeps its files inside git's folder, but users know them by their path under `memory.dir`. This file
// rewrites the real paths to the familiar ones.
import { pathToFileURL } from 'node:url';

const replacements = new Map<string, string>();

const forms = [
  (folder: string) => folder,
  (folder: string) => pathToFileURL(folder).pathname,
  (folder: string) => JSON.stringify(folder).slice(1, -1),
];

export function showPathAs(real: string, shown: string): void {
  for (const form of forms) replacements.set(form(real), form(shown));
}

/** Call on text that a person will read. It also rewrites paths inside `file:` addresses and JSON. */
export function withShownPaths(text: string): string {
  let result = text;
  for (const [real, shown] of replacements) result = result.replaceAll(real, () => shown);
  return result;
}
