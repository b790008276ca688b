// Decides from a setting's name and value whether it holds a secret, and which part of the value that is.

const oneOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|')})`;

// These patterns are matched against a name's lowercase words, joined by spaces.
const passwordWord = String.raw`(?:\w*passw(?:or)?d|\w*passphrase|(?:db|ssh|smtp)?pass|pwd?|psw)`;
const keyKind = oneOf('api secret private access encryption signing master licen[sc]e account auth app');
const secretWord = String.raw`(?:${passwordWord}|\w*secret|\w*token|${keyKind} ?key|mnemonic)`;
const qualifier = oneOf(String.raw`v?\d+ prod production live staging dev test local old new base b value
  admin root readonly ro rw replica primary db`);
const passwordName = new RegExp(`(?:^| )${passwordWord}(?: ${qualifier})*$`);
const secretName = new RegExp(`(?:^| )${secretWord}(?: ${qualifier})*$`);
const secretInName = new RegExp(`(?:^| )${secretWord}s? `);
const maybeSecretName = new RegExp(
  `(?:^| )(?:${secretWord}|${oneOf('key auth authorization bearer credential cred salt pepper dsn pat jwt cookie sig signature')})s?(?: |$)`,
);
/** The last word says that the setting describes a secret, as `TOKEN_URL` and `SECRET_NAME` do. */
const describingName = new RegExp(
  `(?:^| )(?:(?<!secret )id|${oneOf(`
    name url uri endpoint path file dir sock host domain port user username email arn region project bucket type method mode
    provider algorithm header prefix pattern regex length version issuer audience fingerprint
    algo hasher encoding model field address ttl timeout expiry expire expiration scope`)}|${oneOf(
    'cache idempotency partition sort project site gpg',
  )} ?key)s?$`,
);
const publicName =
  /(?:^| )(?:public|publishable|pub(?! sub)|anon)(?: |$)|^(?:vite|gatsby|(?:react|vue) app) /;
const tokenUrlName = /hook|(?:^| )(?:rpc|dsn)(?: |$)/;
/** Some services, such as Alchemy and Infura, take their key as in `/v2/KEY`. */
const keyAfterVersion = /\/v\d\/[\w-]{20,}$/;

/** Names whose values are random but not secret. tflo's own variables hold random process labels. */
const identifierName = new RegExp(
  `^tflo |(?:^| )${oneOf(`
    sha md hash hashes digest checksum integrity etag commit rev revision ref branch tag slug release build nonce uuid guid sid
    cert certificate ca thumbprint verification hostname`)}s?(?: |$)|(?:^| )${oneOf(
    'account board card channel tenant zone org organization workspace folder sheet spreadsheet template price plan product contract',
  )}s?$`,
);
/** A commit, a record's id, the address of a blockchain contract, a digest, a UUID, or an id or a public key of a well-known service. */
const identifierValue =
  /(?:^(?:0x)?|[#@])[\da-f]{40}$|^[\da-f]{24}$|\bsha\d+[-:.]|[\da-f]{8}(?:-[\da-f]{4}){3}-|^(?:price|prod|plan|acct|cus|org|proj|prj|team|asst|pk|phc|sb_publishable)[-_.]/i;
const randomUuid = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/i;
/** More names under which a UUID or 40 hexadecimal digits are an id or a commit. */
const idOwnerName = new RegExp(
  `(?:^| )${oneOf('directory app application client subscription instance group team database page site deployed pinned')}$`,
);
const hostOrFile = /\.[a-z]{2,12}(?:[:/,]|$)|(?:^|[\\/:=])[a-z]{3,}[\\/]/;
const jwt = /\beyJ[\w-]{8,}\.(eyJ[\w-]{8,})\.[\w-]{16,}/g;

const referenceOrRepeat = /^\$[A-Z_][A-Z\d_]*$|\$\{\w[^{}]*\}|\$\([\w-]+(?: [^()]*)?\)|^(.)\1*$/;
const bracketed = /\{\{|^%.*%$|^<.*>$|^\[.*\]$|^\{.*\}$/;
const fillMeIn =
  /example|placeholder|redacted|dummy|change[-_ ]?(?:me|this|it)|(?:^|[^a-z])(?:your|replace|insert|todo)(?![a-z])|[-_ ]here$|xxxx|\*\*\*|\.\.\./i;
const commonWord = oneOf(`
  p[a@]ss(?:w[o0]r?d)? pwd? s[e3]cr[e3]t token key api my the some super very top not a no app db jwt auth session
  client access refresh
  test(?:ing)? dev(?:elopment)? local(?:host)? prod(?:uction)? demo sample default fake mock temp strong secure
  admin root user guest postgres(?:ql)? mysql mariadb mongo(?:db)? redis rabbit(?:mq)? minio elastic docker database
  keycloak grafana oracle laravel homestead wordpress qwerty letmein foo bar abc
  true false null none empty undefined unset set enabled disabled required optional`);
const commonPassword = new RegExp(
  String.raw`^(?:${commonWord}[-_. @]?){0,3}(?:\d|0?12(?:3(?:4(?:5(?:6(?:7(?:8(?:90?)?)?)?)?)?)?)?)?!?$`,
  'i',
);
const maxCommonLength = 18;
/** A password may begin with a slash too, so an absolute path must begin with a folder that has an ordinary name. */
const filePath =
  /^(?:(?:~|\.{1,2}|[A-Za-z]:)[\\/]|[\\/]{1,2}(?:[\w.][a-z\d._-]{2,}|[a-z]{1,2})[\\/])[\p{L}\w.@ \\/-]*$|^\/(?:[a-z]+|id_\w+)$|^[\w./\\-]+\.(?:json|pem|key|crt|p8|p12|pfx|jks|txt|ya?ml)$/u;

const privateKeyBody = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^]*?)(?:-----END|$)/g;
const urlParts =
  /\b[a-z][a-z\d+]{1,20}:\/\/(?:([^\s:/@]*)(?::([^\s/]*|(?!\d+\/)[^\s@]*))?@)?[^\s/]*(\/[^\s?]*)?/gi;
/** A setting inside a value: a connection string, a query, a command's option, or JSON. */
const innerSetting =
  /(?<![\w.-])([\w.-]{2,80})(?:=|"\s*:\s*(?="))(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s;&"']+))/g;

const maxDepth = 3;

function wordsOf(name: string): string {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).join(' ').toLowerCase();
}

/** A reference to another variable, a note to fill something in, or a password that everybody uses. */
export function isPlaceholder(value: string): boolean {
  if (referenceOrRepeat.test(value) || /x{6}|0{12}/i.test(value)) return true;
  if (looksScrambled(value) && !/["']/.test(value)) return false;
  if (bracketed.test(value)) return true;
  // Someone chose `SuperSecret123!`, although it is made of usual words.
  const looksDeliberate = /[a-z][A-Z].*\d/.test(value);
  if (value.length <= maxCommonLength && !looksDeliberate && commonPassword.test(value)) return true;
  return fillMeIn.test(value) && !looksRandom(value);
}

function isPath(value: string): boolean {
  const mayBeBase64 = /^(?!\/[A-Za-z][a-z]{2,}\/)[A-Za-z\d/]+$/.test(value);
  return filePath.test(value) && !(mayBeBase64 && (looksRandom(value) || looksScrambled(value)));
}

/** A value below the minimum length would turn up in ordinary text by chance. */
function couldBeSecret(value: string): boolean {
  const minLength = countClassChanges(value) > 0 && !/^\d+[a-z]+$/.test(value) ? 6 : 8;
  return value.length >= minLength && !isPlaceholder(value) && !isPath(value);
}

/** Whether the name says that its value is sent to every visitor's browser. */
export function isPublicName(name: string): boolean {
  const words = wordsOf(name);
  return publicName.test(words) && !/secret|private|passw/.test(words);
}

/** Returns the kind of secret that a name clearly announces, if any. */
export function secretKindOf(name: string): 'password' | 'key' | undefined {
  const words = wordsOf(name);
  if (isPublicName(name) || !secretName.test(words)) return undefined;
  return passwordName.test(words) ? 'password' : 'key';
}

function isSecret(name: string, value: string): boolean {
  const words = wordsOf(name);
  if (!maybeSecretName.test(words) || describingName.test(words) || !couldBeSecret(value)) return false;
  if (secretName.test(words)) return true;
  const minChanges = value.length >= 12 ? 1 : 3;
  if (secretInName.test(words) && countClassChanges(value) >= minChanges && !/\s/.test(value)) return true;
  if (randomUuid.test(value)) return true;
  return looksRandom(value) || /^(?:[a-z\d]{20,}|[A-Z\d]{20,})$/.test(value.replace(/^\w+[-_]|^\d+$/, ''));
}

/** Whether a value is a secret only because it is long and random, under a name that says nothing either way. */
export function isUnnamedSecret(name: string, value: string): boolean {
  if (!/^[!#-&(-~]{20,}$/.test(value) || identifierValue.test(value)) return false;
  const words = wordsOf(name);
  if ([maybeSecretName, describingName, identifierName, publicName].some((kind) => kind.test(words)))
    return false;
  const isBase64 = /^[A-Za-z\d+/]+=*$/.test(value);
  if (!couldBeSecret(value) || (!isBase64 && hostOrFile.test(value))) return false;
  const isBase64Url = /^(?=.*[A-Z])[\w-]{32,}$/.test(value);
  const segments = isBase64 || isBase64Url ? [value] : (value.match(/[A-Za-z\d]{16,}/g) ?? []);
  const hasSymbols = new Set(value.match(/[!@#$%^&*]/g)).size >= 3 && countClassChanges(value) >= 4;
  const isBase32 = /^(?=.*\d)[A-Z2-7]{26,}=*$/.test(value);
  return (
    !isMadeOfWords(value) && (looksScrambled(value) || segments.some(looksRandom) || hasSymbols || isBase32)
  );
}

/**
 * Whether a variable in a file holds a key that has the shape of an id, as those of Heroku and Postmark do. This is not
 * for the environment, where terminals and desktops keep the ids of their sessions.
 */
export function isKeyShapedLikeId(name: string, value: string): boolean {
  if (!/^[A-Z][A-Z\d_]*$/.test(name) || !(randomUuid.test(value) || /^[\da-f]{40}$/.test(value)))
    return false;
  const words = wordsOf(name);
  const saysOtherwise = [describingName, identifierName, idOwnerName, publicName];
  return !saysOtherwise.some((kind) => kind.test(words)) && !isPlaceholder(value);
}

/** Supabase's keys are JWTs whose claims say whether they are for browsers, whatever the setting is called. */
function jwtPayload(value: string): string {
  const [whole, payload = ''] = [...value.matchAll(jwt)][0] ?? [];
  return whole === value ? Buffer.from(payload, 'base64url').toString().replace(/\s/g, '') : '';
}

/** The lines of the private keys in a text. Each counts alone, since code quotes a key in many ways. */
export function privateKeyLines(text: string): string[] {
  return [...text.matchAll(privateKeyBody)].flatMap(
    ([, body = '']) => body.replace(/\\+[rn]/g, '\n').match(/[A-Za-z\d+/]{20,}/g) ?? [],
  );
}

export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function secretsInUrls(name: string, value: string): string[] {
  const mayHaveToken = tokenUrlName.test(wordsOf(name)) || secretKindOf(name) !== undefined;
  return [...value.matchAll(urlParts)].flatMap(([, user = '', password = '', path = '']) => [
    ...(password !== user && couldBeSecret(percentDecoded(password))
      ? [password, percentDecoded(password)]
      : []),
    // A Sentry DSN or a git remote has its token in place of the user's name, and a webhook in its path.
    ...[
      password.length < 16 ? user : '',
      ...(mayHaveToken || keyAfterVersion.test(path) ? path.split('/') : []),
    ].filter((part) => looksRandom(part) && !isPlaceholder(part)),
  ]);
}

/** The parts of a setting's value that are secret. An ordinary value has none. */
export function secretsInValue(name: string, written: string, depth = 0): string[] {
  const value = written.trim().replace(/^(?:Bearer|Basic) +(?=\S+$)/, '');
  const payloadJson = jwtPayload(value);
  if (/"role":"anon"|"iss":"supabase-demo"/.test(payloadJson)) return [];
  if (payloadJson.includes('"role":"service_role"')) return [value];
  if (value.length < 6 || depth > maxDepth || isPublicName(name)) return [];
  if (payloadJson !== '') return [value];
  // `PWD` is the shell's current folder here, and not a password.
  if (name === 'PWD' && depth === 0 && /^(?:[A-Za-z]:)?[\\/]/.test(value)) return [];
  const inner = [...value.matchAll(innerSetting)].flatMap(([, innerName = '', double, single, bare]) =>
    secretsInValue(innerName, double ?? single ?? bare ?? '', depth + 1),
  );
  if (value.includes('-----BEGIN ')) return [...privateKeyLines(value), ...inner];
  if (/[a-z]{2}:\/\//i.test(value)) return [...secretsInUrls(name, value), ...inner];
  // A proxy's address, or a database's in Go, is often written without a scheme.
  if (/proxy$|dsn$|ur[il]$/i.test(name) && /^\w+:.+@/.test(value))
    return secretsInUrls(name, `any://${value}`);
  if (value !== written.trim() && looksRandom(value)) return [value];
  const isLogin = /(?:auth|cred(?:ential)?s?)$/i.test(name);
  const password = isLogin ? (/^[\w.@-]+:(\S+)$/.exec(value)?.[1] ?? '') : '';
  if (couldBeSecret(password)) return [password];
  if (depth === 0 && isUnnamedSecret(name, value)) return [value, ...inner];
  // Output is redacted line by line, so a value of several lines is known by each of them.
  const lines = value.split(/\s*\n\s*/);
  const secretLines = lines.filter(
    (line) => isSecret(name, line) && (lines.length === 1 || line.length >= 12),
  );
  const listElements = secretLines.flatMap((line) => line.split(/[,:|]/)).filter(looksRandom);
  return [...new Set([...secretLines, ...listElements, ...inner])];
}

// The functions below tell text that a program generated from text that a person wrote.

/** Counts the changes between digits, small letters and capitals, except the one that begins a word. */
function countClassChanges(value: string): number {
  return value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
}

/** Whether a program is likelier than a person to have made it. */
export function looksRandom(value: string): boolean {
  const changes = countClassChanges(value);
  return value.length >= 16 && !/\s/.test(value) && changes >= 5 && changes >= value.length / 5;
}

/** A stricter test than `looksRandom`, which also works for a value as short as a generated password. */
function looksScrambled(value: string): boolean {
  return /^[!-~]+$/.test(value) && countClassChanges(value) >= Math.max(4, value.length / 3);
}

/** Whether it is a name of several words, such as `sha256Base64UrlV2`, which `looksRandom` takes for random. */
export function isMadeOfWords(value: string): boolean {
  const parts = value.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  const words = parts.filter((part) => /^(?=.*[aeiouy])(?!.*[^aeiouy]{5})\w[a-z]{2,}$/i.test(part));
  const lettersInWords = words.filter((word) => /[a-z]/.test(word)).join('').length;
  return /^\w+$/.test(value) && /[A-Z_]/.test(value) && lettersInWords >= parts.join('').length * 0.75;
}
