import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeProject } from '../helpers/flow.js';

describe('compiled code', () => {
  let project, folder, file;
  const status = async () => (await project.expect(0, 'status --json')).all;

  beforeEach(async () => {
    project = await makeProject();
    rmSync(project.env.TFLO_HOME, { recursive: true });
    folder = path.join(project.env.TFLO_HOME, 'compiled');
    file = path.join(folder, 'status');
  });
  afterEach(closeProjects);

  it('is kept once there has been real work, for each command, and then left as it is', async () => {
    await status();
    assert.equal(existsSync(project.env.TFLO_HOME), false);
    await project.expect(0, 'triage --yes');
    await project.expect(2, 'no-such-command');
    await status();
    const { ino } = statSync(file);
    await status();
    assert.deepEqual([readdirSync(folder), statSync(file).ino], [['status', 'triage'], ino]);
  });

  it('holds the checked settings for `status` only while tflo.json is the same', async () => {
    await project.expect(0, 'triage --yes');
    const [before, settings] = [await status(), project.read('tflo.json')];
    const hasMemo = (name) => readFileSync(path.join(folder, name)).includes(JSON.stringify(settings));
    assert.deepEqual([hasMemo('status'), hasMemo('triage'), await status()], [true, false, before]);
    project.write({ 'tflo.json': '{ "agnet": {} }' });
    assert.match((await project.expect(2, 'status')).stderr, /agnet/);
    project.write({ 'tflo.json': '{ "memory": { "dir": "elsewhere" } }' });
    assert.equal(JSON.parse(await status()).tickets[0].folder, path.join(project.dir, 'elsewhere/tickets/1'));
    project.write({ 'tflo.json': settings });
    assert.equal(await status(), before);
  });

  it('changes no result when it is cut, empty, of another build or not writable', async () => {
    await project.expect(0, 'triage --yes');
    const expected = await status();
    const whole = readFileSync(file);
    const ofAnotherBuild = Buffer.from(whole).fill('x', 10, 20);
    for (const bytes of [whole.subarray(0, -1), Buffer.alloc(0), ofAnotherBuild]) {
      writeFileSync(file, bytes);
      assert.equal(await status(), expected);
      assert.notDeepEqual(readFileSync(file), bytes);
    }
    rmSync(file);
    mkdirSync(file);
    assert.deepEqual([await status(), readdirSync(folder)], [expected, ['status', 'triage']]);
  });
});
