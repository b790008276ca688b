// Recognises obstacles, such as a rate limit, in Codex's error messages. Those never contain the model's text, so
// a phrase may match anywhere in them.
import { findObstacle, kindOfStatus, maxRetryDelayMs, type Obstacle } from '../obstacles.ts';
import { resetTime } from '../reset-time.ts';
import type { Retry } from './transcript.ts';

const phrases: [Obstacle['kind'], RegExp][] = [
  ['usage-limit', /hit your usage limit/i],
  ['billing', /quota exceeded|out of credits|spend cap|to use codex with your chatgpt plan/i],
  ['rate-limit', /rate limit (?:reached|exceeded)/i],
  ['login', /missing environment variable|access token could not be refreshed|sign in again/i],
  [
    'network',
    /stream disconnected|connection failed|error sending request|timed out|high demand|at capacity|capacity (?:is )?unavailable|error while reading the server response/i,
  ],
];

/** After this many retries, Codex has waited for about 15 seconds. */
const maxEndlessRetries = 3;

export function classifyFailure(message: string, nowMs: number): Obstacle | undefined {
  const status = Number(/\b(?:unexpected|last) status:? (\d{3})\b/.exec(message)?.[1] ?? 0);
  const kind = kindOfStatus(status) ?? phrases.find(([, phrase]) => phrase.test(message))?.[0];
  if (kind === undefined) return findObstacle(message, nowMs);
  return { kind, message, retryAt: kind.endsWith('limit') ? resetTime(message, nowMs) : undefined };
}

/** Returns the obstacle if this retry is not worth waiting for. */
export function reasonToGiveUp({ reason, inARow, isEndless }: Retry, nowMs: number): Obstacle | undefined {
  const obstacle = classifyFailure(reason, nowMs) ?? { kind: 'network', message: reason };
  // The first retry may succeed with a refreshed login. If a proxy refuses a WebSocket, Codex falls back to HTTP.
  const isRefused = obstacle.kind === 'login' && inARow > 1 && !/\bwss?:\/\//.test(reason);
  const isLong = obstacle.retryAt !== undefined && Date.parse(obstacle.retryAt) > nowMs + maxRetryDelayMs;
  return isRefused || isLong || (isEndless && inARow >= maxEndlessRetries) ? obstacle : undefined;
}
