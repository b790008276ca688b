// Every command's name, flags and example. Its code is loaded only when it runs.
import { Option, type Command } from 'commander';
import type { ProveOptions } from '../api/use-cases/prove.ts';
import type { SyncOptions } from '../conductor/sync.ts';
import type { LoopOptions } from '../loop/loop.ts';
import { failed } from '../model/failure.ts';
import { ticketTypes, type TicketType } from '../model/ticket.ts';
import type { BackfillOptions } from '../runtime/backfill.ts';
import type { InitFlags } from './commands/init-questions.ts';
import type { Context, Handled, ProjectContext } from './context.ts';

type Choose = (handler: (context: Context) => Handled) => void;
type Id = string | undefined;

const claiming = () => import('./commands/claim.ts');
const advancing = () => import('./commands/advance.ts');
const requesting = () => import('./commands/request.ts');
const handing = () => import('./commands/handoff.ts');
const conducting = () => import('./commands/conduct.ts');
const reading = () => import('./commands/status.ts');

export function addCommands(program: Command, choose: Choose): void {
  const add = (usage: string, description: string, example: string) =>
    program
      .command(usage)
      .description(description)
      .option('--json', 'print one JSON document; progress goes to standard error')
      .addHelpText('after', `\nExample:\n  tflo ${example}`);

  const inProject = (handler: (context: ProjectContext) => Handled, { exact = false } = {}) =>
    choose(async (context) => {
      const { openProject } = await import('../api/project.ts');
      const project = await openProject(context.cwd, context.host, { exact });
      return failed(project) ? project : handler({ ...context, project });
    });

  const pick = () =>
    new Option('--pick <id>', "a ticket's number, short link or address, instead of the top one");
  const type = () => new Option('--type <type>', 'instead of the detected type').choices(ticketTypes);
  const except = () =>
    new Option(
      '--except <rule[:file]=reason>',
      'let what one rule finds pass, on your word; may be repeated',
    ).argParser((text, earlier: string[] | undefined) => [...(earlier ?? []), text]);
  const yes = () => new Option('-y, --yes', 'do not ask');

  add('init', 'detect the tracker, agent and checks, and write tflo.json', 'init --yes')
    .addOption(yes())
    .option('--skills', 'also add /tflo, /handoff and /handoff-receive as agent skills')
    .option('--conductor', 'also set up the conductor, and create its labels')
    .option('--dispatch', 'the same, and let it start work by itself')
    .option('--merge', 'the same, and let it merge')
    .option('--actions', 'the same, and write a GitHub Actions workflow that runs it')
    .action((flags: InitFlags) =>
      inProject(async (context) => (await import('./commands/init.ts')).init(context, flags), {
        exact: true,
      }),
    );

  add(
    'doctor',
    'try git, the tracker, the forge, the agent and the checks, and name each fix',
    'doctor',
  ).action(() => inProject(async (context) => (await import('./commands/doctor.ts')).doctor(context)));

  add('trust', "show, accept or undo an agent's changes to git's hooks and config", 'trust --restore')
    .addOption(new Option('--accept', 'keep them, and let tickets go on').conflicts('restore'))
    .option('--restore', 'put them back as they were')
    .action((options: { accept?: boolean; restore?: boolean }) =>
      inProject(async (context) => (await import('./commands/trust.ts')).trust(context, options)),
    );

  add('demo [dir]', 'make a sample repository and take a ticket through it', 'demo ./sample --agent claude')
    .addOption(
      new Option('--agent <kind>', 'a script that stands in for an agent, or your Claude Code')
        .choices(['stand-in', 'claude'])
        .default('stand-in'),
    )
    .action((dir: Id, { agent }: { agent: 'stand-in' | 'claude' }) =>
      choose(async (context) => (await import('./commands/demo.ts')).demo(context, dir, agent)),
    );

  add('dry-run', 'rank the waiting tickets, and change nothing', 'dry-run --json').action(() =>
    inProject(async (context) => (await import('./commands/dry-run.ts')).dryRun(context)),
  );

  add('start', 'take one ticket all the way to a pull request, without questions', 'start --pick 42')
    .addOption(pick())
    .addOption(type())
    .action((flags: { pick?: string; type?: TicketType }) =>
      inProject(async (context) => (await claiming()).start(context, flags)),
    );

  add('triage', 'claim a ticket after one confirmation, then stop', 'triage --pick 42 --yes')
    .addOption(pick())
    .addOption(type())
    .addOption(yes())
    .action((flags: { pick?: string; type?: TicketType; yes?: boolean }) =>
      inProject(async (context) => (await claiming()).triage(context, flags)),
    );

  add(
    'loop <count>',
    'take up to that many tickets, and write a run log',
    'loop 10 --parallel 3 --keep-going --until 06:30',
  )
    .option('--parallel <count>', 'how many tickets run at once', Number)
    .option('--keep-going', 'leave a ticket that needs you, and take the next')
    .option('--until <HH:MM>', 'claim nothing after this time')
    .option('--pick <id...>', 'take only these tickets, in this order')
    .action((count: string, flags: Omit<LoopOptions, 'count'>) =>
      inProject(async (context) => (await import('./commands/loop.ts')).loop(context, Number(count), flags)),
    );

  add(
    'backfill',
    'adopt work that you began by hand, ready to verify',
    'backfill --ticket 42 --branch my-fix',
  )
    .requiredOption('--ticket <id>', "a ticket's number, short link or address")
    .option('--branch <name>', 'default: what is checked out')
    .addOption(type())
    .action((flags: BackfillOptions) =>
      inProject(async (context) => (await claiming()).backfill(context, flags)),
    );

  add(
    'flow <request>',
    'take a request that has no card to a proven branch',
    'flow "Add a --quiet flag" --pr',
  )
    .option('--pr', 'push the branch, and open a pull request')
    .addOption(type())
    .action((request: string, flags: { pr?: boolean; type?: TicketType }) =>
      inProject(async (context) => (await requesting()).flow(context, { ...flags, request })),
    );

  add(
    'skill <idea>',
    'research, write and test an Agent Skill, on a branch',
    'skill "Write release notes from merged pull requests"',
  )
    .option('--scratch <dir>', 'where its trials run; the folder itself is never removed')
    .option('--keep', 'keep the scratch files')
    .action((idea: string, flags: { scratch?: string; keep?: boolean }) =>
      inProject(async (context) => (await requesting()).skill(context, { ...flags, idea })),
    );

  add(
    'prove [ref]',
    'run the gate on any commit or branch; needs no ticket',
    'prove my-branch --type bug --no-review',
  )
    .option('--base <ref>', 'what it is compared with; default: the freshly fetched base')
    .addOption(
      new Option('--type <type>', 'a bug or a feature needs a test that fails on the base').choices(
        ticketTypes,
      ),
    )
    .option('--no-review', 'leave out the reviewer, so that no agent is needed')
    .addOption(except())
    .action((ref: Id, flags: Omit<ProveOptions, 'ref'>) =>
      inProject(async (context) => (await import('./commands/prove.ts')).prove(context, { ...flags, ref })),
    );

  add(
    'verify [id]',
    'commit the work and run the gate on it, then stop',
    'verify --except "tests-kept:test/old.test.js=The feature is gone" 42',
  )
    .addOption(except())
    .action((id: Id, flags: { except?: string[] }) =>
      inProject(async (context) => (await advancing()).verify(context, id, flags.except)),
    );

  const simple = [
    ['implement', 'implement', 'have the agent implement the ticket, then stop'],
    ['create-pr', 'createPr', 'push the proven commit and open the pull request'],
    ['resume', 'resume', 'continue from wherever the work stopped'],
    ['pause', 'pause', 'stop the agent now; `resume` continues'],
  ] as const;
  for (const [name, useCase, description] of simple) {
    add(`${name} [id]`, description, `${name} 42`).action((id: Id) =>
      inProject(async (context) => (await advancing())[useCase](context, id)),
    );
  }

  add(
    'abort [id]',
    'give the ticket back; a branch with commits is kept',
    'abort --yes --reason "Blocked on the new API" 42',
  )
    .addOption(yes())
    .option('--reason <text>', 'shown on the card')
    .action((id: Id, flags: { yes?: boolean; reason?: string }) =>
      inProject(async (context) => (await advancing()).abort(context, id, flags)),
    );

  add(
    'answer <option> [id]',
    'answer an escalation, and continue',
    'answer retry --note "Use the v2 endpoint" 42',
  )
    .option('--note <text>', 'for the agent')
    .action((option: string, id: Id, { note }: { note?: string }) =>
      inProject(async (context) => (await advancing()).answer(context, { option, id, note })),
    );

  add(
    'status [id]',
    "show each active ticket's phase, branch, attempt and next action",
    'status --json',
  ).action((id: Id) => inProject(async (context) => (await reading()).status(context, id)));

  add('log [id]', "show a ticket's whole journal", 'log --follow 42')
    .option('-f, --follow', 'keep showing new lines until the ticket ends')
    .action((id: Id, flags: { follow?: boolean }) =>
      inProject(async (context) => (await reading()).log(context, id, flags)),
    );

  add('handoff [id]', 'write what a fresh agent or a person needs to continue', 'handoff 42').action(
    (id: Id) => inProject(async (context) => (await handing()).handoff(context, id)),
  );

  add(
    'handoff-receive [name]',
    'load the newest handoff, and show what to do next',
    'handoff-receive --json',
  ).action((name: Id) => inProject(async (context) => (await handing()).receive(context, name)));

  add(
    'rework [id]',
    "take a pull request's review comments and CI failures back through the cycle",
    'rework 42',
  ).action((id: Id) => inProject(async (context) => (await conducting()).rework(context, id)));

  add('sync', 'run one pass of the conductor, and whatever it starts', 'sync --dry-run')
    .option('--dry-run', 'print the decisions with their reasons, and change nothing')
    .addOption(new Option('--plan', 'record the dispatches, for other machines to run').conflicts('dryRun'))
    .addOption(
      new Option('--run <key>', 'run one dispatch that --plan recorded').conflicts(['dryRun', 'plan']),
    )
    .action((flags: SyncOptions) => inProject(async (context) => (await conducting()).sync(context, flags)));

  add('conduct', 'run a pass every five minutes, and after each dispatch, until stopped', 'conduct').action(
    () => inProject(async (context) => (await conducting()).conduct(context)),
  );

  add('say <words...>', 'run the command that plain words ask for', 'say "what should I work on"')
    .addOption(yes())
    .action((words: string[], flags: { yes?: boolean }) =>
      inProject(async (context) => (await import('./commands/say.ts')).say(context, words.join(' '), flags)),
    );

  add('import <file>', "turn a Trello board's JSON export into a local board", 'import board.json').action(
    (file: string) =>
      inProject(async (context) => (await import('./commands/import.ts')).importBoard(context, file)),
  );
}
