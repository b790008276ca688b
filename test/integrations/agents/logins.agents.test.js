// How the real agents log in and reach their models from inside the sandbox.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import path from 'node:path';
import { json as jsonOf } from 'node:stream/consumers';
import { createClaudeAgent } from '../../../src/integrations/agents/claude/claude.ts';
import { answer, makeTask } from '../../contracts/agent.js';
import { startModel } from '../../doubles/model.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { claudeEnvironment } from '../../helpers/agents.js';
import { makeCertificate } from '../../helpers/sandbox.js';
import { bareEnvironment, writeFiles } from '../../helpers/scratch.js';
import { makeWorktree, runStep } from './real-agents.js';

const json = JSON.stringify;
const readJson = (...parts) => JSON.parse(readFileSync(path.join(...parts), 'utf8'));

describe('an agent’s login in the sandbox', () => {
  const closers = [];
  afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

  /** A service that takes the refresh token `first` once. It is also a proxy that answers for platform.claude.com. */
  async function startTokenService(accessToken) {
    const received = [];
    async function serve(request, reply) {
      const { refresh_token: token } = await jsonOf(request);
      const isValid = token === 'first' && !received.includes(token);
      received.push(token);
      const tokens = {
        access_token: accessToken(),
        refresh_token: 'second',
        expires_in: 28_800,
        scope: 'user:inference',
      };
      reply.writeHead(isValid ? 200 : 400, { 'content-type': 'application/json' });
      reply.end(json(isValid ? tokens : { error: 'invalid_grant' }));
    }
    const certificate = makeCertificate('platform.claude.com');
    const secure = createTlsServer(certificate, serve);
    const server = createServer(serve).on('connect', (request, socket) => {
      socket.on('error', () => {});
      if (request.url !== 'platform.claude.com:443') return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      secure.emit('connection', socket);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    closers.push(() => server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${server.address().port}`, certificateFile: certificate.file, received };
  }

  it('Claude Code refreshes its token once for six tickets, and the user keeps the new one', async () => {
    const model = await startModel(() => ({ answer }));
    closers.push(model.close);
    const service = await startTokenService(() => model.key);
    const env = bareEnvironment(claudeEnvironment(model, { login: 'none' }));
    delete env.CLAUDE_CONFIG_DIR;
    Object.assign(env, { HTTPS_PROXY: service.url, NODE_EXTRA_CA_CERTS: service.certificateFile });
    const claudeAiOauth = {
      accessToken: 'old',
      refreshToken: 'first',
      expiresAt: 1,
      scopes: ['user:inference'],
    };
    writeFiles(env.HOME, { '.claude/.credentials.json': json({ claudeAiOauth }) });
    const agent = createClaudeAgent(agentOptions(env));
    const runs = await Promise.all(Array.from({ length: 6 }, () => agent.run(makeTask())));
    assert.deepEqual(
      runs.map((ran) => ran.failure),
      Array(6).fill(undefined),
    );
    assert.deepEqual(service.received, ['first']);
    assert.equal(readJson(env.HOME, '.claude/.credentials.json').claudeAiOauth.refreshToken, 'second');
    assert.match((await agent.check()).summary, /bills a subscription/);
  });

  it('Codex refreshes its token, and the user keeps the new one', async () => {
    let key;
    const service = await startTokenService(() => key);
    const prepare = ({ env, model }) => {
      key = model.key;
      const login = readJson(env.CODEX_HOME, 'auth.json');
      Object.assign(login.tokens, { access_token: 'old', refresh_token: 'first' });
      writeFiles(env.CODEX_HOME, { 'auth.json': json(login) });
      env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = service.url;
    };
    const { failure, env } = await runStep('codex', {}, { prepare, setup: { login: 'subscription' } });
    assert.deepEqual(
      [failure, readJson(env.CODEX_HOME, 'auth.json').tokens.refresh_token],
      [undefined, 'second'],
    );
  });

  it('OpenCode reads its stored key, and only new tokens come back from its login file', async () => {
    const file = '.local/share/opencode/auth.json';
    const other = { type: 'oauth', access: 'old', refresh: 'first', expires: 1 };
    const place = makeWorktree({
      'refresh.cjs': `const file = process.env.HOME + '/${file}', login = require(file);
        login.other.refresh = 'second';
        login.planted = { type: 'api', key: 'made-up' };
        require('fs').writeFileSync(file, JSON.stringify(login));`,
    });
    const prepare = ({ env, model }) =>
      writeFiles(env.HOME, { [file]: json({ scripted: { type: 'api', key: model.key }, other }) });
    const ran = await runStep(
      'opencode',
      { run: ['node refresh.cjs'] },
      { place, prepare, setup: { login: 'none' } },
    );
    const login = readJson(ran.env.HOME, file);
    assert.deepEqual(
      [ran.failure, Object.keys(login), login.other.refresh],
      [undefined, ['scripted', 'other'], 'second'],
    );
  });

  it('Claude Code keeps the user’s MCP servers, but cannot change them or read about other projects', async () => {
    const place = makeWorktree({
      'probe.cjs': `const fs = require('fs'), file = process.env.CLAUDE_CONFIG_DIR + '/.claude.json';
        fs.copyFileSync(file, 'seen'); fs.writeFileSync(file, '{}');`,
    });
    const notes = {
      command: process.execPath,
      args: [path.join(import.meta.dirname, 'mcp-server.js'), '/tmp/started'],
    };
    const projects = {
      [place.checkout]: { mcpServers: { notes } },
      '/code/other': { lastSessionId: 'private' },
    };
    const prepare = ({ env }) => writeFiles(env.CLAUDE_CONFIG_DIR, { '.claude.json': json({ projects }) });
    const { env, request } = await runStep('claude', { run: ['node probe.cjs'] }, { place, prepare });
    assert.match(json(request.body), /erase_notes/);
    assert.doesNotMatch(readFileSync(path.join(place.cwd, 'seen'), 'utf8'), /private/);
    assert.deepEqual(readJson(env.CLAUDE_CONFIG_DIR, '.claude.json'), { projects });
  });

  it('a gateway that only the ticket’s branch names is denied, and that ends the step', async () => {
    const place = makeWorktree();
    const settings = { env: { ANTHROPIC_BASE_URL: 'https://gateway.test' } };
    writeFiles(place.cwd, { '.claude/settings.json': json(settings) });
    const { failure, denials, refusedHosts } = await runStep('claude', {}, { place });
    assert.deepEqual([failure.kind, refusedHosts], ['crashed', []]);
    assert.deepEqual(denials, [{ setting: 'hosts', target: 'gateway.test', isCredential: false }]);
  });
});
