import { kindOfStatus, maxRetryDelayMs, obstacleIn, type Obstacle } from '../obstacles.ts';
import { asRetryAt, resetTime } from '../reset-time.ts';
import type { RetryEvent } from './events.ts';
import type { Transcript } from './transcript.ts';

/**
 * Left alone, Claude Code retries for minutes. A few tries carry it over a blip without losing the step's
 * work. Longer waits are tflo's: it shows them, and they count toward no time limit.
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

/** The obstacle, if this retry is not worth waiting for. */
export function hopelessRetry(retry: RetryEvent, nowMs: number): Obstacle | undefined {
  const kind = kindOfStatus(retry.error_status ?? 500) ?? 'network';
  const message = describeRetry(retry);
  // The first retry may bring a refreshed login. No later one will.
  if (kind === 'login' && retry.attempt > 1) return { kind, message };
  if (retry.retry_delay_ms <= maxRetryDelayMs) return undefined;
  return { kind, message, retryAt: asRetryAt(nowMs + retry.retry_delay_ms, nowMs) };
}

/** For a run that failed. Claude Code's own fields decide where it gives them, and its words where not. */
export function obstacleOf(transcript: Transcript, message: string, nowMs: number): Obstacle | undefined {
  const { error, result, resetsAtMs } = transcript;
  const inWords = obstacleIn(message, nowMs);
  const kind = kindsByError[error ?? ''] ?? kindOfStatus(result?.api_error_status ?? 0);
  if (kind === undefined) return inWords;
  if (kind !== 'rate-limit') return { kind, message };
  if (resetsAtMs !== undefined)
    return { kind: 'usage-limit', message, retryAt: asRetryAt(resetsAtMs, nowMs) };
  const isUsageLimit = inWords?.kind === 'usage-limit';
  return { kind: isUsageLimit ? 'usage-limit' : kind, message, retryAt: resetTime(message, nowMs) };
}
