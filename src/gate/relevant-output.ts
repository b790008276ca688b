import { clip, plain } from '../support/text.ts';

const maxLength = 8000;
const maxLineLength = 500;
const closingLines = 25;
const linesAfterFailure = 20;
const failureSign = /^\s*not ok\b|\bFAIL(ED)?\b|\b\w*Error\b|\berror\b|panic|[✖✗×●]|\d+ failing/;

/** Shortens a long output to its end, where runners sum up, and the first passages that look like failures. */
export function relevantOutput(output: string): string {
  const lines = plain(output)
    .trimEnd()
    .split('\n')
    .map((line) => clip(line, maxLineLength));
  const size = (index: number) => (lines[index]?.length ?? 0) + 1;
  const kept = new Set<number>();
  let charactersLeft = maxLength;
  const keep = (index: number, reserve = 0) => {
    if (index < 0 || index >= lines.length || kept.has(index) || charactersLeft - size(index) < reserve)
      return;
    kept.add(index);
    charactersLeft -= size(index);
  };

  for (let back = 1; back <= closingLines; back++) keep(lines.length - back, maxLength / 2);
  lines.forEach((line, index) => {
    if (failureSign.test(line))
      for (let offset = -1; offset <= linesAfterFailure; offset++) keep(index + offset);
  });
  for (let index = lines.length - 1; index >= 0 && charactersLeft > maxLineLength; index--) keep(index);

  return [...kept]
    .sort((a, b) => a - b)
    .map((index) => (index > 0 && !kept.has(index - 1) ? `[…]\n${lines[index] ?? ''}` : lines[index]))
    .join('\n');
}
