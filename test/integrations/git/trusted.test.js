import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import path from 'node:path';
import { git, writeFiles } from '../../helpers/scratch.js';
import { ok, project, writeScript } from '../../helpers/git-fixture.js';

describe('the digests of git’s hooks and config', () => {
  let p;
  let worktree;
  before(async () => {
    p = await project(undefined, { remote: true });
    worktree = await p.acquire('one');
  });
  const sets =
    (key, value = 'x') =>
    () =>
      git(worktree.root, 'config', key, value);
  const configKeys = `remote.origin.url remote.origin.pushurl remote.origin.receivepack core.sshcommand core.fsmonitor
    core.editor credential.helper filter.x.clean gpg.program gpg.ssh.program alias.st http.proxy diff.x.textconv`;
  const changes = [
    [
      'daily work',
      [],
      () =>
        ['branch.main.remote', 'branch.command.merge', 'user.name', 'pull.ff'].map((key) =>
          sets(key, 'true')(),
        ),
    ],
    ['a new hook', ['hook pre-commit'], () => p.hook('pre-commit', 'true')],
    ['an edited hook', ['hook pre-commit'], () => p.hook('pre-commit', 'false')],
    [
      'a hook turned off',
      ['hook pre-commit'],
      () => chmodSync(path.join(p.dir, '.git/hooks/pre-commit'), 0o644),
    ],
    ...configKeys.split(/\s+/).map((key) => [key, [`config ${key}`], sets(key)]),
    [
      'a password in a key',
      ['config url.https://example.com/.insteadof'],
      sets('url.https://me:pw@example.com/.insteadOf'),
    ],
    ['an include', ['config include.path'], () => p.globalConfig('[include]\npath = more\n')],
    [
      'an included file',
      ['config core.pager'],
      () => writeFiles(p.settings.env.HOME, { more: '[core]\npager = x\n' }),
    ],
    [
      'the hooks folder',
      ['config core.hookspath', 'hook .git/hooks/pre-commit', 'hook pre-commit'],
      sets('core.hooksPath', '.husky/_'),
    ],
    [
      'a hook in it',
      ['hook commit-msg'],
      () => writeScript(path.join(worktree.root, '.husky/_/commit-msg'), 'true'),
    ],
    [
      'the script behind that',
      ['hook commit-msg'],
      () => writeFiles(worktree.root, { '.husky/commit-msg': 'true' }),
    ],
    ['the repository’s own hook', ['hook .git/hooks/pre-commit'], () => p.hook('pre-commit', 'true')],
  ];
  let last;
  for (const [name, expected, change] of changes) {
    it(`shows ${name} as ${expected.join(', ') || 'nothing'}`, async () => {
      const before = last ?? ok(await worktree.gitConfigDigests());
      change();
      last = ok(await worktree.gitConfigDigests());
      const differing = Object.keys({ ...before, ...last }).filter((key) => before[key] !== last[key]);
      assert.deepEqual(differing.sort(), expected);
    });
  }
});
