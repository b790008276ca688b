// The story is the document that the developer works from. tflo assembles it word for word from the brief and
// the plans, without an agent, so that nothing is lost or invented.
import { isRequired, type Ticket } from '../model/ticket.ts';
import { blocks, bullets, numbered, section } from '../support/markdown.ts';
import { redact } from '../support/secrets.ts';
import { plural } from '../support/text.ts';
import { withoutHiddenText } from './envelope.ts';
import { taskText, type Plan } from './roles/architect.ts';
import { scopeText, type Brief } from './roles/clarifier.ts';
import type { CommonAnswer, Role } from './roles/role.ts';
import type { TestPlan } from './roles/tester.ts';

/** The ticket's own acceptance criteria, or the clarifier's if the ticket has none. */
export function criteriaOf(ticket: Ticket, brief: Brief | undefined): string[] {
  const ticketCriteria = ticket.criteria.filter(isRequired).map(({ text }) => text);
  return ticketCriteria.length > 0 ? ticketCriteria : (brief?.criteria ?? []);
}

/** Drops an "Acceptance criteria" heading that lost its checkboxes, so that it does not mislead. */
export function descriptionText({ description }: Pick<Ticket, 'description'>): string {
  const emptySection = /^#{1,6} acceptance criteria:?\n*(?=^#{1,6} |(?![^]))/gim;
  return withoutHiddenText(description).replace(emptySection, '').trim();
}

/** Reads the criteria back from a story that a person may have edited. Any kind of list will do. */
export function criteriaInStory(story: string): string[] {
  const [, body = ''] = /^#{1,6}\s*acceptance criteria\b.*$([^]*?)(?=^#{1,6}\s|(?![^]))/im.exec(story) ?? [];
  const [, ...items] = body.split(/^ ?(?:\d+[.)]|[-*+])[ \t]+(?:\[[ xX]\][ \t]+)?/m);
  return items.map((item) => item.trim().replace(/\s+/g, ' ')).filter(Boolean);
}

export interface Plans {
  brief?: Brief;
  plan?: Plan;
  testPlan?: TestPlan;
  /** Artifacts that a person has edited. Each goes into the story whole, instead of its role's answer. */
  edited?: readonly { name: string; text: string }[];
}

/** Whether a person has edited the artifact, so that it differs from what the role's answer gives. */
export function isEdited<Answer extends CommonAnswer>(
  role: Role<Answer>,
  answer: Answer | undefined,
  text: string,
): boolean {
  const normalize = (each = '') => redact(each).replaceAll('\r\n', '\n').trim();
  return answer !== undefined && normalize(role.artifact?.(answer)) !== normalize(text);
}

/** Uses the BMAD method's story layout. With the agent `manual` there is no brief or plan. */
export function assembleStory(
  ticket: Ticket,
  { brief, plan, testPlan, edited = [] }: Plans = {},
): { text: string; headline: string } {
  const criteria = criteriaOf(ticket, brief).map(withoutHiddenText);
  const tasks = plan?.steps.map(taskText) ?? criteria.map((text, index) => `${text} (AC: ${index + 1})`);
  const notes = blocks(
    ...edited.map(({ name, text }) =>
      section(`${name}, as the ticket's owner edited it`, text.trim().replace(/^(?=#{1,3} )/gm, '###'), 3),
    ),
    section('Scope', brief && scopeText(brief), 3),
    section('Approach', plan?.summary, 3),
    section('Testing', testPlan && blocks(testPlan.summary, bullets(testPlan.tests)), 3),
    section('Assumptions', bullets([brief, plan, testPlan].flatMap((each) => each?.assumptions ?? [])), 3),
  );
  const text = blocks(
    `# Story ${ticket.id}: ${ticket.title}`,
    'Status: ready-for-dev',
    section('Story', brief?.objective ?? (descriptionText(ticket) || ticket.title)),
    section('Acceptance Criteria', numbered(criteria) || 'None given.'),
    section('Tasks / Subtasks', bullets(tasks.map((task) => `[ ] ${task}`)) || 'None given.'),
    section('Dev Notes', notes || 'None.'),
  );
  const headline = `${plural(criteria.length, 'criterion', 'criteria')}, ${plural(tasks.length, 'task')}`;
  return { text, headline };
}
