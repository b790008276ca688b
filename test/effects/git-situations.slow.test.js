// What ordinary repositories, agents and people do with git, through the built CLI.
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { twoClones } from '../helpers/clones.js';
import { assertPublishedOnce, branch, closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { git, makeRepository, scratchFolder, writeFiles } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const changed = ({ bare }, name = branch) => git(bare, 'diff', '--name-only', `main...${name}`).split('\n');

/** A stand-in for ssh, which says that every host is `realHost`, and then runs `serve` in place of connecting. */
function overSsh(
  project,
  realHost,
  serve = `exec git "$(echo "$last" | cut -d' ' -f1 | cut -c5-)" ${project.bare}`,
) {
  const script = `for last; do :; done\ncase " $* " in *" -G "*) echo "hostname ${realHost}"; exit;; esac\n${serve}`;
  git(project.dir, 'config', 'core.sshCommand', writeScript(path.join(scratchFolder(), 'ssh'), script));
  git(project.dir, 'remote', 'set-url', 'origin', 'git@hub-at-work:acme/shop.git');
}

describe('git as people use it', () => {
  afterEach(closeProjects);

  it('opens the pull request through an ssh alias of github.com', async () => {
    const project = await makeProject({ online: true, settings: { forge: undefined } });
    overSsh(project, 'github.com');
    await project.expect(0, 'start');
    assertPublishedOnce(project);
  });

  it('says what to set for a host that it does not know, and claims nothing', async () => {
    const project = await makeProject();
    overSsh(project, 'gitlab.example.com');
    const advice = /is on gitlab\.example\.com[^]*"kind": "none"/;
    assert.match((await project.expect(2, 'start')).all, advice);
    assert.match((await project.expect(1, 'doctor')).all, advice);
    assert.match((await project.expect(0, 'init --yes')).all, advice);
    assert.deepEqual(project.branches(), ['main']);
  });

  it('stops with the message of a pre-push hook or of the remote, and spends no attempt', async () => {
    const project = await makeProject({ settings: { forge: { kind: 'none' } } });
    const hook = writeScript(path.join(project.dir, '.git/hooks/pre-push'), 'grep -H "a + b" add.js; exit 1');
    assert.match((await project.expect(4, 'start')).all, /pre-push hook refused[^]*add\.js:module\.exports/);
    assert.deepEqual(project.branches(project.bare), ['main']);
    rmSync(hook);
    overSsh(project, 'example.com', 'echo "Your account is waiting for approval." >&2; exit 1');
    assert.match((await project.expect(4, 'resume')).all, /Your account is waiting for approval/);
    overSsh(project, 'example.com');
    await project.expect(0, 'resume');
    assert.deepEqual([project.calls('developer').length, project.journal().at(-1).state.attempt], [1, 1]);
  });

  it('keeps work in progress that the pre-push hook refuses off the remote', async () => {
    const write = { ...fix, 'notes.txt': 'For our eyes only\n' };
    const { project, first } = await twoClones({ script: [{ role: 'developer', write }] });
    writeScript(
      path.join(first.dir, '.git/hooks/pre-push'),
      'read _ commit _; ! git grep -l "our eyes" "$commit"',
    );
    assert.match(
      (await first.expect(4, 'start')).all,
      /stays on this machine for now\. The pre-push hook refused/,
    );
    assert.doesNotMatch(git(project.bare, 'rev-list', '--objects', '--all'), /notes\.txt/);
  });

  it('commits a scaffolded site, and neither the report nor the other output of the check', async () => {
    const run = `mkdir -p coverage && echo 1 > coverage/$$.json && node --test --test-reporter=junit --test-reporter-destination=report.xml test.js`;
    const scaffold = 'git init -q site && echo hi > site/index.html';
    const project = await makeProject({
      settings: { checks: { test: { run, report: 'report.xml' } } },
      script: [
        { role: 'developer', write: fix, run: `${run} && git add -A && git commit -qm Fix && ${scaffold}` },
      ],
    });
    await project.expect(0, 'start');
    assert.deepEqual(changed(project), ['add.js', 'site/index.html']);
    assert.equal(project.calls('developer').length, 1);
  });

  it('asks about an edit in a submodule, and continues once that is pushed', async () => {
    const project = await makeProject({
      script: [{ role: 'developer', write: { ...fix, 'lib/lib.txt': 'new\n' } }],
    });
    const library = makeRepository({ 'lib.txt': 'old\n' });
    Object.assign(project.env, { GIT_ALLOW_PROTOCOL: 'file' });
    git(project.dir, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.bare, 'lib');
    git(project.dir, 'commit', '-q', '-m', 'Add a library');
    git(project.dir, 'push', '-q');
    assert.match(
      (await project.expect(3, 'start')).all,
      /submodule lib has uncommitted changes: lib\/lib\.txt/,
    );
    const lib = path.join((await project.status()).worktree, 'lib');
    git(lib, 'commit', '-q', '-a', '-m', 'Change the library');
    assert.match((await project.expect(3, 'answer continue')).all, /submodule lib is at the commit/);
    git(lib, 'push', '-q', 'origin', 'HEAD:main');
    await project.expect(0, 'answer continue');
    assert.equal(git(project.bare, 'rev-parse', `${branch}:lib`), git(library.bare, 'rev-parse', 'main'));
  });

  it('keeps a late save in one ticket’s worktree out of the next ticket', async () => {
    const project = await makeProject({ files: { 'tickets/2-more.md': ticketFile({ title: 'More' }) } });
    await project.expect(0, 'start');
    const { cwd } = project.calls('developer')[0];
    assert.match(path.basename(cwd), /^ticket-1-/);
    project.setScript([{ role: 'developer', holds: true }]);
    const running = project.run('start');
    await project.called('developer', 2);
    assert.ok(!existsSync(cwd));
    writeFiles(cwd, { 'late.txt': 'From an old tab\n' });
    project.release();
    assert.equal((await running).code, 0, running.printed());
    assert.ok(!changed(project, '2-more').includes('late.txt'));
  });
});
