// The links and images of a Markdown text, and where they lead. Pure.
import { posix } from 'node:path';
import { lineFinder } from '../line-finder.ts';
import { proseOf } from './prose.ts';

export interface Link {
  /** As written. */
  target: string;
  line: number;
  /** Offsets in the prose: its text runs from `start` to `middle`, and the target from there to `end`. */
  start: number;
  middle: number;
  end: number;
}

type Found = Omit<Link, 'line'>;

const maxTargetLength = 2000;
const title = String.raw`(?:"[^"]*"|'[^']*'|\([^()]*\))`;
const bareTarget = String.raw`(?:[^\s()\\]|\\.|\((?:[^\s()\\]|\\.)*\))+`;
const inlineTarget = new RegExp(String.raw`^\(\s*(?:<([^<>\n]*)>|(${bareTarget}))(?:\s+${title})?\s*\)`);
const definition = new RegExp(
  String.raw`^[ \t>]*\[(?!\^)([^[\]\n]+)\]:[ \t]*(?:\n[ \t]*)?(?:<([^<>\n]*)>|(\S+))(?:[ \t]+${title})?[ \t]*$`,
  'gm',
);
const htmlTag = /<(?:a|img|source|video)\s(?:[^<>]*?\s)?(?:href|src)=(?:"([^"<>]*)"|'([^'<>]*)')/gi;

export const isMarkdown = (path: string) => /\.(mdx?|markdown)$/i.test(path);

export function linksIn(markdown: string): Link[] {
  const text = proseOf(markdown).withoutSpans;
  const lineAt = lineFinder(text);
  const tags = [...text.matchAll(htmlTag)].map((match) => whole(match, match[1] ?? match[2]));
  return [...inlineLinks(text), ...usedDefinitions(text), ...tags]
    .sort((a, b) => a.middle - b.middle)
    .map((link) => ({ ...link, line: lineAt(link.middle) }));
}

function whole({ index, 0: text }: RegExpExecArray, target = ''): Found {
  return { target, start: index, middle: index, end: index + text.length };
}

function inlineLinks(text: string): Found[] {
  const links: Found[] = [];
  const opened: number[] = [];
  for (const { index, 0: mark } of text.matchAll(/\\.|[[\]]|\n[ \t]*\n/g)) {
    if (mark === '[') opened.push(index);
    else if (mark.startsWith('\n')) opened.length = 0;
    const start = mark === ']' ? opened.pop() : undefined;
    if (start === undefined || index < (links.at(-1)?.end ?? 0)) continue;
    const middle = index + 1;
    const match = inlineTarget.exec(text.slice(middle, middle + maxTargetLength));
    if (match)
      links.push({ target: match[1] ?? match[2] ?? '', start, middle, end: middle + match[0].length });
  }
  return links;
}

/** One that nothing refers to shows no link, and is often prose: `[TODO]: later`. */
function usedDefinitions(text: string): Found[] {
  const keyOf = (label = '') => label.trim().replace(/\s+/g, ' ').toLowerCase();
  const labels = text.replace(definition, '').matchAll(/\[([^[\]]+)\]/g);
  const used = new Set([...labels].map(([, label]) => keyOf(label)));
  return [...text.matchAll(definition)]
    .filter(([, label]) => used.has(keyOf(label)))
    .map((match) => whole(match, match[2] ?? match[3]));
}

/** The path that a target names. Undefined for an address, a template's field, or a place in the page itself. */
export function pathOfTarget(target: string): string | undefined {
  if (/^([a-z][a-z\d+-]*:|\/\/)|\{[{%]/i.test(target)) return undefined;
  const path = target
    .replace(/\\([^\w\s])|\\(_)/g, '$1$2')
    .replaceAll('&amp;', '&')
    .replace(/[#?].*/s, '');
  return path === '' ? undefined : path.replace(/(%[\da-f]{2})+/gi, decoded);
}

function decoded(escapes: string): string {
  return Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
}

/** Where a relative path leads from `file`. Empty for the top, and undefined above it. */
export function destination(file: string, path: string): string | undefined {
  const reached = posix.join(posix.dirname(file), path, '.').replace(/\/$/, '');
  return /^\.\.(\/|$)/.test(reached) ? undefined : reached.replace(/^\.$/, '');
}
