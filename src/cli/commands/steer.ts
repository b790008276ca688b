// The handlers of `tell` and `take-over`.
import { commands, type Input } from '../../api/commands.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { plain } from '../../support/text.ts';
import { runReply } from '../render/run.ts';
import { exitCodes, type HandlerResult, type ProjectContext } from '../reply.ts';

export async function tell({ project }: ProjectContext, input: Input<'tell'>): HandlerResult {
  const told = await commands.tell.run(project, input);
  return failed(told) ? told : { exitCode: exitCodes.done, json: told, text: plain(told.message) };
}

export async function takeOver(context: ProjectContext, input: Input<'take-over'>): HandlerResult {
  const { project, terminal } = context;
  if (input.agent && !terminal.isInteractive)
    return failure(
      'usage',
      "--agent opens the agent's own interface, which needs a terminal. Nothing was changed.",
      'Run it in a terminal, or leave --agent out.',
    );
  const run = await commands['take-over'].run(project, input);
  const reply = runReply(terminal, run);
  if (failed(run) || failed(reply) || run.kind !== 'ticket' || run.ticket.condition !== 'by-hand')
    return reply;
  const problem = input.agent ? await openConversation(context, run.ticket) : undefined;
  return problem ? { ...reply, exitCode: exitCodes.failed, problems: [problem] } : reply;
}

/** Runs the agent's own interface in the ticket's worktree, and waits for the person to leave it. */
async function openConversation(
  { project, terminal, host }: ProjectContext,
  ticket: TicketView,
): Promise<Result> {
  const { conversationLaunch } = await import('../../api/use-cases/take-over.ts');
  const launch = await conversationLaunch(project, ticket);
  if (failed(launch)) return launch;
  const [program = '', ...args] = launch.command;
  terminal.say(
    'Opening the conversation. The agent now runs as it does when you start it yourself, outside the sandbox.',
  );
  const { execa } = await import('execa');
  // Standard output may be holding a JSON document, so the agent then draws on standard error.
  const stdio = [0, terminal.isOutputShown ? 1 : 2, 2] as const;
  const env = { ...host.env, ...launch.env };
  const agent = execa(program, args, {
    cwd: launch.cwd,
    env,
    extendEnv: false,
    stdio,
    reject: false,
    windowsHide: false,
  });
  await agent;
  const problem = await launch.finish();
  return agent.pid === undefined
    ? failure('missing', `${program} could not be started.`, 'Run `tflo doctor`.')
    : problem;
}
