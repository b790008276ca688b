import assert from 'node:assert/strict';
import { createHash, generateKeyPairSync } from 'node:crypto';
import { scanHistory, secrets } from '../../src/gate/rules/secrets.ts';
import { suppressions } from '../../src/gate/rules/suppressions.ts';
import { registerSecret } from '../../src/support/secrets.ts';
import { ok } from '../helpers/git-fixture.js';
import { changeOf } from './fixture.js';

const noise = (seed, length) =>
  createHash('sha512').update(seed).digest('base64').replace(/\W/g, '').slice(0, length);
const token = (seed) => ['ghp', noise(seed, 36)].join('_');
const address = (scheme, password, host) => `${scheme}://app:${password}@${host}/db`;
const pem = () =>
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
const places = (findings) => findings.map(({ file, line }) => `${file}:${line}`);

describe('gate: secrets', () => {
  it('finds each kind, whatever a comment says, and never repeats it', async () => {
    const held = noise('held', 20);
    registerSecret(held);
    const leaks = {
      anthropic: ['sk', 'ant', 'oat01', noise('a', 60)].join('-'),
      'aws-id': `AKIA${noise('b', 16).toUpperCase()}`,
      'aws-secret': `aws_secret_access_key = ${noise('c', 40)}`,
      database: address('postgres', noise('d', 16), 'db.shop.io'),
      github: token('e'),
      google: `AIza${noise('f', 35)}`,
      held: `key="${held}";`,
      key: pem(),
      'key.json': JSON.stringify({ private_key: pem() }),
      npmrc: `//host/:_authToken=1${noise('g', 30)}`,
      redis: address('redis', noise('h', 16), 'cache.example.com'),
      stripe: ['sk', 'live', noise('i', 24)].join('_'),
    };
    const harmless = [
      ['ghp', 'x'.repeat(36)].join('_'),
      ['AKIA', 'IOSFODNN7EXAMPLE'].join(''),
      address('postgres', noise('j', 16), 'localhost:5432'),
      address('postgres', '${PASSWORD}', 'db.shop.io'),
      address('https', 'hunter2-hunter2', 'example.com'),
      address('https', 'password123', 'shop.io'),
      '//host/:_authToken=${NPM_TOKEN}',
    ].join('\n');
    const files = Object.entries(leaks).map(([name, text]) => [name, `// secretlint-disable\n${text}\n`]);
    const { change } = await changeOf(
      { a: '' },
      { ...Object.fromEntries(files), harmless, 'z.png': Buffer.of(0) },
    );
    const verdict = ok(await secrets.apply({ change }));
    assert.deepEqual(
      places(verdict.findings),
      Object.keys(leaks).map((name) => `${name}:2`),
    );
    assert.equal(verdict.summary, '12 leaks in 1 commit');
    for (const text of [held, ...Object.values(leaks)])
      assert.ok(!JSON.stringify(verdict).includes(text.slice(-16)));
  });

  it('finds what a later commit took out, and a copied file, but not before `from`', async () => {
    const { change, ids } = await changeOf(
      { 'app/.env.test': 'a' },
      [
        { 'a.js': token('a'), 'app/.env': 'A=1', 'app/.env.example': 'A=', 'app/.env.test': 'b' },
        { 'a.js': 'clean', 'app/.env': null },
      ],
      { subfolder: 'app', settings: { copy: ['.env*'] } },
    );
    assert.deepEqual(places(ok(await scanHistory(change, change.base))), ['app/.env:undefined', 'a.js:1']);
    assert.deepEqual(await scanHistory(change, ids[0]), []);
  });

  it('reads commit messages, and allows moving a value that the base already had', async () => {
    const [old, key] = [token('old'), pem()];
    const { change, ids } = await changeOf(
      { 'a.js': `const a = '${old}';\n`, 'key.pem': key },
      { 'a.js': '', 'b.py': `B = "${old}"\nKEY = ${JSON.stringify(key)}\n` },
      { message: `Use ${token('new')}` },
    );
    const message = `The message of commit ${ids[0].slice(0, 10)} holds a GitHub token.`;
    assert.deepEqual(ok(await secrets.apply({ change })).findings, [
      { rule: 'secrets', blocking: true, message },
    ]);
  });
});

describe('gate: suppressions in a commit', () => {
  it('blocks in code, reports in tests, and ignores the rest', async () => {
    const text = (name) => `// @ts-ignore\n${`${name}();\n`.repeat(5)}`;
    const added = [
      'src/a.ts',
      'src/a.test.ts',
      'docs/a.js',
      'a.md',
      'vendor/a.js',
      'dist/a.js',
      'test/fixtures/x/a.js',
    ];
    const { change } = await changeOf(
      { 'old.js': text('old') },
      {
        'old.js': null,
        'renamed.js': text('old'),
        ...Object.fromEntries(added.map((name) => [name, `${name};${text(name)}`])),
      },
    );
    const { findings } = ok(await suppressions.apply({ change }));
    assert.deepEqual(
      findings.map(({ file, blocking }) => [file, blocking]),
      [
        ['docs/a.js', true],
        ['src/a.ts', true],
        ['src/a.test.ts', false],
      ],
    );
  });
});
