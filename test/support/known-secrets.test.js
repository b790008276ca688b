import assert from 'node:assert/strict';
import { titleFor } from '../../src/effects/pull-request/titles.ts';
import { tokenVariables } from '../../src/integrations/providers.ts';
import { secretsInFile } from '../../src/support/credentials/files.ts';
import { fingerprintOf } from '../../src/support/credentials/fingerprints.ts';
import { findCredentials, withoutCredentials } from '../../src/support/credentials/scan.ts';
import { secretsInValue } from '../../src/support/credentials/values.ts';
import { inline } from '../../src/support/markdown.ts';
import { redact, registerFingerprint, registerSecretsOf, withoutSecrets } from '../../src/support/secrets.ts';
import { branchName } from '../../src/triage/branch-name.ts';
import { gitHubToken, randomLookingText, privateKey } from '../helpers/made-up-secrets.js';

const key = randomLookingText('key');
const password = 'Tangerine7-Orbit';
const pem = privateKey();
const pemLine = pem.split('\n')[2];

describe('Known secrets', () => {
  describe('in a variable', () => {
    const secret = [
      ...`STRIPE_SECRET_KEY JWT_PRIVATE_KEY npm_config__authToken npm_config_//host/:_auth MAILGUN_KEY apiKey
        SECRET_KEY_BASE AZURE_DEVOPS_PAT HASH_SALT TF_VAR_db_password VAULT_SECRET_ID TOKEN_FOR_CI`
        .split(/\s+/)
        .map((name) => [name, key, key]),
      ...['DB_PASS', 'PGPASSWORD', 'MYSQL_PWD', 'DB_PASSWORD_PROD'].map((name) => [name, password, password]),
      ['DB_PASSWORD', 'hunter2', 'hunter2'],
      ['DB_PASSWORD', 'SuperSecret123!', 'SuperSecret123!'],
      ['DB_PASSWORD_READONLY', 'orange-tiger-lamp', 'orange-tiger-lamp'],
      ['SECRET_KEY', 'a$(b3#x9!k2=4m@z7&q0', 'a$(b3#x9!k2=4m@z7&q0'],
      ['PUB_SUB_TOKEN', key, key],
      ['AUTH_HEADER', `Bearer ${key}`, key],
      ['BASIC_AUTH', `admin:${password}`, password],
      ['GPG_PASSPHRASE', 'plums orbit a quiet harbour', 'plums orbit a quiet harbour'],
      ['AWS_SECRET_ACCESS_KEY', `/${key}`, `/${key}`],
      ['SENTRY_DSN', `https://${key}@o1.ingest.sentry.io/2`, key],
      ['DATABASE_URL', `postgres://app:${password}@localhost/shop`, password],
      ['DATABASE_URL', 'postgres://app:blue/moon9@db:5432/shop', 'blue/moon9'],
      ['DB_DSN', `app:${password}@tcp(db:3306)/shop`, password],
      ['https_proxy', `ann:${password}@proxy:3128`, password],
      ['PASSWORD_FOR_ADMIN', password, password],
      ['REDIS', 'redis://:blue%40moon9@cache:6379', 'blue@moon9'],
      ['JDBC', `jdbc:mysql://db/shop?user=app&password=${password}&ssl=true`, password],
      ['ConnectionStrings__Shop', `Server=db;User Id=sa;Password=${password};`, password],
      ['JAVA_OPTS', `-Xmx1g -Ddb.password=${password}`, password],
      ['ALERT_WEBHOOK_URL', `https://chat.shop.io/hooks/${key}`, key],
      ['AUTHORIZATION', `Bearer ${key}`, key],
      ['APP_KEYS', `${randomLookingText('other')},${key}`, key],
      ['SERVICE_ACCOUNT', JSON.stringify({ private_key: pem }), pemLine],
    ];
    for (const [name, value, expected] of secret)
      it(`${name} holds one`, () => assert.ok(secretsInValue(name, value).includes(expected)));

    it('are not found in ordinary values', () => {
      const ordinary = `NODE_ENV=development PORT=3000 DB_PASSWORD=postgres DB_PASSWORD=changeme DB_PASS=password123
        JWT_SECRET=dev-secret API_KEY=your-api-key-here API_KEY=<paste-yours> NPM_TOKEN=\${CI_TOKEN} PWD=/home/ann/shop2
        NEXT_PUBLIC_API_KEY=${key} STRIPE_PUBLISHABLE_KEY=${key} VITE_MAPS_KEY=${key} OAUTH_CLIENT_ID=${key}
        TOKEN_URL=https://login.shop.io/oauth2/token MAX_TOKENS=4096 MAX_TOKENS=100000000 SSH_KEY=~/.ssh/id_ed25519
        GOOGLE_APPLICATION_CREDENTIALS=service-account.json JWT_PRIVATE_KEY=./keys/private.pem SORT_KEY=created_at
        SECRET_NAME=shop-prod-db-2024 PASSWORD_HASHER=argon2id TOKEN_EXPIRY=3600000ms REQUIRE_PASSWORD=disabled
        DATABASE_URL=postgres://shop_user:shop_user@db/shop DATABASE_URL=mysql://root:password@localhost/shop
        PASSWORD_HASH_ALGO=pbkdf2_sha256 TOKEN_MODEL=gpt-4o-mini-2024 TOKEN_ENCODING=cl100k_base_v1
        REFRESH_TOKEN_TTL=P30DT12H30M PASSWORD_HASHER=argon2id-v19
        SSH_AUTH_SOCK=/tmp/ssh-${key}/agent.1 CACHE_KEY=${key} GIT_AUTHOR_NAME=Annabelle1 GITHUB_SHA=${key}`;
      const found = ordinary.split(/\s+/).filter((line) => secretsInValue(...line.split('=')).length > 0);
      assert.deepEqual(found, []);
    });

    it("are not found in the shell's current folder", () => {
      for (const folder of ['/home/josé/shop', '/Users/ann/Dropbox (Work)/shop', '/srv/c++/shop'])
        assert.deepEqual(secretsInValue('PWD', folder), []);
    });

    it('are redacted in each usual encoding, and still reach the programs that need them', () => {
      const value = `"${randomLookingText('encoded')}/&`;
      const env = { STRIPE_SECRET_KEY: value };
      assert.deepEqual(withoutSecrets(env, tokenVariables), env);
      assert.equal(redact(JSON.stringify({ value })), '{"value":"[redacted]"}');
      assert.equal(redact(`?key=${encodeURIComponent(value)}`), '?key=[redacted]');
      assert.equal(redact(Buffer.from(value).toString('base64')), '[redacted]');
    });

    it('are hidden only where they are used as a password, if they are plain words', () => {
      registerSecretsOf({ SMTP_PASSWORD: 'swordfish' }, tokenVariables);
      assert.equal(redact('A swordfish in /home/swordfish'), 'A swordfish in /home/swordfish');
      assert.equal(redact('SMTP_PASSWORD=swordfish'), 'SMTP_PASSWORD=[redacted]');
      assert.equal(withoutCredentials("login('swordfish')"), "login('[redacted]')");
    });
  });

  describe('in a copied file', () => {
    const files = [
      ['.env', `export DB_PASSWORD=${password} # the real one\r\nPORT=3000\r\n`, password],
      ['.env', `NAME="never closed\nDB_PASSWORD = '${password}#1'\nB="b"`, `${password}#1`],
      ['.env', `DB_PASSWORD="${password}\\"x" # quoted`, `${password}"x`],
      ['.env', `DB_PASSWORD=${password}#2`, `${password}#2`],
      ['.env', `# OLD_API_KEY=${key}`, key],
      ['.env', `SIGNER="${pem}"\nPORT=1`, pemLine],
      ['.env', `SIGNER=${JSON.stringify(pem)}`, pemLine],
      ['.env', `DEPLOY=${gitHubToken('a')}`, gitHubToken('a')],
      ['.envrc', `export API_TOKEN="${randomLookingText('first')}\n${key}"`, key],
      ['local.json', JSON.stringify({ db: { user: 'app', password }, port: 5432 }), password],
      ['local.json', `{\n  // mine\n  "clientSecret": "${password}",\n}`, password],
      ['local.yml', `secrets:\n  stripe: ${key}`, key],
      ['local.yml', `db:\n  password: >-\n    ${password}\n`, password],
      ['local.yml', `env:\n  - name: DB_PASS\n    value: ${password}\n  - TOKEN_URL=https://a.io`, password],
      ['database.yml', `pool: <%= ENV.fetch("A") { 5 } %>\n\tpassword: ${password}`, password],
      ['local.toml', `db = { user = "app", password = "${password}" }`, password],
      ['credentials', `[default]\naws_secret_access_key = ${key} ; mine`, key],
      ['.npmrc', `//packages.shop.io/:_authToken=${key}`, key],
      ['local.properties', `spring.datasource.password: ${password}`, password],
      ['wp-config.php', `<?php define( 'DB_PASSWORD', '${password}' );`, password],
      ['settings.xml', `<server><password>${password}</password></server>`, password],
      ['.netrc', `machine shop.io login app password ${password}`, password],
      ['.pgpass', `db:5432:shop:app:${password}`, password],
      ['server.pem', pem, pemLine],
      ['master.key', `${key}\n`, key],
      ['db_password.txt', password, password],
    ];
    for (const [index, [name, text, expected]] of files.entries())
      it(`${name} (${index + 1}) holds one`, async () => {
        const { secrets } = await secretsInFile(name, text);
        assert.ok(secrets.has(expected), [...secrets.keys()].join('\n'));
      });

    it('are not found in ordinary files', async () => {
      const ordinary = {
        '.env':
          'DB_USER=shop_app\nDB_PASSWORD=shop_app\nAPI_KEY= # ask the team lead\n# Password: ask somebody',
        'settings.py': 'PASSWORD = read_from_vault()',
        'cert.pem': pem.replaceAll('PRIVATE KEY', 'CERTIFICATE'),
        '.nvmrc': 'v20.10.0',
        BUILD_ID: key,
      };
      for (const [name, text] of Object.entries(ordinary))
        assert.deepEqual([...(await secretsInFile(name, text)).secrets], [], name);
    });
  });

  it('are recognised by a fingerprint that does not hold them', () => {
    const value = randomLookingText('remembered');
    assert.equal(redact(value), value);
    registerFingerprint(fingerprintOf(value), 'the value of OLD_KEY');
    assert.equal(redact(`a${value}b`), 'a[redacted]b');
    assert.ok(!JSON.stringify(fingerprintOf(value)).includes(value.slice(0, 4)));
  });
});

describe('The scan of outgoing text', () => {
  it('sees through the escapes of Markdown and Slack', () => {
    const value = `_${randomLookingText('escaped')}*<#1&`;
    registerSecretsOf({ DB_PASSWORD: value }, tokenVariables);
    assert.equal(withoutCredentials(inline(`It is ${value}.`)), 'It is [redacted].');
    assert.equal(withoutCredentials(value.replace('&', '&amp;').replace('<', '&lt;')), '[redacted]');
    assert.equal(withoutCredentials(gitHubToken('b').replace('_', '\\_')), '[redacted]');
  });

  it('runs before a title or a branch name is cut short or changes its case', () => {
    const title = `${'Stop '.repeat(8)}using ${gitHubToken('c')}`;
    assert.match(titleFor('fix: {title}', { id: '1', type: 'bug', title }), /using \[redacted\]$/);
    assert.equal(
      branchName('{id}-{title}', { id: '1', title: `Rotate ${gitHubToken('c')}`, type: 'bug' }, []),
      '1-rotate-redacted',
    );
  });

  it('finds a password or a key by what it is assigned to, and leaves code alone', () => {
    const other = randomLookingText('assigned');
    const leaks = [
      `password = "Maple7!Harbor"`,
      `{"apiKey":"${other}"}`,
      `const token: string = '${other}';`,
    ];
    for (const text of [...leaks, `API_TOKEN=${other}`]) assert.equal(findCredentials(text).length, 1, text);
    const code = `password = "Password123!"; password: sha256Digest\n password = "auth.errors.v2Invalid"
      nextPageToken: "${other}", key: "${other}", publicKey: "${other}", password = "$2b$10$${other}"
      password: "Enter 8 characters", PASSWORD = "current-password", secret = env.get("A1b2C3d4E5f6G7h8")`;
    assert.equal(withoutCredentials(code), code);
  });
});
