import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { scanHistory, secrets } from '../../src/gate/rules/secrets.ts';
import { settingsSchema } from '../../src/model/settings.ts';
import { redact } from '../../src/support/secrets.ts';
import { commitFiles, ok, project } from '../helpers/git-fixture.js';
import { gitHubToken, randomLookingText } from '../helpers/made-up-secrets.js';
import { bareEnvironment, git, makeRepository, writeFiles } from '../helpers/scratch.js';

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const binary = (text) => Buffer.concat([Buffer.of(0), randomBytes(999), Buffer.from(`\0${text}\0`)]);
const zip = (files) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, each]) => [name, Buffer.from(each)]))),
  );
const xz = () => Buffer.concat([Buffer.from('fd377a585a00', 'hex'), randomBytes(99)]);

function tgz(files) {
  const cwd = makeRepository(files, { remote: false }).dir;
  return gzipSync(execFileSync('git', ['archive', 'HEAD'], { cwd, env: bareEnvironment() }));
}

/** A project whose ignored .env is copied, on a branch of its own. */
async function withEnvFile(content, files = {}) {
  const shop = await project({ '.gitignore': '.env\n', ...files }, { copy: ['.env'] });
  writeFiles(shop.dir, { '.env': content });
  git(shop.dir, 'switch', '-qc', 'work');
  await shop.reopen();
  const settings = settingsSchema.parse({ copy: ['.env'] });
  const scan = async (commit) => {
    const { base, repository } = shop;
    const findings = ok(await scanHistory({ base, commit, repository, settings }, base));
    return findings.map(({ message }) => message.replace(/ [0-9a-f]{10}/, ''));
  };
  return Object.assign(shop, { scan });
}

describe('gate: known secrets', () => {
  it('blocks one in any commit, message, file name, binary file or large file', async () => {
    const value = randomLookingText('everywhere');
    const shop = await withEnvFile(`\uFEFFDB_PASSWORD=${value}\r\n`);
    commitFiles(shop.dir, { 'gone.test.js': `\nconnect('${value}');` }, `Connect with ${value}`);
    rmSync(path.join(shop.dir, 'gone.test.js'));
    const id = createHash('sha256').update(value).digest('hex');
    writeFiles(shop.dir, { [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: `\0${value}` });
    const files = {
      [`${value}.txt`]: '',
      'in-lfs.psd': `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 25\n`,
      'data.sqlite': binary(value),
      'large.sql': `${'a line of a dump\n'.repeat(400_000)}${value}\n`,
      'secret.yaml': `data: ${Buffer.from(value).toString('base64')}`,
      'token.bin': binary(gitHubToken('binary')),
      'wide.ps1': utf16(`$a = '${value}'`),
    };
    const what = 'the value of DB_PASSWORD in .env';
    assert.deepEqual(await shop.scan(commitFiles(shop.dir, files)), [
      `The message of commit holds ${what}.`,
      `Commit adds ${what}: gone.test.js, line 2.`,
      `Commit adds ${what}: data.sqlite.`,
      `Commit adds ${what}: large.sql, line 400001.`,
      `Commit adds ${what}: secret.yaml, line 1.`,
      'Commit adds a GitHub token: token.bin.',
      `Commit adds ${what}: wide.ps1.`,
      `Commit adds ${what}: in-lfs.psd.`,
      `Commit adds a file name with ${what}: [redacted].txt.`,
    ]);
  });

  it('blocks one inside a compressed file', async () => {
    const value = `${randomLookingText('packed')}&1`;
    const shop = await withEnvFile(`DB_PASSWORD=${value}`);
    const text = `${'filler '.repeat(99)}${value}`;
    const inLfs = zip({ '.env': text });
    const id = createHash('sha256').update(inLfs).digest('hex');
    writeFiles(shop.dir, { [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: inLfs });
    const commit = commitFiles(shop.dir, {
      'a.docx': zip({ 'word/document.xml': text.replace('&', '&amp;') }),
      'b.gz': gzipSync(text),
      'c.js.br': brotliCompressSync(text),
      'd.bin': deflateSync(text),
      'fixtures/e.tgz': tgz({ first: 'x', 'lib/app.jar': zip({ 'test/app.properties': utf16(text) }) }),
      'token.zip': zip({ config: gitHubToken('packed') + ' '.repeat(99) }),
    });
    const what = 'Commit adds the value of DB_PASSWORD in .env';
    assert.deepEqual(await shop.scan(commit), [
      `${what}: a.docx, in word/document.xml.`,
      `${what}: b.gz.`,
      `${what}: c.js.br.`,
      `${what}: d.bin.`,
      `${what}: fixtures/e.tgz, in lib/app.jar/test/app.properties.`,
      'Commit adds a GitHub token: token.zip, in config.',
    ]);
    git(shop.dir, 'reset', '-q', '--hard', shop.base);
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 25\n`;
    assert.deepEqual(await shop.scan(commitFiles(shop.dir, { 'lfs.zip': pointer })), [
      `${what}: lfs.zip, in .env.`,
    ]);
  });

  it('blocks a compressed file that it cannot open, but only points out a fixture', async () => {
    const old = { 'old.xz': xz(), 'old.zip': zip({ config: gitHubToken('moved') + ' '.repeat(99) }) };
    const shop = await withEnvFile(`DB_PASSWORD=${randomLookingText('unread')}`, old);
    for (const name of Object.keys(old)) git(shop.dir, 'mv', name, `moved-${name}`);
    const unread = {
      'backup.tar.xz': xz(),
      'bomb.gz': Buffer.concat(Array(201).fill(gzipSync(Buffer.alloc(2 ** 20)))),
      'cut.zip': zip({ a: randomBytes(999) }).subarray(0, 600),
      'locked.zip': zip({ a: 'x' }).fill(1, 6, 7),
      'nested.zip': zip({ 'a.xz': xz() }),
    };
    const commit = commitFiles(shop.dir, {
      ...unread,
      'logo.png': Buffer.concat([Buffer.from('89504e470d0a1a0a00', 'hex'), randomBytes(9999)]),
      'notes.br': 'x^ is no compressed file',
      'package.tgz': tgz({ 'package/index.js': 'x', 'package/test/token': gitHubToken('theirs') }),
      'test/fixtures/broken.xz': xz(),
    });
    const change = {
      base: shop.base,
      commit,
      repository: shop.repository,
      settings: settingsSchema.parse({}),
    };
    const { findings, pointers } = ok(await secrets.apply({ change }));
    assert.deepEqual(
      findings.map(({ file }) => file),
      Object.keys(unread),
    );
    for (const { message } of findings) assert.match(message, /cannot scan.*Leave it out/);
    assert.match(
      pointers.map(({ message }) => message).join(),
      /^test\/fixtures\/broken.xz was not scanned[^/]*$/,
    );
  });

  it('learns from large and binary copied files, long tables, and dotenv files in any folder', async () => {
    const [large, minified, inBinary, row, nested] = ['large', 'minified', 'db', 'row', 'nested'].map(
      (seed) => randomLookingText(`learned ${seed}`),
    );
    const shop = await project({ '.gitignore': '.env\nlocal\n', 'api/a.js': '' }, { copy: ['local'] });
    writeFiles(shop.dir, {
      'local/dump.sql': `${'a line of a dump\n'.repeat(130_000)}SET api_key = '${large}';\ntoken: unexpected\n`,
      'local/state.json': JSON.stringify({ rows: Array(300_000).fill('row'), clientSecret: minified }),
      'local/app.db': binary(`{"password":"${inBinary}"}`),
      'local/logins.csv': `token,password\n${'COVID-19,tangerine\n'.repeat(600)}word,${row}\n`,
      'api/.env': `API_KEY=${nested}`,
    });
    await shop.acquire('one');
    for (const value of [large, minified, inBinary, row, nested]) assert.equal(redact(value), '[redacted]');
    const ordinary = 'token: unexpected, COVID-19, password: tangerine';
    assert.equal(redact(ordinary), ordinary);
  });

  it('neither blocks nor redacts what the base holds, or a key for browsers', async () => {
    const [value, mapsKey] = [randomLookingText('template'), `AIza${randomLookingText('maps', 35)}`];
    const old = { 'old.bin': binary(gitHubToken('old')), 'old.ps1': utf16(` ${gitHubToken('wide')}`) };
    const shop = await withEnvFile(`JWT_SECRET=${value}\nNEXT_PUBLIC_MAPS_KEY=${mapsKey}`, {
      '.env.example': `JWT_SECRET=${value}`,
      ...old,
    });
    const commit = commitFiles(shop.dir, {
      'a.js': `const secret = '${value}', apiKey = '${mapsKey}';`,
      'copy.bin': old['old.bin'],
      'old.ps1': utf16(` ${gitHubToken('wide')} # edited`),
    });
    assert.deepEqual(await shop.scan(commit), []);
    assert.equal(redact(value), value);

    git(shop.dir, 'switch', '-q', 'main');
    commitFiles(shop.dir, { '.env.example': 'JWT_SECRET=' });
    await shop.reopen();
    assert.equal(redact(value), '[redacted]');
  });

  it('does not treat a value as published just because the checked-out branch has it', async () => {
    const value = randomLookingText('branch');
    const shop = await withEnvFile('');
    commitFiles(shop.dir, { 'a.js': value, '.env': `API_KEY=${value}` });
    await shop.reopen();
    assert.equal(redact(value), '[redacted]');
  });

  it("learns a value that is only in a worktree's copy, before that is overwritten", async () => {
    const value = randomLookingText('worktree');
    const shop = await withEnvFile('PORT=3000');
    const { worktree } = ok(await shop.worktrees.acquire(shop.request('one')));
    writeFiles(worktree.root, { '.env': `APP_KEY=${value}` });
    ok(await shop.worktrees.acquire(shop.request('one')));
    assert.equal(redact(value), '[redacted]');
  });

  it('blocks a hard-coded password that it does not know, except in tests and documents', async () => {
    const shop = await withEnvFile('');
    const text = 'password = "Walnut4!Ferry"\n';
    const files = { 'db.py': text, 'tests/test_db.py': text, 'DbTest.java': text, 'README.md': text };
    assert.deepEqual(await shop.scan(commitFiles(shop.dir, files)), [
      'Commit adds a hard-coded password: db.py, line 1.',
    ]);
  });
});
