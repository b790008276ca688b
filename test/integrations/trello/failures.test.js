import assert from 'node:assert/strict';
import { useTrello } from '../../doubles/trello-tracker.js';

const text = (status, body, headers = {}) => ({ status, body, headers });
const failedPart = (originalStatus, originalMessage) =>
  text(449, JSON.stringify({ path: 'boards', originalMessage, originalStatus }));

describe('Trello: failures', () => {
  const open = useTrello();

  const wrongOptions = [
    [{ key: 'not-the-right-key' }, 'login', /API key \(401, "invalid key"\)[^]+power-ups\/admin/],
    [{ token: 'not-the-right-token' }, 'login', /the token \(401[^]+trello\.com\/1\/authorize/],
    [{ key: ' ' }, 'login', /API key is not set/],
    [{ token: '' }, 'login', /token is not set/],
    [{ token: 'pasted\nacross-lines' }, 'login', /token holds a space/],
    [{ token: '“curly-quotes”' }, 'login', /token holds a space/],
    [{ board: 'zzzzzzzz' }, 'settings', /no such board[^]+tracker\.board/],
    [{ board: 'short' }, 'settings', /no such board/],
    [{ board: '' }, 'settings', /No Trello board is named/],
    [{ board: 'My board' }, 'settings', /"My board" is not/],
    [{ board: '../members/me' }, 'settings', /is not a Trello board's id/],
    [{ board: 'https://trello.com/c/Cd000007' }, 'settings', /is not a Trello board's id/],
  ];
  for (const [options, kind, words] of wrongOptions) {
    it(`explains ${JSON.stringify(options)}`, async () => {
      const { trello, trackerWith } = await open();
      const result = await trackerWith(options).board();
      const said = `${result.cause}\n${result.fix}`;
      assert.equal(result.kind, kind);
      assert.match(said, words);
      for (const secret of [trello.key, trello.token, options.key?.trim(), options.token].filter(Boolean)) {
        assert.ok(!said.includes(secret));
      }
    });
  }

  it('explains a wrong address for the API', async () => {
    const { trello, trackerWith } = await open();
    const { origin, host } = new URL(trello.url);
    for (const apiUrl of [
      origin,
      `${host}/1`,
      `${origin}/1?a=b`,
      `http://a:b@${host}/1`,
      `${origin}/other/1`,
    ]) {
      const { kind, fix } = await trackerWith({ apiUrl }).board();
      assert.deepEqual([kind, fix.includes('TRELLO_API_URL')], ['settings', true], apiUrl);
    }
  });

  it('refuses a closed board', async () => {
    const { trello, tracker } = await open();
    trello.closeBoard();
    const { kind, cause } = await tracker.board();
    assert.deepEqual([kind, /is closed/.test(cause)], ['settings', true]);
  });

  it('finds no card under a key that cannot be one', async () => {
    const { tracker } = await open();
    for (const key of ['7', '', '../members/me', 'f'.repeat(24)]) {
      assert.equal((await tracker.ticket(key)).kind, 'missing', key);
    }
  });

  const answers = [
    ['a 429', 429, 'limit', 3],
    ['a 500', 500, 'network', 3],
    ['a 449', 449, 'network', 3],
    ['a part that was limited', failedPart(429, 'Too Many Requests'), 'network', 3],
    ['a part that was refused', failedPart(401, 'Unauthorized'), 'refused', 1],
    ['a dropped connection', 'drop', 'network', 3],
    ['a web page', 'html', 'network', 1],
    ['an empty reply', text(200, ''), 'network', 1],
    ['JSON that is cut short', text(200, '{"id":"5e9'), 'network', 1],
    ['JSON of another form', text(200, '{"failed":true}'), 'network', 1],
    ['a reply without end', text(200, Buffer.alloc(33 * 1024 * 1024, ' ')), 'network', 1],
    ['a redirect', text(302, '', { location: '/1/members/me' }), 'network', 1],
    ["somebody else's board", text(401, 'unauthorized permission requested'), 'settings', 1],
    ['a revoked token', text(401, 'invalid token'), 'login', 1],
    ['a 403', 403, 'refused', 1],
  ];
  for (const [what, answer, kind, tries] of answers) {
    it(`takes ${what} for a ${kind} failure, after ${tries} tries`, async () => {
      const { trello, tracker } = await open();
      const fault = trello.fault({ path: '/boards/', answer, times: Infinity });
      const result = await tracker.board();
      assert.deepEqual([result.kind, fault.hits], [kind, tries]);
      assert.doesNotMatch(result.cause, /<|undefined/);
    });
  }

  it('retries a read after a temporary failure', async () => {
    for (const answer of [429, 503, 'drop']) {
      const { trello, tracker } = await open();
      trello.fault({ path: /cards$/, answer, times: 2 });
      assert.equal((await tracker.board()).cards.length, 1);
    }
  });

  it('asks again when a read stalls', async () => {
    const { trello, tracker } = await open({ timeLimits: { readMs: 1000 } });
    trello.fault({ path: /cards$/, answer: 'hang' });
    assert.equal((await tracker.board()).cards.length, 1);
  });

  it('ends a call whose time is up', async () => {
    const { trello, tracker } = await open({ timeLimits: { callMs: 100 } });
    trello.fault({ answer: 'hang', times: Infinity });
    const { kind, cause } = await tracker.board();
    assert.deepEqual([kind, /did not answer in time/.test(cause)], ['network', true]);
  });

  it('gives no ticket at all when its comments cannot be read', async () => {
    const { trello, tracker, key } = await open();
    trello.fault({ path: '/actions', answer: 500, times: Infinity });
    assert.equal((await tracker.ticket(key())).kind, 'network');
  });

  it('says when a limit ends', async () => {
    for (const [answer, seconds] of [
      [429, 10],
      [text(429, '{"error":"MEMBER_LIMIT_EXCEEDED"}'), 900],
      [text(429, '', { 'retry-after': '120' }), 120],
    ]) {
      const { trello, tracker } = await open();
      trello.fault({ answer, times: Infinity });
      const before = Date.now();
      const from = Date.parse((await tracker.board()).retryAt) - seconds * 1000;
      assert.ok(before <= from && from <= Date.now());
    }
  });

  it('does not remember a failure to learn who it is', async () => {
    const { trello, tracker } = await open();
    trello.fault({ path: '/members/me', answer: 'html' });
    assert.equal((await tracker.board()).kind, 'network');
    assert.equal((await tracker.board()).me.name, 'owner');
  });

  it('keeps the key and the token out of addresses, bodies and echoed errors', async () => {
    const { trello, tracker, key } = await open();
    await tracker.comment(key(), 'status', 'Claimed.');
    trello.fault({ answer: text(400, `${'x'.repeat(170)} ${trello.token} ${trello.key}`) });
    const seen = JSON.stringify([await tracker.board(), trello.requests.map(({ url, body }) => [url, body])]);
    assert.match(seen, /\[redacted\]/);
    assert.ok(!seen.includes(trello.token.slice(0, 12)) && !seen.includes(trello.key));
  });
});
