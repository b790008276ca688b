import { PROTOCOL_VERSION, type RequestError } from '@agentclientprotocol/sdk';
import { failure, type Failure } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { oneLine } from '../../../support/text.ts';
import { crash, interruption, obstacleFailure } from '../failures.ts';
import { obstacleIn } from '../obstacles.ts';
import type { Exchange } from './connection.ts';
import { obstacleOfError } from './errors.ts';
import type { Preset } from './presets.ts';

export interface Limits extends Pick<AgentTask, 'scope' | 'timeoutMs' | 'silenceMs'> {
  logFile?: string;
  /** For a failure that has no better one. */
  fix: string;
}

const methodNotFound = -32601;

/** For a conversation that did not reach its end. */
export function failureOf(
  preset: Preset,
  visit: Limits,
  exchange: Exchange<unknown>,
  hasGreeted: boolean,
): Failure {
  const { exit, error, noise } = exchange;
  if (error) {
    if (!hasGreeted && error.code === methodNotFound)
      return notAnAgent(preset, 'It does not know the greeting.');
    return errorFailure(preset, wordsOf(error), visit.fix, error.code);
  }
  const stopped = interruption(preset, exit, { ...visit, logFile: visit.logFile ?? 'a terminal' });
  if (stopped && (hasGreeted || visit.scope.signal.aborted || exit.ended === 'not-started')) return stopped;
  const obstacle = obstacleIn(noise);
  if (obstacle) return obstacleFailure(preset, obstacle);
  const ending = stopped ?? crash(preset, exit.exitCode, noise, visit.fix);
  if (hasGreeted) return ending;
  const said = stopped && noise ? ` It said: "${oneLine(noise.slice(-400), 400)}"` : '';
  const how =
    exit.ended === 'cancelled' ? 'It gave no answer in a minute.' : ending.cause.replace(preset.name, 'It');
  return notAnAgent(preset, how + said);
}

/** For an error that the agent reported, whether through the protocol or in words. */
export function errorFailure(preset: Preset, message: string, fix: string, code?: number): Failure {
  const obstacle = obstacleOfError(message, code);
  return obstacle ? obstacleFailure(preset, obstacle) : crash(preset, 0, message, fix);
}

export function notAnAgent({ name }: Preset, detail: string): Failure {
  return failure(
    'crashed',
    `${name} did not answer in version ${PROTOCOL_VERSION} of the Agent Client Protocol. ${detail}`,
    'Update it, and check "command" in tflo.json. With kind "acp" that must hold the arguments that start the protocol, such as --acp.',
  );
}

/** A bare "Internal error" has its reason in `data`. Gemini CLI gives the HTTP status as the code. */
export function wordsOf({ code, message, data }: RequestError): string {
  if (code >= 400 && code < 600) return `HTTP ${code}: ${message.slice(0, 4000)}`;
  const isBare = /^(?:internal error|invalid params)$/i.test(message) && data !== undefined;
  return (isBare ? `${message}: ${JSON.stringify(data)}` : message).slice(0, 4000);
}
