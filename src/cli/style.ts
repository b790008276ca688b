import { plain } from '../support/text.ts';

const isFancy = process.stdout.isTTY && process.stderr.isTTY && process.env.TERM !== 'dumb';
const hasColour = isFancy && !process.env.NO_COLOR;
let hasLinks = false;

/** Only a terminal pays for the library, which takes milliseconds to load. */
export async function detectLinks(): Promise<void> {
  hasLinks = isFancy && (await import('supports-hyperlinks')).default.stdout;
}

export type Style = (text: string) => string;

/** Whatever is styled loses its own escapes first, so a ticket's text cannot drive the terminal. */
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

/** Makes text that is already safe to print into a link, where the terminal has those. */
export function linked(shown: string, url: string | null | undefined): string {
  if (!hasLinks || !url || !/^(https?|file):/.test(url) || !URL.canParse(url)) return shown;
  // Parsing encodes every character that could end the escape.
  return `\u001B]8;;${new URL(url).href}\u001B\\${shown}\u001B]8;;\u001B\\`;
}

export function lines(...parts: (string | undefined | false | null)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}
