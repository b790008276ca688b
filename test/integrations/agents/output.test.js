import assert from 'node:assert/strict';
import fc from 'fast-check';
import { lastJsonObject } from '../../../src/integrations/agents/last-json.ts';
import { findObstacle } from '../../../src/integrations/agents/obstacles.ts';
import { resetTime } from '../../../src/integrations/agents/reset-time.ts';

describe('the last JSON object', () => {
  for (const [name, text, expected] of [
    ['alone', '{"a":1}', { a: 1 }],
    ['of several', '{"a":1}\n{"b":2}\n', { b: 2 }],
    ['pretty-printed with CRLF', '{\r\n\t"a": [\r\n1, {"b": null}, []]\r\n}', { a: [1, { b: null }, []] }],
    ['fenced', 'Done:\n```json\n{"a":true}\n```\nBye', { a: true }],
    ['with braces in its strings', String.raw`{"a":"} {\"b\":2} {} \\"}`, { a: '} {"b":2} {} \\' }],
    ['after an open brace and a quote', 'if (x) { say "hi\n{"a":1}', { a: 1 }],
    ['after a string left open on its line', '{"cut: {"a":1}', { a: 1 }],
    ['before code', '{"a":1}\nfunction f() { return {b: 2} }', { a: 1 }],
    ['before one that is cut short', '{"a":1} {"b":', { a: 1 }],
    ['of nothing', '', undefined],
    ['of prose', 'It is {fine}.', undefined],
    ['of near misses', `{'a':1} {"a":1,} {"a":01} {"a":"\\x"} {"a"} {"a":[1}]} {"a":"\n"}`, undefined],
  ]) {
    it(name, () => assert.deepEqual(lastJsonObject(text), expected));
  }

  function byBruteForce(text) {
    let last;
    for (let start = 0; start < text.length; start++) {
      for (let end = start + 2; text[start] === '{' && end <= text.length; end++) {
        if (text[end - 1] !== '}') continue;
        try {
          last = JSON.parse(text.slice(start, end));
          start = end - 1;
        } catch {
          continue;
        }
      }
    }
    return last;
  }

  it('agrees with JSON.parse tried on every stretch of the text', () => {
    const piece = fc.constantFrom(...'{}[]":,\\ \n1-.e', '{"a":', '"b"', '{}', 'null', '\\"', '\\u00e9');
    const text = fc.array(fc.oneof({ arbitrary: piece, weight: 9 }, fc.json({ maxDepth: 2 })), {
      maxLength: 25,
    });
    const agrees = (pieces) =>
      assert.deepEqual(lastJsonObject(pieces.join('')), byBruteForce(pieces.join('')));
    fc.assert(fc.property(text, agrees), { seed: 1, numRuns: 2000 });
  });

  // Work that grew with the square of the size would not end at all.
  for (const unit of ['{', '{"a":', '{"a":[', '{"', '{"a":"{', '{"{":', '{"a":{},"b":']) {
    it(`after a megabyte of ${unit}`, () => {
      assert.deepEqual(lastJsonObject(`${unit.repeat(2 ** 20 / unit.length)}\n!{"z":1}`), { z: 1 });
    });
  }
});

describe('a reset time', () => {
  // A Saturday. Europe's clocks go forward the next night.
  const nowMs = Date.parse('2026-03-28T15:00:30Z');
  for (const [text, expected] of [
    ['resets 8pm (Europe/Berlin)', '2026-03-28T19:00'],
    ['resets 9am (Europe/Berlin)', '2026-03-29T07:00'],
    ['resets 12am (Asia/Kolkata)', '2026-03-28T18:30'],
    ['resets 12:15pm (America/Argentina/Buenos_Aires)', '2026-03-28T15:15'],
    ['Your limit will reset at 1pm (Etc/GMT+5).', '2026-03-28T18:00'],
    ['resets 6am (Pacific/Kiritimati)', '2026-03-28T16:00'],
    ['resets 8pm', '2026-03-29T00:00'],
    ['resets 8pm (Middle/Earth)', '2026-03-29T00:00'],
    ['resets 20:30 UTC', '2026-03-28T20:30'],
    ['try again at 9:51\u202fAM.', '2026-03-29T13:51'],
    ['resets Apr 2, 10am (Asia/Seoul)', '2026-04-02T01:00'],
    ['resets Apr 2 at 10:30am (UTC)', '2026-04-02T10:30'],
    ['try again at Apr 3rd, 2026 9:01 PM.', '2026-04-04T01:01'],
    ['resets Mon 12:00am (UTC)', '2026-03-30T00:00'],
    ['try again in 2 days 3 hours 5 minutes.', '2026-03-30T18:05:30'],
    ['Please try again in 1m20.5s', '2026-03-28T15:01:50.5'],
    ['Retry after 30 seconds', '2026-03-28T15:01'],
    ['Claude AI usage limit reached|1774720800', '2026-03-28T18:00'],
    ['resets at 2026-03-28T20:00:00+02:00', '2026-03-28T18:00'],
    ['resets 3pm (UTC)', '2026-03-28T15:01:30'],
    ['Your quota will reset after 8h44m7s.', '2026-03-28T23:44:37'],
    ['Please wait 2 minutes before trying again', '2026-03-28T15:02:30'],
    ['You will regain access on 2026-04-01 at 00:00 UTC.', '2026-04-01T00:00'],
    ['Please wait a moment', undefined],
    ['try again later', undefined],
    ['resets 5 times a day', undefined],
    ['resets 13pm', undefined],
    ['resets Feb 31, 10am', undefined],
    ['resets at 2026-13-45T20:00:00Z', undefined],
    ['try again in 900 days', undefined],
  ]) {
    it(`${text}: ${expected}`, () => {
      assert.equal(
        resetTime(text, nowMs, 'America/New_York'),
        expected && new Date(`${expected}Z`).toISOString(),
      );
    });
  }

  it('crosses the new year', () => {
    assert.equal(
      resetTime('resets Jan 2, 1am (UTC)', Date.parse('2026-12-30T00:00Z')),
      '2027-01-02T01:00:00.000Z',
    );
  });
});

describe('an obstacle in a failed program’s output', () => {
  const outputs = {
    'usage-limit': [
      "You've hit your limit · resets 8pm",
      'working\n\x1b[31mERROR: You’ve hit your usage limit. Try again at 9:51 AM.\x1b[0m\n\n',
      "■ You've hit your weekly limit\n/upgrade to increase your usage limit.",
      '5-hour limit reached ∙ resets 2am',
      'Claude AI usage limit reached|1774720800',
      '[2026-03-28T15:00:00] Usage limit reached',
      "You've hit your org's monthly spend limit · run /usage-credits to ask your admin",
      "You're out of usage credits. Run /usage-credits",
      'API Error: 400 {"type":"error","error":{"type":"invalid_request_error","message":"You have reached your specified API usage limits."}}',
    ],
    'rate-limit': [
      'API Error: Request rejected (429) · Slow down.',
      'API Error: 429 {"type":"error"}',
      'Error: 429 Too Many Requests',
      'Rate limit reached for some-model in organization x',
      'error: rate limit exceeded',
      'API Error: Server is temporarily limiting requests (not your usage limit)',
      "✗ Sorry, you've hit a rate limit that restricts the number of Copilot model requests",
      'stream error: exceeded retry limit, last status: 429 Too Many Requests',
    ],
    login: [
      'Not logged in · Please run /login',
      'Invalid API key · Fix external API key',
      'API Error: 401 {"type":"error"}',
      'ERROR: unexpected status 401 Unauthorized: no key',
      'OAuth token has expired.',
      'OAuth access token has been revoked',
      'This organization has been disabled.',
      'Your organization has disabled API key authentication · Sign in again',
    ],
    billing: ['Credit balance is too low'],
    undefined: [
      '',
      'not ok 3 - rate limit exceeded',
      '  1) Rate limit exceeded',
      '✖ rate limit exceeded returns 429',
      'Rate limit exceeded errors are now retried.',
      'AssertionError: expected 200, got 401 Unauthorized',
      '    at check (src/rate-limit.js:401:29)',
      '401 tests failed',
      '// Not logged in',
      '+ "Invalid API key"',
      "I changed the text to You've hit your limit.",
      `Rate limit exceeded. Retrying.\n${'step\n'.repeat(5)}TypeError: x is not a function`,
    ],
  };
  for (const [kind, texts] of Object.entries(outputs)) {
    for (const text of texts) {
      it(`${JSON.stringify(text)}: ${kind}`, () => assert.equal(String(findObstacle(text)?.kind), kind));
    }
  }

  it('takes the reset time from the lines that follow', () => {
    assert.equal(
      findObstacle('Usage limit reached.\nTry again in 1 hour.', 0).retryAt,
      '1970-01-01T01:00:00.000Z',
    );
  });
});
