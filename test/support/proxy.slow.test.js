import assert from 'node:assert/strict';
import { assertPublishedOnce, closeProjects, makeProject } from '../helpers/project.js';
import { startProxy } from '../helpers/proxy.js';

describe('Behind a proxy', () => {
  let proxy;
  beforeEach(async () => (proxy = await startProxy({ login: 'ann:p@ss' })));
  afterEach(async () => {
    proxy.close();
    await closeProjects();
  });

  it('refuses a wrong login without repeating it, and finishes a ticket with the right one', async () => {
    const project = await makeProject({ online: true });
    const hosts = {
      GITHUB_API_URL: project.github.url.replace('127.0.0.1', 'github.test'),
      TRELLO_API_URL: project.trello.url.replace('127.0.0.1', 'trello.test'),
    };
    const start = (code, password) =>
      project.expect(code, 'start', {
        env: { ...hosts, HTTP_PROXY: `http://ann:${password}@${proxy.host}` },
      });

    const refused = await start(2, 'wr0ng');
    assert.match(refused.stderr, /The proxy in HTTP_PROXY asks for a login/);
    assert.doesNotMatch(refused.all, /wr0ng/);

    assert.equal((await start(0, 'p%40ss')).stderr, '');
    assertPublishedOnce(project);
    const expected = Object.values(hosts).map((url) => new URL(url).host);
    assert.deepEqual(new Set(proxy.tunnels), new Set(expected));
  });
});
