// Reads the Markdown below a ticket's front matter: its title, status, description, criteria and comments.
// Comments are kept in the `## Activity` section.
import type { Comment } from '../../model/ticket.ts';
import { descriptionOf, isActivityHeading, readBlocks, sourceOf, type Block } from '../ticket-text/blocks.ts';
import { isCriteriaHeading } from '../ticket-text/checklists.ts';
import { splice, type Line } from '../ticket-text/lines.ts';
import type { Quote } from '../ticket-text/quotes.ts';
import { tasksOf, type Task } from '../ticket-text/tasks.ts';
import { readBodyStatus, type BodyStatus } from './body-status.ts';
import type { Fields } from './fields.ts';

export interface Body {
  title?: string;
  status?: BodyStatus;
  /** Everything except the title, status, criteria and Activity section, so tflo's edits never change it. */
  description: string;
  tasks: Task[];
  comments: Comment[];
  quotes: Quote[];
  /** The offset at which the last Activity section ends. Undefined if there is none. */
  activityEnd?: number;
}

/** The file does not say who typed a comment, or when. */
const unknownAuthor = { author: 'someone', at: '' };

const sectionName = /^(description|summary|status|story|background|context|tasks|notes):?$/i;

export function readBody(lines: readonly Line[], fields: Fields): Body {
  const blocks = readBlocks(lines);
  const { activity, activityEnd } = findActivity(blocks);
  const content = blocks.filter((block) => !activity.has(block));
  const heading = titleHeading(content, fields);
  const status = readBodyStatus(content, heading);
  // tflo edits a status in the text if the front matter has none, so then the description leaves it out.
  const descriptionBlocks = status && fields.status === undefined ? withoutStatus(content, status) : content;
  return {
    title: fields.title ?? heading?.text,
    status,
    description: descriptionOf(descriptionBlocks, heading),
    tasks: tasksOf(content.filter((block) => block !== heading)),
    comments: commentsOf(blocks, activity),
    quotes: blocks.flatMap((block) => (block.kind === 'quote' ? [block.quote] : [])),
    activityEnd,
  };
}

/** Finds the first `#` heading, unless that is a section's name such as "Description". */
function titleHeading(content: readonly Block[], fields: Fields) {
  const heading = content.filter((block) => block.kind === 'heading').find(({ level }) => level === 1);
  if (!heading) return undefined;
  // Every ticket that tflo writes has its title directly below the front matter.
  const isAtTop = heading === content.find((block) => block.kind !== 'blank');
  const isSection = sectionName.test(heading.text) || isCriteriaHeading(heading.text);
  if (fields.title !== undefined) return heading.text === fields.title ? heading : undefined;
  return isSection && !isAtTop ? undefined : heading;
}

function withoutStatus(content: readonly Block[], { line, start, end }: BodyStatus): Block[] {
  const text = splice(line.text, start - line.start, end - line.start, '');
  return content.map((block) => (block.lines[0] === line ? { ...block, lines: [{ ...line, text }] } : block));
}

/** A section runs to the next heading that is no deeper than its own. */
function findActivity(blocks: readonly Block[]): { activity: Set<Block>; activityEnd?: number } {
  const activity = new Set<Block>();
  let activityEnd: number | undefined;
  for (const block of blocks) {
    if (isActivityHeading(block)) activityEnd = Infinity;
    else if (activityEnd === Infinity && block.kind === 'heading' && block.level <= 2)
      activityEnd = block.lines[0]?.start;
    if (activityEnd === Infinity) activity.add(block);
  }
  return { activity, activityEnd };
}

/** Each paragraph that a person wrote is one comment, so that adding another changes none before it. */
function commentsOf(blocks: readonly Block[], activity: ReadonlySet<Block>): Comment[] {
  const comments: Comment[] = [];
  let paragraph: Comment | undefined;
  for (const block of blocks) {
    if (block.kind === 'quote' && block.quote.commentInfo)
      comments.push({ ...block.quote.commentInfo, text: block.quote.text });
    const isProse = block.kind !== 'quote' && block.kind !== 'blank' && !isActivityHeading(block);
    if (!activity.has(block) || !isProse) {
      paragraph = undefined;
    } else if (paragraph) {
      paragraph.text += `\n${sourceOf(block)}`;
    } else {
      paragraph = { ...unknownAuthor, text: sourceOf(block) };
      comments.push(paragraph);
    }
  }
  return comments;
}
