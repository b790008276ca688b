// A pnpm monorepo whose tests need PostgreSQL, with husky, commitlint, signed commits and a template.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { makeProject } from '../helpers/project.js';
import { git, sandboxEnvironment, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { toolchains } from '../helpers/toolchain-programs.js';
import { jsTools, toolchainEnvironment } from '../helpers/toolchains.js';

export const criterion = 'Two orders of 5 total 10';
export const totalsFile = 'packages/orders/totals.js';

export const totalsBy = (sum) => `const { query } = require('@shop/db');
const rows = (amounts) => amounts.map((amount) => \`(\${Number(amount)})\`).join(', ');
exports.total = (amounts) => Number(query(\`select ${sum} from (values \${rows(amounts)}) as orders (amount)\`));
`;

export const totalTest = (name, amounts, total) => `const assert = require('node:assert/strict');
const { total } = require('../totals.js');
it('${name}', () => assert.equal(total([${amounts.join(', ')}]), ${total}));
`;

const port = 'Number(process.env.SHOP_BASE_PORT) + Number(process.env.TFLO_SLOT)';

const databaseScript = `const { execFileSync } = require('node:child_process');
const { appendFileSync, chownSync, existsSync, readFileSync, rmSync } = require('node:fs');
const { SHOP_DATA: home, SHOP_POSTGRES: bin } = process.env;
const port = ${port};
const data = \`\${home}/\${port}\`;
// PostgreSQL refuses to run as root.
const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
const run = (program, ...args) => execFileSync(\`\${bin}/\${program}\`, args, { ...user, cwd: home, stdio: 'inherit' });
if (process.argv[2] === 'up') {
  if (user.uid) chownSync(home, user.uid, user.gid);
  run('initdb', '--no-sync', '--auth=trust', '--username=shop', data);
  run('pg_ctl', 'start', '-D', data, '-l', \`\${data}/log\`, '-o', \`-F -h 127.0.0.1 -p \${port} -k ""\`);
  appendFileSync(\`\${home}/pids\`, \`\${parseInt(readFileSync(\`\${data}/postmaster.pid\`, 'utf8'))}\\n\`);
} else {
  if (existsSync(\`\${data}/postmaster.pid\`)) run('pg_ctl', 'stop', '-D', data, '-m', 'fast');
  rmSync(data, { recursive: true, force: true });
}
`;

const tools = ['@commitlint/cli', '@commitlint/config-conventional', 'husky', 'mocha'];
const programs = {
  '@commitlint/cli': ['commitlint', 'cli.js'],
  husky: ['husky', 'bin.js'],
  mocha: ['mocha', 'bin/mocha.js'],
};
const link = (name) => `link:${programs[name] ? `tools/${programs[name][0]}` : path.join(jsTools, name)}`;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const fromTools = (value) => Object.fromEntries(tools.map((name) => [name, value(name)]));

/** pnpm changes the mode of a linked package's program, so each is started by a small package inside the project. */
const launchers = Object.entries(programs).flatMap(([name, [program, file]]) => [
  [`tools/${program}/package.json`, json({ name, bin: { [program]: 'bin.js' } })],
  [
    `tools/${program}/bin.js`,
    `#!/usr/bin/env node\nprocess.argv[1] = ${JSON.stringify(path.join(jsTools, name, file))};\nrequire('node:module').runMain();\n`,
  ],
]);

const files = {
  ...Object.fromEntries(launchers),
  'add.js': null,
  'test.js': null,
  'package.json': json({
    name: 'shop',
    private: true,
    scripts: { prepare: 'husky', test: 'pnpm -r test' },
    devDependencies: fromTools(link),
  }),
  'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
  // JSON is YAML too. pnpm's own would have relative links, which lead nowhere from a worktree.
  'pnpm-lock.yaml': json({
    lockfileVersion: '9.0',
    settings: { autoInstallPeers: true, excludeLinksFromLockfile: false },
    importers: {
      '.': { devDependencies: fromTools((name) => ({ specifier: link(name), version: link(name) })) },
      'packages/db': {},
      'packages/orders': {
        dependencies: { '@shop/db': { specifier: 'workspace:*', version: 'link:../db' } },
      },
    },
  }),
  '.commitlintrc.json': json({ extends: ['@commitlint/config-conventional'] }),
  '.husky/commit-msg': 'commitlint --edit "$1"\nprintf "\\nLinted: yes\\n" >> "$1"\n',
  '.github/pull_request_template.md':
    '## What changed\n\n## How it was tested\n\n## Checklist\n\n- [ ] I ran the migrations\n- [ ] I told support\n',
  'scripts/database.js': databaseScript,
  'packages/db/package.json': json({ name: '@shop/db', scripts: { test: 'mocha --timeout 60000' } }),
  'packages/db/index.js': `const { execFileSync } = require('node:child_process');
const address = \`postgresql://shop@127.0.0.1:\${${port}}/postgres\`;
exports.query = (sql) => execFileSync('psql', [address, '-XAtc', sql], { encoding: 'utf8', stdio: 'pipe' }).trim();
`,
  'packages/db/test/query.test.js':
    "it('answers', () => require('node:assert/strict').equal(require('..').query('select 1'), '1'));\n",
  'packages/orders/package.json': json({
    name: '@shop/orders',
    scripts: { test: 'mocha --timeout 60000' },
    dependencies: { '@shop/db': 'workspace:*' },
  }),
  [totalsFile]: totalsBy('sum(distinct amount)'),
  'packages/orders/test/totals.test.js': totalTest('adds orders up', [2, 3], 5),
};

const slots = [0, 1, 2];

/** The first of a few free ports in a row, one for each slot. All are let go of again. */
async function freeBasePort() {
  const listen = (wanted) =>
    new Promise((resolve) => {
      const server = createServer().once('error', () => resolve(undefined));
      server.listen(wanted, '127.0.0.1', () => resolve(server));
    });
  for (let tries = 0; tries < 50; tries++) {
    // Below the range from which the system hands out ports by itself.
    const base = 20_000 + Math.floor(Math.random() * 10_000);
    const servers = await Promise.all(slots.map((slot) => listen(base + slot)));
    await Promise.all(servers.map((server) => server && new Promise((closed) => server.close(closed))));
    if (servers.every(Boolean)) return base;
  }
  throw new Error('No free ports were found');
}

function signCommits({ dir, env }) {
  const folder = scratchFolder('keys');
  const key = path.join(folder, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env });
  writeFiles(folder, { signers: `test@example.com ${readFileSync(`${key}.pub`, 'utf8')}` });
  git(dir, 'config', 'gpg.format', 'ssh');
  git(dir, 'config', 'gpg.ssh.allowedSignersFile', path.join(folder, 'signers'));
  git(dir, 'config', 'user.signingKey', key);
  git(dir, 'config', 'commit.gpgSign', 'true');
}

/** `init` detects the checks and the title format, and offers the database's port. The caller removes `data`. */
export async function makeMonorepo({ up = 'node scripts/database.js up', script }) {
  const basePort = await freeBasePort();
  const project = await makeProject({
    online: true,
    sandbox: true,
    cards: [
      { id: '1', title: 'Equal orders count once', list: 'To-Do', labels: ['bug'], criteria: [criterion] },
    ],
    files,
    settings: { checks: undefined, services: { up, down: 'node scripts/database.js down' } },
    script,
  });
  // Not among the scratch folders, which the server's own user cannot enter.
  const data = mkdtempSync(path.join(tmpdir(), 'tflo-postgres-'));
  writeFiles(data, { pids: '' });
  const env = Object.assign(
    project.env,
    toolchainEnvironment({
      ...sandboxEnvironment(),
      SHOP_DATA: data,
      SHOP_POSTGRES: path.dirname(toolchains.postgres.find().pg_ctl[0]),
      SHOP_BASE_PORT: String(basePort),
    }),
  );
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: project.dir, env, stdio: 'pipe', encoding: 'utf8', timeout: 110_000 });
  signCommits(project);
  run('pnpm', 'install', '--frozen-lockfile');
  await project.expect(0, 'init --yes');
  run('git', 'commit', '-qam', 'chore: set tflo up');
  run('git', 'push', '-q');
  const linesOf = (name) => readFileSync(path.join(data, name), 'utf8').split('\n').filter(Boolean);
  return { ...project, data, basePort, serverPids: () => linesOf('pids').map(Number) };
}
