import type { Block } from './blocks.ts';

export function descriptionOf(content: readonly Block[], title: Block | undefined): string {
  const parts: string[] = [];
  let gap: string[] = [];
  for (const block of content) {
    if (block.kind === 'blank') gap.push('');
    else if (block === title || block.kind === 'task' || (block.kind === 'quote' && block.quote.about))
      gap = [];
    else {
      const text = block.kind === 'quote' ? block.quote.text : sourceOf(block);
      parts.push(parts.length > 0 ? [...gap, text].join('\n') : text);
      gap = [];
    }
  }
  return parts.join('\n');
}

/** A fence that was never closed ends in blank lines, whose number changes when tflo adds a comment. */
export function sourceOf({ lines }: Block): string {
  return lines
    .map(({ text }) => text)
    .join('\n')
    .trimEnd();
}
