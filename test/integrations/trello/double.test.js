import assert from 'node:assert/strict';
import { useTrello } from '../../doubles/trello-tracker.js';

describe('The Trello double', () => {
  const open = useTrello();

  async function prepare(board) {
    const { trello, key } = await open(board);
    const authorization = `OAuth oauth_consumer_key="${trello.key}", oauth_token="${trello.token}"`;
    return async (request, body, headers = { authorization, 'content-type': 'application/json' }) => {
      const [method, path] = request.replace('CARD', key()).split(' ');
      const response = await fetch(trello.url + path, {
        method,
        headers,
        body: body && JSON.stringify(body),
      });
      return [response.status, await response.text()];
    };
  }

  const refusals = [
    [['GET /cards/CARD', undefined, {}], 401, 'invalid key'],
    [['GET /cards/7'], 400, 'invalid id'],
    [[`GET /cards/${'f'.repeat(24)}`], 404, 'The requested resource was not found.'],
    [['GET /nothing'], 404, 'Cannot GET /nothing'],
    [['GET /cards/CARD?memberFields=username'], 400, 'unknown parameter memberFields'],
    [['GET /cards/CARD?fields=title'], 400, 'invalid value for fields'],
    [['GET /cards/CARD/actions?limit=1001'], 400, 'invalid value for limit'],
    [['PUT /cards/CARD', { idList: 'Done' }], 400, 'invalid value for idList'],
    [['POST /cards/CARD/actions/comments', {}], 400, 'invalid value for text'],
    [['POST /cards/CARD/actions/comments', { text: 'a'.repeat(16_385) }], 400, 'invalid value for text'],
    [[`POST /cards/CARD/actions/comments?text=${'長'.repeat(900)}`], 414, 'Request-URI Too Large'],
    [['POST /cards/CARD/attachments', { url: 'file:///a' }], 400, 'invalid value for url'],
  ];
  for (const [request, status, text] of refusals) {
    it(`answers ${request[0].slice(0, 40)} with ${status} ${text}`, async () => {
      assert.deepEqual(await (await prepare())(...request), [status, text]);
    });
  }

  it('sends the newest 50 comments unless asked for more, and only the fields asked for', async () => {
    const comments = Array.from({ length: 60 }, (_, index) => `Comment ${index + 1}`);
    const send = await prepare({ cards: [{ id: '7', comments }] });
    const read = async (request) => JSON.parse((await send(request))[1]);
    assert.deepEqual(
      (await read('GET /cards/CARD/actions')).map((action) => action.data.text),
      comments.slice(10).reverse(),
    );
    assert.deepEqual(Object.keys(await read('GET /cards/CARD?fields=name')), ['id', 'name']);
  });
});
