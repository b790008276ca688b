// Sanitizes text that may come from a ticket or an agent. Notifications and prompts would turn `[words](command:…)`
// into a link, and labels would turn `$(name)` into an icon. Secrets and terminal escapes are removed too.
import { redact } from '../support/secrets.ts';
import { withUserFacingPaths } from '../support/shown-paths.ts';
import { clip, oneLine, plain } from '../support/text.ts';

/** Puts a zero-width space into `](` and `$(`. A backslash would be visible in places that have no links or icons. */
function breakLinksAndIcons(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, '\u200B(');
}

export function sanitizeLine(text: string, maxLength = 200): string {
  return breakLinksAndIcons(oneLine(redact(withUserFacingPaths(plain(text))), maxLength));
}

export function sanitizeLines(
  lines: readonly (string | false | null | undefined)[],
  maxLength = 4000,
): string {
  const text = lines.filter((line) => typeof line === 'string').join('\n');
  return breakLinksAndIcons(clip(redact(withUserFacingPaths(plain(text))), maxLength));
}

/** Returns the URL only if it is a web page or a local file. Any other scheme could run a program. */
export function safeAddress(address: string): URL | undefined {
  if (!URL.canParse(address)) return undefined;
  const url = new URL(address);
  // On Windows, a path that begins with two slashes leads to another machine.
  const isLocalFile = url.protocol === 'file:' && url.host === '' && !/^\/(\/|%2f|%5c)/i.test(url.pathname);
  return isLocalFile || url.protocol === 'https:' || url.protocol === 'http:' ? url : undefined;
}
