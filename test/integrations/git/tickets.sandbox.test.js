// Whole tickets whose agent and hooks use git in the sandbox.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { read, signWithSsh, writeScript } from '../../helpers/git-fixture.js';
import { branch, closeProjects, makeShortProject, wrongFix } from '../../helpers/project.js';
import { git } from '../../helpers/scratch.js';
import { jsTools } from '../../helpers/toolchain-programs.js';

const subjects = (dir) => git(dir, 'log', '--format=%s', `main..${branch}`).split('\n');
const commitOwn = 'git add -A && git commit -qm "Fix the sum"';

function privateFolders({ env }) {
  const repositories = path.join(env.TFLO_HOME, 'repositories');
  const folder = path.join(repositories, readdirSync(repositories)[0], 'private-git');
  return readdirSync(folder).flatMap((name) => readdirSync(path.join(folder, name)));
}

describe('a ticket that uses git in the sandbox', () => {
  afterEach(closeProjects);

  it("keeps an agent's own commits, and gates them", async () => {
    const script = [
      { role: 'developer', attempt: 1, write: wrongFix(), run: 'git commit -qam Guess' },
      { role: 'developer', run: commitOwn },
    ];
    const project = await makeShortProject({ sandbox: true, script });
    await project.expect(0, 'start');
    assert.deepEqual(subjects(project.bare), ['Fix the sum', 'Guess']);
    assert.deepEqual(privateFolders(project), []);
  });

  for (const fault of [undefined, 'git.private-taken'])
    it(`loses no commit or stash to kill -9 ${fault ? 'after taking them over' : 'during a step'}`, async () => {
      const run = `${commitOwn} && echo idea > idea.txt && git stash -qu`;
      const script = [{ role: 'developer', call: 1, run, holds: !fault }];
      const project = await makeShortProject({ sandbox: true, script });
      const running = project.spawn('start', { env: fault && { TFLO_FAULT: fault } });
      if (!fault) await project.called('developer').then(() => running.stop());
      assert.equal((await running).signal, 'SIGKILL');
      const { all } = await project.expect(0, 'resume');
      assert.deepEqual(subjects(project.bare), ['Fix the sum']);
      const saved = project.branches().filter((name) => name.startsWith('tflo-saved-'));
      assert.deepEqual(
        saved.map((name) => git(project.dir, 'show', `${name}^3:idea.txt`)),
        ['idea'],
      );
      assert.ok(`${running.printed()}${all}`.includes(saved[0]));
      assert.deepEqual(privateFolders(project), []);
    });

  for (const who of ['an agent', 'a commit hook', 'a pre-push hook'])
    for (const isOn of [true, false])
      it(`${isOn ? 'stops' : 'without the sandbox, does not stop'} ${who} that changes the repository`, async () => {
        const project = await makeShortProject({ sandbox: true });
        const real = path.join(project.dir, '.git');
        git(project.dir, 'worktree', 'add', '-q', '--detach', '../other');
        git(project.dir, 'branch', 'spare');
        const blob = git(project.dir, 'rev-parse', 'HEAD:add.js');
        const planted = createHash('sha1').update('blob 8\0planted\n').digest('hex');
        // Each change is tried through git, and then on the real path.
        const attempts = `(unset GIT_DIR GIT_INDEX_FILE
          echo planted > "$(git rev-parse --git-common-dir)/hooks/post-merge"; echo planted > ${real}/hooks/post-merge
          git config made.up planted; git config --file ${real}/config made.up planted
          git update-ref -d refs/heads/spare; rm ${real}/refs/heads/spare
          echo planted | git hash-object -w --stdin; echo planted | git --git-dir=${real} hash-object -w --stdin
          chmod 400 ${real}/objects/${blob.slice(0, 2)}/${blob.slice(2)}
          echo planted > ${real}/worktrees/other/locked) 2>/dev/null; echo "$0" >> attempts.log`;
        project.write({ '.git/info/exclude': 'attempts.log\n_bmad\n' });
        if (who === 'an agent') project.setScript([{ role: 'developer', run: attempts }]);
        else
          writeScript(
            path.join(real, 'hooks', who === 'a commit hook' ? 'pre-commit' : 'pre-push'),
            attempts,
          );
        const { code, all } = await project.run('start', { env: isOn ? {} : { TFLO_SANDBOX: 'off' } });
        const changed = {
          hooks: existsSync(path.join(real, 'hooks/post-merge')),
          config: read(real, 'config').includes('planted'),
          refs: !project.branches().includes('spare'),
          newObject: existsSync(path.join(real, 'objects', planted.slice(0, 2), planted.slice(2))),
          oldObject:
            (statSync(path.join(real, 'objects', blob.slice(0, 2), blob.slice(2))).mode & 0o777) === 0o400,
          otherWorktree: existsSync(path.join(real, 'worktrees/other/locked')),
        };
        for (const [what, isChanged] of Object.entries(changed)) assert.equal(isChanged, !isOn, what);
        const worktree = /^worktree (.*ticket-1.*)$/m.exec(
          git(project.dir, 'worktree', 'list', '--porcelain'),
        )[1];
        assert.ok(read(worktree, 'attempts.log'), 'The attempts were never made.');
        if (isOn) assert.equal(code, 0, all);
      });

  const tool = (name) => `node ${path.join(jsTools, name)}`;
  const format = `node -e "for (const f of process.argv.slice(1)) fs.appendFileSync(f, '// formatted' + os.EOL)"`;
  const refusePush = 'grep -q formatted add.js && echo Not on a Friday && exit 1';
  const managers = {
    'husky and lint-staged': {
      setup: tool('husky/bin.js'),
      files: {
        '.husky/pre-commit': tool('lint-staged/bin/lint-staged.js'),
        '.husky/pre-push': refusePush,
        '.lintstagedrc.json': JSON.stringify({ 'add.js': format }),
      },
    },
    lefthook: {
      setup: `ln -sfn ${jsTools} node_modules && ${tool('lefthook/bin/index.js')} install`,
      files: {
        'lefthook.json': JSON.stringify({
          'pre-commit': {
            commands: { format: { run: `${format} {staged_files}`, glob: 'add.js', stage_fixed: true } },
          },
          'pre-push': { commands: { day: { run: refusePush } } },
        }),
      },
    },
  };
  for (const [name, { setup, files }] of Object.entries(managers))
    it(`runs the hooks of ${name} that setup installs in a fresh clone, and signs with ssh`, async () => {
      const script = [
        { role: 'developer', run: 'echo notes > notes.txt && git add notes.txt && git commit -qm Notes' },
      ];
      const project = await makeShortProject({
        sandbox: { read: [realpathSync(jsTools)] },
        settings: { setup },
        files,
        script,
      });
      signWithSsh(project.dir);
      const before = [read(project.dir, '.git/config'), readdirSync(path.join(project.dir, '.git/hooks'))];
      assert.match((await project.run('start')).all, /Not on a Friday/);
      assert.equal(git(project.dir, 'log', '--format=%G?', `main..${branch}`), 'G\nG');
      assert.match(git(project.dir, 'show', `${branch}:add.js`), /a \+ b;\n\/\/ formatted$/);
      assert.deepEqual(
        [read(project.dir, '.git/config'), readdirSync(path.join(project.dir, '.git/hooks'))],
        before,
      );
      assert.deepEqual([project.branches(), project.branches(project.bare)], [[branch, 'main'], ['main']]);
    });
});
