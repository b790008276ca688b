// The real Git LFS and git-crypt, for an agent and a check in the sandbox.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { branch, closeProjects, makeShortProject } from '../../helpers/project.js';
import { git, scratchFolder } from '../../helpers/scratch.js';

function folderWith(...programs) {
  const folder = scratchFolder('bin');
  for (const name of programs) {
    const found = process.env.PATH.split(path.delimiter).find((dir) => existsSync(path.join(dir, name)));
    assert.ok(found, `This test needs ${name}. Install it.`);
    symlinkSync(path.join(found, name), path.join(folder, name));
  }
  return folder;
}

describe('git’s filters in the sandbox', () => {
  afterEach(closeProjects);

  /** Returns a project with the real git-lfs and git-crypt, after `script` has run in its checkout. */
  async function withFilter(script, run) {
    const project = await makeShortProject({
      sandbox: true,
      script: [{ role: 'developer', run }],
      settings: { checks: { test: 'node test.js && touch old.data && git diff --exit-code old.data' } },
    });
    project.env.PATH += `${path.delimiter}${folderWith('git-lfs', 'git-crypt')}`;
    const sh = (text) =>
      execFileSync('sh', ['-ec', text], {
        cwd: project.dir,
        env: project.env,
        encoding: 'utf8',
        stdio: 'pipe',
      });
    sh(`git remote set-url origin file://${project.bare}; ${script}`);
    sh('echo old > old.data; git add -A; git commit -qm Data; git push -q');
    await project.expect(0, 'start');
    return { project, sh };
  }
  const twoVersions = `for n in 1 2; do echo version$n > old.data; git add -A; git commit -qm Version$n || exit; done`;

  it('reads and pushes the objects of Git LFS', async () => {
    const restore = 'rm old.data && git restore old.data && grep -qx old old.data';
    const { project } = await withFilter(
      "git lfs install; git lfs track '*.data'",
      `${restore} && ${twoVersions}`,
    );
    for (const id of [1, 2].map((n) => createHash('sha256').update(`version${n}\n`).digest('hex')))
      assert.ok(existsSync(path.join(project.bare, 'lfs/objects', id.slice(0, 2), id.slice(2, 4), id)));
  });

  it('encrypts what an agent commits under git-crypt', async () => {
    const attributes = "echo '*.data filter=git-crypt diff=git-crypt' > .gitattributes";
    const { project, sh } = await withFilter(`git-crypt init; ${attributes}`, twoVersions);
    assert.match(git(project.bare, 'show', `${branch}~:old.data`), /^\0GITCRYPT/);
    assert.equal(sh(`git cat-file --filters ${branch}~:old.data`), 'version1\n');
  });
});
