// Recognises obstacles in an agent's output. An obstacle is a problem between the agent and its model service,
// such as a missing login or a rate limit, so it is never the ticket's fault.
import { oneLine } from '../../support/text.ts';
import { resetTime } from './reset-time.ts';

export interface Obstacle {
  kind: 'login' | 'billing' | 'usage-limit' | 'rate-limit' | 'network';
  /** The agent's error message. */
  message: string;
  retryAt?: string;
}

/** An agent may wait this long to retry, which keeps the step's work. tflo takes over any longer wait. */
export const maxRetryDelayMs = 30_000;

export function kindOfHttpStatus(httpError: number): Obstacle['kind'] | undefined {
  if (httpError === 401 || httpError === 403) return 'login';
  if (httpError === 402) return 'billing';
  if (httpError === 429) return 'rate-limit';
  return httpError === 408 || httpError >= 500 ? 'network' : undefined;
}

// An agent's output is full of unrelated text: test names, stack traces, the ticket itself. So a line counts only
// if it starts with a known phrase, and that phrase is not the start of a longer sentence.

const errorPrefix = String.raw`(?:[^\w\s"'\x60#/*>-]{1,3} ?|\[[^\]]{1,40}\] ?|(?:api |stream |fatal |internal )?error: ?|fatal: ){0,4}`;
const phraseEnd = String.raw`(?=$|[.,:;!|]| [^\w\s]| (?:for|please|try|resets?) )`;
const lineStartingWith = (...phrases: string[]) => new RegExp(`^${errorPrefix}(?:${phrases.join('|')})`, 'i');
const wholePhrase = (...phrases: string[]) => `(?:${phrases.join('|')})${phraseEnd}`;
const httpError = (code: number, name: string) =>
  String.raw`api error:? \(?${code}\b|(?:http |(?:unexpected |last )?status:? )?${code}:? ${wholePhrase(name)}`;

const patternsByKind: [Obstacle['kind'], RegExp][] = [
  [
    'rate-limit',
    lineStartingWith(
      wholePhrase(
        '(?:api )?rate[ _-]limit(?:ed| reached| exceeded|_error|_exceeded)',
        "you(?:'ve| have) (?:hit|reached|exceeded) (?:your|the|a) rate limit",
        'too many requests',
      ),
      String.raw`request rejected \(429\)|exceeded retry limit, last status: 429`,
      String.raw`sorry, you(?:'ve hit a rate limit| have been rate-limited)|server is temporarily limiting requests`,
      httpError(429, 'too many requests'),
    ),
  ],
  [
    'usage-limit',
    lineStartingWith(
      wholePhrase(
        String.raw`you(?:'ve| have) (?:hit|reached|exceeded) your (?:[\w'.-]+ ){0,3}(?:limit|quota)`,
        String.raw`(?:claude (?:ai )?)?(?:usage|session|daily|weekly|monthly|\d+-hour) limit (?:reached|exceeded)`,
        "you(?:'re| are) out of (?:extra )?usage(?: credits)?",
      ),
      // A spending limit that an account has set for itself comes as a 400.
      String.raw`(?:400 (?:\{.{0,80}"message": ?")?)?you have reached your (?:specified )?(?:workspace )?api usage limits`,
    ),
  ],
  ['billing', lineStartingWith(wholePhrase('(?:your )?credit balance is too low'))],
  [
    'login',
    lineStartingWith(
      wholePhrase(
        "(?:you(?:'re| are) )?not (?:logged|signed) in",
        '(?:invalid|incorrect|missing) (?:api[ -]key|x-api-key)(?: provided)?',
        'authentication (?:failed|required)|failed to authenticate',
        'oauth (?:access )?token (?:has )?(?:expired|(?:been )?revoked)',
        'this organization has been disabled',
        'please (?:run /login|log ?in|sign in)(?: again| first)?',
      ),
      'your organization has disabled (?:claude subscription access|api key authentication)',
      httpError(401, 'unauthori[sz]ed'),
    ),
  ],
];

/** A program says why it stopped at the end, with at most a few lines of advice after it. */
const maxLinesSearched = 5;
const maxLineLength = 500;

/** Finds a limit or a login problem in the last lines of a failed run's output. */
export function findObstacle(output: string, nowMs = Date.now()): Obstacle | undefined {
  const lines = output
    .split('\n')
    .filter((text) => text.trim())
    .slice(-maxLinesSearched)
    .map((text) => oneLine(text, maxLineLength));
  for (let index = lines.length - 1; index >= 0; index--) {
    const message = lines[index] ?? '';
    const kind = patternsByKind.find(([, pattern]) => pattern.test(message.replaceAll('’', "'")))?.[0];
    if (kind === undefined) continue;
    const retryAt = kind.endsWith('limit') ? resetTime(lines.slice(index).join(' '), nowMs) : undefined;
    return retryAt === undefined ? { kind, message } : { kind, message, retryAt };
  }
  return undefined;
}
