// Builds the failures that tell the user why an agent's run went wrong, and how to fix it.
import { knownAgents, type KnownAgentKind } from '../../model/agents.ts';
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

export function profileOf(kind: KnownAgentKind): AgentProfile {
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
const networkFix = 'Check the network, or wait for the service to recover.';

export function obstacleFailure({ name, loginFix }: AgentProfile, obstacle: Obstacle): Failure {
  const wording: Record<Obstacle['kind'], [kind: Failure['kind'], what: string, fix: string]> = {
    login: ['login', 'is not logged in, or its key was refused', loginFix],
    // This is not a `limit` failure, because waiting will not fix it.
    billing: ['login', 'has no credit', 'Add credit to its account, then try again.'],
    'usage-limit': ['limit', 'has reached its usage limit', 'Wait for the limit to reset.'],
    'rate-limit': ['limit', 'hit a rate limit', 'Wait a little, then try again.'],
    network: ['network', 'got no usable reply from its model', networkFix],
  };
  const [kind, what, fix] = wording[obstacle.kind];
  const retryAt = kind === 'login' ? undefined : obstacle.retryAt;
  return failure(kind, `${name} ${what}. It said: ${quote(obstacle.message)}`, fix, retryAt);
}

/** Explains a run with no answer. `message` is the agent's error, and `obstacle` its cause, such as a rate limit. */
export function runFailure(
  profile: AgentProfile,
  task: AgentTask,
  { exit, obstacle, message }: { exit: ProcessResult; obstacle?: Obstacle; message: string },
): Failure {
  if (obstacle) return obstacleFailure(profile, obstacle);
  const interruption = interruptionFailure(profile, exit, task);
  return interruption ?? crashFailure(profile, exit.exitCode, message, seeLogAdvice(task));
}

/** Explains a run that was stopped or never started. Returns undefined if the program exited by itself. */
export function interruptionFailure(
  profile: AgentProfile,
  exit: ProcessResult,
  task: Pick<AgentTask, 'timeoutMs' | 'silenceMs' | 'logFile'>,
): Failure | undefined {
  const { name } = profile;
  const fix = `See what it was doing in ${task.logFile}. If the work needs longer, raise the limit.`;
  switch (exit.ended) {
    case 'exited':
      return undefined;
    case 'cancelled':
      return cancelled();
    case 'not-started':
      return startFailure(profile, exit);
    case 'timeout':
      return failure('crashed', `${name} was stopped at its time limit of ${duration(task.timeoutMs)}.`, fix);
    case 'flooded':
      return failure('crashed', `${name} printed too much output, and was stopped.`, fix);
    case 'silent':
      return failure('crashed', `${name} was stopped after ${duration(task.silenceMs)} of silence.`, fix);
  }
}

export function startFailure(
  { name, installFix }: AgentProfile,
  { output, isSandboxAtFault }: ProcessResult,
): Failure {
  const fix = isSandboxAtFault ? '`tflo doctor` tries the sandbox.' : installFix;
  return failure('missing', `${name} could not be started. ${oneLine(output, maxQuoteLength)}`, fix);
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

export function seeLogAdvice({ logFile }: Pick<AgentTask, 'logFile'>): string {
  return `Its output is in ${logFile}. Fix what it reports, then try again.`;
}

/** Quotes the end of a text on one line, since that is where a program says what went wrong. */
function quote(text: string): string {
  const words = oneLine(text.slice(-8 * maxQuoteLength), Infinity);
  const end = tailOfText(words, maxQuoteLength);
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
  output: string,
): FailedCommand {
  const words = command.map(redact).map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)));
  return {
    command: oneLine(words.join(' '), maxCommandLength),
    ...(exitCode !== undefined && { exitCode }),
    output: tailOfText(redact(plain(output)), maxOutputLength),
  };
}
