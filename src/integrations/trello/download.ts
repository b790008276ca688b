// Downloads a card's attachment. It follows redirects itself, so that the token goes only to Trello.
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Attachment } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { noReply, toFailure, type Reply } from './failures.ts';
import { isSuccess, parseWebUrl, sendWithRetries, type TrackerCall } from './http.ts';

const maxRedirects = 5;

export async function download(
  call: TrackerCall,
  attachment: Attachment,
  maxBytes: number,
): Promise<Result<Uint8Array>> {
  const fix = "If the agent needs it, put the part that matters in the card's description.";
  const refuse = (flaw: string) =>
    failure('refused', `The attachment "${oneLine(attachment.name)}" ${flaw}.`, fix);
  const tooLarge = refuse(`is larger than ${maxBytes} bytes`);
  if (!attachment.isFile) return refuse('is a link, not a file');
  if ((attachment.bytes ?? 0) > maxBytes) return tooLarge;

  let url = parseWebUrl(attachment.url);
  let tokenOrigin = call.trelloOrigins.find((origin) => origin === url?.origin);
  for (let redirects = 0; redirects <= maxRedirects; redirects++) {
    if (!url || (url.protocol === 'http:' && call.apiUrl.startsWith('https:'))) {
      return refuse('is not at a secure web address');
    }
    // After a redirect to another host the token is never sent again, even back to Trello.
    if (url.origin !== tokenOrigin) tokenOrigin = undefined;
    const headers: Record<string, string> = tokenOrigin ? { authorization: call.authorization } : {};
    const reply = await sendWithRetries(call, { url, method: 'GET', headers, maxBytes });
    if (failed(reply)) return reply;
    if (isSuccess(reply)) return detectSignInPage(reply, attachment) ?? reply.body ?? tooLarge;
    if (reply.status === 401 && !tokenOrigin) return refuse(`is behind a login at ${url.host}`);
    const location = reply.status < 400 ? reply.headers.get('location') : null;
    if (location === null) return toFailure(reply, 'attachment');
    url = parseWebUrl(location, url.href);
  }
  return refuse('is redirected too often');
}

/** A web page whose size is not the attachment's comes from a proxy or a sign-in portal. */
function detectSignInPage({ headers, body }: Reply, { name, bytes }: Attachment): Failure | undefined {
  const isPage = headers.get('content-type')?.startsWith('text/html') ?? false;
  if (!isPage || bytes === undefined || body?.length === bytes) return undefined;
  return noReply(`A web page came in place of the attachment "${oneLine(name)}".`);
}
