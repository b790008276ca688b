// The table of tflo's commands. The CLI builds its flags and help from these rows, and the editor's commands and
// chat run the same rows. Each row loads its use case only when it runs, which keeps start-up short.
import * as z from 'zod';
import type { PassView } from '../model/conductor-views.ts';
import { failed } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import { ticketTypes } from '../model/ticket.ts';
import type { ClaimPreview } from '../model/views.ts';
import type { Diagnosis } from '../onboarding/diagnosis.ts';

/** The ways in which a running command can ask the user something or report to them. */
export interface Callbacks {
  /** Asks before a ticket is claimed or aborted. Without it the command goes ahead. */
  confirm?: (preview: ClaimPreview) => Promise<boolean>;
  chooseHandoff?: (names: string[]) => Promise<string | undefined>;
  onDiagnosis?: (diagnosis: Diagnosis) => void;
  onPass?: (pass: PassView) => void;
}

export interface CommandSpec<Schema extends z.ZodObject = z.ZodObject> {
  description: string;
  /** The fields of `input` that the CLI takes by position, in commander's notation. The others are flags. */
  args?: string;
  /** A command line without the leading `tflo`. */
  example: string;
  input: Schema;
}

export interface Command<Schema extends z.ZodObject, Output, Target = Project> extends CommandSpec<Schema> {
  run: (target: Target, input: z.output<Schema>, callbacks?: Callbacks) => Promise<Output>;
}

/** The metadata of a field that the CLI takes as a flag. */
export interface FlagMeta {
  /** In commander's notation, such as `--pick <id>`. */
  flag: string;
  description: string;
  /** The fields that cannot be given together with this one. */
  conflicts?: string[];
}

/** Infers a row's types from its schema and its `run`. */
const command = <Schema extends z.ZodObject, Output, Target = Project>(
  row: Command<Schema, Output, Target>,
) => row;

/** A row whose command runs agents or checks. The person first hears what they should know about the sandbox. */
const workCommand = <Schema extends z.ZodObject, Output>(
  row: Command<Schema, Output>,
): Command<Schema, Output> => ({
  ...row,
  async run(project, input, callbacks) {
    if (!input.dryRun) await (await import('./use-cases/before-work.ts')).reviewSandbox(project);
    return row.run(project, input, callbacks);
  },
});

function flag<Field extends z.ZodType>(
  field: Field,
  flag: string,
  description: string,
  conflicts?: string[],
) {
  return field.meta({ flag, description, conflicts } satisfies FlagMeta);
}

const text = z.string().optional();
const toggle = z.boolean().optional();
const onByDefault = z.boolean().default(true);
const ticketType = z.enum(ticketTypes, {
  error: ({ input }) => `${JSON.stringify(input)} is not a type. Choose from ${ticketTypes.join(', ')}.`,
});
const ticketHelp = "a ticket's number, short link or address";
const pick = flag(text, '--pick <id>', `${ticketHelp}, instead of the top one`);
const type = flag(ticketType.optional(), '--type <type>', 'instead of the detected type');
const yes = flag(toggle, '-y, --yes', 'do not ask');
const except = flag(
  z.array(z.string()).optional(),
  '--except <rule[:file]=reason>',
  'let what one rule finds pass, on your word; may be repeated',
);
const approvePlan = flag(toggle, '--approve-plan', 'stop for your approval once the story is written');
const ticketIds = z.array(z.coerce.string()).optional();
const noInput = z.object({});
const takesTicket = { args: '[id]', input: z.object({ id: text }) };

const loadAdvance = () => import('./use-cases/advance.ts');
const loadInterrupt = () => import('./use-cases/interrupt.ts');
const loadHandoff = () => import('./use-cases/handoff.ts');
const loadStatus = () => import('./use-cases/status.ts');
const start = () => import('../runtime/start.ts');
const loadFlowAndSkill = () => import('../runtime/flow-and-skill.ts');

/** `tflo --help` lists the commands in this order. */
export const commands = {
  // Setting up is a dialogue, so this row has no `run`. The CLI and the editor each call the steps in onboarding.ts.
  init: {
    description: 'detect the tracker, agent and checks, and write tflo.json',
    example: 'init --yes',
    input: z.object({
      yes,
      skills: flag(toggle, '--skills', 'also add /tflo, /handoff and /handoff-receive as agent skills'),
      conductor: flag(toggle, '--conductor', 'also set up the conductor, and create its labels'),
      dispatch: flag(toggle, '--dispatch', 'the same, and let it start work by itself'),
      merge: flag(toggle, '--merge', 'the same, and let it merge'),
      actions: flag(toggle, '--actions', 'the same, and write a GitHub Actions workflow that runs it'),
    }),
  },
  doctor: workCommand({
    description: 'try git, the tracker, the forge, the sandbox, the agent and the checks',
    example: 'doctor',
    input: z.object({
      allow: flag(toggle, '--allow', 'open the sandbox for what the checks need, except credentials'),
    }),
    run: async (project, { allow }, { onDiagnosis } = {}) =>
      (await import('../onboarding/doctor.ts')).doctor(project, { allow, onDiagnosis }),
  }),
  trust: command({
    description: "review an agent's changes to git's hooks and config, and risky sandbox openings",
    example: 'trust --restore',
    input: z.object({
      accept: flag(toggle, '--accept', 'keep them, and let tickets go on', ['restore']),
      restore: flag(toggle, '--restore', "put git's hooks and config back as they were"),
    }),
    run: async (project, input) => (await import('./use-cases/trust.ts')).reviewTrust(project, input),
  }),
  demo: command({
    description: 'make a sample repository and take a ticket through it',
    args: '[dir]',
    example: 'demo ./sample --agent claude',
    input: z.object({
      dir: text,
      agent: flag(
        z.enum(['stand-in', 'claude']).default('stand-in'),
        '--agent <kind>',
        'a script that stands in for an agent, or your Claude Code',
      ),
    }),
    run: async ({ host }: Pick<Project, 'host'>, input) =>
      (await import('../onboarding/demo.ts')).demo(host, (await import('./project.ts')).openProject, input),
  }),
  'dry-run': command({
    description: 'rank the waiting tickets, and change nothing',
    example: 'dry-run --json',
    input: noInput,
    run: async (project) => (await import('./use-cases/board.ts')).dryRun(project),
  }),
  start: workCommand({
    description: 'take one ticket all the way to a pull request, without questions',
    example: 'start --pick 42',
    input: z.object({ pick, type, approvePlan }),
    run: async (project, input) => (await start()).start(project, input),
  }),
  triage: workCommand({
    description: 'claim a ticket after one confirmation, then stop',
    example: 'triage --pick 42 --yes',
    input: z.object({ pick, type, yes }),
    run: async (project, { yes, ...input }, { confirm } = {}) =>
      (await start()).start(project, { ...input, stopAfter: 'claim', confirm: yes ? undefined : confirm }),
  }),
  loop: workCommand({
    description: 'take up to that many tickets, and write a run log',
    args: '<count>',
    example: 'loop 10 --parallel 3 --keep-going --until 06:30',
    input: z.object({
      count: z.coerce.number(),
      parallel: flag(z.coerce.number().optional(), '--parallel <count>', 'how many tickets run at once'),
      keepGoing: flag(toggle, '--keep-going', 'leave a ticket that needs you, and take the next'),
      until: flag(text, '--until <HH:MM>', 'claim nothing after this time'),
      pick: flag(ticketIds, '--pick <id...>', 'take only these tickets, in this order'),
      approvePlan,
    }),
    run: async (project, input) => (await import('../loop/loop.ts')).loop(project, input),
  }),
  backfill: workCommand({
    description: 'adopt work that you began by hand, ready to verify',
    example: 'backfill --ticket 42 --branch my-fix',
    input: z.object({
      ticket: flag(z.string(), '--ticket <id>', ticketHelp),
      branch: flag(text, '--branch <name>', 'default: what is checked out'),
      type,
    }),
    run: async (project, input) => (await import('../runtime/backfill.ts')).backfill(project, input),
  }),
  flow: workCommand({
    description: 'take a request that has no ticket to a proven branch',
    args: '<request>',
    example: 'flow "Add a --quiet flag" --pr',
    input: z.object({
      request: z.string(),
      pr: flag(toggle, '--pr', 'push the branch, and open a pull request'),
      type,
      approvePlan,
    }),
    run: async (project, input) => (await loadFlowAndSkill()).flow(project, input),
  }),
  skill: workCommand({
    description: 'research, write and test an Agent Skill, on a branch',
    args: '<idea>',
    example: 'skill "Write release notes from merged pull requests"',
    input: z.object({
      idea: z.string(),
      scratch: flag(text, '--scratch <dir>', 'where its trials run; the folder itself is never removed'),
      keep: flag(toggle, '--keep', 'keep the scratch files'),
    }),
    run: async (project, input) => (await loadFlowAndSkill()).skill(project, input),
  }),
  prove: workCommand({
    description: 'run the gate on any commit or branch; needs no ticket',
    args: '[ref]',
    example: 'prove my-branch --type bug --no-review',
    input: z.object({
      ref: text,
      base: flag(text, '--base <ref>', 'what it is compared with; default: the freshly fetched base'),
      type: type.describe('a bug or a feature needs a test that fails on the base'),
      review: flag(onByDefault, '--no-review', 'leave out the reviewer, so that no agent is needed'),
      except,
    }),
    run: async (project, input) => (await import('./use-cases/prove.ts')).prove(project, input),
  }),
  verify: workCommand({
    description: 'commit the work and run the gate on it, then stop',
    args: '[id]',
    example: 'verify --except "tests-kept:test/old.test.js=The feature is gone" 42',
    input: z.object({ id: text, except }),
    run: async (project, { id, except }) => (await loadAdvance()).verify(project, id, except),
  }),
  implement: workCommand({
    description: 'have the agent implement the ticket, then stop',
    ...takesTicket,
    example: 'implement 42',
    run: async (project, { id }) => (await loadAdvance()).implement(project, id),
  }),
  'create-pr': workCommand({
    description: 'push the proven commit and open the pull request',
    ...takesTicket,
    example: 'create-pr 42',
    run: async (project, { id }) => (await loadAdvance()).createPr(project, id),
  }),
  resume: workCommand({
    description: 'continue from wherever the work stopped',
    ...takesTicket,
    example: 'resume 42',
    run: async (project, { id }) => (await loadAdvance()).resume(project, id),
  }),
  pause: command({
    description: 'stop the agent now; `resume` continues',
    ...takesTicket,
    example: 'pause 42',
    run: async (project, { id }) => (await loadInterrupt()).pause(project, id),
  }),
  tell: command({
    description: 'send the agent a message, even while it works',
    args: '<text> [id]',
    example: 'tell "Keep the old option as an alias" 42',
    input: z.object({ text: z.string(), id: text }),
    run: async (project, input) => (await import('./use-cases/tell.ts')).tell(project, input),
  }),
  // This row hands the worktree over. For `agent`, the caller then opens what `conversationLaunch` returns.
  'take-over': workCommand({
    description: 'stop the agent, commit its work, and hand the worktree to you',
    args: '[id]',
    example: 'take-over --agent 42',
    input: z.object({
      id: text,
      agent: flag(toggle, '--agent', "then open the ticket's conversation in the agent's own interface"),
    }),
    run: async (project, { id }) => (await import('./use-cases/take-over.ts')).takeOver(project, id),
  }),
  abort: command({
    description: 'give the ticket back; a branch with commits is kept',
    args: '[id]',
    example: 'abort --yes --reason "Blocked on the new API" 42',
    input: z.object({ id: text, yes, reason: flag(text, '--reason <text>', 'shown on the ticket') }),
    run: async (project, { id, yes, reason }, { confirm } = {}) =>
      (await loadInterrupt()).abort(project, { id, reason, confirm: yes ? undefined : confirm }),
  }),
  answer: workCommand({
    description: 'answer an escalation, and continue',
    args: '<option> [id]',
    example: 'answer retry --note "Use the v2 endpoint" 42',
    input: z.object({ option: z.string(), id: text, note: flag(text, '--note <text>', 'for the agent') }),
    run: async (project, input) => (await loadAdvance()).answer(project, input),
  }),
  status: command({
    description: "show each active ticket's phase, branch, attempt and next action",
    ...takesTicket,
    example: 'status --json',
    run: async (project, { id }) => (await loadStatus()).status(project, id),
  }),
  log: command({
    description: "show a ticket's whole journal",
    args: '[id]',
    example: 'log --follow 42',
    input: z.object({
      id: text,
      follow: flag(toggle, '-f, --follow', 'keep showing new lines until the ticket ends'),
    }),
    // This returns the journal so far. A caller that wants to follow it continues with `followToEnd`.
    async run(project, { id }) {
      const entries = await (await loadStatus()).log(project, id);
      if (failed(entries)) return entries;
      const { transitionView } = await import('../runtime/ticket-view.ts');
      return { ticket: entries.at(-1)?.state.work, transitions: entries.map(transitionView) };
    },
  }),
  diff: command({
    description: "show a ticket's change, finished or not",
    ...takesTicket,
    example: 'diff 42',
    run: async (project, { id }) => (await import('./use-cases/diff.ts')).diff(project, id),
  }),
  handoff: command({
    description: 'write what a fresh agent or a person needs to continue',
    ...takesTicket,
    example: 'handoff 42',
    run: async (project, { id }) => (await loadHandoff()).handoff(project, id),
  }),
  'handoff-receive': command({
    description: 'load the newest handoff, and show what to do next',
    args: '[name]',
    example: 'handoff-receive --json',
    input: z.object({ name: text }),
    run: async (project, { name }, { chooseHandoff } = {}) =>
      (await loadHandoff()).receiveHandoff(project, { name, choose: chooseHandoff }),
  }),
  rework: workCommand({
    description: "have the agent follow up on your note, or on a pull request's reviews and CI failures",
    args: '[id]',
    example: 'rework --note "Rename the flag to --silent" 42',
    input: z.object({
      id: text,
      note: flag(text, '--note <text>', 'what to change, or a question; needs no pull request'),
      comment: flag(
        z.array(z.string()).optional(),
        '--comment <file:line=text>',
        'a note on one line; may be repeated',
      ),
    }),
    run: async (project, input) => (await import('../conductor/rework.ts')).rework(project, input),
  }),
  sync: workCommand({
    description: 'run one pass of the conductor, and whatever it starts',
    example: 'sync --dry-run',
    input: z.object({
      dryRun: flag(toggle, '--dry-run', 'print the decisions with their reasons, and change nothing'),
      plan: flag(toggle, '--plan', 'record the jobs, for other machines to run', ['dryRun']),
      run: flag(text, '--run <key>', 'run one job that --plan recorded', ['dryRun', 'plan']),
    }),
    run: async (project, input) => (await import('../conductor/sync.ts')).sync(project, input),
  }),
  conduct: workCommand({
    description: 'run a pass every five minutes, and after each job, until stopped',
    example: 'conduct',
    input: noInput,
    run: async (project, _input, { onPass = () => undefined } = {}) =>
      (await import('../conductor/conduct.ts')).conduct(project, onPass),
  }),
  // This row only works out which command the words ask for. The caller then runs that command.
  say: command({
    description: 'run the command that plain words ask for',
    args: '<words...>',
    example: 'say "what should I work on"',
    input: z.object({ words: z.string(), yes }),
    run: async (_target: unknown, { words }) => (await import('./use-cases/say.ts')).routeWords(words),
  }),
  import: command({
    description: "turn a Trello board's JSON export into a local board",
    args: '<file>',
    example: 'import board.json',
    input: z.object({ file: z.string() }),
    run: async (project, { file }) =>
      (await import('../onboarding/import-board.ts')).importBoard(project, file),
  }),
} satisfies Record<string, CommandSpec & { run?: unknown }>;

export type CommandName = keyof typeof commands;
export type Input<Name extends CommandName> = z.output<(typeof commands)[Name]['input']>;
export type { Diagnosis };
