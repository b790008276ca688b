const maxSaidLength = 16_000;

/** The end of what an agent said, for `AgentRun.text`. */
export function endOfSaid(text: string, maxLength = maxSaidLength): string {
  return text
    .trim()
    .slice(-maxLength)
    .replace(/^[\uDC00-\uDFFF]/, '');
}
