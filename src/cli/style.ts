// Colours and links for terminal output. Both are off unless the output is a terminal.
import { plain } from '../support/text.ts';

const isTerminal = process.stdout.isTTY && process.stderr.isTTY && process.env.TERM !== 'dumb';
const hasColour = isTerminal && !process.env.NO_COLOR;
let hasLinks = false;

/** Finds out whether the terminal supports links. Call it before `hyperlink`. */
export async function detectHyperlinkSupport(): Promise<void> {
  hasLinks = isTerminal && (await import('supports-hyperlinks')).default.stdout;
}

export type Style = (text: string) => string;

/** A style first removes the text's own escape codes, so that a ticket's text cannot control the terminal. */
const styled =
  (code: number): Style =>
  (text) =>
    hasColour ? `\u001B[${code}m${plain(text)}\u001B[0m` : plain(text);

export const bold = styled(1);
export const dim = styled(2);
export const red = styled(31);
export const green = styled(32);
export const yellow = styled(33);
export const cyan = styled(36);

/** Makes text that is already safe to print into a link, if the terminal supports links. */
export function hyperlink(shown: string, url: string | null | undefined): string {
  if (!hasLinks || !url || !/^(https?|file):/.test(url) || !URL.canParse(url)) return shown;
  // Parsing encodes every character that could end the escape.
  return `\u001B]8;;${new URL(url).href}\u001B\\${shown}\u001B]8;;\u001B\\`;
}

/** Joins the parts that are strings, so that a caller can write `condition && text`. */
export function lines(...parts: (string | undefined | false | null)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}
