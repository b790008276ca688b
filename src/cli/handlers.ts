// Gives each command its handler. A handler asks the terminal's questions, runs the command as defined in
// api/commands.ts, and turns the result into a reply.
import path from 'node:path';
import { commands, type Callbacks, type CommandName, type Input } from '../api/commands.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import type { ClaimPreview, RunView } from '../model/views.ts';
import { conduct, sync } from './commands/conduct.ts';
import { handoff, receiveHandoff } from './commands/handoff.ts';
import { diff, dryRun, log, prove, status } from './commands/reports.ts';
import { demo, doctor, importBoard, trust } from './commands/setup.ts';
import { takeOver, tell } from './commands/steer.ts';
import type { ParsedCommand } from './parse.ts';
import { previewText, runReply } from './render/run.ts';
import { exitCodes, type Context, type HandlerResult, type ProjectContext } from './reply.ts';
import { confirm } from './terminal.ts';

type Handler<I> = (context: ProjectContext, input: I) => HandlerResult;

/** Makes the handler of a command that works on a ticket. `question` is for a command that wants a confirmation. */
function ticketHandler<I>(
  command: { run: (project: Project, input: I, callbacks: Callbacks) => Promise<Result<RunView>> },
  question = '',
): Handler<I> {
  return async ({ project, terminal }, input) => {
    const ask = (preview: ClaimPreview) => confirm(terminal, previewText(preview), question);
    return runReply(terminal, await command.run(project, input, { confirm: ask }));
  };
}

const handlers: { [Name in Exclude<CommandName, 'demo'>]: Handler<Input<Name>> } = {
  init: async (context, input) => (await import('./commands/init.ts')).init(context, input),
  doctor,
  trust,
  'dry-run': dryRun,
  start: ticketHandler(commands.start),
  triage: ticketHandler(commands.triage, 'Claim this ticket?'),
  loop: ticketHandler(commands.loop),
  backfill: ticketHandler(commands.backfill),
  flow: ticketHandler(commands.flow),
  skill(context, input) {
    const scratch = input.scratch === undefined ? undefined : path.resolve(context.cwd, input.scratch);
    return ticketHandler(commands.skill)(context, { ...input, scratch });
  },
  prove,
  verify: ticketHandler(commands.verify),
  implement: ticketHandler(commands.implement),
  'create-pr': ticketHandler(commands['create-pr']),
  resume: ticketHandler(commands.resume),
  // `pause` did what it was asked, so it exits 0. It is the command that it stopped that exits 4.
  async pause(context, input) {
    const reply = await ticketHandler(commands.pause)(context, input);
    return failed(reply) ? reply : { ...reply, exitCode: exitCodes.done };
  },
  tell,
  'take-over': takeOver,
  abort: ticketHandler(commands.abort, 'Give this ticket back? Any work stays on its branch.'),
  answer: ticketHandler(commands.answer),
  status,
  log,
  diff,
  handoff,
  'handoff-receive': receiveHandoff,
  rework: ticketHandler(commands.rework),
  sync,
  conduct,
  say,
  import: importBoard,
};

/** Opens the project and runs the command in it. `demo` needs none, because it makes its own. */
export async function runCommand(context: Context, { name, input }: ParsedCommand): HandlerResult {
  // parse.ts built the input from the command's own schema, which makes the casts safe.
  if (name === 'demo') return demo(context, input as Input<'demo'>);
  const { openProject } = await import('../api/project.ts');
  // `init` sets up the current folder, even inside another project.
  const project = await openProject(context.cwd, context.host, { exact: name === 'init' });
  return failed(project) ? project : handlers[name]({ ...context, project }, input as never);
}

async function say(context: ProjectContext, input: Input<'say'>): HandlerResult {
  const route = await commands.say.run(context.project, input);
  if ('question' in route)
    return { exitCode: exitCodes.usage, json: { understood: null, ...route }, text: route.question };
  const { commandLine } = await import('../api/use-cases/say.ts');
  context.terminal.say(`Understood: ${commandLine(route)}`);
  const id = 'id' in route ? route.id : undefined;
  const reply = await (route.command === 'loop'
    ? handlers.loop(context, { count: route.count })
    : route.command === 'start'
      ? handlers.start(context, { pick: id })
      : handlers[route.command](context, { id, yes: input.yes } as never));
  return failed(reply) ? reply : { ...reply, json: { understood: route, ...reply.json } };
}
