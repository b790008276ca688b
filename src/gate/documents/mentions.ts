// Everything in a page that has the shape of `file:line`. Only the commit's files can tell which are citations.
import { nameOf } from '../change/paths.ts';
import { blankOut, lineFinder } from '../lines.ts';
import { pathOfTarget, readMarkdown, type Link } from '../markdown.ts';

/** Text that has the shape of `file:line`. Only the commit's files can tell whether it is a citation. */
export interface Mention {
  text: string;
  /** The line of the page that it is on. */
  line: number;
  path: string;
  /** Other ways to read the path, since prose does not say where one begins. */
  readings: string[];
  /** It comes from a link's target, so it is certainly a path, and is relative to the page. */
  isLinked: boolean;
  ranges: { from: number; to: number }[];
}

const range = String.raw`L?\d+(?:[:C]\d+)?(?:[-–]L?\d+(?:[:C]\d+)?)?`;
const lines = String.raw`(?::|#(?=L))(${range}(?:,${range})*)`;
const letter = String.raw`[^\s\x60'"<>|*,;:=#“”‘’—，：（]`;
/** The number must not continue as a version or a word, as in `python:3.12`. */
const inProse = new RegExp(String.raw`(?<!${letter})(${letter}+)\x60?${lines}(?![a-zA-Z\d]|\.\d)`, 'g');
const inTarget = new RegExp(`^(.+?)${lines}$`);
const address = /(?<![\w+.-])[a-z][\w+.-]*:\/\/[^\s<>`|]*/gi;

export function mentionsIn(markdown: string): Mention[] {
  const { prose, links } = readMarkdown(markdown);
  const lineAt = lineFinder(prose);
  const targets = links.map(({ middle, end }) => ({ start: middle, end }));
  const text = blankOut(prose, targets).replace(address, ({ length }) => ' '.repeat(length));
  const written = [...text.matchAll(inProse)].flatMap((match): Mention[] => {
    const { index, 0: whole, 1: word = '', 2: numbers = '' } = match;
    const path = pathIn(word);
    const said = { text: whole.replace(word, () => path), line: lineAt(index), ranges: rangesIn(numbers) };
    const around = links.find(({ start, middle }) => start <= index && index < middle);
    const target = around && pathOfTarget(around.target.replace(inTarget, '$1'));
    // The text of a link to the web describes that site, and not this repository.
    if (around && /^(https?:)?\/\//i.test(around.target)) return [];
    if (target && nameOf(target) === nameOf(path))
      return [{ ...said, path: target, readings: [], isLinked: true }];
    const inSpan = /`([^`\n]*)$/.exec(text.slice(Math.max(0, index - 200), index))?.[1];
    const readings = [...(inSpan ? [inSpan + word] : []), path.replace(/^([_~@]|[^ -~])+|^(\.{3}|…)\//, '')];
    return [{ ...said, path, readings, isLinked: false }];
  });
  return [...written, ...links.flatMap(linked)].sort((a, b) => a.line - b.line);
}

function linked({ target, line }: Link): Mention[] {
  const [, file = '', numbers = ''] = inTarget.exec(target) ?? [];
  const path = pathOfTarget(file);
  // `localhost:3000` and `tel:112` are addresses.
  if (path === undefined || (!/[./]/.test(path) && !target.includes('#'))) return [];
  return [{ text: target, line, path, readings: [], isLinked: true, ranges: rangesIn(numbers) }];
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
