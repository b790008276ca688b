// Tools such as pnpm and turbo mix the output of several workspace packages, and put a prefix before each line.
// This file works out which package printed a line.
import type { PackageHint } from './paths.ts';

const maxPrefixes = 1000;

/** `dir script:` is pnpm's, `name:script:` turbo's, `name:` lerna's, `[name]` yarn's or concurrently's. */
const possiblePrefix =
  /^(\[[^\]\s]{1,100}\]:?|[\w@./-]{1,200}(?:[ :][\w:.-]{1,100})?:|[\w.-]{1,100} +\|)(?: |$)/;
const pnpmScriptStart = /^([\w@./-]{1,200} [\w:.-]{1,100})\$ /;
const scriptStart =
  /^(?:> \S+@\S* \S|> [\w:-]+$|\$ \S|yarn run v\d|cache (?:miss|hit|bypass)|Process started|TAP version)/;
const certainPrefix = /^(?:@[\w.-]+\/\S+|[^\s:]+[ :](?:test|lint|typecheck)(?::\S+)?):$/;

/**
 * Returns a function that splits the prefix off a line. Much ordinary text starts with `word:`, so an ambiguous
 * prefix counts only after a script has been seen to start behind it.
 */
export function createPrefixSplitter(): (line: string) => { prefix: string; text: string } {
  const known = new Set<string>();
  const learn = (prefix: string) => known.size < maxPrefixes && known.add(prefix);
  return (line) => {
    const match = possiblePrefix.exec(line);
    const prefix = match?.[1];
    if (!match || !prefix) {
      const announced = pnpmScriptStart.exec(line)?.[1];
      if (announced) learn(`${announced}:`);
      return { prefix: '', text: line };
    }
    const text = line.slice(match[0].length);
    if (!known.has(prefix) && (scriptStart.test(text) || certainPrefix.test(prefix))) learn(prefix);
    return known.has(prefix) ? { prefix, text } : { prefix: '', text: line };
  };
}

export function packageFromPrefix(prefix: string): PackageHint {
  const name = /^\[?([\w@./-]+)/.exec(prefix)?.[1];
  if (!name) return {};
  return / \S+:$/.test(prefix) ? { folder: name, name } : { name };
}

/** Reads the line in which npm or pnpm announces the package whose script it is about to run. */
export function packageFromBanner(text: string): PackageHint | undefined {
  const [, name, folder] = /^> (@?[^\s@]+)@\S* \S+(?: (.+))?$/.exec(text) ?? [];
  return name ? { name, ...(folder && { folder }) } : undefined;
}
