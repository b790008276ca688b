import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import path from 'node:path';
import {
  assertFails,
  commitAll,
  commitFiles,
  newScope,
  ok,
  project,
  read,
  writeScript,
} from '../../helpers/git-fixture.js';
import { bareEnvironment, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';

const zeros = '0'.repeat(40);

async function withWork(options) {
  const p = await project(undefined, { remote: true, ...options });
  const worktree = await p.acquire('one');
  writeFiles(worktree.dir, { 'work.txt': 'work\n' });
  const commit = await commitAll(worktree);
  const push = (what = commit) => p.repository.push(what, 'one', newScope());
  return { p, worktree, commit, push, out: scratchFolder('seen') };
}

describe('the pre-push hook', () => {
  it('runs in the ticket’s worktree with git’s arguments and input, and without tokens', async () => {
    const env = bareEnvironment({ GITHUB_TOKEN: 'made-up-token-one', TRELLO_TOKEN: 'made-up-token-two' });
    const { p, worktree, commit, push, out } = await withWork({ env });
    p.hook(
      'pre-push',
      `{ echo "$@"; cat; git branch --show-current; cat work.txt; } > ${out}/seen; env > ${out}/env`,
    );
    ok(await push());
    const seen = (here, there) =>
      `origin ${p.bare}\nrefs/heads/one ${here} refs/heads/one ${there}\none\nwork\n`;
    assert.equal(read(out, 'seen'), seen(commit, zeros));
    assert.doesNotMatch(read(out, 'env'), /made-up|^GIT_DIR=/m);
    const next = commitFiles(worktree.dir, { 'more.txt': '' });
    ok(await push(next));
    assert.equal(read(out, 'seen'), seen(next, commit));
  });

  const refusing = 'echo "A key is in work.txt"; exit 1';
  const places = {
    '.git/hooks': ({ p }) => p.hook('pre-push', refusing),
    'a core.hooksPath in the home folder': ({ p }) => {
      writeScript(path.join(p.settings.env.HOME, 'hooks/pre-push'), refusing);
      p.globalConfig('[core]\nhooksPath = ~/hooks\n');
    },
    'a relative core.hooksPath that only the checkout has filled': ({ p }) => {
      writeScript(path.join(p.dir, '.hooks/pre-push'), refusing);
      git(p.dir, 'config', 'core.hooksPath', '.hooks');
    },
    'a relative core.hooksPath that only the worktree has filled': ({ p, worktree }) => {
      writeFiles(p.dir, { '.git/info/exclude': '.hooks\n' });
      writeScript(path.join(worktree.dir, '.hooks/pre-push'), refusing);
      git(p.dir, 'config', 'core.hooksPath', '.hooks');
    },
    'git’s config': ({ p }) =>
      p.globalConfig(
        `[hook "scan"]\nevent = pre-push\ncommand = ${writeScript(path.join(scratchFolder(), 'scan'), refusing)}\n`,
      ),
  };
  for (const [name, install] of Object.entries(places)) {
    it(`holds the push from ${name}`, async () => {
      const work = await withWork();
      install(work);
      assertFails(
        await work.push(),
        'refused',
        /pre-push hook refused the push of one:\nA key is in work.txt/,
      );
      assert.equal(git(work.p.bare, 'branch', '--list', 'one'), '');
    });
  }

  it('is ignored, as by git, if it is not executable', async () => {
    const { p, push } = await withWork();
    chmodSync(p.hook('pre-push', refusing), 0o644);
    ok(await push());
  });

  it('sees the commit itself, where the worktree has moved on or an agent is at work', async () => {
    const { p, worktree, commit, push } = await withWork();
    p.hook('pre-push', 'cat work.txt; touch from-the-hook; exit 1');
    const check = () => p.repository.checkPush(commit, 'one', newScope(), { isInProgress: true });
    assertFails(await check(), 'refused', /:\nwork\n/);
    writeFiles(worktree.dir, { 'work.txt': 'later\n' });
    assertFails(await push(), 'refused', /:\nwork\n/);
    assert.equal(git(worktree.dir, 'status', '--porcelain'), ' M work.txt');
  });

  it('adds nothing to the branch, and what it edited is saved', async () => {
    const { p, worktree, commit, push } = await withWork();
    p.hook('pre-push', 'echo formatted > work.txt; touch scan.log');
    ok(await push());
    assert.equal(await commitAll(worktree), commit);
    assert.equal(git(p.dir, 'show', `${/tflo-saved-\w+/.exec(p.notices.join())[0]}:work.txt`), 'formatted');
  });
});
