// Works out what the sandbox denied a process. The gateway knows which hosts it refused. The kernel reports nothing
// about files, ports and variables, so those are read from the process's error messages and then checked against this
// machine: a missing file is a denial only if it exists outside the sandbox.
import path from 'node:path';
import { uniqueDenials } from '../../model/denials.ts';
import type { Environment } from '../../model/ports/processes.ts';
import type { Denial } from '../../model/sandbox.ts';
import { covers, mountAt, showsRealFiles, statOf, traceLinks } from './mounts.ts';
import { findEntry, servicePorts, type Endpoint } from './network/rules.ts';
import { findExposure } from './openings.ts';
import { shortenPath, type Places } from './places.ts';
import type { Policy } from './policy.ts';

export interface EndedProcess {
  output: string;
  worktree: string;
  policy: Policy;
  places: Places;
  userEnv: Environment;
  /** What the gateway refused. */
  refused: readonly Partial<Endpoint>[];
  listeningPorts(): Promise<readonly number[]>;
}

type UnclassifiedDenial = Omit<Denial, 'isCredential'>;

/** This bounds the work that a process can cause with its output. */
const maxLinesRead = 300;

/** This is also called for a process that succeeded, so that its denials can be recorded as harmless. */
export async function findDenials(run: EndedProcess): Promise<Denial[]> {
  const lines = [...new Set(run.output.split(/\n|\\n/))];
  const linesLike = (pattern: RegExp) => lines.filter((line) => pattern.test(line)).slice(-maxLinesRead);
  const missingNames = new Set(linesLike(missingVariable).join(' ').match(/\w+/g));
  const named = [
    ...run.refused.flatMap((endpoint) => networkDenials(endpoint, run)),
    ...linesLike(fileError).flatMap((line) => fileDenials(line, run)),
  ];
  // `localhost` without a port means that the kernel counted a refused connection, but cannot say to which port.
  const wasPortRefused = run.refused.some(({ host, port }) => host === 'localhost' && !port);
  const ports =
    wasPortRefused || connectionError.test(run.output) ? portDenials(run, await run.listeningPorts()) : [];
  // A denied host or socket explains an error such as "fetch failed" by itself.
  const mayGuess =
    wasPortRefused || !named.some(({ setting }) => setting === 'hosts' || setting === 'sockets');
  const denied: UnclassifiedDenial[] = [
    ...named,
    ...ports.filter(({ isGuess }) => mayGuess || !isGuess),
    ...run.policy.withheld
      .filter((name) => missingNames.has(name))
      .map((target): UnclassifiedDenial => ({ setting: 'env', target })),
  ];
  const slot = Number(run.policy.env.TFLO_SLOT);
  return uniqueDenials(denied).map((each) => ({
    ...each,
    ...(each.setting === 'ports' && slot > 0 && { slot }),
    isCredential: findExposure(each, run.places, run.userEnv) !== undefined,
  }));
}

/** Tools and browsers call these in the background, and work just as well without. Such a host is reported only if the output mentions it. */
const backgroundHosts = [
  /(^|[.-])(telemetry|analytics|statsig|crash-?reports?)[.-]/,
  /(^|\.)(scarf\.sh|sentry\.io|segment\.(io|com)|posthog\.com|amplitude\.com|mixpanel\.com|datadoghq\.com)$/,
  /(^|\.)(googletagmanager\.com|doubleclick\.net|gvt\d\.com|services\.visualstudio\.com|data\.microsoft\.com)$/,
  /^(checkpoint\.prisma\.io|checkpoint-api\.hashicorp\.com|(www|accounts|clients\d|mtalk|android\.clients)\.google\.com)$/,
  /^(update|safebrowsing|content-autofill|optimizationguide-pa|clientservices|passwordsleakcheck-pa)\.googleapis\.com$/,
  /\.(services\.mozilla\.com|cdn\.mozilla\.net)$|^(detectportal\.firefox\.com|aus\d\.mozilla\.org)$/,
];

function networkDenials(
  { host = '', port }: Partial<Endpoint>,
  { output, policy }: EndedProcess,
): UnclassifiedDenial[] {
  if (host === 'localhost') return port === undefined ? [] : [{ setting: 'ports', target: String(port) }];
  // A name under `.invalid` never exists, so a test that uses one expects the failure.
  if (/(^|\.)invalid$|\.arpa$/.test(host)) return [];
  if (backgroundHosts.some((pattern) => pattern.test(host)) && !output.includes(host)) return [];
  // The process chooses this text, so it must be one plain name and never a wildcard.
  if (!/^[a-z\d_]([\w.-]{0,251}[a-z\d])?$/.test(host)) return [];
  const isOnlyPortClosed = port !== undefined && findEntry(policy.network.openedHosts, host) !== undefined;
  return [{ setting: 'hosts', target: isOnlyPortClosed ? `${host}:${port}` : host }];
}

const fileError =
  /ENOENT|EACCES|EROFS|EPERM|ECONNREFUSED|no such file|not found|cannot find|could not find|can't open|cannot open|does not exist|permission denied|read-only file system|not permitted|cannot connect|refused|FileNotFound|NoSuchFile/i;
const writeError = /EROFS|read-only file system|\b(mkdir|write|create|touch)\b/i;
const missingVariable =
  /\b(unset|set|missing|undefined|defined|unbound|requires?d?|empty|null|found|needs?|provided?|invalid|no|expected)\b|KeyError|NotPresent/i;
const connectionError =
  /ECONNREFUSED|refused|(could ?n[o']t|can'?t|cannot|failed to|unable to) connect|fetch failed|connect.{0,100}(EPERM|not permitted)/i;
const pathInText = /(?<=['"`‘“])\/[^'"`’”\n\\]+|(?<![\w.~/-])(?:unix:\/\/)?\/[^\s'"`’”:,;()[\]\\]+/g;

function portDenials(
  { output, policy }: EndedProcess,
  listeningPorts: readonly number[],
): UnclassifiedDenial[] {
  const numbers = new Set(output.match(/\d+/g));
  const closed = listeningPorts.filter((port) => !findEntry(policy.network.hosts, 'localhost', port));
  const named = closed.filter(
    (port) =>
      numbers.has(String(port)) &&
      new RegExp(`(?:localhost|127\\.0\\.0\\.1|::1|port)\\W{1,4}${port}\\b`, 'i').test(output),
  );
  // Some clients do not say which port refused them.
  const namesAnyPort = /(?:localhost|127\.0\.0\.1|::1|port)\W{1,4}\d{4,5}\b/i.test(output);
  const isLikely = (port: number) =>
    named.includes(port) || (servicePorts.includes(port) && connectionError.test(output));
  return (namesAnyPort ? named : closed).map((port) => ({
    setting: 'ports',
    target: String(port),
    ...(!isLikely(port) && { isGuess: true }),
  }));
}

function fileDenials(line: string, { worktree, policy, places }: EndedProcess): UnclassifiedDenial[] {
  return (line.match(pathInText) ?? []).flatMap((written): UnclassifiedDenial[] => {
    const { realPath } = traceLinks(written.replace(/^unix:\/\/|[.?]+$/g, ''));
    if (/^\/(proc|sys|dev(?!\/shm\/))(\/|$)/.test(realPath)) return [];
    // No setting should open the worktree of a read-only step, another worktree or tflo's own files.
    if ([worktree, places.tfloHome].some((folder) => covers(folder, realPath))) return [];
    const mount = mountAt(policy.mounts, realPath);
    const found = statOf(realPath);
    const deny = (setting: Denial['setting'], file: string) => [
      { setting, target: shortenPath(file, places) },
    ];
    if (found?.isSocket())
      return policy.sockets.some((opened) => covers(opened, realPath)) ? [] : deny('sockets', realPath);
    const isWrite = writeError.test(line);
    const file = found || !isWrite ? realPath : path.dirname(realPath);
    const isAllowed = isWrite ? mount?.kind === 'write' : showsRealFiles(mount);
    const isSharedFolder = [...places.temporary, ...places.homes].some((folder) => covers(file, folder));
    // tflo shows another folder in this place on purpose, such as the worktree's own package cache.
    const isReplaced = mount !== undefined && 'source' in mount;
    if (isAllowed || isSharedFolder || isReplaced || !statOf(file)) return [];
    return deny(isWrite ? 'write' : 'read', file);
  });
}
