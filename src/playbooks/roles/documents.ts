// The roles that write or tidy a document directly in the worktree.
import * as z from 'zod';
import { blocks, bullets } from '../../support/markdown.ts';
import designing from '../prompts/designer.md';
import tidying from '../prompts/tidier.md';
import writing from '../prompts/writer.md';
import { commonAnswer, listOf, nonEmptyText, type Role } from './role.ts';

export const documentAnswer = commonAnswer.extend({
  path: nonEmptyText.describe('The document that you wrote, from the working folder.'),
});

const design = documentAnswer.extend({
  decisions: listOf(z.string(), 'The choices that a reader should weigh, each with its reason.'),
});

export const designer: Role<z.infer<typeof design>> = {
  instructions: designing,
  schema: design,
  seesChecks: true,
  headline: ({ path }) => `Wrote ${path}`,
  describeChange: ({ summary, decisions }) => ({ summary, details: bullets(decisions) }),
};

const doc = documentAnswer.extend({
  audience: z.string().optional().describe('Who it is for, and what they can do once they have read it.'),
  remaining: listOf(z.string(), 'Faults that you noticed, for someone else to mend.'),
  details: z.string().optional().describe('What it covers, and how you checked that it is true.'),
});

export const writer: Role<z.infer<typeof doc>> = {
  instructions: writing,
  schema: doc,
  seesChecks: true,
  headline: ({ path }) => `Wrote ${path}`,
  describeChange: ({ summary, audience, details, remaining }) => ({
    remaining,
    summary,
    details: audience && blocks(audience, details),
  }),
};

export const tidier: Role = {
  instructions: tidying,
  schema: commonAnswer,
  seesChecks: true,
  headline: ({ summary }) => summary,
};
