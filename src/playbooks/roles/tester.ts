// The tester plans the tests, and objects if the architect's plan would not meet the ticket.
import * as z from 'zod';
import { blocks, bullets, section } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import bug from '../prompts/tester-bug.md';
import instructions from '../prompts/tester.md';
import { commonAnswer, lenientTextList, type Role } from './role.ts';

const schema = commonAnswer.extend({
  agrees: z.boolean().describe('Whether the plan would meet the ticket.'),
  tests: lenientTextList('One test each: its file, its input, the expected result and its criterion.'),
});

export type TestPlan = z.infer<typeof schema>;

export const tester: Role<TestPlan> = {
  instructions,
  dealsWithTests: true,
  byType: { bug },
  schema,
  seesChecks: true,
  headline: ({ agrees, tests }) =>
    `${plural(tests.length, 'test')}; ${agrees ? 'agrees' : 'disagrees'} with the plan`,
  objection: ({ agrees, summary }) => (agrees ? undefined : summary),
  artifact: ({ agrees, summary, tests, assumptions }) =>
    blocks(
      '# Test plan',
      `The tester ${agrees ? 'agrees' : 'disagrees'} with the plan.`,
      summary,
      section('Tests', bullets(tests)),
      section('Assumptions', bullets(assumptions)),
    ),
};
