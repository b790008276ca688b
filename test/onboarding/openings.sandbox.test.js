import assert from 'node:assert/strict';
import { closeProjects, makeShortProject, sumTests } from '../helpers/project.js';
import { closeServers, startServer } from '../helpers/sandbox.js';
import { writeFiles } from '../helpers/scratch.js';

describe('`init` and `doctor` with the sandbox', () => {
  afterEach(async () => {
    closeServers();
    await closeProjects();
  });

  const sandboxOf = (project) => JSON.parse(project.read('tflo.json')).sandbox;

  /** Its `setup` reads a file in the home folder, and its tests then need a server on this machine. */
  async function makeNeedyProject() {
    // The failure does not say which port it was, and the machine listens on another one too.
    const [{ port }] = await Promise.all([startServer(), startServer()]);
    const project = await makeShortProject({
      sandbox: true,
      settings: { setup: 'cat ~/datasets/rates.csv' },
      files: {
        'test.js': `${sumTests([2, 0, 2])}test('db', () => fetch('http://127.0.0.1:${port}').then((reply) => reply.text()));`,
      },
    });
    writeFiles(project.env.HOME, { 'datasets/rates.csv': '1.19' });
    return { project, port };
  }

  it('`init --yes` adds one opening after another until the checks pass, and the ticket then needs no more', async () => {
    const { project, port } = await makeNeedyProject();
    const { json, all } = await project.expect(0, 'init --yes --json');
    assert.deepEqual(json.warnings, [], all);
    const { read, ports } = sandboxOf(project);
    assert.deepEqual({ read, ports }, { read: ['~/datasets/rates.csv'], ports: [port] });
    await project.expect(0, 'start');
  });

  it('`doctor` names the opening, and writes it only with --allow', async () => {
    const { project, port } = await makeNeedyProject();
    const before = project.read('tflo.json');
    const { all } = await project.expect(1, 'doctor');
    assert.match(all, /✔ sandbox .*bubblewrap/);
    assert.match(all, /tried to read ~\/datasets\/rates.csv.*"sandbox.read"/s);
    assert.equal(project.read('tflo.json'), before);
    await project.expect(0, 'doctor --allow');
    assert.deepEqual(sandboxOf(project).ports, [port]);
  });

  it('`init --yes` leaves out a check that it found but that cannot run, and says so', async () => {
    const scripts = { test: 'node test.js', lint: 'a-linter-that-is-not-installed .' };
    const project = await makeShortProject({
      sandbox: true,
      files: { 'package.json': JSON.stringify({ scripts }) },
    });
    const { checks, ...withoutChecks } = JSON.parse(project.read('tflo.json'));
    writeFiles(project.dir, { 'tflo.json': JSON.stringify(withoutChecks) });
    const { json } = await project.expect(0, 'init --yes --json');
    assert.match(json.warnings.join(), /The check "lint" is left out of tflo.json.*not found/s);
    assert.deepEqual(Object.keys(JSON.parse(project.read('tflo.json')).checks), Object.keys(checks));
  });

  it('never opens a credential', async () => {
    const project = await makeShortProject({ sandbox: true, settings: { setup: 'cat ~/.ssh/id_ed25519' } });
    writeFiles(project.env.HOME, { '.ssh/id_ed25519': 'made-up' });
    const { json } = await project.expect(0, 'init --yes --json');
    assert.match(json.warnings.join(), /tried to read ~\/.ssh\/id_ed25519.*does not recommend/s);
    assert.equal(sandboxOf(project).read, undefined);
  });
});
