// A stand-in for a Slack or Discord webhook on loopback, which refuses what the service would.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

const matches = (text, pattern) => text.match(pattern) ?? [];
const isText = (value, maxLength) =>
  typeof value === 'string' && value.trim() !== '' && value.length <= maxLength;

/** For each service, `read` returns the text that people would see, and the mentions and markup in it. */
const services = {
  slack: {
    path: (token) => `/services/T00000001/B00000001/${token}`,
    fields: ['text', 'mrkdwn', 'link_names', 'unfurl_links', 'unfurl_media'],
    // Slack would split a longer text wherever it likes.
    accepts: (body) => isText(body.text, 4000),
    success: () => ({ status: 200, headers: { 'content-type': 'text/html' }, body: 'ok' }),
    retryAfter: (seconds) => seconds,
    error: (status) => (status === 404 ? 'no_service' : 'invalid_payload'),
    read: ({ text, mrkdwn, link_names, unfurl_links, unfurl_media }) => ({
      text: text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
      pings: [...matches(text, /<[@!][^>]*>/g), ...(link_names ? matches(text, /@\w+/g) : [])],
      markup: [...matches(text, /<[^>]*>/g), ...(mrkdwn === false ? [] : matches(text, /[*_~`]/g))],
      unfurls: unfurl_links === false && unfurl_media === false ? [] : matches(text, /https?:\S+/g),
    }),
  },
  discord: {
    path: (token) => `/api/webhooks/100000000000000001/${token}`,
    fields: ['content', 'allowed_mentions', 'flags'],
    accepts: ({ content, flags = 0 }) => isText(content, 2000) && (flags & ~(4 | 4096)) === 0,
    success: (query) =>
      query.get('wait') === 'true' ? { status: 200, body: '{"id":"1"}' } : { status: 204 },
    // An address without a version, as Discord shows it, means version 6, which counts in milliseconds.
    retryAfter: (seconds, url) => (/^\/api\/v(9|10)\//.test(url) ? seconds : seconds * 1000),
    error: (status) =>
      JSON.stringify(
        status === 404
          ? { message: 'Unknown Webhook', code: 10015 }
          : { message: 'Invalid Form Body', code: 50035 },
      ),
    read({ content, allowed_mentions, flags }) {
      // A backslash makes punctuation plain, except inside an address, which is read whole.
      const inert = /<(https?:\/\/[^\s>]+)>|(https?:\/\/[^\s<]+)|\\([^\w\s]|_)/g;
      const active = content.replace(inert, 'x');
      return {
        text: content.replace(inert, (_, bracketed, bare, escaped) => bracketed ?? bare ?? escaped),
        // A backslash hides a mention, but does not stop it.
        pings: allowed_mentions?.parse?.length === 0 ? [] : matches(content, /@everyone|@here|<@[!&]?\d+/g),
        markup: matches(active, /[*_~`|<]|\[[^\]]*\]\(|^\s*[#>-]/gm),
        unfurls: flags & 4 ? [] : matches(content, /(?<!<)https?:\/\/\S+/g),
      };
    },
  },
};

export async function startWebhook({ kind = 'slack' } = {}) {
  const service = services[kind];
  const path = service.path(randomBytes(18).toString('base64url'));
  const messages = [];
  const requests = [];
  let faults = [];

  function answer({ method, headers }, url, text) {
    const refuse = (status) => ({ status, body: service.error(status) });
    if (url.pathname.replace(/^\/api\/v(9|10)\//, '/api/') !== path) return refuse(404);
    if (method !== 'POST') return refuse(405);
    const body = headers['content-type']?.startsWith('application/json') && parse(text);
    const isKnown = body && Object.keys(body).every((field) => service.fields.includes(field));
    if (!isKnown || !service.accepts(body) || !(body.text ?? body.content).isWellFormed()) return refuse(400);
    messages.push({ ...service.read(body), body });
    return service.success(url.searchParams);
  }

  const server = createServer(async (request, response) => {
    const text = await readText(request).catch(() => '');
    requests.push(request.url);
    const fault = faults.find((each) => each.hits < each.times && text.includes(each.holding ?? ''));
    if (fault) fault.hits++;
    if (fault?.answer === 'hang') return;
    if (fault?.answer === 'drop') return response.destroy();
    if (fault?.limitSeconds !== undefined)
      return response
        .writeHead(429, { 'retry-after': service.retryAfter(fault.limitSeconds, request.url) })
        .end();
    const spoilt = typeof fault?.answer === 'number' ? { status: fault.answer } : fault?.answer;
    const { status, headers, body } =
      spoilt ?? answer(request, new URL(request.url, 'http://127.0.0.1'), text);
    response.writeHead(status, headers).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}${path}`,
    /** `{ text, pings, markup, unfurls, body }` for each accepted message. `text` is what people would see. */
    messages,
    /** The path and the query of every request, accepted or not. */
    requests,
    /**
     * Makes the next `times` requests fail (1 by default), among those whose body contains the text
     * `holding`. `answer` is a status, `'hang'`, `'drop'` or `{ status, headers, body }`. `limitSeconds`
     * answers with a rate limit instead. The returned object counts its `hits`.
     */
    fault(fault) {
      faults.push({ times: 1, ...fault, hits: 0 });
      return faults.at(-1);
    },
    clearFaults: () => void (faults = []),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
