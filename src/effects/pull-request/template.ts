// Fits tflo's sections into the repository's pull request template, keeping its text and ticking no boxes.
import { failed, type Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { fenceAfter } from '../../support/fences.ts';
import { blocks, section } from '../../support/markdown.ts';
import { pathsWhere } from '../../support/path-list.ts';

export interface Section {
  heading: string;
  body: string;
  /** Matches the template headings under which this section belongs. */
  headingPattern: RegExp;
}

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

export function fillTemplate(sections: readonly Section[], template = ''): string {
  const unplaced = new Set(sections.filter(({ body }) => body !== ''));
  const templateParts = splitAtHeadings(template.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')).map(
    ({ heading, text }) => {
      // A checklist is for a person to fill in.
      const isChecklist = /check ?list|^type\b|\btypes? of\b/i.test(heading);
      const match = isChecklist
        ? undefined
        : [...unplaced].find(({ headingPattern }) => headingPattern.test(heading));
      if (!match) return text.trim();
      unplaced.delete(match);
      const [title, ...rest] = text.trim().split('\n');
      return blocks(title, match.body, rest.join('\n').trim());
    },
  );
  const extraSections = [...unplaced].map(({ heading, body }) => section(heading, body));
  // The summary comes first even if the template has no heading for it.
  return sections[0] && unplaced.has(sections[0])
    ? blocks(extraSections[0], ...templateParts, ...extraSections.slice(1))
    : blocks(...templateParts, ...extraSections);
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
