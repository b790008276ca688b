import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeProject } from '../helpers/project.js';
import { projectRoot, scratchFolder, writeFiles } from '../helpers/scratch.js';

const halfway = { role: 'developer', write: { 'half.js': '// begun\n' }, holds: true };
const handoffsOf = (project) => readdirSync(path.join(project.memory, 'handoffs'));

describe('handoffs', () => {
  afterEach(closeProjects);

  it('let a different agent finish what a killed one began', async () => {
    const project = await makeProject({ script: [halfway] });
    const running = project.spawn('start');
    await project.called('developer');
    running.child.kill('SIGKILL');
    await running;
    const other = scratchFolder('other-agent');
    writeFiles(other, { 'calls.jsonl': '', 'script.json': '[]' });
    const command = [process.execPath, path.join(projectRoot, 'test/doubles/agent.js'), other];
    project.setSettings({ agent: { kind: 'command', command } });

    const { all } = await project.expect(0, 'resume');
    const [name, ...more] = handoffsOf(project);
    assert.match(name, /^developer-handoff-/);
    assert.deepEqual([more, all.split(name).length], [[], 2]);
    const { role, prompt } = JSON.parse(readFileSync(path.join(other, 'calls.jsonl'), 'utf8').split('\n')[0]);
    assert.equal(role, 'developer');
    assert.match(
      prompt,
      /name="handoff"[^]*It was interrupted[^]*`half.js`: added, \+1 -0, not committed[^]*2 \+ 3 gives 5/,
    );
    assert.equal((await project.status()).outcome.kind, 'pull-request');
  });

  it('are written once for a pause, on request, and for an abort, all asked for in plain words', async () => {
    const project = await makeProject({ script: [halfway] });
    const running = project.spawn(['say', 'claim the next ticket']);
    await project.called('developer');
    assert.match((await project.expect(2, ['say', "don't stop"])).stdout, /What should tflo do/);
    assert.match((await project.expect(0, 'say please stop')).stdout, /^Understood: tflo pause/);
    assert.equal((await running).code, 4);
    assert.equal(handoffsOf(project).length, 1);

    const { name } = (await project.expect(0, 'handoff --json')).json;
    const { json } = await project.expect(0, 'handoff-receive --json');
    assert.deepEqual([json.name, json.warnings], [name, []]);
    assert.match(json.task, /^Finish ticket 1, "Sums are wrong", from its Build step/);
    assert.ok(json.files.includes(path.join(json.ticket.worktree, 'half.js')));

    await project.expect(2, ['say', 'release this ticket']);
    assert.equal(handoffsOf(project).length, 2);
    await project.expect(0, ['say', '--yes', 'release this ticket']);
    const { stdout } = await project.expect(0, 'handoff-receive');
    assert.match(stdout, /Ticket 1 has ended[^]*given back unfinished[^]*git switch 1-sums-are-wrong/);
  });

  it('cost only a warning when one cannot be written', async () => {
    const project = await makeProject();
    writeFiles(project.memory, { handoffs: 'A file is in the way.' });
    const { stdout } = await project.expect(0, 'triage --yes');
    assert.match(stdout, /No handoff was written.*`tflo handoff 1` tries again/);
    assert.equal((await project.status()).condition, 'stopped');
  });
});
