import { kindOfStatus, maxRetryDelayMs, obstacleIn, type Obstacle } from '../obstacles.ts';
import { asRetryAt, resetTime } from '../reset-time.ts';

const authenticationRequired = -32000;

// Looser than `obstacleIn`, as these only ever see what an agent has itself called an error.
const status = /(?:"code": ?|\bHTTP |\bstatus(?: code)?:? |\berror: |^)([45]\d\d)\b/i;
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
    /fetch failed|(?:cannot|unable to|could not) connect|connection (?:error|refused|reset)|\bE(?:CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)\b|overloaded|service unavailable|internal server error/i,
  ],
];

/** `code` is JSON-RPC's. */
export function obstacleOfError(message: string, code = 0, nowMs = Date.now()): Obstacle | undefined {
  const byStatus = kindOfStatus(Number(status.exec(message)?.[1] ?? 0));
  let kind = byStatus ?? kindsByWords.find(([, words]) => words.test(message))?.[0];
  if (usageLimit.test(message)) kind = 'usage-limit';
  if (billing.test(message)) kind = 'billing';
  kind ??= obstacleIn(message, nowMs)?.kind;
  if (code === authenticationRequired) kind ??= 'login';
  if (kind === undefined) return undefined;
  return { kind, message, retryAt: kind.endsWith('limit') ? resetTime(message, nowMs) : undefined };
}

/**
 * Left alone, agents retry for minutes. A few tries carry one over a blip without losing the step's work.
 * Longer waits are tflo's: it shows them, and they count toward no time limit.
 */
const maxFailedCalls = 3;

/** Judges a call of the model that failed, the `count`th in a row. */
export function judgeSetback(message: string, count: number, nowMs = Date.now()) {
  const obstacle: Obstacle = obstacleOfError(message, 0, nowMs) ?? { kind: 'network', message };
  const delayMs = Number(/Retrying in (\d+)s/.exec(message)?.[1] ?? 0) * 1000;
  if (delayMs > maxRetryDelayMs) obstacle.retryAt ??= asRetryAt(nowMs + delayMs, nowMs);
  const waitMs = obstacle.retryAt === undefined ? 0 : Date.parse(obstacle.retryAt) - nowMs;
  return { obstacle, isHopeless: count >= maxFailedCalls || waitMs > maxRetryDelayMs };
}
