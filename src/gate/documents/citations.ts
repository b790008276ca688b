// Finds the `file:line` citations in a page, and checks that the commit has those files and lines.
import { posix } from 'node:path';
import type { Finding } from '../../model/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { oneLine, plural } from '../../support/text.ts';
import { joinPath, nameOf } from '../change/paths.ts';
import { blankOut, lineFinder, linesOf } from '../lines.ts';
import { pathOfTarget, readMarkdown, resolveLink, type Link } from '../markdown.ts';
import { blocker } from '../rule.ts';
import { quoteFirst } from '../wording.ts';
import { rule } from './pages.ts';

/** Text that has the shape of `file:line`. Only the commit's files can tell whether it is a citation. */
interface Mention {
  text: string;
  /** The line of the page that it is on. */
  line: number;
  path: string;
  /** Other ways to read the path, since prose does not say where one begins. */
  otherPaths: string[];
  /** It comes from a link's target, so it is certainly a path, and is relative to the page. */
  isLinked: boolean;
  ranges: { from: number; to: number }[];
}

const range = String.raw`L?\d+(?:[:C]\d+)?(?:[-–]L?\d+(?:[:C]\d+)?)?`;
const lines = String.raw`(?::|#(?=L))(${range}(?:,${range})*)`;
const pathChar = String.raw`[^\s\x60'"<>|*,;:=#“”‘’—，：（]`;
/** The number must not continue as a version or a word, as in `python:3.12`. */
const inProse = new RegExp(String.raw`(?<!${pathChar})(${pathChar}+)\x60?${lines}(?![a-zA-Z\d]|\.\d)`, 'g');
const inTarget = new RegExp(`^(.+?)${lines}$`);
const webAddress = /(?<![\w+.-])[a-z][\w+.-]*:\/\/[^\s<>`|]*/gi;

export function mentionsIn(markdown: string): Mention[] {
  const { prose, links } = readMarkdown(markdown);
  const lineAt = lineFinder(prose);
  const targets = links.map(({ middle, end }) => ({ start: middle, end }));
  const text = blankOut(prose, targets).replace(webAddress, ({ length }) => ' '.repeat(length));
  const written = [...text.matchAll(inProse)].flatMap((match): Mention[] => {
    const { index, 0: whole, 1: word = '', 2: numbers = '' } = match;
    const path = pathIn(word);
    const common = { text: whole.replace(word, () => path), line: lineAt(index), ranges: rangesIn(numbers) };
    const enclosingLink = links.find(({ start, middle }) => start <= index && index < middle);
    const target = enclosingLink && pathOfTarget(enclosingLink.target.replace(inTarget, '$1'));
    // The text of a link to the web describes that site, and not this repository.
    if (enclosingLink && /^(https?:)?\/\//i.test(enclosingLink.target)) return [];
    if (target && nameOf(target) === nameOf(path))
      return [{ ...common, path: target, otherPaths: [], isLinked: true }];
    const inSpan = /`([^`\n]*)$/.exec(text.slice(Math.max(0, index - 200), index))?.[1];
    const otherPaths = [
      ...(inSpan ? [inSpan + word] : []),
      path.replace(/^([_~@]|[^ -~])+|^(\.{3}|…)\//, ''),
    ];
    return [{ ...common, path, otherPaths, isLinked: false }];
  });
  return [...written, ...links.flatMap(mentionsInLink)].sort((a, b) => a.line - b.line);
}

function mentionsInLink({ target, line }: Link): Mention[] {
  const [, file = '', numbers = ''] = inTarget.exec(target) ?? [];
  const path = pathOfTarget(file);
  // `localhost:3000` and `tel:112` are addresses.
  if (path === undefined || (!/[./]/.test(path) && !target.includes('#'))) return [];
  return [{ text: target, line, path, otherPaths: [], isLinked: true, ranges: rangesIn(numbers) }];
}

/** An unclosed bracket belongs to the sentence. A closed one is part of the path, as in `app/[id]/page.tsx`. */
function pathIn(word: string): string {
  const opened: number[] = [];
  for (const { index, 0: bracket } of word.matchAll(/[([{)\]}]/g)) {
    if ('([{'.includes(bracket)) opened.push(index);
    else opened.pop();
  }
  return word
    .slice((opened.at(-1) ?? -1) + 1)
    .replace(/\\(?=[_[\]()])/g, '')
    .replaceAll('\\', '/');
}

function rangesIn(numbers: string): Mention['ranges'] {
  return numbers.split(',').map((each) => {
    const [from = 0, to = from] = each.split(/[-–]/).map((end) => parseInt(end.replace('L', '')));
    return { from, to };
  });
}

interface Citation extends Mention {
  page: string;
  /** The files that it may mean. A valid citation has exactly one. */
  files: string[];
}

const knownExtension =
  /^\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt|scala|swift|cs|[ch](pp)?|cc|exs?|lua|dart|sh|sql|vue|svelte|html|s?css|jsonc?|ya?ml|toml|xml|ini|proto|tf|mdx?|rst|txt)$/;
const knownFileName = /^((Make|Docker|Gem|Rake|Proc|Just|Jenkins)file|README|LICENSE|\.[a-z][\w.-]*)$/;
const host =
  /^[\w@.-]+\.(com|org|net|edu|gov|io|dev|app|ai|co|cloud|local|localhost|internal|test|example)(\/|$)/i;
/** These endings are both file extensions and country domains, so only the port shows that it is a host. */
const countryHost = /^[\w.-]+\.(rs|sh|py|md|cc|tf|pl):(443|8080|8443)$/;
const libraryName = /^(node|vue|next|nuxt|react|express|three|d3|chart|ember|angular|nest)\.js$/i;

/** Returns a function that picks out the mentions which are citations, and finds the files that each may mean. */
export function citationReader(listed: readonly string[], prefix: string) {
  const files = new Set(listed);
  const byName = groupBy(listed, nameOf);
  const extensions = new Set(listed.map((file) => posix.extname(file)));

  const byExactPath = (page: string, path: string, isLinked: boolean) => {
    const [fromPage, fromTop] = [resolveLink(page, path), [joinPath(prefix, path), joinPath('.', path)]];
    const places = isLinked ? [fromPage, ...fromTop] : [...fromTop, fromPage];
    return places.filter((place): place is string => place !== undefined && files.has(place)).slice(0, 1);
  };
  const byEnding = (path: string) => {
    const all = (byName.get(nameOf(path)) ?? []).filter((file) => file.endsWith(`/${path}`));
    const own = all.filter((file) => file.startsWith(`${prefix}/`));
    return own.length > 0 ? own : all;
  };
  const looksLikeFile = ({ path, text }: Mention) => {
    const extension = posix.extname(path);
    if (host.test(path) || countryHost.test(text) || libraryName.test(path)) return false;
    if (knownFileName.test(nameOf(path)) || knownExtension.test(extension)) return true;
    return /^\.[a-z]/i.test(extension) && (extensions.has(extension) || path.includes('/'));
  };

  return (page: string, mentions: readonly Mention[]): Citation[] =>
    mentions.flatMap((mention) => {
      const { path, otherPaths, isLinked } = mention;
      // `test:3` and `node:20` cite nothing, even where a script has that name.
      if (!isLinked && !/[./]/.test(path) && !knownFileName.test(path)) return [];
      const paths = [...otherPaths.filter((each) => each.endsWith(path)), path, ...otherPaths];
      const found = [
        ...paths.map((each) => byExactPath(page, each, isLinked)),
        ...(isLinked || libraryName.test(path) ? [] : paths.map(byEnding)),
      ].find((each) => each.length > 0);
      const isCitation = found !== undefined || looksLikeFile(mention) || (isLinked && !host.test(path));
      return isCitation ? [{ ...mention, page, files: found ?? [] }] : [];
    });
}

/** A binary or huge file has no text in `texts`. Any line number is accepted for it. */
export function citationFaults(citations: Citation[], texts: Map<string, string | undefined>): Finding[] {
  const lengths = new Map(
    [...texts].map(([file, text]) => [file, text === undefined ? Infinity : linesOf(text).length]),
  );
  const messages = new Map<string, Finding>();
  for (const citation of citations) {
    const { page, line, text } = citation;
    const problem = problemWith(citation, lengths);
    // A link often has the same citation in its text and in its target, so duplicates are dropped.
    const key = JSON.stringify([page, line, citation.path, citation.ranges]);
    if (problem === undefined || messages.has(key)) continue;
    const message = `${page} cites "${oneLine(text)}" at line ${line}, but ${problem}.`;
    messages.set(key, blocker(rule, message, { file: page, line }));
  }
  return [...messages.values()];
}

function problemWith({ files, ranges }: Citation, lengths: ReadonlyMap<string, number>): string | undefined {
  const [file] = files;
  if (file === undefined)
    return 'the commit has no such file: correct the path, or put what is not from this repository in a fenced block';
  if (files.length > 1) return `that may be any of ${quoteFirst(files)}: give the whole path`;
  if (ranges.some(({ from, to }) => from < 1 || to < from))
    return 'lines count from 1, and a range must not end before it begins';
  const length = lengths.get(file) ?? Infinity;
  return ranges.some(({ to }) => to > length) ? `${file} has only ${plural(length, 'line')}` : undefined;
}
