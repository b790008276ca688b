import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { createCache } from '../../../src/integrations/github/api/cache.ts';
import { arrayOf, createGitHubClient } from '../../../src/integrations/github/api/client.ts';
import { useGitHub } from '../../helpers/github-issues.js';
import { scratchFolder } from '../../helpers/scratch.js';

describe("The cache of GitHub's replies", () => {
  const start = useGitHub();
  const newFile = () => path.join(scratchFolder('cache'), 'cache.json');
  const valuesIn = (file, keys) => keys.map((key) => createCache(file).get(key, z.string())?.value);
  const at = { owner: 'acme', repo: 'shop' };

  it('keeps what two processes saved to one file', () => {
    const file = newFile();
    const caches = { a: createCache(file), b: createCache(file) };
    for (const [key, cache] of Object.entries(caches)) cache.set(key, 'tag', key);
    assert.deepEqual(readdirSync(path.dirname(file)), []);
    for (const cache of Object.values(caches)) cache.save();
    assert.deepEqual(valuesIn(file, ['a', 'b']), ['a', 'b']);
  });

  for (const damage of [
    '[["a", {"tag"',
    '{}',
    '[["a", {"tag": "t", "json": "{"}]]',
    '[["a", {"tag": "t", "json": "1"}]]',
  ]) {
    it(`starts afresh from ${damage}`, () => {
      const file = newFile();
      writeFileSync(file, damage);
      const cache = createCache(file);
      cache.set('b', 'tag', 'b');
      cache.save();
      assert.deepEqual(valuesIn(file, ['a', 'b']), [undefined, 'b']);
    });
  }

  for (const bounds of [
    { entries: 2, characters: 99 },
    { entries: 99, characters: 6 },
  ]) {
    it(`drops the least recently used beyond ${JSON.stringify(bounds)}`, () => {
      const file = newFile();
      const cache = createCache(file, bounds);
      for (const key of ['a', 'b', 'c']) cache.set(key, 'tag', key);
      cache.get('a', z.string());
      cache.save();
      assert.deepEqual(valuesIn(file, ['a', 'b', 'c']), ['a', undefined, 'c']);
    });
  }

  it('gives no caller what was kept for another shape', async () => {
    const { github } = await start();
    const client = createGitHubClient({ token: github.token, apiUrl: github.url });
    const read = (shape) => client.get('read it', z.object(shape), 'GET /repos/{owner}/{repo}', at);
    await read({ name: z.string() });
    assert.deepEqual(await read({ name: z.string(), private: z.boolean().optional() }), {
      name: 'shop',
      private: true,
    });
  });

  it('refuses a list that is longer than its bound, and does not cut it short', async () => {
    const { github } = await start();
    const client = createGitHubClient({ token: github.token, apiUrl: github.url });
    const read = () =>
      client.list('list them', arrayOf(z.object({}), 1), 'GET /repos/{owner}/{repo}/labels', at);
    for (let count = 0; count < 100; count++) github.addLabel(`label ${count}`);
    assert.equal((await read()).length, 100);
    github.addLabel('one more');
    assert.match((await read()).cause, /more than 100/);
  });
});
