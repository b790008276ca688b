// Reads the host's name from a DNS query and from the start of a TLS connection, and writes a DNS answer. The bytes
// come from the sandboxed process, so a malformed packet gives undefined.

const dnsHeaderBytes = 12;
const addressRecord = 1;

/** `addressOf` returns an IPv4 address, or undefined if the name is to be reported as unknown. */
export function answerDnsQuery(
  query: Buffer,
  addressOf: (name: string) => string | undefined,
): Buffer | undefined {
  const labels: string[] = [];
  let at = dnsHeaderBytes;
  for (let length = query[at]; length; length = query[(at += length + 1)])
    labels.push(query.toString('latin1', at + 1, at + 1 + length));
  const questionEnd = at + 5;
  if (questionEnd > query.length) return undefined;
  const address = addressOf(labels.join('.'));
  const hasAnswer = address !== undefined && query.readUInt16BE(at + 1) === addressRecord;
  const status = address === undefined ? 3 : 0;
  const header = [0x81, 0x80 | status, 0, 1, 0, hasAnswer ? 1 : 0, 0, 0, 0, 0];
  // The record points back at the question's name, is valid for a minute, and holds four bytes.
  const record = hasAnswer
    ? [0xc0, dnsHeaderBytes, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...address.split('.').map(Number)]
    : [];
  const question = query.subarray(dnsHeaderBytes, questionEnd);
  return Buffer.concat([query.subarray(0, 2), Buffer.from(header), question, Buffer.from(record)]);
}

const tlsHeaderBytes = 5;

export function hasWholeTlsRecord(bytes: Buffer): boolean {
  return bytes.length >= tlsHeaderBytes && bytes.length >= tlsHeaderBytes + bytes.readUInt16BE(3);
}

/** Returns the server name of a ClientHello. */
export function readServerName(hello: Buffer): string | undefined {
  try {
    // After the version and the random bytes come the session id, the ciphers and the compression methods.
    let at = tlsHeaderBytes + 38;
    for (const lengthBytes of [1, 2, 1]) at += lengthBytes + hello.readUIntBE(at, lengthBytes);
    // The server name is the extension of type 0.
    for (at += 2; hello.readUInt16BE(at) !== 0;) at += 4 + hello.readUInt16BE(at + 2);
    return hello.toString('latin1', at + 9, at + 9 + hello.readUInt16BE(at + 7));
  } catch {
    return undefined;
  }
}
