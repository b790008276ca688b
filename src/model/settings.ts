// The schema of tflo.json. The descriptions become the hints that the editor shows. settings/schema.ts adds what
// depends on the providers.
import * as z from 'zod';
import { conductorSetting } from './conductor-settings.ts';
import {
  agentSetting,
  nameSetting,
  playbookSetting,
  roleSetting,
  text,
  verbatim,
} from './playbook-settings.ts';
import type { Playbook } from './playbook.ts';
import { sandboxSetting } from './sandbox.ts';
import { localSource } from './ticket.ts';

/** A group of settings that may be left out, in which case each has its default. */
const group = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).prefault({} as never);
const textList = z.array(text);
const weight = (initial: number, meaning: string) => z.number().default(initial).describe(meaning);
const minutes = (initial: number, meaning: string) =>
  z.number().positive().max(10_080).default(initial).describe(meaning);

const insidePath = text.regex(
  /^(?!\/|[a-z]:|(.*\/)?\.(\.|git)(\/|$))[^\\`\n]+$/i,
  'must be a folder inside the project, with forward slashes',
);

const tracker = z.strictObject({
  kind: z.string().default(localSource),
  board: text.optional(),
  lists: group({
    todo: text.optional(),
    doing: text.optional(),
    review: text.optional(),
    done: text.optional(),
  }).describe('List names. Case, spaces, punctuation and emoji do not matter.'),
  only: z
    .strictObject({ labels: textList.optional(), members: textList.optional() })
    .optional()
    .describe('Take only tickets that have one of these labels or one of these members.'),
});

const forge = z.strictObject({
  kind: z.string().optional(),
  repo: z
    .string()
    .regex(/^[\w.-]+\/[\w.-]+$/, 'must look like "owner/name"')
    .optional()
    .describe('owner/name. Default: from the remote.'),
});

const check = z.union(
  [
    text,
    z.strictObject({
      run: text.describe('The command.'),
      report: text
        .optional()
        .describe('A glob of the reports that it writes: JUnit XML, TRX or the JSON of RSpec.'),
      files: text
        .regex(/\{files\}/, 'must hold {files}')
        .optional()
        .describe(
          "A command with {files}, so that the gate's extra runs cover only the test files concerned.",
        ),
      paths: textList.optional().describe('Globs. The check runs only when one of them changes.'),
      exclusive: z.boolean().optional().describe('Tickets that run side by side take turns at it.'),
      loadsWorktree: z
        .boolean()
        .optional()
        .describe('You vouch that the command tests what it compiles, where tflo cannot tell.'),
    }),
    z.literal(false),
  ],
  'must be a command, or an object with "run"',
);

/** A path on the preview's own server. A browser would take `//host` or `/\host` for another server. */
export const pagePath = /^\/(?!\/)[^\s\\]{0,300}$/;
export const maxPages = 10;

const gate = group({
  tests: textList.default([]).describe('Globs of more test files, fixtures, helpers and snapshots.'),
  settings: textList.default([]).describe('Globs of more files that configure the checks.'),
  protected: textList.default([]).describe('Globs of more files that only a person may let change.'),
});

const limit = (meaning: string) => z.number().positive().optional().describe(meaning);
const budget = {
  tokens: limit('Tokens, cached ones included, as the agents report them.'),
  usd: limit('Dollars, where the agents report them.'),
  minutes: limit('Minutes at work. Waiting and sleep do not count.'),
};

const titlePattern = text
  .regex(
    /^([^{}\n]|\{(id|summary|title|type|conventional)\})*$/,
    'may use only {id}, {summary}, {title}, {type} and {conventional}',
  )
  .default('tflo({id}): {summary}');

const branchPattern = text
  .regex(
    /^([\w/-]|\{(id|summary|title|type|conventional)\})*$/,
    'may hold only letters, digits, "-", "_", "/", {id}, {title}, {type} and {conventional}',
  )
  .regex(/(^|[/_-])\{id\}($|[/_-])/, 'must hold {id}, set off by "-", "_" or "/"')
  .regex(/^(?![/-])(?!.*\/(\/|$)).{1,100}$/, 'must make a valid branch name of 100 characters at most')
  .default('{id}-{title}');

export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  tracker: tracker.prefault({}),
  forge: forge.prefault({}),
  agent: agentSetting.default({ kind: 'manual' }).describe('Who implements the tickets.'),
  effort: z
    .enum(['normal', 'thorough'])
    .default('normal')
    .describe('"thorough" gives each role a separate agent on its own tier, even on a simple ticket.'),
  approvePlan: z.boolean().default(false).describe('Stop for your approval once the story is written.'),
  roles: z
    .record(nameSetting, roleSetting)
    .default({})
    .describe('Agents, instructions and commands, role by role.'),
  playbooks: z
    .record(nameSetting, playbookSetting)
    .default({})
    .describe('Your own playbooks. One that is named after a ticket type, or "skill", replaces that one.'),
  skills: group({ dir: insidePath.default('.agents/skills').describe('Where `tflo skill` puts a skill.') }),
  base: text.optional().describe("The branch to start from and to target. Default: the remote's default."),
  setup: verbatim.optional().describe('Prepares a worktree. Default: from the lockfile. "" runs nothing.'),
  copy: textList
    .default([])
    .describe('Globs of ignored files that worktrees need. They are never committed.'),
  checks: z
    .record(z.string().regex(/^\w[\w:.-]*$/), check)
    .default({})
    .describe('Named commands that must pass. "test" is required, and is false in a project without tests.'),
  preview: z
    .strictObject({
      run: text.describe('The command that serves the site. {port} stands for the port to listen on.'),
      pages: z
        .array(text.regex(pagePath, 'must be a path such as "/" or "/cart"'))
        .max(maxPages)
        .default(['/'])
        .describe('The pages to take screenshots of.'),
      browser: text
        .optional()
        .describe('The program to use. Default: Chrome, Chromium or Edge, if one is found.'),
    })
    .optional()
    .describe('Serves the project, for screenshots before and after each change.'),
  build: text.optional().describe('Runs before the checks.'),
  services: group({ up: text.optional(), down: text.optional() }).describe(
    'Commands that start and stop what the checks need, such as a database.',
  ),
  sandbox: sandboxSetting
    .default(true)
    .describe('What agents and checks may touch, on top of the defaults. false turns the sandbox off.'),
  gate,
  budget: group({
    ...budget,
    ticket: group(budget).describe('The same for each ticket.'),
  }).describe('What one run, such as a loop, may spend.'),
  memory: group({
    dir: text.default('_bmad/memory/tflo').describe("The folder for tflo's own files."),
    hindsight: text
      .regex(/^\w[\w.:-]*$/, 'must be the name of a bank')
      .optional()
      .describe('A Hindsight bank to recall from and retain in.'),
  }),
  conductor: conductorSetting.prefault({}).describe('For `tflo sync` and `tflo conduct`.'),
  shared: z
    .boolean()
    .default(false)
    .describe('Claims and journals travel through the git remote, so that several machines can work.'),
  triage: group({
    weights: group({
      position: weight(1, 'Points for each place nearer the top of the list.'),
      priority: weight(0, 'Points for a priority label, such as "urgent" or "P1".'),
      bug: weight(0, 'Points for a bug.'),
      unassigned: weight(0, 'Points for a ticket that nobody has.'),
      mine: weight(0, 'Points for a ticket that is assigned to you.'),
    }),
  }),
  titles: group({ commit: titlePattern, pullRequest: titlePattern, branch: branchPattern }).describe(
    'Patterns, with {id}, {summary}, {title}, {type} and {conventional}.',
  ),
  pullRequest: group({
    draft: z.boolean().default(false),
    reviewers: textList.default([]),
    labels: textList.default([]),
  }),
  limits: group({
    stepMinutes: minutes(60, 'How long an agent may work on one step.'),
    silenceMinutes: minutes(15, 'How long an agent may print nothing.'),
    repeats: z
      .int()
      .min(2)
      .default(3)
      .describe('How often in a row a command may fail alike before tflo asks you.'),
    checkMinutes: minutes(30, 'How long one check may run.'),
    leaseMinutes: minutes(10, 'With "shared": how long a silent machine keeps its claim.'),
    setupMinutes: minutes(30, 'How long "setup" may run.'),
  }),
});

export type Settings = z.infer<typeof settingsSchema>;

export function agentOf({ agent, roles }: Pick<Settings, 'agent' | 'roles'>, role: string | undefined) {
  return (role === undefined ? undefined : roles[role]?.agent) ?? agent;
}

export type CheckSetting = z.infer<typeof check>;
export type Check = Exclude<CheckSetting, string | false> & { name: string };

export function checksOf({ checks }: Pick<Settings, 'checks'>): Check[] {
  return Object.entries(checks).flatMap(([name, given]) =>
    given === false ? [] : { name, ...(typeof given === 'string' ? { run: given } : given) },
  );
}

/** Whether a person, not an agent, makes the change in this playbook. */
export function isManual(
  settings: Pick<Settings, 'agent' | 'roles'>,
  { steps, retryFrom }: Playbook,
): boolean {
  const firstAgentStep = steps.slice(steps.findIndex(({ id }) => id === retryFrom)).find(({ role }) => role);
  return agentOf(settings, firstAgentStep?.role).kind === 'manual';
}
