// The parts of tflo.json that configure agents, roles and playbooks. Editors show the descriptions as hints.
import * as z from 'zod';
import { knownAgents, knownAgentKinds, type KnownAgentKind } from './agents.ts';
import { actions, conditions, splitKinds, stepTiers } from './playbook.ts';
import { tiers } from './ports/agent.ts';

/** A string that is kept as written. Commands and paths cannot contain a zero byte. */
export const verbatim = z.string().refine((value) => !value.includes('\0'), 'cannot hold a zero byte');
export const text = verbatim.trim().min(1);

export const maxTimesBack = 5;
export const maxInstructionsLength = 20_000;
const maxSteps = 30;

const program = z.array(verbatim).min(1);
const models = z.strictObject({ fast: text.optional(), standard: text.optional(), deep: text.optional() });
// A name cannot end in a digit, because the ids of a step's parts are its id plus a number.
export const nameSetting = z
  .string()
  .regex(
    /^[a-z]([a-z0-9-]{0,38}[a-z])?$/,
    'must be lowercase letters, digits and hyphens, with a letter at each end',
  );
const artifact = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,60}\.md$/, 'must be a file name like "threat-model.md"');

function knownAgentSetting(kind: KnownAgentKind) {
  const { name, usualModels } = knownAgents[kind];
  const usual = usualModels ? Object.values(usualModels).join(', ') : "the agent's own";
  return z.strictObject({
    kind: z.literal(kind).describe(`${name}.`),
    command: program.optional().describe('The program, if tflo cannot find it by itself.'),
    models: models.optional().describe(`The model for each tier. Default: ${usual}.`),
  });
}

export const agentSetting = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('manual').describe('A person does the implementing.') }),
  ...knownAgentKinds.map(knownAgentSetting),
  z.strictObject({
    kind: z.literal('acp').describe('Any program that speaks the Agent Client Protocol.'),
    command: program.describe('The program and its arguments.'),
    models: models.optional().describe("The model for each tier. Default: the agent's own."),
    web: z.boolean().optional().describe('Whether it can open web sources, as `tflo skill` needs.'),
  }),
  z.strictObject({
    kind: z.literal('command').describe('Any program that keeps the agent contract.'),
    command: program.describe('The program and its arguments.'),
    models: models.optional().describe('The model for each tier. The program gets it as TFLO_MODEL.'),
    web: z.boolean().optional().describe('Whether it can open web sources, as `tflo skill` needs.'),
  }),
]);

const commands = z.array(
  text.regex(/^[^(),*]+$/, 'must be the first words of a command, such as "npm test"'),
);

export const roleSetting = z.strictObject({
  agent: agentSetting.optional().describe('Another agent for this role.'),
  tier: z.enum(tiers).optional().describe("Instead of the playbook's."),
  instructions: text.optional().describe("A Markdown file in the repository, added to the role's prompt."),
  replace: z.boolean().optional().describe("Whether that file takes the place of tflo's own instructions."),
  allow: commands.optional().describe('The only shell commands that it may run, by their first words.'),
  deny: commands.optional().describe('Commands that it may not run, besides git push, git stash and gh.'),
});

const stepSetting = z.strictObject({
  role: nameSetting.optional().describe('Who does the step. A role of your own needs an entry in "roles".'),
  action: z.enum(actions).optional().describe('Instead of a role: something that tflo does itself.'),
  id: nameSetting.optional().describe('Default: the role or the action.'),
  label: text.max(30).optional().describe('Heads its lines in the log.'),
  reads: z.array(artifact).optional().describe('Artifacts for its prompt. Default: all that come before it.'),
  produces: artifact.optional().describe('The artifact that it must produce.'),
  writes: z.boolean().optional().describe('For a role of your own: whether it may change files.'),
  tier: z.enum(stepTiers).optional(),
  unless: z.array(z.enum(conditions)).optional().describe('It is skipped when one of these holds.'),
  each: z
    .enum(splitKinds)
    .optional()
    .describe("Side by side, for each of the brief's areas or the plan's groups."),
  back: z
    .strictObject({
      to: nameSetting.describe('The earlier step that its objection goes back to.'),
      times: z.int().positive().max(maxTimesBack).optional().describe('How often. Required.'),
      goesOn: z.boolean().optional().describe('After that, go on instead of asking a person.'),
    })
    .optional(),
});

export const playbookSetting = z.strictObject({
  labels: z.array(text).optional().describe('A ticket with one of these labels takes this playbook.'),
  steps: z.array(stepSetting).min(1).max(maxSteps),
  retryFrom: nameSetting
    .optional()
    .describe('Where a new attempt begins. Default: the first step that writes.'),
});

export type AgentSettings = z.infer<typeof agentSetting>;
export type StepSetting = z.infer<typeof stepSetting>;
export type PlaybookSetting = z.infer<typeof playbookSetting>;
