import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { secretsInFile } from '../../src/support/credentials/files.ts';
import { closeProjects, makeProject } from '../helpers/project.js';
import { randomLookingText } from '../helpers/made-up-secrets.js';
import { git } from '../helpers/scratch.js';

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
