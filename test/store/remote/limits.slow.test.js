import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  readAboutFile,
  assertNeverPushed,
  expireClaim,
  sharedFiles,
  sharedRefs,
  stuckDeveloper,
  twoClones,
  twoSteps,
} from '../../helpers/clones.js';
import { branch, closeProjects, ticketFile } from '../../helpers/project.js';
import { stepsCalled } from '../../helpers/playbooks.js';
import { eventually, git, writeFiles } from '../../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };

describe('what stays on this machine', () => {
  afterEach(closeProjects);

  it('is a credential, or a copied file; the next machine does that work again', async () => {
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const leak = {
      role: 'developer',
      call: 1,
      write: { ...fix, 'key.js': `exports.key = '${token}';\n` },
      answer: { summary: `use ${token}` },
    };
    const { project, first, second } = await twoClones({ script: [leak], settings: { copy: ['.env'] } });
    writeFiles(first.dir, { '.env': 'only on the first machine\n' });
    const { all } = await first.run('start', { env: { TFLO_FAULT: 'after-effect:run-gate' } });
    assert.match(all, /stays on this machine for now\. Commit \w+ adds a GitHub token: key\.js/);
    expireClaim(project, 'ticket-1');
    assert.match((await second.expect(0, 'start')).all, /Its newest work stayed there/);
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js');
    assertNeverPushed(project, token, 'only on the first machine');
  });

  it('is everything but the list of transitions, for the playbook "security"', async () => {
    const { project, first, second } = await twoClones({
      files: { 'tickets/1-sums.md': ticketFile({ front: 'status: To-Do\nlabels: [weak]' }) },
      script: [
        { role: 'clarifier', answer: { objective: 'A weakness.', summary: 'A weakness.' } },
        stuckDeveloper,
      ],
      settings: { playbooks: { security: { labels: ['weak'], ...twoSteps.code } } },
    });
    await first.expect(3, 'start');
    assert.deepEqual(sharedFiles(project, 'open/1'), ['about.json', 'journal/000001.jsonl']);
    assert.doesNotMatch(readAboutFile(project).last.state.escalation.why, /No API/);
    assertNeverPushed(project, 'A weakness.', 'Begun.');

    await second.expect(0, 'abort --yes 1');
    const [, kept] = /What was here is set aside in (.+)\./.exec((await first.run('start')).all);
    assert.match(readFileSync(path.join(kept, 'brief.md'), 'utf8'), /A weakness\./);
  });

  it('is a flow', async () => {
    const { project, first } = await twoClones({ script: [{ role: 'clarifier', exit: 1 }] });
    await first.expect(3, ['flow', 'Make add() add']);
    assert.deepEqual(sharedRefs(project), []);
  });
});

describe('a remote that fails', () => {
  afterEach(closeProjects);

  it('is waited for, and no effect runs until it has the journal', async () => {
    const { project, first } = await twoClones({ script: [{ role: 'developer', holds: true }] });
    const outage = path.join(project.agentFolder, 'outage');
    const ssh = `test ! -e ${outage} || { echo 'ssh: connect to host example.invalid port 22: Network is unreachable' >&2; exit 255; }; exec`;
    git(first.dir, 'config', 'remote.origin.uploadpack', `${ssh} git upload-pack`);
    git(first.dir, 'config', 'remote.origin.receivepack', `${ssh} git receive-pack`);
    const running = first.run('start');
    await project.called('developer');
    writeFileSync(outage, '');
    project.release();
    await eventually('the wait', () =>
      readFileSync(path.join(first.memory, 'tickets/1/transitions.jsonl'), 'utf8').includes(
        '"kind":"waiting"',
      ),
    );
    assert.equal(git(first.dir, 'rev-list', '--count', branch), '1');
    rmSync(outage);
    assert.equal((await running).code, 0, running.printed());
    assert.deepEqual(stepsCalled(project), ['clarifier', 'developer', 'reviewer']);
    assert.deepEqual(sharedRefs(project), ['done/1']);
  });

  it('is named by `start` and `doctor` if it cannot be shared through', async () => {
    const { project, first } = await twoClones();
    assert.match((await first.expect(0, 'doctor')).stdout, /The remote takes claims/);
    assert.deepEqual(sharedRefs(project), []);
    git(project.bare, 'config', 'receive.advertiseAtomic', 'false');
    assert.match((await first.expect(2, 'start')).stderr, /does not support atomic pushes/);
    git(project.bare, 'config', 'receive.advertiseAtomic', 'true');
    git(project.bare, 'config', 'receive.hideRefs', 'refs/tflo');
    assert.match((await first.expect(1, 'doctor')).all, /needs to push refs below refs\/tflo\//);
    git(first.dir, 'remote', 'remove', 'origin');
    assert.match((await first.expect(2, 'start')).stderr, /"shared" is on, but the repository has no remote/);
    assert.deepEqual([project.calls(), git(first.dir, 'status', '--porcelain')], [[], '']);
  });
});
