// Reads what git, ssh and curl print when a fetch or a push fails. tflo waits only for a failure that it
// knows to be the network's. Any other stops the work and is quoted.
import { failure, tagged, type Failure, type FailureTag } from '../../model/failure.ts';
import { commandFailure, gitSaid } from './failures.ts';
import type { GitOutput } from './run.ts';

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'im');

const rejected = /^ ! \[(remote )?rejected\]|(error:|HTTP) 413/m;
const denied = anyOf(
  /Authentication failed|could not read (Username|Password)|(error:|HTTP) 40[134]|repository .*not found/,
  /Permission denied( \(|, please)|Host key verification failed|Too many authentication failures/,
  /Permission to .* denied|Access denied|not allowed to push|marked as read.only|\bSAML SSO\b/,
  /Authorization error|credentials for .* not found/,
);
const misconfigured =
  /SSL certificate problem|certificate verification failed|transport '.*' not allowed|remote helper|is not a git command/i;

const lostConnection = anyOf(
  // Name lookup, in the words of curl, ssh, git and Git LFS.
  /Could(n't| not) resolve (host|proxy)|unable to look up |Temporary failure in name resolution|no such host/,
  // The operating system.
  /Connection (was )?(refused|reset|timed out|aborted)|Operation timed out|Software caused connection abort/,
  /Network is (unreachable|down)|No route to host|Host is down|Broken pipe|i\/o timeout/,
  // curl.
  /Failed (to )?connect to |Couldn't connect to server|Empty reply from server|(Recv|Send) failure/,
  /Resolving timed out|Operation too slow|connection timeout|transfer closed with|Proxy CONNECT aborted/,
  /was not closed cleanly|Error in the HTTP2 framing layer|HTTP\/2 stream \d+ was reset/,
  // A connection that was cut, as each TLS library reports it.
  /non-properly terminated|Error in the (pull|push) function|GnuTLS recv error|TLS handshake timeout/,
  /SSL_ERROR_SYSCALL|unexpected eof while reading|failed to receive handshake|server closed abruptly/,
  // ssh.
  /Timeout, server \S+ not responding/,
);
/** ssh and git say these whenever the other side ends, be it a proxy command that has no login or git itself. */
const hungUp = anyOf(
  /^Connection closed by \S+ port|closed by remote host/,
  /early EOF|unexpected disconnect while reading|remote end hung up unexpectedly/,
);
/** Lines that come with any hang-up, and give no reason for it. */
const noReason = anyOf(
  hungUp,
  /^$|^(From|To|Warning:) |^(remote: +)?(Enumerating|Counting|Compressing|Total|Resolving|Finding|Found) /,
  /Could not read from remote repository|^Please make sure you have|^and the repository exists/,
  /RPC failed|bytes of body are still expected|index-pack|unpack-objects failed|expected flush/,
  /failed to push some refs|^Everything up-to-date/,
);
/** A server or a proxy that is down or overloaded. */
const outage = anyOf(
  /(returned error:|HTTP( code)?|tunnel failed, response) (408|429|50[0234]|52[0-4])\b/,
  /Internal Server Error|Service (Temporarily )?Unavailable|Bad Gateway|Gateway Time-?out/,
);
/** A side that gives up on purpose says why and then hangs up, which looks like a lost connection. */
const reasonToHangUp = anyOf(
  /^remote: +(?!(Enumerating|Counting|Compressing|Total|Resolving|Finding|Found) )\S/,
  /^fatal: (remote error|protocol error|pack |fsck |Out of memory)|^Received disconnect from/,
  /(returned error:|HTTP( code)?|tunnel failed, response) 4\d\d\b|: (command )?not found|alert /,
);
/** GitHub begins a refusal over ssh with this. Git's own errors are in lower case. */
const sshRefusal = /^ERROR: /m;

export function remoteFailure(
  place: string,
  args: readonly string[],
  cwd: string,
  output: GitOutput,
): Failure {
  const { stderr } = output;
  const said = gitSaid(output);
  if (stderr.includes('does not support --atomic')) return notAtomic(place);
  // The order matters: ssh and curl end a refused login with the same words as a lost connection.
  if (rejected.test(stderr)) return tagged(refusal(place, said), raceIn(stderr));
  if (denied.test(stderr)) return notLoggedIn(place, said);
  if (misconfigured.test(stderr)) {
    const fix = 'Repair the remote’s address or certificate until `git fetch` works in the checkout.';
    return failure('settings', `Git cannot use ${place}:\n${said}`, fix);
  }
  const local = commandFailure(args, cwd, output);
  if (/cannot lock ref|unable to update local ref/.test(stderr))
    return tagged({ ...local, kind: 'busy' }, 'ref-locked');
  if (local.kind !== 'crashed') return local;
  const gaveReason = reasonToHangUp.test(stderr) || sshRefusal.test(stderr);
  const onlyHungUp = hungUp.test(stderr) && stderr.split('\n').every((line) => noReason.test(line.trim()));
  if (outage.test(stderr) || ((lostConnection.test(stderr) || onlyHungUp) && !gaveReason))
    return unreachable(place, said);
  return failure(
    'refused',
    `\`git ${args[0] ?? ''}\` failed for ${place}:\n${said}`,
    'Fix what git reports, until `git fetch` and `git push` work in the checkout. Then try again.',
  );
}

function raceIn(stderr: string): FailureTag | undefined {
  if (stderr.includes('stale info')) return 'stale-lease';
  return /\b(cannot|failed to|unable to) lock\b|\.lock\b/i.test(stderr) ? 'ref-locked' : undefined;
}

function notAtomic(place: string): Failure {
  return failure(
    'settings',
    `${place} does not support atomic pushes, which "shared" needs.`,
    'Turn on `receive.advertiseAtomic` there, or take "shared" out of tflo.json.',
  );
}

export function unreachable(place: string, said: string): Failure {
  const fix = 'Check the network, and that `git fetch` works in the checkout.';
  return failure('network', `Git could not reach ${place}:\n${said}`, fix);
}

function notLoggedIn(place: string, said: string): Failure {
  return failure(
    'login',
    `Git could not log in to ${place}, or may not use it:\n${said}`,
    'Make `git fetch` and `git push` work without a prompt. Over https, store a login (`gh auth setup-git`) ' +
      'or give tflo a token that may write to the repository. Over ssh, run `ssh-add` and connect once by hand.',
  );
}

function refusal(place: string, said: string): Failure {
  const fix = /non-fast-forward|fetch first/.test(said)
    ? 'The branch there has other commits, and tflo never forces a push. Rename or delete that branch, then try again.'
    : 'Do what the remote asks for, then try again.';
  return failure('refused', `${place} refused the push:\n${said}`, fix);
}
