import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { scanHistory } from '../../src/gate/rules/secrets.ts';
import { settingsSchema } from '../../src/model/settings.ts';
import { redact } from '../../src/support/secrets.ts';
import { commitFiles, ok, project } from '../helpers/git-fixture.js';
import { gitHubToken, randomLookingText } from '../helpers/made-up-secrets.js';
import { git, writeFiles } from '../helpers/scratch.js';

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const binary = (text) => Buffer.concat([Buffer.of(0), randomBytes(999), Buffer.from(`\0${text}\0`)]);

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
