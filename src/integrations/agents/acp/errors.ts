// Turns an ACP agent's errors and early exits into failures, or into obstacles such as a missing login or a rate limit.
import { PROTOCOL_VERSION, type RequestError } from '@agentclientprotocol/sdk';
import { failure, type Failure } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { oneLine } from '../../../support/text.ts';
import { crashFailure, interruptionFailure, obstacleFailure } from '../failures.ts';
import { findObstacle, kindOfHttpStatus, maxRetryDelayMs, type Obstacle } from '../obstacles.ts';
import { toRetryTime, resetTime } from '../reset-time.ts';
import type { ConversationResult } from './connection.ts';
import type { Preset } from './presets.ts';

const authenticationRequiredCode = -32000;

// These patterns are looser than those in ../obstacles.ts, because they only see text that the agent called an error.
const httpStatus = /(?:"code": ?|\bHTTP |\bstatus(?: code)?:? |\berror: |^)([45]\d\d)\b/i;
const billing =
  /credit balance|insufficient[ _](?:quota|credits?|balance|funds)|payment required|spend(?:ing)? cap/i;
const usageLimit =
  /usage limit|(?:daily|weekly|monthly) (?:rate )?(?:quota|limit)|(?:exhausted|exceeded) your|quota exceeded|no quota/i;
const kindsByWords: [Obstacle['kind'], RegExp][] = [
  ['rate-limit', /rate[ _-]?limit|too many requests|resource_exhausted/i],
  [
    'login',
    /(?:invalid|incorrect|missing|no) (?:x-)?api[ _-]?key|api[ _-]?key (?:is )?(?:not valid|invalid|missing|expired)|unauthori[sz]ed|authentication (?:failed|required)|not (?:logged in|authenticated)|token (?:has )?expired|Code Assist for individuals/i,
  ],
  [
    'network',
    /fetch failed|(?:cannot|unable to|could not) connect|connection (?:error|refused|reset|(?:was )?closed)|socket hang up|\bE(?:CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b|overloaded|service unavailable|internal server error/i,
  ],
];

/** `code` is the JSON-RPC error code. */
export function classifyError(message: string, code = 0, nowMs = Date.now()): Obstacle | undefined {
  const byStatus = kindOfHttpStatus(Number(httpStatus.exec(message)?.[1] ?? 0));
  let kind = byStatus ?? kindsByWords.find(([, words]) => words.test(message))?.[0];
  if (usageLimit.test(message)) kind = 'usage-limit';
  if (billing.test(message)) kind = 'billing';
  kind ??= findObstacle(message, nowMs)?.kind;
  if (code === authenticationRequiredCode) kind ??= 'login';
  if (kind === undefined) return undefined;
  return { kind, message, retryAt: kind.endsWith('limit') ? resetTime(message, nowMs) : undefined };
}

/**
 * By default agents retry for minutes. A few retries survive a short outage without losing the step's work. tflo
 * handles longer waits, which it shows to the user and does not count toward a time limit.
 */
const maxFailedCalls = 3;

/** Classifies the last of `failedCalls` consecutive model errors, and decides whether to stop waiting. */
export function assessModelError(message: string, failedCalls: number, nowMs = Date.now()) {
  const obstacle: Obstacle = classifyError(message, 0, nowMs) ?? { kind: 'network', message };
  const delayMs = Number(/Retrying in (\d+)s/.exec(message)?.[1] ?? 0) * 1000;
  if (delayMs > maxRetryDelayMs) obstacle.retryAt ??= toRetryTime(nowMs + delayMs, nowMs);
  const waitMs = obstacle.retryAt === undefined ? 0 : Date.parse(obstacle.retryAt) - nowMs;
  return { obstacle, isHopeless: failedCalls >= maxFailedCalls || waitMs > maxRetryDelayMs };
}

export interface SessionLimits extends Pick<AgentTask, 'scope' | 'timeoutMs' | 'silenceMs'> {
  logFile?: string;
  /** The advice for a failure that has no more specific advice. */
  fix: string;
}

const methodNotFoundCode = -32601;

/** Explains a conversation that ended early. */
export function explainEarlyEnd(
  preset: Preset,
  limits: SessionLimits,
  { exit, error, otherOutput }: ConversationResult<unknown>,
  isInitialized: boolean,
): Failure {
  if (error) {
    if (!isInitialized && error.code === methodNotFoundCode)
      return protocolFailure(preset, 'It does not know the `initialize` request.');
    return errorFailure(preset, describeError(error), limits.fix, error.code);
  }
  const stopped = interruptionFailure(preset, exit, {
    ...limits,
    logFile: limits.logFile ?? 'a terminal',
  });
  if (stopped && (isInitialized || limits.scope.signal.aborted || exit.ended === 'not-started'))
    return stopped;
  const obstacle = findObstacle(otherOutput);
  if (obstacle) return obstacleFailure(preset, obstacle);
  const exitFailure = stopped ?? crashFailure(preset, exit.exitCode, otherOutput, limits.fix);
  if (isInitialized) return exitFailure;
  const said = stopped && otherOutput ? ` It said: "${oneLine(otherOutput.slice(-400), 400)}"` : '';
  const detail =
    exit.ended === 'cancelled'
      ? 'It gave no answer in a minute.'
      : exitFailure.cause.replace(preset.name, 'It');
  return protocolFailure(preset, detail + said);
}

/** Classifies an error that the agent reported, through the protocol or in a message. */
export function errorFailure(preset: Preset, message: string, fix: string, code?: number): Failure {
  const obstacle = classifyError(message, code);
  return obstacle ? obstacleFailure(preset, obstacle) : crashFailure(preset, 0, message, fix);
}

export function protocolFailure({ name }: Preset, detail: string): Failure {
  return failure(
    'crashed',
    `${name} did not answer in version ${PROTOCOL_VERSION} of the Agent Client Protocol. ${detail}`,
    'Update it, and check "command" in tflo.json. With kind "acp" that must hold the arguments that start the protocol, such as --acp.',
  );
}

/** A bare "Internal error" has its reason in `data`. Gemini CLI gives the HTTP status as the code. */
export function describeError({ code, message, data }: RequestError): string {
  if (code >= 400 && code < 600) return `HTTP ${code}: ${message.slice(0, 4000)}`;
  const isBare = /^(?:internal error|invalid params)$/i.test(message) && data !== undefined;
  return (isBare ? `${message}: ${JSON.stringify(data)}` : message).slice(0, 4000);
}
