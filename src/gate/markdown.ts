// Finds the prose and the links of a Markdown page, and works out which files the links point to.
import { posix } from 'node:path';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { blankOut, lineFinder, linesOf, spanOfMatch, type Span } from './lines.ts';

export interface Link {
  target: string;
  line: number;
  /** Offsets in `prose`. The link's text runs from `start` to `middle`, and its target from there to `end`. */
  start: number;
  middle: number;
  end: number;
}

/**
 * HTML is parsed as text, because MDX pages have Markdown inside tags, and because the parser takes
 * quadratic time on unclosed comments. Emphasis ("attention") has no bearing on links.
 */
const options = { extensions: [{ disable: { null: ['htmlFlow', 'htmlText', 'autolink', 'attention'] } }] };
/** A comment may contain blank lines only if it begins a line. */
const comment = /^ *<!--[^]*?(?:-->|(?![^]))|(?<!\\)<!--(?:.|\n(?! *\n)){0,2000}?-->/gm;
const htmlLink = /<(?:a|img|source|video)\s(?:[^<>]*?\s)?(?:href|src)=(?:"([^"<>]*)"|'([^'<>]*)')/gi;

export const isMarkdown = (path: string) => /\.(mdx?|markdown)$/i.test(path);

export const linksIn = (markdown: string) => readMarkdown(markdown).links;

/** `prose` is the page with its code blocks and comments turned into spaces. Code spans stay in it. */
export function readMarkdown(markdown: string): { prose: string; links: Link[] } {
  const text = linesOf(markdown).join('\n');
  const nodes: Nodes[] = [fromMarkdown(text, options)];
  for (const node of nodes) if ('children' in node) for (const child of node.children) nodes.push(child);
  const spansOf = (type: Nodes['type']) => nodes.filter((node) => node.type === type).map(spanOfNode);

  const withoutCode = blankOut(text, [...spansOf('code'), ...spansOf('inlineCode')]);
  const comments = Array.from(withoutCode.matchAll(comment), spanOfMatch);
  const visible = blankOut(withoutCode, comments);
  const shown = nodes.filter((node) => visible[spanOfNode(node).start] !== ' ');
  // A definition that nothing refers to is often prose, such as `[TODO]: later`. `[^1]` is a footnote.
  const referenced = new Set(shown.flatMap((node) => ('referenceType' in node ? node.identifier : [])));
  const isUsed = (identifier: string) => referenced.has(identifier) && !identifier.startsWith('^');

  const lineAt = lineFinder(text);
  const toLink = (target: string, span: Span, middle = span.start): Link => {
    return { target, ...span, middle, line: lineAt(middle) };
  };
  const links = shown.flatMap((node) => {
    const span = spanOfNode(node);
    if (node.type === 'definition') return isUsed(node.identifier) ? toLink(node.url, span) : [];
    return 'url' in node ? toLink(node.url, span, text.lastIndexOf('](', span.end - 1) + 1) : [];
  });
  for (const match of visible.matchAll(htmlLink))
    links.push(toLink((match[1] ?? match[2] ?? '').replaceAll('&amp;', '&'), spanOfMatch(match)));
  return {
    prose: blankOut(text, [...spansOf('code'), ...comments]),
    links: links.sort((a, b) => a.middle - b.middle),
  };
}

function spanOfNode({ position }: Nodes): Span {
  return { start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 };
}

/** The path in a link's target. Undefined for a URL, a template's placeholder, or an anchor in the same page. */
export function pathOfTarget(target: string): string | undefined {
  if (/^([a-z][a-z\d+-]*:|\/\/)|\{[{%]/i.test(target)) return undefined;
  const decode = (escapes: string) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
  return target.replace(/[#?].*/s, '').replace(/(%[\da-f]{2})+/gi, decode) || undefined;
}

/** Resolves a relative path from `file`. The result is empty for the root, and undefined above the root. */
export function resolveLink(file: string, path: string): string | undefined {
  const reached = posix.join(posix.dirname(file), path, '.').replace(/\/$/, '');
  return /^\.\.(\/|$)/.test(reached) ? undefined : reached.replace(/^\.$/, '');
}
