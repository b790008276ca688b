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

const maxLength = 1_000_000;
const maxNesting = 100;
const maxLinksInParagraph = 2000;
const bracketOrParagraphEnd = /\[|\]\(?|\n[ \t\r]*(?:\n|(?:[-+*]|\d{1,9}[.)]) )/g;
const deepList = new RegExp(
  String.raw`^\uFEFF?(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])[ \t])){${maxNesting + 1}}`,
  'm',
);

/**
 * The parser's time grows faster than a page's length and nesting, so an extreme page could hang the gate. For
 * such a page, this returns the words that follow its name in a finding.
 */
export function whyUnreadable(markdown: string): string | undefined {
  if (markdown.length > maxLength) return 'has over a million characters, too many to check: split it';
  const at = (index: number) => `at line ${lineFinder(markdown)(index)}`;
  const tooDeep = (index: number) =>
    `more than ${maxNesting} deep ${at(index)}, too deep to check: flatten them`;
  const list = deepList.exec(markdown);
  if (list) return `nests lists or quotes ${tooDeep(list.index)}`;
  // Only brackets that are closed within their paragraph are slow to parse.
  let [depth, deepest, linkCount] = [0, 0, 0];
  for (const { 0: token, index } of markdown.matchAll(bracketOrParagraphEnd)) {
    if (token === '](' && depth > 0) linkCount++;
    if (token === '[') deepest = Math.max(deepest, ++depth);
    else if (token.startsWith(']')) depth = Math.max(0, depth - 1);
    else [depth, deepest, linkCount] = [0, 0, 0];
    if (deepest - depth > maxNesting) return `nests brackets ${tooDeep(index)}`;
    if (linkCount > maxLinksInParagraph)
      return `has over ${maxLinksInParagraph} links in the paragraph or table ${at(index)}, too many to check: split it`;
  }
  return undefined;
}

/**
 * `prose` is the page with its code blocks and comments turned into spaces. Code spans stay in it. A page that
 * `whyUnreadable` refuses is read as empty, so the caller has to report it.
 */
export function readMarkdown(markdown: string): { prose: string; links: Link[] } {
  const text = whyUnreadable(markdown) ? '' : linesOf(markdown).join('\n');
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
  const resolved = posix.join(posix.dirname(file), path, '.').replace(/\/$/, '');
  return /^\.\.(\/|$)/.test(resolved) ? undefined : resolved.replace(/^\.$/, '');
}
