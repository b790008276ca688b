import assert from 'node:assert/strict';
import { Tokens } from '../../src/editor/tokens.ts';

function openTokens() {
  const secrets = new Map();
  const writes = [];
  const tokens = new Tokens({
    get: async (key) => secrets.get(key),
    store: async (key, value) => void (writes.push(key), secrets.set(key, value)),
    delete: async (key) => void (writes.push(key), secrets.delete(key)),
  });
  return { tokens, secrets, writes };
}

const all = { TRELLO_API_KEY: 'made-up-key', TRELLO_TOKEN: 'made-up-token', GITHUB_TOKEN: 'made-up-github' };
const hook = 'https://hooks.example/made-up';
const readAll = (tokens) => Promise.all(Object.keys(all).map((name) => tokens.get(name, {})));

describe("the editor's stored tokens", () => {
  it('are stored in one write, forgotten in one, and left alone when none changes', async () => {
    const { tokens, secrets, writes } = openTokens();
    await tokens.store({}, {});
    assert.equal(writes.length, 0);
    await tokens.store(all, {});
    assert.equal(writes.length, 1);
    assert.deepEqual(await readAll(tokens), Object.values(all));
    await tokens.storeWebhook('security', '/shop', hook);
    await tokens.forgetAll();
    assert.deepEqual([writes.length, secrets.size], [3, 0]);
  });

  it('keep the others when one is forgotten', async () => {
    const { tokens } = openTokens();
    await tokens.storeWebhook('security', '/shop', hook);
    await tokens.store(all, {});
    await tokens.store({ GITHUB_TOKEN: undefined }, {});
    assert.equal(await tokens.webhook('security', '/shop'), hook);
    await tokens.storeWebhook('security', '/shop', undefined);
    assert.equal(await tokens.webhook('security', '/shop'), undefined);
    assert.deepEqual(await readAll(tokens), [all.TRELLO_API_KEY, all.TRELLO_TOKEN, undefined]);
  });

  const company = { GITHUB_API_URL: 'https://git.example.com/api/v3' };
  const cases = [
    ['the same address', company, company, 'made-up-token'],
    ['the default address, both times', {}, { GITHUB_API_URL: '' }, 'made-up-token'],
    ["the default address, when made for a company's", company, {}, undefined],
    ["a company's address, when made for the default", {}, company, undefined],
    ['the start of the address', company, { GITHUB_API_URL: 'https://git.example.co' }, undefined],
  ];
  for (const [name, storedWith, askedWith, expected] of cases) {
    it(`are ${expected ? 'given' : 'not given'} out for ${name}`, async () => {
      const { tokens } = openTokens();
      await tokens.store({ GITHUB_TOKEN: 'made-up-token' }, storedWith);
      assert.equal(await tokens.get('GITHUB_TOKEN', askedWith), expected);
    });
  }

  it('count as none when damaged, and can be stored again', async () => {
    const { tokens, secrets } = openTokens();
    await tokens.store(all, {});
    for (const [key, value] of secrets) secrets.set(key, value.slice(0, -5));
    assert.deepEqual(await readAll(tokens), [undefined, undefined, undefined]);
    await tokens.store(all, {});
    assert.deepEqual(await readAll(tokens), Object.values(all));
  });
});

describe("the editor's stored webhooks", () => {
  it('belong to one channel of one project, and are forgotten with the tokens', async () => {
    const { tokens, secrets } = openTokens();
    await tokens.storeWebhook('security', '/shop', hook);
    const asked = [
      ['security', '/shop'],
      ['security', '/other'],
      ['operations', '/shop'],
    ];
    const given = await Promise.all(asked.map((each) => tokens.webhook(...each)));
    assert.deepEqual(given, [hook, undefined, undefined]);
    await tokens.forgetAll();
    assert.equal(secrets.size, 0);
  });
});
