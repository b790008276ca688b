// The roles that create a skill. The ideator turns a request into an idea brief, which a person approves. The
// author and the documenter then write in the skill's folder.
import * as z from 'zod';
import { blocks, bullets, section } from '../../../support/markdown.ts';
import { oneLine } from '../../../support/text.ts';
import authoring from '../../prompts/skill/author.md';
import documenting from '../../prompts/skill/documenter.md';
import instructions from '../../prompts/skill/ideator.md';
import { commonAnswer, nonEmptyText, type Role } from '../role.ts';

const schema = commonAnswer.extend({
  name: nonEmptyText.describe('Lowercase letters, digits and single inner hyphens; 64 characters at most.'),
  purpose: nonEmptyText,
  chosenDirection: nonEmptyText,
  rejectedDirections: z.array(nonEmptyText).describe('Each with the reason.'),
  users: nonEmptyText,
  successCriteria: z.array(nonEmptyText).min(1),
  researchQuestions: z.array(nonEmptyText).min(1),
  researchMode: z.enum(['base', 'deep']),
});

export type Idea = z.infer<typeof schema>;

export const ideator: Role<Idea> = {
  instructions,
  schema,
  headline: ({ name, purpose }) => `${name}: ${purpose}`,
};

export function ideaBrief(idea: Idea, rawPrompt: string): string {
  return blocks(
    '# Idea brief',
    bullets([`Name: ${oneLine(idea.name)}`, `Research mode: ${idea.researchMode}`]),
    section('Raw prompt', rawPrompt.replace(/^/gm, '> ')),
    section('Purpose', idea.purpose),
    section('Chosen direction', idea.chosenDirection),
    section('Rejected directions', bullets(idea.rejectedDirections) || 'None.'),
    section('Users', idea.users),
    section('Success criteria', bullets(idea.successCriteria)),
    section('Research questions', bullets(idea.researchQuestions)),
    section('Assumptions', bullets(idea.assumptions)),
  );
}

/** Reads the fields that tflo needs back from an idea brief, which a person may have edited. */
export function readIdeaBrief(text: string): { name: string; researchMode: string; purpose?: string } {
  const field = (name: string) =>
    new RegExp(`^[-*+ \\t]*${name}[*_]*:[*_]*(.*)$`, 'im')
      .exec(text)?.[1]
      ?.replace(/^[\s`"']+|[\s`"']+$/g, '') ?? '';
  const purpose = /^#+ Purpose\s*$([^]*?)(?=^#|(?![^]))/im.exec(text)?.[1]?.trim();
  return { purpose, name: field('name'), researchMode: field('research mode').toLowerCase() };
}

export const author: Role = {
  instructions: authoring,
  schema: commonAnswer,
  headline: ({ summary }) => summary,
};
export const documenter: Role = { ...author, instructions: documenting };
