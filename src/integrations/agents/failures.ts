import { knownAgents, type KnownKind } from '../../model/agents.ts';
import { cancelled, failure, type Failure } from '../../model/failure.ts';
import type { AgentTask } from '../../model/ports/agent.ts';
import type { ProcessResult } from '../../model/ports/processes.ts';
import { oneLine, plural } from '../../support/text.ts';
import type { Obstacle } from './obstacles.ts';

/** What differs between agents in the messages about them. */
export interface AgentProfile {
  /** As it opens a sentence. */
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

/** For a program that tflo knows only from tflo.json. */
export function profileOfOwn(kind: 'acp' | 'command', program: string): AgentProfile {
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
      // Not a `limit`: no wait will end it.
      return failure('login', `${name} has no credit. ${said}`, 'Add credit to its account, then try again.');
    case 'usage-limit':
      return failure(
        'limit',
        `${name} has reached its usage limit. ${said}`,
        'Wait for the limit to reset.',
        retryAt,
      );
    case 'rate-limit':
      return failure('limit', `${name} met a rate limit. ${said}`, 'Wait a little, then try again.', retryAt);
    case 'network':
      return failure(
        'network',
        `${name} got no usable reply from its model. ${said}`,
        'Check the network, or wait for the service to recover.',
        retryAt,
      );
  }
}

/** The failure of a run that did not end by itself. Undefined for one that did. */
export function interruption(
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
      return failure('crashed', `${name} printed without end, and was stopped.`, fix);
    case 'silent':
      return failure('crashed', `${name} was stopped after ${duration(task.silenceMs)} of silence.`, fix);
  }
}

export function crash(
  { name }: AgentProfile,
  exitCode: number | undefined,
  lastWords: string,
  fix: string,
): Failure {
  const how = exitCode === undefined ? 'was ended by a signal' : `failed with exit code ${exitCode}`;
  const said = lastWords.trim() ? `It said: ${quote(lastWords)}` : 'It gave no reason.';
  return failure('crashed', `${name} ${exitCode === 0 ? 'stopped without finishing' : how}. ${said}`, fix);
}

export function seeLog({ logFile }: Pick<AgentTask, 'logFile'>): string {
  return `Its output is in ${logFile}. Mend what it reports, then try again.`;
}

/** The end of a text, where a program says what went wrong, on one line. */
function quote(text: string): string {
  const words = oneLine(text.slice(-8 * maxQuoteLength), Infinity);
  const end = words.slice(-maxQuoteLength).replace(/^[\uDC00-\uDFFF]/, '');
  return `"${end === words ? '' : '…'}${end}"`;
}

function duration(ms: number): string {
  return ms < 120_000 ? plural(ms / 1000, 'second') : plural(Math.round(ms / 60_000), 'minute');
}
