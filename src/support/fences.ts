const opening = /^\s*(?:(?:[-*+•]|\d{1,9}[.)])\s+)*(`{3,}(?=[^`]*$)|~{3,})/;
const closing = /^(`+|~+)$/;

/** The marks of the code fence that is open after a line of Markdown, given those of the one open before it. */
export function fenceAfter(line: string, open?: string): string | undefined {
  if (open === undefined) return opening.exec(line)?.[1];
  const text = line.trim();
  return text.startsWith(open) && closing.test(text) ? undefined : open;
}
