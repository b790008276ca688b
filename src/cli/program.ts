// Parses the command line, runs one command, and turns how it ended into output and an exit code.
import { Command, CommanderError } from 'commander';
import * as z from 'zod';
import { failed, failure, messageOf, type Failure } from '../model/failure.ts';
import type { Host } from '../model/host.ts';
import { diskFailure } from '../support/files.ts';
import { redact, registerSecretsOf } from '../support/secrets.ts';
import { addCommands } from './command-table.ts';
import type { Context, Handled } from './context.ts';
import { exitCodes, failureReply, type ExitCode } from './reply.ts';
import { detectLinks } from './style.ts';
import { createTerminal, type Streams, type Terminal } from './terminal.ts';

// Compiling a schema takes longer than checking the few values that one command has.
z.config({ jitless: true });

const afterHelp = `
Exit codes:
  0  done, or nothing to do       3  escalated: a person must answer
  1  failed                       4  paused; \`tflo resume\` continues
  2  wrong usage or settings

New here? \`tflo demo\` shows a whole ticket, and \`tflo init\` sets up this repository.`;

/** What the CLI takes from the process that runs it. Tests pass their own, to run a command in their process. */
export interface Invocation extends Pick<Host, 'env' | 'packageRoot' | 'wrapProcesses'>, Streams {
  cwd: string;
  /** Gives the signal that pauses the running command. */
  pauseSignal: (terminal: Terminal) => AbortSignal;
}

export async function run(args: string[], invocation: Invocation): Promise<ExitCode> {
  const { cwd, stdout, stderr, pauseSignal, ...given } = invocation;
  registerSecretsOf(given.env);
  let handle: ((context: Context) => Handled) | undefined;
  const program = new Command('tflo')
    .description(
      'Takes a ticket, has your coding agent implement it, proves the change, and opens the pull request.',
    )
    .version(TFLO_VERSION)
    .option('--json', 'print one JSON document; progress goes to standard error')
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: () => undefined,
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
    })
    .addHelpText('after', afterHelp);
  addCommands(program, (handler) => (handle = handler));

  const misuse = parse(program, args);
  const wantsJson = misuse
    ? args.includes('--json')
    : [program, ...program.commands].some((command) => command.opts().json === true);
  await detectLinks();
  const terminal = createTerminal(wantsJson, { stdout, stderr });
  const host: Host = {
    ...given,
    onProgress: terminal.showProgress,
    signal: pauseSignal(terminal),
  };
  const result = misuse ?? (await handle?.({ terminal, host, cwd }).catch(diskFailure).catch(bugReport));
  // Help and the version have been printed already.
  if (!result) return exitCodes.done;
  const reply = failed(result) ? failureReply(result) : result;
  terminal.finish(reply);
  return reply.exitCode;
}

function parse(program: Command, args: string[]): Failure | undefined {
  try {
    program.parse(args.length > 0 ? args : ['--help'], { from: 'user' });
    return undefined;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const command = program.commands.find((each) => each.name() === args.find((arg) => !arg.startsWith('-')));
    const cause =
      error.code === 'commander.help' ? 'no command was given' : error.message.replace(/^error: /, '');
    return failure('usage', cause, `See \`tflo ${command ? `${command.name()} ` : ''}--help\`.`);
  }
}

function bugReport(error: unknown): Failure {
  const detail = error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
  return failure(
    'crashed',
    `This is a bug in tflo.\n${redact(detail)}`,
    'The journal is intact, so `tflo resume` continues the ticket. Please report the text above.',
  );
}
