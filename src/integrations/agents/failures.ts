// Builds the failures that tell the user why an agent's run went wrong, and how to fix it.
import { knownAgents, type KnownKind } from '../../model/agents.ts';
import type { FailedCommand } from '../../model/escalation.ts';
import { cancelled, failure, type Failure } from '../../model/failure.ts';
import type { AgentTask } from '../../model/ports/agent.ts';
import type { ProcessResult } from '../../model/ports/processes.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine, plain, plural } from '../../support/text.ts';
import type { Obstacle } from './obstacles.ts';
import { tailOfText } from './progress.ts';

/** The parts of these messages that differ between agents. */
export interface AgentProfile {
  /** The name, capitalised to start a sentence. */
  name: string;
  installFix: string;
  loginFix: string;
}

export function profileOf(kind: KnownKind): AgentProfile {
  const { name, npmPackage, login, keys } = knownAgents[kind];
  const [key, ...others] = Object.keys(keys);
  const setKey = others.length > 0 ? 'set a valid key for its provider' : `set ${key} to a valid key`;
  return {
    name,
    installFix: `Install it with \`npm install -g ${npmPackage}\`, or set its path in tflo.json: "agent": { "kind": "${kind}", "command": ["/full/path/to/${kind}"] }.`,
    loginFix: `${login}, or ${setKey}, then try again.`,
  };
}

/** The profile for a custom program that the user names in tflo.json. */
export function customProfile(kind: 'acp' | 'command', program: string): AgentProfile {
  return {
    name: `The agent \`${program}\``,
    installFix: `Install it and make it executable, or give its full path in tflo.json: "agent": { "kind": "${kind}", "command": ["/full/path/to/program"] }.`,
    loginFix: 'Log in to it, or set its API key, then try again.',
  };
}

const maxQuoteLength = 400;

export function obstacleFailure(
  { name, loginFix }: AgentProfile,
  { kind, message, retryAt }: Obstacle,
): Failure {
  const said = `It said: ${quote(message)}`;
  switch (kind) {
    case 'login':
      return failure('login', `${name} is not logged in, or its key was refused. ${said}`, loginFix);
    case 'billing':
      // This is not a `limit` failure, because waiting will not fix it.
      return failure('login', `${name} has no credit. ${said}`, 'Add credit to its account, then try again.');
    case 'usage-limit':
      return failure(
        'limit',
        `${name} has reached its usage limit. ${said}`,
        'Wait for the limit to reset.',
        retryAt,
      );
    case 'rate-limit':
      return failure('limit', `${name} hit a rate limit. ${said}`, 'Wait a little, then try again.', retryAt);
    case 'network':
      return failure(
        'network',
        `${name} got no usable reply from its model. ${said}`,
        'Check the network, or wait for the service to recover.',
        retryAt,
      );
  }
}

/** Explains a run that was stopped or never started. Returns undefined if the program exited by itself. */
export function interruptionFailure(
  { name, installFix }: AgentProfile,
  { ended, output }: ProcessResult,
  task: Pick<AgentTask, 'timeoutMs' | 'silenceMs' | 'logFile'>,
): Failure | undefined {
  const fix = `See what it was doing in ${task.logFile}. If the work needs longer, raise the limit.`;
  switch (ended) {
    case 'exited':
      return undefined;
    case 'cancelled':
      return cancelled();
    case 'not-started':
      return failure(
        'missing',
        `${name} could not be started. ${oneLine(output, maxQuoteLength)}`,
        installFix,
      );
    case 'timeout':
      return failure('crashed', `${name} was stopped at its time limit of ${duration(task.timeoutMs)}.`, fix);
    case 'flooded':
      return failure('crashed', `${name} printed too much output, and was stopped.`, fix);
    case 'silent':
      return failure('crashed', `${name} was stopped after ${duration(task.silenceMs)} of silence.`, fix);
  }
}

export function crashFailure(
  { name }: AgentProfile,
  exitCode: number | undefined,
  lastOutput: string,
  fix: string,
): Failure {
  const how = exitCode === undefined ? 'was ended by a signal' : `failed with exit code ${exitCode}`;
  const said = lastOutput.trim() ? `It said: ${quote(lastOutput)}` : 'It gave no reason.';
  return failure('crashed', `${name} ${exitCode === 0 ? 'stopped without finishing' : how}. ${said}`, fix);
}

export function seeLog({ logFile }: Pick<AgentTask, 'logFile'>): string {
  return `Its output is in ${logFile}. Fix what it reports, then try again.`;
}

/** Quotes the end of a text on one line, since that is where a program says what went wrong. */
function quote(text: string): string {
  const words = oneLine(text.slice(-8 * maxQuoteLength), Infinity);
  const end = words.slice(-maxQuoteLength).replace(/^[\uDC00-\uDFFF]/, '');
  return `"${end === words ? '' : '…'}${end}"`;
}

function duration(ms: number): string {
  return ms < 120_000 ? plural(ms / 1000, 'second') : plural(Math.round(ms / 60_000), 'minute');
}

const maxCommandLength = 300;
const maxOutputLength = 1500;

/** The command and its last output, redacted and shortened, for showing in an escalation. */
export function failedCommand(
  command: readonly string[],
  exitCode: number | undefined,
  lastOutput: string,
): FailedCommand {
  const words = command.map(redact).map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)));
  return {
    command: oneLine(words.join(' '), maxCommandLength),
    ...(exitCode !== undefined && { exitCode }),
    output: tailOfText(redact(plain(lastOutput)), maxOutputLength),
  };
}
