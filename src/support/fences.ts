const opening = /^\s*(?:(?:[-*+•]|\d{1,9}[.)])\s+)*(`{3,}(?=[^`]*$)|~{3,})/;
const closing = /^(`+|~+)$/;

/** Tracks Markdown code fences. Given the fence that is open before a line, it returns the one open after it. */
export function fenceAfter(line: string, open?: string): string | undefined {
  if (open === undefined) return opening.exec(line)?.[1];
  const text = line.trim();
  return text.startsWith(open) && closing.test(text) ? undefined : open;
}
