// Recognises obstacles, such as a rate limit or a missing login, in Claude Code's events.
import { findObstacle, kindOfStatus, maxRetryDelayMs, type Obstacle } from '../obstacles.ts';
import { asRetryAt, resetTime } from '../reset-time.ts';
import type { RetryEvent } from './events.ts';
import type { Transcript } from './transcript.ts';

/**
 * By default Claude Code retries for minutes. A few retries survive a short outage without losing the step's
 * work. tflo handles longer waits, which it shows to the user and does not count toward a time limit.
 */
export const retryEnvironment = { CLAUDE_CODE_MAX_RETRIES: '3' };

const kindsByError: Record<string, Obstacle['kind']> = {
  authentication_failed: 'login',
  oauth_org_not_allowed: 'login',
  account_on_hold: 'login',
  cloud_credential_error: 'login',
  billing_error: 'billing',
  rate_limit: 'rate-limit',
  overloaded: 'network',
  server_error: 'network',
};

export function describeRetry({ error_status: status }: RetryEvent): string {
  return status === undefined ? 'No reply from the model' : `API error ${status}`;
}

/** Returns the obstacle if this retry is not worth waiting for. */
export function reasonToGiveUp(retry: RetryEvent, nowMs: number): Obstacle | undefined {
  const kind = kindOfStatus(retry.error_status ?? 500) ?? 'network';
  const message = describeRetry(retry);
  // The first retry may succeed with a refreshed login, but later ones will not.
  if (kind === 'login' && retry.attempt > 1) return { kind, message };
  if (retry.retry_delay_ms <= maxRetryDelayMs) return undefined;
  return { kind, message, retryAt: asRetryAt(nowMs + retry.retry_delay_ms, nowMs) };
}

/** Classifies a failed run by Claude Code's error fields, or by its message if those are missing. */
export function classifyFailure(
  transcript: Transcript,
  message: string,
  nowMs: number,
): Obstacle | undefined {
  const { error, result, resetsAtMs } = transcript;
  const fromMessage = findObstacle(message, nowMs);
  const kind = kindsByError[error ?? ''] ?? kindOfStatus(result?.api_error_status ?? 0);
  if (kind === undefined) return fromMessage;
  if (kind !== 'rate-limit') return { kind, message };
  if (resetsAtMs !== undefined)
    return { kind: 'usage-limit', message, retryAt: asRetryAt(resetsAtMs, nowMs) };
  const isUsageLimit = fromMessage?.kind === 'usage-limit';
  return { kind: isUsageLimit ? 'usage-limit' : kind, message, retryAt: resetTime(message, nowMs) };
}
