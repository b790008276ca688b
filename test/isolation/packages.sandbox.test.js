import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { runCli } from '../helpers/project.js';
import { makeSandbox } from '../helpers/sandbox.js';
import { bareEnvironment, git, makeRepository, sandboxEnvironment, writeFiles } from '../helpers/scratch.js';

describe('package managers in the sandbox', () => {
  const folders = '$npm_config_cache $GEM_HOME $PYTHONUSERBASE/bin $CARGO_HOME/registry $CARGO_HOME';
  const write = (name) => `for each in ${folders}; do mkdir -p $each; touch $each/${name}; done 2>/dev/null`;
  const find = (name) => `for each in ${folders}; do test -e $each/${name} && printf + || printf -; done`;

  it('keep what setup installs, and of what a check writes only what it has to build', async () => {
    const { run } = makeSandbox();
    await run(write('by-setup'), { kind: 'setup' });
    assert.equal((await run(`${write('by-check')}; ${find('by-setup')}`)).output, '-+++-');
    const { output } = await run(`${find('by-setup')}; ${find('by-check')}`, { kind: 'setup' });
    assert.equal(output, '++++-' + '---+-');
  });

  it("share no cache with another worktree, and never write the user's own", async () => {
    const { run, home, checkout, worktree } = makeSandbox();
    writeFiles(home, { '.cache/ms-playwright/chromium-1/chrome': 'mine' });
    const browser = '$PLAYWRIGHT_BROWSERS_PATH/chromium-1';
    const first = await run(`${write('first')}; touch ${browser}/new 2>/dev/null; cat ${browser}/chrome`, {
      kind: 'agent',
    });
    assert.equal(first.output, 'mine');
    assert.deepEqual(readdirSync(path.join(home, '.cache/ms-playwright/chromium-1')), ['chrome']);
    const other = `${worktree}-other`;
    git(checkout, 'worktree', 'add', '-q', '--detach', other);
    assert.equal((await run(find('first'), { worktree: other, cwd: other })).output, '-----');
  });

  it('let a service use what setup installed in a worktree of the base, and in no other', async () => {
    const { run, checkout, worktree } = makeSandbox();
    const base = path.join(worktree, '../tflo-base-0123abcd');
    git(checkout, 'worktree', 'add', '-q', '--detach', base);
    const install =
      'mkdir -p web $GEM_HOME/bin; echo "echo migrated" > $GEM_HOME/bin/rake; chmod +x $GEM_HOME/bin/rake';
    const exitCodes = [];
    for (const folder of [base, worktree]) {
      await run(install, { kind: 'setup', worktree: folder, cwd: folder });
      exitCodes.push((await run('rake', { kind: 'service', cwd: path.join(folder, 'web') })).exitCode);
    }
    assert.deepEqual(exitCodes, [0, 127]);
  });

  it('get the tokens in variables only in setup', async () => {
    const secret = 'p3Lk8vNq2Xw7Jm5Tz9Hc';
    const env = {
      NPM_TOKEN: secret,
      PIP_INDEX_URL: `https://me:${secret}@pypi.example.com`,
      AWS_SECRET_ACCESS_KEY: secret,
    };
    const { run } = makeSandbox({ env });
    const show = 'echo "[${NPM_TOKEN-unset}] $PIP_INDEX_URL ${AWS_SECRET_ACCESS_KEY-unset}"';
    assert.equal((await run(show)).output, '[] https://pypi.example.com unset\n');
    assert.equal(
      (await run(show, { kind: 'setup' })).output,
      '[[redacted]] https://me:[redacted]@pypi.example.com unset\n',
    );
  });

  it("reach the hosts that the base's files name, and not those of the branch", async () => {
    const { dir } = makeRepository({ 'web/.npmrc': 'registry=https://base.example.com\n' });
    git(dir, 'switch', '-qc', 'change');
    writeFiles(dir, { 'web/.npmrc': 'registry=https://branch.example.com\n' });
    git(dir, 'commit', '-qam', 'Change the registry');
    // tflo answers these lookups itself, so none leaves the machine.
    const lookUp = (name) => `node -e "dns.lookup('${name}.example.com', () => {})"`;
    writeFiles(dir, {
      'tflo.json': JSON.stringify({
        setup: `${lookUp('base')}; ${lookUp('branch')}; exit 1`,
        checks: { test: ':' },
      }),
    });
    const env = bareEnvironment(sandboxEnvironment());
    const { all } = await runCli(['prove', 'change', '--no-review'], { cwd: dir, env });
    assert.match(all, /tried to reach branch\.example\.com\. /);
    assert.doesNotMatch(all, /reach base\.example/);
  });
});
