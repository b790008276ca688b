// A handoff's format: seven fixed sections, in a file named `ROLE-handoff-YYYY-MM-DD-HHmmss.md`. This file
// writes both, and reads them also as a person or another tool wrote them.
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

export type Handoff = { role: string; text: string };

type SectionKey = keyof typeof headings;
type Sections = Record<SectionKey, string>;

const sectionKeys = Object.keys(headings) as SectionKey[];
/** A line in bold counts as a heading below every real level. */
const boldLevel = 7;

/** Escapes untrusted text onto one line. It redacts first, since an escaped token would not be found. */
export function escapeInline(text: string, maxLength = 600): string {
  return inline(redact(text), maxLength);
}

export function renderHandoff(firstLine: string, sections: Sections): string {
  return `${blocks(firstLine, ...sectionKeys.map((key) => section(headings[key], sections[key])))}\n`;
}

export function parseSections(text: string): { sections: Partial<Sections>; missing: string[] } {
  const lines = text.split('\n');
  const bodies = new Map<SectionKey, string[]>();
  let open: { body: string[]; level: number } | undefined;
  let openCodeFence: string | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const heading = openCodeFence === undefined ? headingAt(line, lines[index + 1]) : undefined;
    const known = heading && knownHeading(heading.title);
    openCodeFence = fenceAfter(line, openCodeFence);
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
    missing: sectionKeys.filter((key) => !bodies.has(key)).map((key) => headings[key]),
  };
}

function headingAt(line: string, next = '') {
  const [, hashes, title = ''] = /^ {0,3}(#{1,6})(?!#)(.*)$/.exec(line) ?? [];
  // `#42` at the start of a line is a ticket.
  if (hashes && !/^\d/.test(title)) return { title, level: hashes.length, isUnderlined: false };
  if (/^\*\*[^*]+\*\*/.test(line)) return { title: line, level: boldLevel, isUnderlined: false };
  if (!/^(={3,}|-{3,})\s*$/.test(next) || !knownHeading(line)) return undefined;
  return { title: line, level: next.startsWith('=') ? 1 : 2, isUnderlined: true };
}

/** Ignores numbers, emoji and emphasis around the words. `rest` is the text after a colon or a dash. */
function knownHeading(title: string): { key: SectionKey; rest: string } | undefined {
  for (const key of sectionKeys) {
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

export interface HandoffName {
  name: string;
  role: string;
  /** `YYYY-MM-DD-HHmmss`, which sorts as time does. */
  stamp: string;
}

const namePattern =
  /^(.+)[-_]handoff[-_](\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]))(?:[-_T]([01]\d|2[0-3])-?([0-5]\d)(?:-?([0-5]\d))?)?\.md$/i;

/** Turns any text into a role name that is safe in a file name. */
export function asRole(text: string): string {
  const words = text.toLowerCase().match(/[a-z\d]+/g) ?? ['agent'];
  return words.join('-').slice(0, 40).replace(/-$/, '');
}

export function nameOf(role: string, stamp: string): string {
  return `${asRole(role)}-handoff-${stamp}.md`;
}

export function parseName(name: string): HandoffName | undefined {
  const [, role, day, hours = '00', minutes = '00', seconds = '00'] = namePattern.exec(name) ?? [];
  // macOS leaves `._NAME` beside a file on some disks.
  if (role === undefined || day === undefined || name.startsWith('.')) return undefined;
  return { name, role: asRole(role), stamp: `${day}-${hours}${minutes}${seconds}` };
}

/** Returns the newest handoffs. In a tie it prefers the earliest of `roles`, and may still return several. */
export function newest<T extends HandoffName>(handoffs: readonly T[], roles: readonly string[]): T[] {
  const newestStamp = handoffs.reduce((latest, { stamp }) => (stamp > latest ? stamp : latest), '');
  const tied = handoffs.filter(({ stamp }) => stamp === newestStamp);
  const preferredRole = roles.find((role) => tied.some((each) => each.role === role));
  return tied.filter(({ role }) => preferredRole === undefined || role === preferredRole);
}
