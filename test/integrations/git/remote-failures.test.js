import assert from 'node:assert/strict';
import { remoteFailure } from '../../../src/integrations/git/remote-failures.ts';

const ssh = (text) =>
  `${text}\r\nfatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\nand the repository exists.\n`;
const curl = (text) => `fatal: unable to access 'https://git.example.com/a/b/': ${text}\n`;
const hungUp = 'fatal: the remote end hung up unexpectedly\n';

const wordings = {
  network: [
    curl('Could not resolve host: git.example.com'),
    curl("Failed to connect to git.example.com port 443 after 0 ms: Couldn't connect to server"),
    curl('Recv failure: Connection reset by peer'),
    curl('Empty reply from server'),
    curl('gnutls_handshake() failed: The TLS connection was non-properly terminated.'),
    curl('LibreSSL SSL_connect: SSL_ERROR_SYSCALL in connection to git.example.com:443'),
    curl('transfer closed with 998 bytes remaining to read'),
    curl('Operation too slow. Less than 1 bytes/sec transferred the last 120 seconds'),
    curl('The requested URL returned error: 429'),
    `remote: Internal Server Error\n${curl('The requested URL returned error: 500')}`,
    curl('CONNECT tunnel failed, response 503'),
    'error: RPC failed; curl 92 HTTP/2 stream 5 was not closed cleanly: CANCEL (err 8)\nfatal: early EOF\n',
    'fetch-pack: unexpected disconnect while reading sideband packet\nfatal: early EOF\n',
    'fatal: unable to connect to 127.0.0.1:\n127.0.0.1[0: 127.0.0.1]: errno=Connection refused\n',
    ssh('ssh: connect to host git.example.com port 22: Network is unreachable'),
    ssh('ssh: Could not resolve hostname git.example.com: Name or service not known'),
    ssh('kex_exchange_identification: Connection closed by remote host'),
    ssh('Connection timed out during banner exchange'),
    `client_loop: send disconnect: Broken pipe\r\n${hungUp}`,
  ],
  login: [
    ssh("ERROR: The `acme' organization has enabled or enforced SAML SSO."),
    ssh('Received disconnect from 192.0.2.1 port 22:2: Too many authentication failures'),
    curl('The requested URL returned error: 403'),
  ],
  refused: [
    ssh(
      'ERROR: The repository owner has an IP allow list enabled.\nConnection to host closed by remote host.',
    ),
    ssh('remote: Your account has been blocked.'),
    ssh('Unable to negotiate with 192.0.2.1 port 22: no matching host key type found.'),
    ssh('Bad owner or permissions on /home/me/.ssh/config'),
    ssh("fatal: '/srv/shop.git' does not appear to be a git repository"),
    ssh(
      'Error when retrieving token from sso: Token has expired\nkex_exchange_identification: Connection closed by remote host\r\nConnection closed by UNKNOWN port 65535',
    ),
    `Your session has expired.\n${hungUp}`,
    `fatal: loose object 1a2b is corrupt\n${hungUp}`,
    `sh: 1: git-upload-pack: not found\n${hungUp}`,
    `remote: fatal: pack exceeds maximum allowed size\n${hungUp}`,
    `error: RPC failed; HTTP 400 curl 22 The requested URL returned error: 400\n${hungUp}`,
    curl('The requested URL returned error: 451'),
    curl('CONNECT tunnel failed, response 407'),
    curl('gnutls_handshake() failed: An unexpected TLS packet was received.'),
    'fatal: unable to update url base from redirection:\n   redirect: https://sso.example.com/login\n',
    'fatal: protocol error: bad line length character: Welc\n',
    'fatal: something that no git has printed yet\n',
  ],
};

describe('a failed fetch or push', () => {
  for (const [kind, texts] of Object.entries(wordings)) {
    for (const stderr of texts) {
      const [firstLine] = stderr.split(/\r?\n/);
      it(`is of the kind ${kind}, and quotes: ${firstLine}`, () => {
        const result = remoteFailure('origin', ['fetch'], '.', { exitCode: 128, stdout: '', stderr });
        assert.equal(result.kind, kind);
        assert.ok(result.cause.includes(firstLine), result.cause);
      });
    }
  }
});
