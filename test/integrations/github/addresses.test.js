import assert from 'node:assert/strict';
import { parseRemote, webHostOf } from '../../../src/integrations/github/api/addresses.ts';

describe('GitHub addresses', () => {
  const remotes = [
    ['https://github.com/acme/shop', 'github.com'],
    ['https://user:secret@WWW.GitHub.com/acme/shop.git/', 'github.com'],
    ['https://git.example.com:8443/acme/shop.git', 'git.example.com'],
    ['ssh://git@ssh.github.com:443/acme/shop.git', 'github.com'],
    ['git@github.com:acme/shop.git\n', 'github.com'],
    ['github.com:/acme/shop/', 'github.com'],
    ['acme@acme.ghe.com:acme/shop.git', 'acme.ghe.com'],
    ['/srv/acme/shop.git'],
    ['acme/shop'],
    ['./a:acme/shop'],
    ['C:/acme/shop'],
    ['C:\\acme\\shop'],
    ['file://server/acme/shop.git'],
    ['https://example.com/group/acme/shop.git'],
    ['https://github.com/acme'],
    ['git@github.com:acme/..'],
    [''],
  ];
  for (const [url, host] of remotes) {
    it(`reads the remote ${JSON.stringify(url)}`, () => {
      assert.deepEqual(parseRemote(url), host && { host, repo: 'acme/shop' });
    });
  }

  const apis = [
    [undefined, 'github.com'],
    ['', 'github.com'],
    ['https://api.github.com/', 'github.com'],
    ['https://Git.Example.com:8443/api/v3/', 'git.example.com'],
    ['https://api.acme.ghe.com', 'acme.ghe.com'],
    ['http://127.0.0.1:8080', 'github.com'],
  ];
  for (const [apiUrl, host] of apis) {
    it(`finds the host of the API ${JSON.stringify(apiUrl)}`, () => assert.equal(webHostOf(apiUrl), host));
  }
});
