// Works out what the sandbox denied a process. The gateway knows which hosts it refused. The kernel reports nothing
// about files, ports and variables, so those are read from the process's error messages and then checked against this
// machine: a missing file is a denial only if it exists outside the sandbox.
import path from 'node:path';
import type { Denial } from '../../model/sandbox.ts';
import { exposesCredentials, isPowerfulSocket } from './credentials.ts';
import { covers, mountAt, showsRealFiles, statOf, traceLinks } from './mounts.ts';
import { findEntry, type Endpoint } from './network/rules.ts';
import { shortenPath, type Places } from './places.ts';
import type { Policy } from './policy.ts';

export function networkDenials(refused: readonly Partial<Endpoint>[]): Denial[] {
  return refused.flatMap(({ host = '', port }): Denial[] => {
    if (host === 'localhost')
      return port === undefined ? [] : [{ setting: 'ports', target: String(port), isCredential: false }];
    // A name under `.invalid` never exists, so a test that uses one expects the failure.
    if (/(^|\.)invalid$|\.arpa$/.test(host)) return [];
    const isMetadataService = /^169\.254\.|^metadata(\.|$)/.test(host);
    return [{ setting: 'hosts', target: host, isCredential: isMetadataService }];
  });
}

const fileError =
  /ENOENT|EACCES|EROFS|EPERM|ECONNREFUSED|no such file|not found|cannot find|could not find|can't open|cannot open|does not exist|permission denied|read-only file system|not permitted|cannot connect|refused|FileNotFound|NoSuchFile/i;
const writeError = /EROFS|read-only file system|\b(mkdir|write|create|touch)\b/i;
const connectionError =
  /ECONNREFUSED|refused|(could ?n[o']t|can'?t|cannot|failed to|unable to) connect|fetch failed/i;
const pathInText = /(?<=['"`‘“])\/[^'"`’”\n\\]+|(?<![\w.~/-])(?:unix:\/\/)?\/[^\s'"`’”:,;()[\]\\]+/g;

/** The default ports of PostgreSQL, MySQL, Redis, MongoDB, RabbitMQ, Elasticsearch and memcached. */
const servicePorts = [5432, 3306, 6379, 27_017, 5672, 9200, 11_211];

export interface FailedRun {
  output: string;
  worktree: string;
  policy: Policy;
  places: Places;
  listeningPorts: readonly number[];
}

export function denialsInOutput(run: FailedRun): Denial[] {
  const lines = run.output.split(/\n|\\n/);
  const words = new Set(run.output.match(/\w+/g));
  return [
    ...lines.filter((line) => fileError.test(line)).flatMap((line) => fileDenials(line, run)),
    ...portDenials(run, words),
    ...run.policy.withheld
      .filter((name) => words.has(name))
      .map((target): Denial => ({ setting: 'env', target, isCredential: true })),
  ];
}

function portDenials({ output, policy, listeningPorts }: FailedRun, words: Set<string>): Denial[] {
  if (!connectionError.test(output)) return [];
  const closed = listeningPorts.filter((port) => !findEntry(policy.network.hosts, 'localhost', port));
  const named = closed.filter(
    (port) =>
      words.has(String(port)) &&
      new RegExp(`(?:localhost|127\\.0\\.0\\.1|::1|port)\\W{1,4}${port}\\b`, 'i').test(output),
  );
  // Some clients do not say which port refused them.
  const namesAnyPort = /(?:localhost|127\.0\.0\.1|::1|port)\W{1,4}\d{4,5}\b/i.test(output);
  const ports = namesAnyPort ? named : [...named, ...closed.filter((port) => servicePorts.includes(port))];
  return ports.map((port) => ({ setting: 'ports', target: String(port), isCredential: port === 2375 }));
}

function fileDenials(line: string, { worktree, policy, places }: FailedRun): Denial[] {
  return (line.match(pathInText) ?? []).flatMap((written): Denial[] => {
    const { realPath } = traceLinks(written.replace(/^unix:\/\/|[.?]+$/g, ''));
    if (/^\/(proc|dev|sys)(\/|$)/.test(realPath)) return [];
    // No setting should open the worktree of a read-only step, another worktree or tflo's own files.
    if ([worktree, places.tfloHome].some((folder) => covers(folder, realPath))) return [];
    const mount = mountAt(policy.mounts, realPath);
    const found = statOf(realPath);
    const deny = (setting: Denial['setting'], file: string, isCredential: boolean) => [
      { setting, target: shortenPath(file, places), isCredential },
    ];
    if (found?.isSocket())
      return policy.sockets.some((opened) => covers(opened, realPath))
        ? []
        : deny('sockets', realPath, isPowerfulSocket(realPath));
    const isWrite = writeError.test(line);
    const file = found || !isWrite ? realPath : path.dirname(realPath);
    const isAllowed = isWrite ? mount?.kind === 'write' : showsRealFiles(mount);
    const isSharedFolder = [...places.temporary, ...places.homes].some((folder) => covers(file, folder));
    if (isAllowed || isSharedFolder || !statOf(file) || (mount && 'source' in mount)) return [];
    const isInCheckout = places.checkouts.some(
      (checkout) => covers(checkout, file) || covers(file, checkout),
    );
    return deny(
      isWrite ? 'write' : 'read',
      file,
      exposesCredentials(file, places.credentials) || (isWrite && isInCheckout),
    );
  });
}

export function uniqueDenials(denials: readonly Denial[]): Denial[] {
  return [...new Map(denials.map((denial) => [`${denial.setting} ${denial.target}`, denial])).values()];
}
