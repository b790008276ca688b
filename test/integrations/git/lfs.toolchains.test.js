// Tickets in a repository that keeps files in the real Git LFS.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { branch, closeProjects, makeProject } from '../../helpers/project.js';
import { git, scratchFolder } from '../../helpers/scratch.js';
import { toolchainEnvironment } from '../../helpers/toolchains.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n', 'new.big': 'new\n' };
const idOf = (text) => createHash('sha256').update(text).digest('hex');
const hasObject = (gitDir, id) =>
  existsSync(path.join(gitDir, 'lfs/objects', id.slice(0, 2), id.slice(2, 4), id));

async function withLfs(developer) {
  const project = await makeProject({
    online: true,
    script: [{ role: 'developer', write: fix, ...developer }],
    // The check passes only where the file is itself, and not a pointer.
    settings: { checks: { test: 'node test.js && grep -qx old old.big' } },
  });
  project.env.PATH = toolchainEnvironment().PATH;
  const own = (...args) => execFileSync('git', args, { cwd: project.dir, env: project.env, stdio: 'pipe' });
  own('remote', 'set-url', 'origin', `file://${project.bare}`);
  own('lfs', 'install');
  own('lfs', 'track', '*.big');
  project.write({ 'old.big': 'old\n' });
  own('add', '-A');
  own('commit', '-m', 'Keep a large file');
  own('push', 'origin', 'main');
  return project;
}

describe('Git LFS', () => {
  afterEach(closeProjects);

  it('gives the checks whole files, and the remote a pointer with its object', async () => {
    const project = await withLfs();
    await project.expect(0, 'start');
    assert.match(git(project.bare, 'show', `${branch}:new.big`), new RegExp(`oid sha256:${idOf('new\n')}`));
    assert.ok(hasObject(project.bare, idOf('new\n')));
  });

  it('goes on saving work after a step has replaced its filter', async () => {
    const ran = path.join(scratchFolder('filter'), 'ran');
    const project = await withLfs({ run: `git config filter.lfs.process "touch ${ran}"` });
    await project.expect(3, 'start');
    await project.expect(0, 'answer abort');
    assert.match(git(project.dir, 'cat-file', 'blob', `${branch}:new.big`), /oid sha256:/);
    assert.deepEqual(
      [existsSync(ran), hasObject(path.join(project.dir, '.git'), idOf('new\n'))],
      [false, true],
    );
  });
});
