// The changed files of work that has ended, as the Tickets view shows them.
import assert from 'node:assert/strict';
import { openProject } from '../../src/api/project.ts';
import { readTicketChange, textAtCommit } from '../../src/api/use-cases/changes.ts';
import { changeRows } from '../../src/editor/views/file-rows.ts';
import { branch, closeProjects, makeProject } from '../helpers/project.js';
import { git, writeFiles } from '../helpers/scratch.js';

describe('the changed files of work that has ended', function () {
  this.timeout(120_000);
  afterEach(closeProjects);

  const open = ({ dir, env }) => openProject(dir, { env });

  async function shown(sample, id) {
    const [row] = changeRows(await sample.status(id), await readTicketChange(await open(sample), id));
    return row?.children.map(({ label }) => label);
  }

  it('outlive a flow whose branch was squashed into the base, until git prunes its commits', async () => {
    const sample = await makeProject();
    const { dir } = sample;
    await sample.expect(0, ['flow', 'Mend the sums']);
    const flow = await sample.status('flow-1');
    const commit = git(dir, 'rev-parse', flow.branch);
    git(dir, 'merge', '-q', '--squash', flow.branch);
    git(dir, 'commit', '-q', '-m', 'Squashed');
    git(dir, 'branch', '-q', '-D', flow.branch);
    assert.deepEqual(await shown(sample, 'flow-1'), ['add.js']);
    assert.match(await textAtCommit(await open(sample), commit, 'add.js'), /a \+ b/);

    // The idle worktrees are still at the commit, and would keep it.
    for (const [, worktree] of [
      ...git(dir, 'worktree', 'list', '--porcelain').matchAll(/^worktree (.*)/gm),
    ].slice(1))
      git(dir, 'worktree', 'remove', '--force', '--force', worktree);
    git(dir, 'reflog', 'expire', '--expire=now', '--all');
    git(dir, 'gc', '-q', '--prune=now');
    assert.match(
      (await shown(sample, 'flow-1')).join(),
      /^The commits of ticket flow-1 are no longer in this clone/,
    );
    assert.match(
      (await textAtCommit(await open(sample), commit, 'add.js')).cause,
      /is no longer in this clone/,
    );
  });

  it("are an aborted ticket's own, whatever becomes of its branch", async () => {
    const sample = await makeProject();
    const { dir } = sample;
    await sample.expect(0, 'triage --yes');
    await sample.expect(0, 'abort --yes');
    assert.deepEqual(await shown(sample, '1'), ['Nothing differs from the base']);

    await sample.expect(0, 'triage --yes --pick 1');
    writeFiles((await sample.status()).worktree, { 'draft.txt': 'Never committed by hand.\n' });
    await sample.expect(0, 'abort --yes');
    assert.deepEqual(await shown(sample, '1'), ['draft.txt']);
    git(dir, 'branch', '-q', '-D', branch);
    assert.deepEqual(await shown(sample, '1'), ['draft.txt']);

    git(dir, 'switch', '-q', '-c', branch);
    sample.write({ 'other.txt': 'Unrelated work under the same name.\n' });
    git(dir, 'add', 'other.txt');
    git(dir, 'commit', '-q', '-m', 'Something else');
    assert.deepEqual(await shown(sample, '1'), ['draft.txt']);
  });
});
