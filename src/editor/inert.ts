// The editor acts on some text: notifications and prompts turn `[words](command:…)` into a link, and
// labels turn `$(name)` into an icon. Whatever may hold a ticket's or an agent's words goes through here.
import { redact } from '../support/secrets.ts';
import { withShownPaths } from '../support/shown-paths.ts';
import { clip, oneLine, plain } from '../support/text.ts';

/** A zero-width space spoils both forms, and unlike a backslash it is unseen where neither applies. */
function defuse(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, '\u200B(');
}

export function inertLine(text: string, maxLength = 200): string {
  return defuse(oneLine(redact(withShownPaths(plain(text))), maxLength));
}

export function inertLines(lines: readonly (string | false | null | undefined)[], maxLength = 4000): string {
  const text = lines.filter((line) => typeof line === 'string').join('\n');
  return defuse(clip(redact(withShownPaths(plain(text))), maxLength));
}

/** The address, if it is a web page or a file on this machine. Any other could run something. */
export function safeAddress(address: string): URL | undefined {
  if (!URL.canParse(address)) return undefined;
  const url = new URL(address);
  const isLocalFile = url.protocol === 'file:' && url.host === '' && !/^\/(\/|%2f|%5c)/i.test(url.pathname);
  return isLocalFile || url.protocol === 'https:' || url.protocol === 'http:' ? url : undefined;
}
