import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { createAdapters } from '../../src/api/wiring/adapters.ts';
import { tokenVariables } from '../../src/integrations/providers.ts';
import { openWebhook } from '../../src/integrations/webhooks/webhook.ts';
import { postMessage, readChannels, sendUnsent } from '../../src/runtime/channels.ts';
import { feedFile, maxFeedMessages } from '../../src/store/channel-feed.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { isInside } from '../../src/support/files.ts';
import { redact, withoutSecrets } from '../../src/support/secrets.ts';
import { startWebhook } from '../doubles/webhook.js';
import { bareEnvironment, projectRoot, scratchFolder } from '../helpers/scratch.js';

const variable = 'TFLO_WEBHOOK_ENGINEERING';
const shown = (hook) => hook.messages.map(({ text }) => text.replaceAll('\u200B', ''));
const limited = (seconds) => ({ status: 429, headers: { 'retry-after': seconds } });

describe('Channels', () => {
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map((hook) => hook.close())));

  async function open(kind) {
    const hook = kind && (await startWebhook({ kind }));
    if (hook) started.push(hook);
    const layout = layoutOf(path.join(scratchFolder(), 'memory'));
    const host = { env: hook ? { [variable]: hook.url } : {} };
    const project = { layout, createAdapters, host, settings: { sandbox: false } };
    const post = async (text, more) =>
      assert.equal(
        await postMessage(project, { key: text, channel: 'engineering', text, ...more }),
        undefined,
      );
    const feed = async () => (await readChannels(project)).engineering.map(({ text }) => text);
    return { project, layout, hook, post, feed, file: feedFile(layout, 'engineering') };
  }

  describe('the feeds', () => {
    it('are empty at first, and reading makes no file', async () => {
      const { project, layout } = await open('slack');
      assert.deepEqual(await readChannels(project), { engineering: [], operations: [], security: [] });
      assert.deepEqual(await sendUnsent(project), []);
      assert.ok(!existsSync(layout.dir));
    });

    it('take each key once, for each channel', async () => {
      const { project, post, hook } = await open('slack');
      const first = { key: 'a', url: 'https://example.com/1', isEscalation: true };
      await post('First', first);
      await post('Again', { key: 'a' });
      await post('Digest', { key: 'a', channel: 'operations' });
      const { engineering, operations } = await readChannels(project);
      assert.deepEqual(engineering, [
        { ...first, channel: 'engineering', text: 'First', at: engineering[0].at },
      ]);
      assert.ok(Date.parse(engineering[0].at) > 0);
      assert.equal(operations[0].text, 'Digest');
      assert.deepEqual(shown(hook), ['First\nhttps://example.com/1']);
    });

    it('keep security out of the folder that travels, and lose nothing to other processes', async () => {
      const { project, layout, file } = await open();
      assert.ok(isInside(layout.conductor, file));
      const script = `
        import { postMessage } from './src/runtime/channels.ts';
        import { layoutOf } from './src/store/layout.ts';
        const project = { layout: layoutOf(process.argv[1]), host: { env: {} } };
        for (const key of ['both', ...[1, 2, 3, 4, 5].map((n) => process.pid + '-' + n)])
          await postMessage(project, { key, channel: 'security', text: key });`;
      const args = ['--import=tsx', '--input-type=module', '-e', script, layout.dir];
      const run = () =>
        promisify(execFile)(process.execPath, args, { cwd: projectRoot, env: bareEnvironment() });
      await Promise.all([run(), run()]);
      assert.equal((await readChannels(project)).security.length, 11);
      assert.ok(!existsSync(layout.conductor));
    });

    it('lose only a torn line', async () => {
      const { post, feed, file } = await open();
      await post('One');
      appendFileSync(file, '{"key":"torn","chan');
      assert.deepEqual(await feed(), ['One']);
      await post('Two');
      assert.deepEqual(await feed(), ['One', 'Two']);
    });

    for (const [count, text, kept] of [
      [maxFeedMessages, 'Short', maxFeedMessages],
      [60, 'x'.repeat(20_000), 50],
    ]) {
      it(`drop the oldest of ${count} messages of ${text.length} characters`, async () => {
        const { project, post, file } = await open();
        const line = (_, key) => JSON.stringify({ key: `${key}`, channel: 'engineering', text, at: '' });
        await post('Old');
        appendFileSync(file, Array.from({ length: count }, line).join('\n'));
        await post('New');
        const keys = (await readChannels(project)).engineering.map(({ key }) => key);
        assert.deepEqual([keys.length, ...keys.slice(-2)], [kept, `${count - 1}`, 'New']);
      });
    }

    it('fail when they cannot be written, and then send nothing', async () => {
      const { project, layout, hook } = await open('slack');
      mkdirSync(layout.dir);
      writeFileSync(layout.conductor, '');
      const problem = await postMessage(project, { key: 'a', channel: 'engineering', text: 'One' });
      assert.deepEqual([problem.kind, hook.requests], ['disk', []]);
    });
  });

  for (const kind of ['slack', 'discord']) {
    describe(`a ${kind} webhook`, () => {
      it('shows text as it is, and pings and unfurls nothing', async () => {
        const { post, hook } = await open(kind);
        const texts = [
          '@everyone @here <!channel> <@U1> <@123> <@&4> <#5> &lt;',
          '[safe](https://example.com/a_b) <https://example.com|safe> https://example.com/[a](https://b.example)',
          '# Big\n> *a* _b_ ~~c~~ ||d|| `e`\n  -# small \\* \\\\*b*\n```\n修复 🔥',
        ];
        for (const text of texts) await post(text, { url: 'file:///tickets/1.md' });
        await post('See', { url: 'https://example.com/a_b?c&d=> <!here>' });
        assert.deepEqual(shown(hook), [...texts, 'See\nhttps://example.com/a_b?c&d=%3E%20%3C!here%3E']);
        assert.deepEqual(
          hook.messages.flatMap(({ pings, markup, unfurls }) => [...pings, ...markup, ...unfurls]),
          [],
        );
      });

      it('gets a long message in pieces, each of them once', async () => {
        const { project, post, hook } = await open(kind);
        const text = `${'<🔥'.repeat(1500)}middle${'*&'.repeat(1500)}`;
        hook.fault({ answer: 503, holding: 'middle' });
        await post(text, { key: 'long' });
        assert.deepEqual(await sendUnsent(project), []);
        assert.equal(shown(hook).join(''), text);
        assert.deepEqual(
          hook.messages.flatMap(({ markup }) => markup),
          [],
        );
      });
    });
  }

  describe('delivery', () => {
    it("asks Discord to confirm, keeps the thread, and knows its address for Slack's form", async () => {
      const { project, post, hook } = await open('discord');
      project.host.env[variable] += '/slack?thread_id=7';
      await post('One');
      assert.deepEqual(hook.requests, [
        `${new URL(hook.url).pathname.replace('/api/', '/api/v10/')}?thread_id=7&wait=true`,
      ]);
      assert.deepEqual(shown(hook), ['One']);
    });

    for (const [answer, expected] of [
      [500, 'network'],
      ['drop', 'network'],
      [{ status: 200, body: '\n<!doctype html>' }, 'network'],
      [404, 'settings'],
      [400, 'refused'],
      [limited('0'), 'limit'],
    ]) {
      it(`keeps messages in order through ${JSON.stringify(answer)}`, async () => {
        const { project, post, hook, file } = await open('slack');
        hook.fault({ answer, times: Infinity });
        await post('One');
        await post('Two');
        const problems = await sendUnsent(project);
        assert.deepEqual(
          problems.map(({ kind }) => kind),
          [expected],
        );
        assert.match(problems[0].cause, new RegExp(variable));
        assert.doesNotMatch(JSON.stringify(problems) + readFileSync(file, 'utf8'), /127\.0\.0\.1|services/);
        hook.clearFaults();
        assert.deepEqual(await Promise.all([sendUnsent(project), sendUnsent(project)]), [[], []]);
        assert.deepEqual(shown(hook), ['One', 'Two']);
      });
    }

    it('waits out a short limit, and sends nothing during a long one', async () => {
      const { project, post, hook } = await open('discord');
      hook.fault({ limitSeconds: 0.01 });
      await post('One');
      hook.fault({ limitSeconds: 900 });
      await post('Two');
      await post('Three');
      assert.equal((await sendUnsent(project))[0].kind, 'limit');
      assert.deepEqual([shown(hook), hook.requests.length], [['One'], 3]);
    });

    it('gives up a refused message once a later one is taken', async () => {
      const { project, post, hook, feed } = await open('discord');
      hook.fault({ answer: 400, holding: 'Banned', times: Infinity });
      await post('Banned');
      await post('Two');
      assert.deepEqual(
        [await sendUnsent(project), shown(hook), await feed()],
        [[], ['Two'], ['Banned', 'Two']],
      );
    });

    it('sends no backlog to a webhook that is set later', async () => {
      const { project, post, hook } = await open('slack');
      project.host.env[variable] = ' ';
      await post('Before');
      project.host.env[variable] = `${hook.url}\n`;
      await post('After');
      assert.deepEqual([await sendUnsent(project), shown(hook)], [[], ['After']]);
    });

    it('follows no redirect', async () => {
      const [{ project, post, hook }, other] = [await open('slack'), await open('slack')];
      hook.fault({ answer: { status: 307, headers: { location: other.hook.url } }, times: 2 });
      await post('One');
      assert.match((await sendUnsent(project))[0].cause, /redirected/);
      assert.deepEqual(other.hook.requests, []);
    });

    it('does not wait for a webhook that hangs', async () => {
      const { hook } = await open('slack');
      hook.fault({ answer: 'hang' });
      const { cause, retryAt } = await openWebhook(variable, hook.url, 20).send({ text: 'One' });
      assert.match(cause, /did not answer in time/);
      assert.ok(retryAt);
    });
  });

  describe('the address', () => {
    it('must be https, or http on loopback', () => {
      const isTaken = (address) => !openWebhook(variable, address).failed;
      const good = ['https://chat.example/a', 'http://localhost:1/a', 'http://[::1]/a'];
      const bad = [
        'http://chat.example',
        'http://127.0.0.1.example',
        'https://a:b@chat.example',
        'file:///a',
        'a',
      ];
      assert.deepEqual([...good, ...bad].filter(isTaken), good);
    });

    it('reaches no feed, agent or check, whole or as its token', async () => {
      const { project, post, hook, feed } = await open('discord');
      const token = hook.url.split('/').at(-1);
      await post(`${hook.url} and ${token}`, { key: 'a' });
      assert.deepEqual([...(await feed()), redact(token)], ['[redacted] and [redacted]', '[redacted]']);
      const env = { ...project.host.env, TFLO_WEBHOOK_SECURITY: 'x', COPY: hook.url, KEPT: '1' };
      assert.deepEqual(withoutSecrets(env, tokenVariables), { KEPT: '1' });
    });
  });
});
