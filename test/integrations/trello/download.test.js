import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from '../../../src/integrations/trello/http.ts';
import { useTrello } from '../../doubles/trello-tracker.js';
import { eventually } from '../../helpers/scratch.js';

const content = Uint8Array.of(0, 255, 137, 80);
const redirectTo = (location) => ({ status: 302, headers: { location } });

describe('Trello: downloading', () => {
  const open = useTrello();
  let elsewhere;
  afterEach(() => {
    elsewhere?.close().closeAllConnections();
    elsewhere = undefined;
  });

  async function prepare() {
    const { trello, tracker, key } = await open({
      cards: [{ id: '7', attachments: [{ name: '画 面.png', content }] }],
    });
    const [attachment] = (await tracker.ticket(key())).attachments;
    const download = (changes, maxBytes = 4) =>
      tracker.download(key(), { ...attachment, ...changes }, maxBytes);
    const tokensSent = () =>
      trello.requests
        .filter(({ path }) => path.includes('/download/'))
        .map(({ headers }) => 'authorization' in headers);
    return { trello, attachment, download, tokensSent };
  }

  /** A server at another origin, which notes the headers that it is sent. */
  async function startElsewhere(answer) {
    const seen = [];
    elsewhere = createServer((request, response) => {
      seen.push(JSON.stringify(request.headers));
      answer(response);
    }).listen(0, '127.0.0.1');
    await once(elsewhere, 'listening');
    return { seen, url: `http://127.0.0.1:${elsewhere.address().port}/file` };
  }

  it('gets a file of exactly the largest size, through a temporary error and a redirect within Trello', async () => {
    const { trello, attachment, download, tokensSent } = await prepare();
    trello.fault({ answer: 503 });
    trello.fault({ answer: redirectTo(new URL(attachment.url).pathname) });
    assert.deepEqual([await download(), tokensSent()], [content, [true, true, true]]);
  });

  it('asks for no link, no file known to be too large, and nothing that is not on the web', async () => {
    const { download, tokensSent } = await prepare();
    for (const changes of [
      { isFile: false },
      { bytes: 5 },
      { url: 'data:text/plain,a' },
      { url: 'nowhere' },
    ]) {
      assert.equal((await download(changes)).kind, 'refused');
    }
    assert.deepEqual(tokensSent(), []);
  });

  it('sends no token to another origin, directly or after a redirect', async () => {
    const { trello, download } = await prepare();
    const { url, seen } = await startElsewhere((response) => response.end(content));
    trello.fault({ answer: redirectTo(url) });
    assert.deepEqual([await download(), await download({ url })], [content, content]);
    assert.deepEqual(
      seen.map((headers) => /authorization|oauth/i.test(headers)),
      [false, false],
    );
  });

  it('sends no token where another origin points, even back to Trello', async () => {
    const { trello, attachment, download, tokensSent } = await prepare();
    const { url } = await startElsewhere((response) =>
      response.writeHead(302, { location: attachment.url }).end(),
    );
    trello.fault({ answer: redirectTo(url) });
    assert.deepEqual([(await download()).kind, tokensSent()], ['refused', [true, false]]);
  });

  it('trusts trello.com only when the API is Trello itself', () => {
    const origins = (apiUrl) => connect({ key: 'key', token: 'token', apiUrl }).trelloOrigins;
    for (const apiUrl of [undefined, '', 'https://api.trello.com/1/']) {
      assert.deepEqual(origins(apiUrl), ['https://api.trello.com', 'https://trello.com']);
    }
    assert.deepEqual(origins('http://127.0.0.1:8080/1'), ['http://127.0.0.1:8080']);
  });

  it('hangs up on a file that passes the limit, whatever size it claimed', async () => {
    const { download } = await prepare();
    let hasHungUp = false;
    const { url } = await startElsewhere((response) => {
      response.on('close', () => (hasHungUp = true)).write(Buffer.alloc(2048));
    });
    const { kind, cause } = await download({ url }, 1024);
    assert.deepEqual([kind, /larger than 1024 bytes/.test(cause)], ['refused', true]);
    await eventually('the connection to close', () => hasHungUp);
  });

  const answers = [
    ['a file that is gone', 404, 'missing'],
    ['a revoked token', 401, 'login'],
    ['a sign-in page', 'html', 'network'],
    ['endless redirects', redirectTo('again'), 'refused'],
  ];
  for (const [what, answer, kind] of answers) {
    it(`takes ${what} for a ${kind} failure`, async () => {
      const { trello, download } = await prepare();
      trello.fault({ answer, times: Infinity });
      assert.equal((await download({}, 1024)).kind, kind);
    });
  }
});
