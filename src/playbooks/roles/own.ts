// Builds a role that a project defines in tflo.json. The step's settings decide what its answer must contain.
import * as z from 'zod';
import type { Step } from '../../model/playbook.ts';
import { blocks, bullets } from '../../support/markdown.ts';
import { buildAnswer } from './developer.ts';
import { baseAnswer, nonEmptyText, type Role } from './role.ts';

const fields = z.object({
  document: nonEmptyText.describe(
    'Your whole result, in Markdown. Later steps read this and nothing else of yours.',
  ),
  objections: z
    .array(nonEmptyText)
    .describe('What must change before the work goes on. Empty if nothing must.'),
});

export function ownRole({ role = '', writes, produces, back }: Step): Role {
  const { document, objections } = fields.shape;
  const more: z.ZodRawShape = { ...(produces !== undefined && { document }), ...(back && { objections }) };
  const own = (answer: unknown) => fields.partial().parse(answer);
  return {
    instructions: blocks(
      `# You are the ${role}`,
      writes
        ? 'Edit the files and leave them uncommitted: tflo commits them, and proves that commit at its gate. Your `summary` is one line in the imperative.'
        : 'You may read files, and must change none.',
      back &&
        'Anything that you list under `objections` sends the work back, so keep that for what is wrong.',
    ),
    schema: z.object({ ...more, ...(writes ? buildAnswer : baseAnswer).shape }),
    seesChecks: writes,
    headline: ({ summary }) => summary,
    artifact: (answer) => own(answer).document ?? '',
    objection: (answer) => bullets(own(answer).objections ?? []) || undefined,
    ...(writes && { describeChange: (answer) => buildAnswer.parse(answer) }),
  };
}
