// Runs single commands in the real sandbox, for a scratch user with a checkout and a worktree.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createProcesses } from '../../src/api/wiring/processes.ts';
import { sandboxSetting } from '../../src/model/sandbox.ts';
import { bareEnvironment, git, makeRepository, sandboxEnvironment, scratchFolder } from './scratch.js';

/** `setting` is the `sandbox` setting. With `false`, the same commands run without the sandbox. */
export function makeSandbox({ setting = true, env: extra, files, system = sandboxEnvironment() } = {}) {
  const env = bareEnvironment({ ...system, ...extra });
  const { dir: checkout } = makeRepository(files);
  const worktree = path.join(env.TFLO_HOME, 'repositories/shop/ticket-1');
  git(checkout, 'worktree', 'add', '-q', '-b', '1-ticket', worktree);
  const folders = { folder: checkout, root: checkout, commonDir: path.join(checkout, '.git') };
  const open = (given = setting) =>
    createProcesses({
      env,
      recordsDir: scratchFolder('records'),
      sandbox: given === false ? undefined : { ...folders, setting: sandboxSetting.parse(given) },
    });
  /** `options` may hold another `setting`, and any field of an `UntrustedSpec`. */
  const run = (command, { setting: given, ...options } = {}) =>
    open(given).runUntrusted({
      kind: 'check',
      ...{ command, worktree, cwd: worktree, timeoutMs: 60_000 },
      scope: { processTag: `test-${randomUUID()}`, signal: new AbortController().signal },
      ...options,
    });
  const node = (script, options) => run(['node', '--input-type=module', '-e', script], options);
  return { env, home: env.HOME, checkout, worktree, open, run, node };
}

const servers = [];

export function closeServers() {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
}

/**
 * Starts a web server that answers "hello", and lists the requests that it gets in `requests`. `at` is a loopback
 * address or a socket's path.
 */
export async function startServer(at = '127.0.0.1', certificate = undefined) {
  const requests = [];
  const server = (certificate ? createTlsServer(certificate) : createServer()).on(
    'request',
    (request, reply) => {
      requests.push(`${request.headers.host} ${request.url}`);
      reply.end('hello');
    },
  );
  servers.push(server);
  await once(at.startsWith('/') ? server.listen(at) : server.listen(0, at), 'listening');
  return { server, port: server.address().port, requests };
}

export function makeCertificate(host) {
  const folder = scratchFolder('certificate');
  const [keyFile, file] = ['key.pem', 'cert.pem'].map((name) => path.join(folder, name));
  const subject = ['-subj', `/CN=${host}`, '-addext', `subjectAltName=DNS:${host}`];
  const options = ['-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '1', '-keyout', keyFile, '-out', file];
  execFileSync('openssl', ['req', ...options, ...subject], { stdio: 'pipe' });
  return { key: readFileSync(keyFile), cert: readFileSync(file), file };
}
