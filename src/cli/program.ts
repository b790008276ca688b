// Runs one command line, and turns the command's result into output and an exit code.
import { tokenVariables } from '../integrations/providers.ts';
import { failed, failure, type Failure } from '../model/failure.ts';
import type { Host } from '../model/host.ts';
import { diskFailure } from '../support/files.ts';
import { redact, registerSecretsOf } from '../support/secrets.ts';
import { runCommand } from './handlers.ts';
import { parseCommandLine } from './parse.ts';
import { exitCodes, failureReply, type ExitCode } from './reply.ts';
import { detectHyperlinkSupport } from './style.ts';
import { confirm, createTerminal, type Streams, type Terminal } from './terminal.ts';

/** What the CLI takes from the process that runs it. Tests pass their own, to run a command in their process. */
interface Invocation extends Omit<Host, 'onProgress' | 'signal'>, Streams {
  cwd: string;
  /** Returns the signal that pauses the running command. */
  pauseSignal: (terminal: Terminal) => AbortSignal;
}

export async function run(args: string[], invocation: Invocation): Promise<ExitCode> {
  const { cwd, stdout, stderr, pauseSignal, ...hostParts } = invocation;
  registerSecretsOf(hostParts.env, tokenVariables);
  const parsed = parseCommandLine(args, invocation);
  if (!parsed) return exitCodes.done;

  await detectHyperlinkSupport();
  const wantsJson = failed(parsed) ? args.includes('--json') : parsed.wantsJson;
  const terminal = createTerminal(wantsJson, { stdout, stderr });
  const host: Host = { ...hostParts, onProgress: terminal.showProgress, signal: pauseSignal(terminal) };
  if (terminal.isInteractive)
    host.confirm = (question, details) => confirm(terminal, details.join('\n'), question);
  const result = failed(parsed)
    ? parsed
    : await runCommand({ terminal, host, cwd }, parsed).catch(diskFailure).catch(bugReport);
  const reply = failed(result) ? failureReply(result) : result;
  terminal.finish(reply);
  return reply.exitCode;
}

function bugReport(error: unknown): Failure {
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  return failure(
    'crashed',
    `This is a bug in tflo.\n${redact(detail)}`,
    'The journal is intact, so `tflo resume` continues the ticket. Please report the text above.',
  );
}
