// The roles that plan a skill's tests, judge its scenarios and give the verdict.
import * as z from 'zod';
import { blocks, bullets, numbered, section } from '../../../support/markdown.ts';
import { plural } from '../../../support/text.ts';
import checking from '../../prompts/skill/checker.md';
import judging from '../../prompts/skill/judge.md';
import planning from '../../prompts/skill/planner.md';
import { commonAnswer, listOf, nonEmptyText, type Role } from '../role.ts';

const scenarioKinds = ['positive', 'negative', 'edge'] as const;

const plan = commonAnswer.extend({
  behaviours: z.array(nonEmptyText).min(1).describe('What an agent that has the skill does.'),
  scenarios: z
    .array(z.object({ kind: z.enum(scenarioKinds), request: nonEmptyText, expected: nonEmptyText }))
    .refine((all) => scenarioKinds.every((wanted) => all.some(({ kind }) => kind === wanted)), {
      error: 'it needs at least one positive, one negative and one edge scenario',
    }),
  scriptTests: listOf(nonEmptyText, 'What each *.test.sh must show. Empty if the skill needs no script.'),
});

const scenarioText = ({ kind, request, expected }: z.infer<typeof plan>['scenarios'][number]) =>
  `(${kind}) Request: ${request}\n   Expected: ${expected}`;

export const planner: Role<z.infer<typeof plan>> = {
  instructions: planning,
  schema: plan,
  headline: ({ scenarios, scriptTests }) =>
    `${plural(scenarios.length, 'scenario')}, ${plural(scriptTests.length, 'script test')}`,
  artifact: ({ behaviours, scenarios, scriptTests }) =>
    blocks(
      '# Test plan',
      section('Expected behaviours', bullets(behaviours)),
      section('Scenarios', numbered(scenarios.map(scenarioText))),
      section('Script tests', bullets(scriptTests) || 'None.'),
    ),
};

const skillFilePath = nonEmptyText.describe("From the skill's folder, such as SKILL.md.");

const judgement = commonAnswer.extend({
  scenarios: z.array(
    z.object({
      number: z.int().describe('As in the test plan.'),
      passed: z.boolean(),
      why: nonEmptyText,
      file: skillFilePath.nullish(),
      line: z.int().nullish(),
      quote: z.string().nullish(),
    }),
  ),
});

export type Judgement = z.infer<typeof judgement>;

export const judge: Role<Judgement> = {
  instructions: judging,
  schema: judgement,
  headline: ({ scenarios }) =>
    `${scenarios.filter(({ passed }) => passed).length} of ${scenarios.length} passed`,
};

const verdict = commonAnswer
  .extend({
    verdict: z.enum(['approved', 'needs-improvement']),
    fixes: listOf(z.object({ file: skillFilePath, fix: nonEmptyText }), 'What the author must change.'),
  })
  .refine((answer) => answer.verdict === 'approved' || answer.fixes.length > 0, {
    path: ['fixes'],
    error: 'needs-improvement takes at least one fix, with its file',
  });

export type Verdict = z.infer<typeof verdict>;

const fixList = ({ fixes }: Verdict) => bullets(fixes.map(({ file, fix }) => `${file}: ${fix}`));

export const checker: Role<Verdict> = {
  instructions: checking,
  schema: verdict,
  headline: (answer) =>
    answer.verdict === 'approved'
      ? 'approved'
      : `needs-improvement: ${plural(answer.fixes.length, 'fix', 'fixes')}`,
  objection: (answer) => (answer.verdict === 'approved' ? undefined : fixList(answer)),
  artifact: (answer) =>
    blocks(
      '# Review verdict',
      `Verdict: ${answer.verdict}`,
      answer.summary,
      section('Fixes', fixList(answer)),
    ),
};
