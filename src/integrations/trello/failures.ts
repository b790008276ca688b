// Turns Trello's error replies into failures that name a cause and a fix.
import { failure, type Failure, type FailureKind } from '../../model/failure.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine } from '../../support/text.ts';

export interface Reply {
  status: number;
  headers: Headers;
  /** Undefined if it was larger than allowed. */
  body: Uint8Array | undefined;
}

/** What a request is about, which decides what "not found" means. */
export type Resource = 'account' | 'board' | 'card' | 'attachment';

/** The length of Trello's rate limit window. Trello does not say when the current one ends. */
const limitWindowSeconds = 10;
const memberLimitWindowSeconds = 900;

export const keyPage = 'https://trello.com/power-ups/admin';
export const tokenPage = (key: string) =>
  `https://trello.com/1/authorize?expiration=never&name=tflo&scope=read,write&response_type=token&key=${encodeURIComponent(key)}`;
const whereItGoes = (variable: string) => `put it in ${variable} (in VS Code, run tflo's set-up)`;

/** Returns a function that makes a failure with this kind and fix from its cause. */
export const withFix = (kind: FailureKind, fix: string) => (cause: string) => failure(kind, cause, fix);

export const badKey = withFix(
  'login',
  `Copy the API key, not the secret, of a Power-Up at ${keyPage} and ${whereItGoes('TRELLO_API_KEY')}. A token for that key comes from ${tokenPage('YOUR_KEY')}`,
);
export const badToken = withFix(
  'login',
  `Get a token that may read and write at ${tokenPage('YOUR_KEY')} (YOUR_KEY is your API key, from ${keyPage}), and ${whereItGoes('TRELLO_TOKEN')}.`,
);
export const badBoard = withFix(
  'settings',
  'Set "tracker.board" in tflo.json, or TRELLO_BOARD_ID, to the address of an open board that you are a member of, such as https://trello.com/b/aBc12345.',
);
export const badApiUrl = withFix(
  'settings',
  'Set TRELLO_API_URL to an address that ends in /1, or unset it to use Trello itself.',
);
export const noReply = withFix(
  'network',
  'Check your connection, any proxy or sign-in page in its way, and https://trello.status.atlassian.com, then try again.',
);

export const notFound: Record<Resource, Failure> = {
  account: badApiUrl("What answers at the API's address is not Trello."),
  board: badBoard("Trello has no such board, or the token's owner may not see it."),
  card: failure(
    'missing',
    'The card is no longer on Trello.',
    'If tflo is working on it, run `tflo abort`. Otherwise pick another card.',
  ),
  attachment: failure('missing', 'The attachment is no longer there.', 'Attach the file to the card again.'),
};

export function isServerError({ status, body }: Reply): boolean {
  if (status !== 449) return status >= 500 || status === 408;
  // Status 449 means that a part of the request failed. If that part was refused, a retry would be refused too.
  return !/"originalStatus":\s*4(?!08|29)\d\d/.test(new TextDecoder().decode(body));
}

/** The failure for a reply that is not a success. */
export function toFailure(reply: Reply, resource: Resource): Failure {
  const { status } = reply;
  const message = errorText(reply);
  const statusText = message ? `${status}, "${message}"` : String(status);
  if (status === 429) return rateLimited(reply, message);
  if (status === 401) return unauthorised(message, statusText, resource);
  if (status === 404 || (status === 400 && message === 'invalid id')) return notFound[resource];
  if (status < 400 || isServerError(reply)) return noReply(`Trello gave no usable reply (${statusText}).`);
  return failure(
    'refused',
    `Trello refused a request about the ${resource} (${statusText}).`,
    `Check in Trello that the ${resource} is as you expect, and that you may change it.`,
  );
}

function unauthorised(message: string, statusText: string, resource: Resource): Failure {
  if (/invalid (app )?key/i.test(message))
    return badKey(`Trello does not accept the API key (${statusText}).`);
  if (resource === 'board' && /unauthorized/i.test(message)) return notFound.board;
  return badToken(
    `Trello does not accept the token (${statusText}): it is wrong, has expired, or lacks the permission for this.`,
  );
}

function rateLimited({ headers }: Reply, message: string): Failure {
  const retryAfter = headers.get('retry-after') ?? '';
  const windowSeconds = message.includes('MEMBER_LIMIT_EXCEEDED')
    ? memberLimitWindowSeconds
    : limitWindowSeconds;
  const seconds = /^\d{1,4}$/.test(retryAfter) ? Number(retryAfter) : windowSeconds;
  return failure(
    'limit',
    'Trello has had too many requests with this key or token.',
    'Wait a little, then try again. If it keeps happening, give tflo a key and a token that nothing else uses.',
    new Date(Date.now() + seconds * 1000).toISOString(),
  );
}

/** Trello's errors are short text or JSON. A web page comes from a proxy, and is not quoted. */
function errorText({ body }: Reply): string {
  const text = new TextDecoder().decode(body);
  return /^\s*</.test(text) ? '' : oneLine(redact(text));
}
