// What every request and every text that leaves the machine goes through: the scan, and the proxy.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { createHindsight } from '../../src/integrations/hindsight.ts';
import { createLocalTracker } from '../../src/integrations/local/tracker.ts';
import { createTrelloTracker } from '../../src/integrations/trello/tracker.ts';
import { openWebhook } from '../../src/integrations/webhooks/webhook.ts';
import { scannedMemoryBank, scannedTracker } from '../../src/api/wiring/scanned.ts';
import { proxyFor, proxyVariables } from '../../src/support/proxy.ts';
import { startTrello } from '../doubles/trello.js';
import { startWebhook } from '../doubles/webhook.js';
import { assertFails, newScope, ok, read } from '../helpers/git-fixture.js';
import { gitHubToken } from '../helpers/made-up-secrets.js';
import { startProxy } from '../helpers/proxy.js';
import { withPullRequest } from '../helpers/pulls-fixture.js';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const token = gitHubToken('outgoing');
const text = `Use ${token} here`;

describe('Outgoing requests', () => {
  const t = withPullRequest();
  const started = [];
  const start = async (starting) => started[started.push(await starting) - 1];
  afterEach(async () => {
    proxyVariables.env = {};
    for (const server of started.splice(0)) await server.close();
  });

  async function openTrello() {
    const attachments = [{ name: 'a.txt', content: 'attached' }];
    const trello = await start(startTrello({ cards: [{ id: '1', title: 'A', list: 'To-Do', attachments }] }));
    const login = { key: trello.key, token: trello.token, apiUrl: trello.url };
    const tracker = createTrelloTracker({ ...login, board: trello.shortLink, lists: {} });
    return { trello, tracker, key: ok(await tracker.board()).cards[0].key };
  }

  describe('hold no credential', () => {
    it('on GitHub, where a comment that is sent again is not written again', async () => {
      ok(await t.pulls.comment(1, 'note', text));
      ok(await t.pulls.comment(1, 'note', text));
      const comments = [{ file: 'cart.js', line: 20, text }];
      ok(await t.pulls.review(1, { marker: 'review', commit: t.head, body: text, comments }));
      // No caller scans a label, so only the transport can have done it.
      ok(await t.pulls.ensureLabels([{ name: 'new', colour: 'red', description: text }]));
      for (const route of ['comments', 'reviews', 'labels'])
        assert.match(JSON.stringify(t.sent(new RegExp(`^POST .*${route}$`))), /Use \[redacted\] here/);
      assert.ok(!JSON.stringify(t.sent(/./)).includes(token));
      assert.equal(t.sent(/^PATCH/).length, 0);
    });

    it('on Trello or in a webhook', async () => {
      const { trello, tracker, key } = await openTrello();
      ok(await tracker.comment(key, 'note', text));
      assert.match(trello.card('1').comments[0], /^Use \[redacted\] here/);
      const hook = await start(startWebhook({ kind: 'discord' }));
      const webhook = ok(openWebhook('HOOK', hook.url));
      ok(await webhook.send(webhook.piecesOf({ text })[0]));
      assert.equal(hook.messages[0].text, 'Use [redacted] here');
    });

    it("in the local board's files or their names, or in a memory bank", async () => {
      const dir = scratchFolder('board');
      writeFiles(dir, { '1-a.md': '---\nstatus: To-Do\n---\n# A\n' });
      const lockDir = path.join(scratchFolder('locks'), 'board');
      const tracker = scannedTracker(createLocalTracker({ dir, lists: {}, me: { id: 'me' }, lockDir }));
      ok(await tracker.comment('1', 'note', text));
      ok(
        await tracker.addPart('1', {
          marker: 'a',
          title: text,
          description: text,
          criteria: [text],
          blockedBy: [],
        }),
      );
      const commands = [];
      const runTrusted = async ({ command }) => (commands.push(command), { ended: 'exited', exitCode: 0 });
      const bank = scannedMemoryBank(createHindsight({ processes: { runTrusted }, bank: 'shop', cwd: dir }));
      await bank.retain({ id: 'a', text, context: 'debugging' }, newScope());
      await bank.recall(text, newScope());
      const all = [...readdirSync(dir).flatMap((name) => [name, read(dir, name)]), ...commands].join('\n');
      assert.equal(all.match(/redacted/g).length, 7, all);
      assert.ok(!all.toLowerCase().includes(token.slice(4, 20).toLowerCase()));
    });
  });

  describe('use the proxy', () => {
    it("for a job's log, a Trello download and a webhook", async () => {
      const proxy = await start(startProxy());
      const { trello, tracker, key } = await openTrello();
      const [attachment] = ok(await tracker.ticket(key)).attachments;
      const hook = await start(startWebhook());
      t.github.setCheck(1, { name: 'test', conclusion: 'failure', log: 'It broke.\n' });
      proxyVariables.env = { http_proxy: proxy.host, NO_PROXY: new URL(t.github.url).host };

      assert.match((await t.feedback()).at(-1).text, /It broke/);
      assert.equal(proxy.tunnels.length, 1);
      assert.notEqual(proxy.tunnels[0], new URL(t.github.url).host);
      assert.equal(Buffer.from(ok(await tracker.download(key, attachment, 100))).toString(), 'attached');
      ok(await ok(openWebhook('HOOK', hook.url)).send({ text: 'Hello' }));
      for (const { url } of [trello, hook]) assert.ok(proxy.tunnels.includes(new URL(url).host));
    });

    it('and say what is wrong with it, without its password', async () => {
      const proxy = await start(startProxy({ login: 'ann:right' }));
      const gone = await startProxy();
      gone.close();
      const cases = [
        [`http://ann:s3same@${proxy.host}`, 'settings', /HTTPS_PROXY asks for a login/],
        [`http://ann:s3same%@${proxy.host}`, 'settings', /HTTPS_PROXY asks for a login/],
        [
          `http://ann:s3same#1@${proxy.host}`,
          'settings',
          /HTTPS_PROXY is not the address[^]*percent-encoded/,
        ],
        [`socks5://ann:s3same@${proxy.host}`, 'settings', /SOCKS is not supported/],
        [`ann:s3same@${gone.host}`, 'network', /through the proxy in HTTPS_PROXY \(ECONNREFUSED\)/],
        [`http://ann:right@${proxy.host}`, 'settings', /does not allow connections to github\.invalid/],
      ];
      for (const [address, kind, words] of cases) {
        proxyVariables.env = { HTTPS_PROXY: address };
        const result = await t.connect({ apiUrl: 'https://github.invalid' }).list();
        assertFails(result, kind, words);
        assert.doesNotMatch(JSON.stringify(result), /s3same|right@/);
      }
    });

    it('that the variables choose', () => {
      const chosen = (url, env) => proxyFor(new URL(url), { HTTPS_PROXY: 'a', ...env })?.name;
      assert.equal(chosen('http://a.test'), undefined);
      assert.equal(chosen('https://a.test', { https_proxy: 'b' }), 'https_proxy');
      assert.equal(chosen('https://a.test', { https_proxy: '' }), 'HTTPS_PROXY');
      assert.equal(chosen('https://a.test', { HTTPS_PROXY: '', HTTP_PROXY: 'b' }), 'HTTP_PROXY');
      for (const list of ['*', 'shop.test', '.shop.test', '*.shop.test', 'b, API.shop.test:443'])
        assert.equal(chosen('https://api.shop.test', { no_proxy: list }), undefined, list);
      for (const list of ['hop.test', 'shop.test:80', '10.0.0.0/8'])
        assert.equal(chosen('https://api.shop.test', { NO_PROXY: list }), 'HTTPS_PROXY', list);
      assert.equal(chosen('https://10.1.2.3', { NO_PROXY: '10.0.0.0/8' }), undefined);
      assert.equal(chosen('https://[::1]:8443', { NO_PROXY: 'localhost,::1' }), undefined);
    });
  });
});
