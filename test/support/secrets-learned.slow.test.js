import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { secretsInFile } from '../../src/support/credentials/files.ts';
import { closeProjects, makeProject } from '../helpers/project.js';
import { gitHubToken, randomLookingText } from '../helpers/made-up-secrets.js';
import { git } from '../helpers/scratch.js';

/** Imports a card that has `text` in all of its fields, and returns the new ticket's name and content. */
async function importCard(project, text, run = project.run) {
  const card = {
    id: 'a',
    idShort: 77,
    name: `Use ${text}`,
    desc: `Log in with ${text}`,
    idList: 'todo',
    pos: 1,
  };
  project.write({
    'board.json': JSON.stringify({ id: 'b', lists: [{ id: 'todo', name: 'To Do' }], cards: [card] }),
  });
  const [{ file }] = (await run('import board.json --json')).json.written;
  return `${file}\n${readFileSync(file, 'utf8')}`;
}

describe('An imported ticket', () => {
  afterEach(closeProjects);

  it('holds no secret, and is not imported twice', async () => {
    const [value, token] = [randomLookingText('imported'), gitHubToken('on a card')];
    const project = await makeProject();
    project.write({ '.env': `DB_PASSWORD=${value}` });
    const ticket = await importCard(project, `${value} ${token}`);
    assert.match(ticket, /77-use-redacted-redacted\.md[^]*Log in with \[redacted\] \[redacted\]/);
    assert.deepEqual((await project.expect(0, 'import board.json --json')).json.written, []);
  });
});

describe('A commit', () => {
  afterEach(closeProjects);

  it('is blocked for a secret of a table, a key store, an unnamed variable or an uncopied .env', async () => {
    const [inTable, inVariable, password] = [
      randomLookingText('table', 40),
      randomLookingText('variable', 40),
      '/k9Zq2vX7mP',
    ];
    const keyStore = createHash('shake256', { outputLength: 2000 }).update('store').digest();
    const project = await makeProject({ settings: { copy: ['keys/*'] } });
    project.write({
      '.git/info/exclude': 'keys\n.env.local\n',
      '.env.local': `DB_PASSWORD=${password}\nKEY_FILE=/etc/ssl/key.pem\n`,
      'keys/aws.csv': `\uFEFFAccess key ID,Secret access key\r\nannsid,${inTable}\r\n`,
      'keys/release.jks': keyStore,
      'add.js': 'module.exports = (a, b) => a + b; // See /etc/ssl/key.pem\n',
      'a.js': `a('${password}');`,
      'b.js': `b('${inTable}');`,
      'c.js': `c('${inVariable}');`,
      'd.bin': keyStore,
      'e.js': `e('${keyStore.toString('base64')}');`,
    });
    git(project.dir, 'switch', '-qc', 'work');
    git(project.dir, 'add', '-A');
    git(project.dir, 'commit', '-qm', 'Fix sums');
    const { all } = await project.expect(1, 'prove --no-review', { env: { MAILER: inVariable } });
    const blocked = [...all.matchAll(/adds the value of .*: (\w+\.\w+)/g)].map(([, file]) => file);
    assert.deepEqual([...new Set(blocked)], ['a.js', 'b.js', 'c.js', 'd.bin', 'e.js'], all);
    for (const secret of [inTable, inVariable, password]) assert.ok(!all.includes(secret));
  });

  it('is blocked for a secret of a large copied file, which later commands know without reading it', async () => {
    const value = randomLookingText('in a dump', 40);
    const project = await makeProject({ settings: { copy: ['dump.sql'] } });
    project.write({
      '.git/info/exclude': 'dump.sql\n',
      'dump.sql': `${'a line of a dump\n'.repeat(70_000)}SET api_key = '${value}';\n`,
      'a.js': `a('${value}');`,
    });
    git(project.dir, 'switch', '-qc', 'work');
    git(project.dir, 'add', '-A');
    git(project.dir, 'commit', '-qm', 'Fix sums');
    assert.match((await project.expect(1, 'prove --no-review')).all, /api_key in dump\.sql: a\.js/);
    assert.doesNotMatch(await importCard(project, value, project.spawn), new RegExp(value));
  });

  // Only the built CLI loads the YAML parser from a chunk, and a failure to load it is silent.
  it('is blocked by the built CLI for a secret that only the YAML parser finds', async () => {
    const password = 'k9Zq2vX7mP';
    const yaml = `database:\n  password: >-\n    ${password}\n`;
    const lineByLine = await secretsInFile('settings.txt', yaml);
    assert.deepEqual([...lineByLine.secrets], []);

    const project = await makeProject({ settings: { copy: ['settings.yml'] } });
    project.write({
      '.git/info/exclude': 'settings.yml\n',
      'settings.yml': yaml,
      'a.js': `a('${password}');`,
    });
    git(project.dir, 'switch', '-qc', 'work');
    git(project.dir, 'add', '-A');
    git(project.dir, 'commit', '-qm', 'Connect to the database');
    const { code, all } = await project.spawn('prove --no-review');
    assert.equal(code, 1, all);
    assert.match(all, /adds the value of database\.password.*: a\.js/);
    assert.ok(!all.includes(password));
  });
});
