// The researcher reads the code that a ticket concerns, and reports facts about it.
import type * as z from 'zod';
import { blocks, bullets, section } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import instructions from '../prompts/researcher.md';
import { commonAnswer, lenientTextList, type Role } from './role.ts';

const schema = commonAnswer.extend({
  findings: lenientTextList('One fact each, with the path:line that shows it.'),
});

export const researcher: Role<z.infer<typeof schema>> = {
  instructions,
  schema,
  headline: ({ findings }) => plural(findings.length, 'finding'),
  artifact: ({ summary, findings, assumptions }) =>
    blocks(
      '# Research',
      summary,
      section('Findings', bullets(findings)),
      section('Assumptions', bullets(assumptions)),
    ),
};
