// Finds a ticket's tasks (checkboxes). One that is not an acceptance criterion gets its heading as `otherList`.
import { isRequired, type Criterion } from '../../model/ticket.ts';
import type { Block } from './blocks.ts';
import { isAboutReporter, isChoicesHeading, isCriteriaHeading, isListOfWork } from './checklists.ts';
import { splice } from './lines.ts';

export type Task = Extract<Block, { kind: 'task' }> & Criterion;

interface Section {
  heading: string;
  level: number;
  blocks: Block[];
}

/** A line such as `**Tasks**` or `Tasks:` serves as a heading, below all the real levels. */
const pseudoHeadingLevel = 7;
const pseudoHeading = /^(?:(?:\*\*|__)([^*_]{1,80})(?:\*\*|__):?|(\p{L}[^:]{0,80}):)$/u;

/** The result never depends on which boxes are ticked, so a tick changes nothing else about a ticket. */
export function tasksOf(blocks: readonly Block[]): Task[] {
  const sections = sectionsOf(blocks);
  const criteria = criteriaSections(sections);
  const isForm = isIssueForm(sections);
  return sections.flatMap((section) => {
    const tasks = section.blocks.filter((block) => block.kind === 'task');
    const texts = tasks.map(({ text }) => text);
    const hasOnlyBoxes = tasks.length === section.blocks.length;
    const isFormField =
      isForm && section.level === 3 && hasOnlyBoxes && !isListOfWork(section.heading, texts);
    const isCriterion = ({ text }: Task) =>
      criteria.size > 0
        ? criteria.has(section)
        : !isChoicesHeading(section.heading, isFormField) && !isAboutReporter(text);
    return tasks.map((task) => (isCriterion(task) ? task : { ...task, otherList: section.heading }));
  });
}

export function criterionOf({ text, done, otherList }: Task): Criterion {
  return { text, done, ...(otherList !== undefined && { otherList }) };
}

/** Returns `source` with a tick in each open criterion that has one of these texts. */
export function tickTasks(source: string, tasks: readonly Task[], texts: readonly string[]): string {
  return tasks
    .filter((task) => isRequired(task) && texts.includes(task.text))
    .reduceRight((result, { box }) => splice(result, box.start, box.end, 'x'), source);
}

function sectionsOf(blocks: readonly Block[]): Section[] {
  const sections: Section[] = [{ heading: '', level: 0, blocks: [] }];
  for (const block of blocks) {
    const heading = headingOf(block);
    if (heading) sections.push({ ...heading, blocks: [] });
    else if (block.kind !== 'blank') sections.at(-1)?.blocks.push(block);
  }
  return sections;
}

function headingOf(block: Block): Omit<Section, 'blocks'> | undefined {
  if (block.kind === 'heading') return { heading: block.text, level: block.level };
  const line = block.kind === 'text' && block.lines.length === 1 ? block.lines[0]?.text.trimEnd() : undefined;
  const [, bold, plain] = pseudoHeading.exec(line ?? '') ?? [];
  const heading = bold ?? plain;
  return heading === undefined
    ? undefined
    : { heading: heading.replace(/:$/, ''), level: pseudoHeadingLevel };
}

/** Returns the sections that hold acceptance criteria, with their subsections. */
function criteriaSections(sections: readonly Section[]): Set<Section> {
  const found = new Set<Section>();
  let criteriaStart: Section | undefined;
  for (const section of sections) {
    // An empty pseudo-heading, such as "Acceptance criteria:" above "For guests:", includes the next ones.
    const isSubheading = section.level === pseudoHeadingLevel && criteriaStart?.blocks.length === 0;
    if (criteriaStart && section.level <= criteriaStart.level && !isSubheading) criteriaStart = undefined;
    if (!criteriaStart && isCriteriaHeading(section.heading)) criteriaStart = section;
    if (criteriaStart) found.add(section);
  }
  return found;
}

/**
 * GitHub writes each field of an issue form as a `###` heading, with nothing above the first. A form always has
 * some field that is not a choice.
 */
function isIssueForm([top, ...sections]: readonly Section[]): boolean {
  const isTextField = ({ heading, blocks }: Section) =>
    blocks.some(({ kind }) => kind !== 'task') || !isChoicesHeading(heading, true);
  return (
    top?.blocks.length === 0 && sections[0]?.level === 3 && sections.length > 1 && sections.some(isTextField)
  );
}
