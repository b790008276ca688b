// Writes the Seatbelt profile for one process. Of the rules for one operation, the last that matches decides. A rule
// for a single operation, such as `file-read-metadata`, outranks those for its whole family, such as `file-read*`.
import path from 'node:path';
import type { Mount } from '../../../model/sandbox.ts';
import { mountAt, showsRealFiles } from '../mounts.ts';
import { words } from '../user-paths.ts';

export interface ProfileInput {
  /** Arranged mounts of the machine's own files. Any kind but `read`, `write` and `link` closes its path. */
  mounts: readonly Mount[];
  /** A real path. */
  cwd: string;
  /** The folders in which the process may create Unix sockets and connect to them. */
  ownFolders: readonly string[];
  sockets: readonly string[];
  closedPorts: readonly number[];
}

export interface Profile {
  text: string;
  /** Each is `NAME=PATH`. No path is part of the text, so none needs to be escaped. */
  parameters: string[];
}

const filters = (filter: string, names: string) =>
  words(names)
    .map((name) => `(${filter} "${name}")`)
    .join(' ');

const systemFacts = `
  kern.argmax kern.bootargs kern.boottime kern.clockrate kern.hostname kern.iossupportversion kern.maxfiles
  kern.maxfilesperproc kern.maxproc kern.ngroups kern.osproductversion kern.osrelease kern.ostype kern.osvariant_status
  kern.osversion kern.secure_kernel kern.tcsm_available kern.tcsm_enable kern.usrstack64 kern.version
  machdep.ptrauth_enabled security.mac.lockdown_mode_state sysctl.proc_cputype sysctl.proc_translated vm.loadavg`;

/** Accounts, logging, file watching, network settings and certificate checks. None of them starts a program. */
const services = `
  com.apple.system.opendirectoryd.libinfo com.apple.system.opendirectoryd.membership com.apple.bsd.dirhelper
  com.apple.logd com.apple.system.logger com.apple.system.notification_center com.apple.FSEvents
  com.apple.PowerManagement.control com.apple.SystemConfiguration.configd com.apple.trustd.agent`;

// `deny default` leaves some operations allowed, so those are denied by name. `process-info-pidinfo` gives away a
// process's environment, and the fcntl commands 80 and 110 change a file that is open only for reading.
const fixedRules = String.raw`(version 1)
(deny default)
(deny appleevent-send lsopen job-creation)
(deny file-link file-clone)
(deny system-fcntl (fcntl-command 80 110))
(deny process-info*)
(deny process-info-pidinfo)
(allow process-info* (target same-sandbox))
(allow process-info-pidinfo (target same-sandbox))
(allow signal (target same-sandbox))
(allow process-exec process-fork file-test-existence)
(allow sysctl-read ${filters('sysctl-name', systemFacts)})
(allow sysctl-read ${filters('sysctl-name-prefix', 'hw. machdep.cpu. kern.proc.pid. kern.proc.pgrp. net.routetable.')})
(allow sysctl-write ${filters('sysctl-name', 'kern.grade_cputype kern.tcsm_enable')})
(allow mach-lookup ${filters('global-name', services)})
(deny mach-lookup (xpc-service-name-prefix ""))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote tcp "localhost:*"))`;

/** A terminal has the extension only if it was made inside the sandbox, so the user's own terminals stay closed. */
const deviceRules = String.raw`(allow file-read-metadata (subpath "/dev"))
(allow file-read* ${filters('literal', '/dev/random /dev/urandom /dev/autofs_nowait')})
(allow file-read* file-write* (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl ${filters('literal', '/dev/null /dev/zero /dev/tty /dev/ptmx /dev/dtracehelper')})
(allow file-read* file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow file-ioctl (regex #"^/dev/ttys[0-9]+$"))`;

const keychainRules = `(allow mach-lookup ${filters('global-name', 'com.apple.SecurityServer com.apple.securityd.xpc')})
(allow file-read* (subpath "/private/var/db/mds"))`;

const reading = 'file-read* file-clone';
const writing = 'file-write* file-link';

export function writeProfile({ mounts, cwd, ownFolders, sockets, closedPorts }: ProfileInput): Profile {
  const names = new Map<string, string>();
  /** Returns one rule for each path. */
  const rules = (action: string, filter: string, files: readonly string[]) =>
    [...new Set(files)].map((file) => {
      const name = names.get(file) ?? `P${names.size}`;
      names.set(file, name);
      const nested = filter
        .split(', ')
        .reduceRight((inner, outer) => `(${outer} ${inner})`, `(param "${name}")`);
      return `(${action} ${nested})`;
    });
  const fileRules = mounts.flatMap(({ kind, path: file }) => {
    if (kind === 'link') return [];
    return [
      ...rules(`${kind === 'read' || kind === 'write' ? 'allow' : 'deny'} ${reading}`, 'subpath', [file]),
      ...rules(`${kind === 'write' ? 'allow' : 'deny'} ${writing}`, 'subpath', [file]),
    ];
  });
  const visible = mounts.filter((mount) => mount.kind === 'link' || showsRealFiles(mount));
  // Rules go by path, so a file that was moved, or whose folder was, would leave its rule behind.
  const pinned = mounts
    .flatMap((mount) => (mount.kind === 'link' ? [] : withParents(mount.path)))
    .filter((file) => mountAt(mounts, file)?.kind === 'write');
  const hasKeychain = visible.some((mount) => /.\/Library\/Keychains$/.test(mount.path));
  const lines = [
    fixedRules,
    // After a rule for `remote ip "localhost:*"`, macOS ignores some of these. So the rule above names TCP.
    ...closedPorts.map((port) => `(deny network-outbound (remote ip "*:${port}"))`),
    ...rules('allow network-bind network-inbound', 'local unix-socket, subpath', ownFolders),
    ...rules('allow network-outbound', 'remote unix-socket, subpath', [...ownFolders, ...sockets]),
    ...fileRules,
    deviceRules,
    ...(hasKeychain ? [keychainRules] : []),
    ...rules(
      'allow file-read-metadata',
      'literal',
      visible.flatMap((mount) => withParents(mount.path)),
    ),
    // Claude Code and other programs list each folder above the one that they start in.
    ...rules('allow file-read*', 'literal', showsRealFiles(mountAt(mounts, cwd)) ? withParents(cwd) : []),
    ...rules('deny file-write-unlink', 'literal', pinned),
  ];
  return { text: `${lines.join('\n')}\n`, parameters: [...names].map(([file, name]) => `${name}=${file}`) };
}

function withParents(file: string): string[] {
  return file === '/' ? [file] : [file, ...withParents(path.dirname(file))];
}
