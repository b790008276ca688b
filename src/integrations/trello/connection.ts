// Validates a Trello login, and builds the header that carries it.
import type { Result } from '../../model/failure.ts';
import { registerSecret } from '../../support/secrets.ts';
import { badApiUrl, badKey, badToken } from './failures.ts';

export interface TrelloLogin {
  key: string;
  token: string;
  /** Ends in `/1`. */
  apiUrl?: string;
}

export interface Connection {
  apiUrl: string;
  /** The `Authorization` header. The key and the token are sent nowhere else. */
  authorization: string;
  /** The origins that may be sent that header. */
  ownOrigins: string[];
}

const defaultApiUrl = 'https://api.trello.com/1';

/** `fetch` quotes an invalid header in its error, so an invalid secret must never reach it. */
const fitsHeader = /^[\w.~+/=-]+$/;

export function connect(login: TrelloLogin): Result<Connection> {
  const [key, token] = [login.key.trim(), login.token.trim()];
  registerSecret(key);
  registerSecret(token);
  const flaw = (value: string) =>
    value ? 'holds a space, a quote or another stray character' : 'is not set';
  if (!fitsHeader.test(key)) return badKey(`The Trello API key ${flaw(key)}.`);
  if (!fitsHeader.test(token)) return badToken(`The Trello token ${flaw(token)}.`);

  const url = parseWebUrl(login.apiUrl?.trim().replace(/\/$/, '') || defaultApiUrl);
  if (!url?.pathname.endsWith('/1') || url.href !== url.origin + url.pathname) {
    return badApiUrl("The address of Trello's API is not a plain web address that ends in /1.");
  }
  return {
    apiUrl: url.href,
    authorization: `OAuth oauth_consumer_key="${key}", oauth_token="${token}"`,
    ownOrigins: url.href === defaultApiUrl ? [url.origin, 'https://trello.com'] : [url.origin],
  };
}

export function parseWebUrl(text: string, base?: string): URL | undefined {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url?.protocol === 'https:' || url?.protocol === 'http:' ? url : undefined;
}
