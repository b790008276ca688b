// A handoff has seven fixed sections. This file writes them, and finds them again in Markdown that a person
// or another tool wrote.
import { fenceAfter } from '../support/fences.ts';
import { blocks, inline, section } from '../support/markdown.ts';
import { redact } from '../support/secrets.ts';

export const headings = {
  completed: 'Work Just Completed',
  state: 'Current Project State',
  task: 'Your Task',
  context: 'Key Context You Need',
  files: 'Files to Review',
  criteria: 'Success Criteria',
  next: 'Next Steps',
} as const;

type Key = keyof typeof headings;
export type Sections = Record<Key, string>;

const keys = Object.keys(headings) as Key[];
/** A line in bold counts as a heading below every real level. */
const boldLevel = 7;

/**
 * Escapes untrusted text onto one line. It redacts first, since an escaped or clipped token would not be
 * found.
 */
export function escapeInline(text: string, maxLength = 600): string {
  return inline(redact(text), maxLength);
}

export function renderHandoff(lead: string, sections: Sections): string {
  return `${blocks(lead, ...keys.map((key) => section(headings[key], sections[key])))}\n`;
}

export function parseSections(text: string): { sections: Partial<Sections>; missing: string[] } {
  const lines = text.split('\n');
  const bodies = new Map<Key, string[]>();
  let open: { body: string[]; level: number } | undefined;
  let fence: string | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const heading = fence === undefined ? headingAt(line, lines[index + 1]) : undefined;
    const known = heading && knownHeading(heading.title);
    fence = fenceAfter(line, fence);
    if (heading && known && !bodies.has(known.key)) {
      open = { body: [known.rest], level: heading.level };
      bodies.set(known.key, open.body);
      if (heading.isUnderlined) index++;
    } else if (heading && open && heading.level <= open.level && heading.level < boldLevel) open = undefined;
    else open?.body.push(line);
  }
  const tidy = (body: string[]) =>
    body
      .join('\n')
      .trim()
      .replace(/\n\n[-*_]{3,}$/, '');
  return {
    sections: Object.fromEntries([...bodies].map(([key, body]) => [key, tidy(body)])),
    missing: keys.filter((key) => !bodies.has(key)).map((key) => headings[key]),
  };
}

function headingAt(line: string, next = '') {
  const [, marks, title = ''] = /^ {0,3}(#{1,6})(?!#)(.*)$/.exec(line) ?? [];
  // `#42` at the start of a line is a ticket.
  if (marks && !/^\d/.test(title)) return { title, level: marks.length, isUnderlined: false };
  if (/^\*\*[^*]+\*\*/.test(line)) return { title: line, level: boldLevel, isUnderlined: false };
  if (!/^(={3,}|-{3,})\s*$/.test(next) || !knownHeading(line)) return undefined;
  return { title: line, level: next.startsWith('=') ? 1 : 2, isUnderlined: true };
}

/** Ignores numbers, emoji and emphasis around the words. `rest` is the text after a colon or a dash. */
function knownHeading(title: string): { key: Key; rest: string } | undefined {
  for (const key of keys) {
    const words = headings[key].replaceAll(' ', '\\s+');
    const pattern = `^\\P{L}*?${words}(?:[\\s*_]*\\([^)]*\\))?(?:[\\s*_]*[:–—-][*_]*(.*)|\\P{L}*)$`;
    const found = new RegExp(pattern, 'iu').exec(title);
    if (found) return { key, rest: found[1]?.trim() ?? '' };
  }
  return undefined;
}

/** Returns whatever may be a file's path: code spans, link targets, and the first word of each list item. */
export function pathsIn(body: string): string[] {
  const found = body.matchAll(
    /`([^`\n]+)`|\]\(<?([^)>\n]+)>?\)|^[ \t]*(?:[-*+]|\d+[.)]) +\**([^\s`[*:,]+)/gm,
  );
  return [...new Set([...found].map(([, span, target, word]) => (span ?? target ?? word ?? '').trim()))];
}
