import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { findAssignedSecrets } from '../../src/support/credentials/assigned.ts';
import { secretsInFile } from '../../src/support/credentials/files.ts';
import { secretsInValue } from '../../src/support/credentials/values.ts';
import { randomLookingText } from '../helpers/made-up-secrets.js';

const key = randomLookingText('unnamed', 40);
const hex = (length) => createHash('sha256').update('hex').digest('hex').slice(0, length);
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const jwt = (claims) =>
  `${encoded({ alg: 'HS256', typ: 'JWT' })}.${encoded(claims)}.${randomLookingText('signed', 43)}`;
const learned = async (file, text) => [...(await secretsInFile(file, text)).secrets.keys()];

describe('Secrets that are easily taken for something else', () => {
  const passwords =
    `/k9Zq2vX+7mP /k9Zq2vX7mP /k9/Zq2vX7mP /Summer2024 /orange-tiger-lamp \\k9Zq2vX7mP #k9Zq2vX7mP
    ;k9Zq2vX7mP <k9Zq2vX7mP> {k9Zq2vX7mP} %k9Zq2vX7mP% k9Z{{q2vX7mP k9Zq...2vX7mP k9Zq2://vX7mP`.split(/\s+/);
  const settings = [
    ...passwords.map((password) => ['DB_PASSWORD', password]),
    ['SUPABASE_SERVICE_ROLE', jwt({ role: 'service_role' })],
    ['VITE_SUPABASE_ADMIN', jwt({ role: 'service_role' })],
    ['DIRECTUS', jwt({ sub: 'ann' })],
    ['MAILER', key],
    ['MAILER', `re_${key}`],
    ['MAILCHIMP', `${hex(32)}-us21`],
    ['DEPLOYER', `0x${hex(64)}`],
    ['SEALER', `/${key}+a=`],
    ['SEALER', 'a7$Kb3!x9Qk2=4mZ@z7&q0Rt'],
    ['SEALER', 'a%=!7bq#l=vm9f!8#5&$*o&qh92zq&6*to^4v)h@&6)*5n42(b'],
    ['TOTP', 'JBSWYZDPEHPK3PXPKRSXGCTFMNZGKZAQ'],
    ['TELEGRAM_BOT', `1234567:${key}`],
    ['ALCHEMY_URL', `https://eth.shop.io/v2/${key}`, key],
  ];
  for (const [index, [name, value, secret = value]] of settings.entries())
    it(`${name} (${index + 1}) is learned from a variable and from a file`, async () => {
      assert.ok(secretsInValue(name, value).includes(secret));
      assert.ok((await learned('.env', `PORT=3000\n${name}=${value}\n`)).includes(secret));
    });

  it('do not include paths, identifiers or public keys', async () => {
    const ordinary = `KEY_FILE=/etc/ssl/key.pem DB_PASSWORD=/run/secrets/db_password PRIVATE_KEY=/key.pem
      PRIVATE_KEY=/Users/ann/.ssh/id_ed25519 PRIVATE_KEY=C:\\keys\\shop HOST_PWD=/workspace DB_PASSWORD=<password>
      NEXT_PUBLIC_SUPABASE=${jwt({ sub: 'all' })} SUPABASE_KEY=${jwt({ role: 'anon' })} SUPABASE_ANON=${key}
      DEPLOYED=${hex(40)} GIT_COMMIT=${hex(64)} IMAGE=nginx@sha256:${hex(64)} TFLO_MARKER=${hex(32)}
      DIRECTORY=3f2b8c1d-9a4e-4b7f-8c2d-1e5a6b7c8d9e STRIPE_PRO=price_${key} STRIPE=pk_live_${key} SAML_CERT=${key}
      CDN=${hex(24)}.cloudfront.net TMPDIR=/var/folders/zz/${key}/T/ PATH=/nix/store/${hex(32)}-git/bin:/bin
      LLM=Meta-Llama-3.1-70B-Instruct-Q4_K_M STACK=MyShopV2ApiGatewayEuWest1Prod GITHUB_HEAD_REF=fix-${key}
      INBOX=${hex(24)} MANAGER=yarn@4.1.0+sha512.${hex(64)} THEME=github:shop/theme#${hex(40)}
      RUNTIME=AWS_Lambda_nodejs20.x TWILIO_ACCOUNT_SID=AC${hex(32)} SINCE=2024-01-15T10:30:00.000Z`.split(
      /\s+/,
    );
    assert.deepEqual(
      ordinary.filter((line) => secretsInValue(...line.split('=')).length > 0),
      [],
    );
    assert.deepEqual(await learned('.env', ordinary.join('\n')), []);
    assert.deepEqual(await learned('.env', `MAPS=${key}\nNEXT_PUBLIC_MAPS=${key}`), []);
  });

  it('do not include the random values of a data set', async () => {
    const rows = (length) =>
      JSON.stringify(Array.from({ length }, (_, n) => ({ code: randomLookingText(`row ${n}`, 60) })));
    assert.equal((await learned('codes.json', rows(3))).length, 3);
    assert.deepEqual(await learned('codes.json', rows(300)), []);
  });

  it('are learned beside a data set, and from a long list of variables', async () => {
    const values = Array.from({ length: 300 }, (_, n) => randomLookingText(`value ${n}`, 60));
    assert.deepEqual(await learned('local.json', JSON.stringify({ mailer: key, codes: values })), [key]);
    assert.deepEqual(
      await learned('.env', values.map((value, n) => `SHOP_${n}=${value}`).join('\n')),
      values,
    );
  });

  it('include a key with the shape of a UUID or a commit id, unless its name says that it is one', async () => {
    const uuid = 'abcdef12-3456-4789-abcd-ef1234567890';
    assert.deepEqual(secretsInValue('POSTMARK_KEY', uuid), [uuid]);
    assert.deepEqual(await learned('.env', `POSTMARK=${uuid}\nWANDB=${hex(40)}`), [uuid, hex(40)]);
    assert.deepEqual(await learned('.env', `TENANT=${uuid}\nSHOP_ID=${uuid}\nCOMMIT=${hex(40)}`), []);
    assert.deepEqual(secretsInValue('WT_SESSION', uuid), []);
  });

  const tables = [
    ['ann_accessKeys.csv', `\uFEFFAccess key ID,Secret access key\r\nannsid,/${key}\r\n`, [`/${key}`]],
    [
      'credentials.csv',
      'User name,Password,Console sign-in URL\nannabelle,"Plum,7""Orbit",https://shop.io/console',
      ['Plum,7"Orbit'],
    ],
    ['rootkey.csv', `AWSAccessKeyId=annsid\nAWSSecretKey=${key}`, [key]],
    ['logins.CSV', '"Site";"Password"\n"warehouse";Plum,7Orbit', ['Plum,7Orbit']],
    ['logins.tsv', 'site\tnote\tpassword\nwarehouse\t\tPlum7-Orbit', ['Plum7-Orbit']],
    ['prices.csv', 'product,price\nTangerine7-Orbit,12.50', []],
  ];
  for (const [name, text, secrets] of tables)
    it(`are read from the columns of ${name}`, async () =>
      assert.deepEqual(await learned(name, text), secrets));
});

describe('The search for hard-coded passwords', () => {
  it('leaves error codes, labels and variables alone', () => {
    const code = [
      'errorPassword = "E1001_Invalid"',
      'ERR_PASSWORD = "E1001_Auth"',
      '{ password: "E1002_TooShort" }',
      'labelPassword = "Form2_Row3"',
      'const token = sha256Base64UrlV2',
      'let secret = b64UrlToU8ArrV2x1;',
      'this.token = sha256Base64UrlV2;',
      '{ apiKey: oauth2Ed25519KeyV2Bytes, a }',
    ];
    assert.deepEqual(code.flatMap(findAssignedSecrets), []);
  });

  it('still finds real ones beside such names', () => {
    const leaks = [
      'errorTrackerPassword = "Maple7!Harbor"',
      'password = "Maple7_Harbor"',
      `errorPassword = "${key}"`,
      `const token = "${key}"`,
      `token = ${key}`,
      `export API_TOKEN=a${key}`,
    ];
    for (const text of leaks) assert.equal(findAssignedSecrets(text).length, 1, text);
  });
});
