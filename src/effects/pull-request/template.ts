// Fits tflo's sections into the repository's pull request template, keeping its text and ticking no boxes.
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { fenceAfter } from '../../support/fences.ts';
import { blocks } from '../../support/markdown.ts';
import { pathsWhere } from '../../support/path-list.ts';

/** What a template's heading asks for. The first topic that matches counts. A checklist is for a person to fill in. */
const topics = {
  checklist:
    /check ?list|^\W*type\b|\b(types?|kind) of\b|licen[cs]e|\bCLA\b|before (you )?submit|release note|change ?log/i,
  screenshots: /screen ?(shot|cap|record)|before.*after|\b(demo|visuals?|preview)\b/i,
  byHand: /how (to|can|should|do)\b|steps|\bQA\b|manual|instructions/i,
  proof: /\b(test|verif|validat|proof|evidence)/i,
  risk: /risk|rollback|impact|breaking|compatib|user.facing|drawback/i,
  tickets: /\b(issues?|tickets?|closes|fixes|resolves|references?|links?|related|jira|card)\b/i,
  notes: /assumption|\b(notes?|additional|other|further|anything else)\b/i,
  summary: /summary|descri|overview|^\W*what\W*$|what (does|is this)|about/i,
  motivation: /motivation|\bwhy\b|context|background|purpose|problem|rationale|reason|goal/i,
  files: /change|solution|approach|implementation|^\W*how\W*$/i,
};
type Topic = keyof typeof topics;

export interface Section {
  topic?: Topic;
  body: string;
  /** It stands before the body, unless a heading of the template says the same. */
  label?: string;
  keepsLabel?: boolean;
  /** It is shown only if the template asks for it. */
  isOptional?: boolean;
}

export const labelled = (label: string | undefined, text: string) =>
  label === undefined ? text : text.startsWith('- ') ? `**${label}**\n\n${text}` : `**${label}.** ${text}`;

const templatePaths = /^(\.github\/|docs\/)?pull_request_template(\.md|\.txt)?$/i;
const maxTemplateLength = 15_000;

/** Reads the template from the base, as GitHub does, so that the change cannot supply its own. */
export async function readTemplate(
  repository: Repository,
  base: string,
): Promise<Result<string | undefined>> {
  const files = await repository.listFiles(base);
  if (failed(files)) return files;
  const [file] = pathsWhere(files, (path) => templatePaths.test(path)).sort(
    (a, b) => Number(b.startsWith('.github')) - Number(a.startsWith('.github')),
  );
  const text = file === undefined ? undefined : await repository.readFile(base, file);
  return typeof text === 'string' && text.length > maxTemplateLength ? undefined : text;
}

/** The sections that no heading asks for follow the summary, so that a long template cannot bury them. */
export function fillTemplate(
  sections: readonly Section[],
  template = '',
): { text: string; unplaced: Section[] } {
  const parts = splitAtHeadings(template.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')).map((part) => ({
    ...part,
    topic: (Object.keys(topics) as Topic[]).find((topic) => topics[topic].test(part.heading)),
  }));
  // The summary says what changed and why, so it also serves for a heading that asks only one of those.
  const forSummary = ['summary', 'files', 'motivation'].flatMap(
    (topic) => parts.find((part) => part.topic === topic) ?? [],
  )[0];
  if (forSummary) forSummary.topic = 'summary';

  let unplaced = sections.filter(({ body }) => body !== '');
  const filled = parts.map(({ topic, text }) => {
    const own = unplaced.filter((each) => topic !== undefined && each.topic === topic);
    unplaced = unplaced.filter((each) => !own.includes(each));
    const [heading, ...rest] = text.trim().split('\n');
    const bodies = own.map(({ body, label, keepsLabel }) => (keepsLabel ? labelled(label, body) : body));
    return own.length > 0 ? blocks(heading, ...bodies, rest.join('\n').trim()) : text.trim();
  });
  const extra = unplaced
    .filter(({ isOptional }) => !isOptional)
    .map(({ label, body }) => labelled(label, body));
  const at = forSummary ? parts.indexOf(forSummary) + 1 : 0;
  return { text: blocks(...filled.toSpliced(at, 0, ...extra)), unplaced };
}

function splitAtHeadings(template: string): { heading: string; text: string }[] {
  const starts = [{ heading: '', index: 0 }, ...findHeadings(template)];
  return starts.map(({ heading, index }, at) => ({
    heading,
    text: template.slice(index, starts[at + 1]?.index),
  }));
}

/** Finds the headings, including lines that are all bold, outside comments and code fences. */
function findHeadings(template: string): { heading: string; index: number }[] {
  const found = [];
  let fence: string | undefined;
  let commentEnd = -1;
  for (const { 0: line, index } of template.matchAll(/.+/g)) {
    if (index > commentEnd) {
      fence = fenceAfter(line, fence);
      if (fence !== undefined) continue;
      const [, hashHeading, bold] = /^(?:#{1,6}\s+(.+)|\*\*([^*]+)\*\*:?\s*)$/.exec(line) ?? [];
      const heading = hashHeading ?? bold;
      if (heading !== undefined) found.push({ heading, index });
    }
    if (line.includes('<!--')) commentEnd = template.indexOf('-->', index + line.lastIndexOf('<!--'));
  }
  return found;
}
