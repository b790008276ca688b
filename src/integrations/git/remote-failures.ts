// Classifies what git, ssh and curl print when a fetch or a push fails. tflo waits and retries only for a known
// network failure. Any other failure stops the work and is quoted.
import { failure, tagged, type Failure, type FailureTag } from '../../model/failure.ts';
import { commandFailure, gitErrorText } from './failures.ts';
import type { GitOutput } from './git.ts';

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
/** ssh and git print these whenever the other side closes the connection, for any reason. */
const hungUp = anyOf(
  /^Connection closed by \S+ port|closed by remote host/,
  /early EOF|unexpected disconnect while reading|remote end hung up unexpectedly/,
);
/** These lines accompany any closed connection, and give no reason for it. */
const uninformativeLine = anyOf(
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
/** A server that refuses on purpose says why and then hangs up, which otherwise looks like a lost connection. */
const reasonToHangUp = anyOf(
  /^remote: +(?!(Enumerating|Counting|Compressing|Total|Resolving|Finding|Found) )\S/,
  /^fatal: (remote error|protocol error|pack |fsck |Out of memory)|^Received disconnect from/,
  /(returned error:|HTTP( code)?|tunnel failed, response) 4\d\d\b|: (command )?not found|alert /,
);
/** GitHub begins a refusal over ssh with this. Git's own errors are in lower case. */
const sshRefusal = /^ERROR: /m;

export function remoteFailure(
  address: string,
  args: readonly string[],
  cwd: string,
  output: GitOutput,
): Failure {
  const { stderr } = output;
  const details = gitErrorText(output);
  if (stderr.includes('does not support --atomic')) {
    const fix = 'Turn on `receive.advertiseAtomic` there, or take "shared" out of tflo.json.';
    return failure('settings', `${address} does not support atomic pushes, which "shared" needs.`, fix);
  }
  // The order matters: ssh and curl end a refused login with the same words as a lost connection.
  if (rejected.test(stderr)) return tagged(refusal(address, details), findRaceTag(stderr));
  if (denied.test(stderr)) return notLoggedIn(address, details);
  if (misconfigured.test(stderr)) {
    const fix = 'Repair the remote’s address or certificate until `git fetch` works in the checkout.';
    return failure('settings', `Git cannot use ${address}:\n${details}`, fix);
  }
  const localFailure = commandFailure(args, cwd, output);
  if (/cannot lock ref|unable to update local ref/.test(stderr))
    return tagged({ ...localFailure, kind: 'busy' }, 'ref-locked');
  if (localFailure.kind !== 'crashed') return localFailure;
  const gaveReason = reasonToHangUp.test(stderr) || sshRefusal.test(stderr);
  const onlyHungUp =
    hungUp.test(stderr) && stderr.split('\n').every((line) => uninformativeLine.test(line.trim()));
  if (outage.test(stderr) || ((lostConnection.test(stderr) || onlyHungUp) && !gaveReason))
    return unreachable(address, details);
  return failure(
    'refused',
    `\`git ${args[0] ?? ''}\` failed for ${address}:\n${details}`,
    'Fix what git reports, until `git fetch` and `git push` work in the checkout. Then try again.',
  );
}

function findRaceTag(stderr: string): FailureTag | undefined {
  if (stderr.includes('stale info')) return 'stale-lease';
  return /\b(cannot|failed to|unable to) lock\b|\.lock\b/i.test(stderr) ? 'ref-locked' : undefined;
}

export function unreachable(address: string, details: string): Failure {
  const fix = 'Check the network, and that `git fetch` works in the checkout.';
  return failure('network', `Git could not reach ${address}:\n${details}`, fix);
}

function notLoggedIn(address: string, details: string): Failure {
  return failure(
    'login',
    `Git could not log in to ${address}, or may not use it:\n${details}`,
    'Make `git fetch` and `git push` work without a prompt. Over https, store a login (`gh auth setup-git`) ' +
      'or give tflo a token that may write to the repository. Over ssh, run `ssh-add` and connect once by hand.',
  );
}

function refusal(address: string, details: string): Failure {
  const fix = /non-fast-forward|fetch first/.test(details)
    ? 'The branch there has other commits, and tflo never forces a push. Rename or delete that branch, then try again.'
    : 'Do what the remote asks for, then try again.';
  return failure('refused', `${address} refused the push:\n${details}`, fix);
}
