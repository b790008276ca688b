// Whole tickets in the real sandbox, which denies them something or is opened too far.
import assert from 'node:assert/strict';
import { closeProjects, makeShortProject } from '../helpers/project.js';
import { closeServers, startServer } from '../helpers/sandbox.js';
import { runInTerminal } from '../helpers/terminal.js';

const queryDatabase = `const { port, password } = new URL(process.env.DATABASE_URL);
fetch('http://127.0.0.1:' + port + '/' + password).then((reply) => reply.text());
`;

describe('questions about the sandbox', () => {
  afterEach(closeProjects);
  afterEach(closeServers);

  it('asks a ticket that began without the sandbox once for its database, and keeps its work', async () => {
    const { port, requests } = await startServer();
    const project = await makeShortProject({
      sandbox: true,
      files: { 'database.js': queryDatabase, 'README.md': 'A release needs DEPLOY_TOKEN.\n' },
      settings: { checks: { test: 'node database.js && node test.js' } },
    });
    const env = {
      DATABASE_URL: `postgres://shop:made-up-Pw-83k2x@localhost:${port}/shop`,
      DEPLOY_TOKEN: 'made-up-1a2b3c4d5e',
    };
    const off = { env: { ...env, TFLO_SANDBOX: 'off' } };
    await project.expect(0, 'triage --yes', off);
    await project.expect(0, 'implement', off);
    requests.length = 0;

    const { escalation } = (await project.expect(3, 'resume --json', { env })).json.ticket;
    assert.match(escalation.question, /^The tests did not get DATABASE_URL\./);
    assert.equal(escalation.options.find(({ recommended }) => recommended).id, 'continue');
    assert.deepEqual(requests, []);

    await project.expect(0, 'answer expose', { env });
    const { ports, env: variables } = JSON.parse(project.read('tflo.json')).sandbox;
    assert.deepEqual([ports, variables], [[port], ['DATABASE_URL']]);
    assert.deepEqual(
      [project.calls('developer').length, project.journal().at(-1).state.failedAttempts],
      [1, 0],
    );
    assert.notDeepEqual(requests, []);
  });

  it('names the port, and does not use the base’s cached pass once its opening is gone', async () => {
    const { port } = await startServer();
    const test = `node -e "fetch('http://127.0.0.1:${port}').then((reply) => reply.text())" && node test.js`;
    const files = { 'tickets/2-more.md': '---\nstatus: To-Do\n---\n# More sums\n\nadd() subtracts.\n' };
    const project = await makeShortProject({ sandbox: true, files, settings: { checks: { test } } });
    const { all } = await project.expect(3, 'start --pick 1');
    assert.ok(all.includes(`The tests tried to reach localhost:${port}.`), all);
    const killed = await project.run('answer allow', { env: { TFLO_FAULT: 'before-journal:answer' } });
    assert.equal(killed.signal, 'SIGKILL');
    await project.expect(0, 'answer allow');
    assert.deepEqual(JSON.parse(project.read('tflo.json')).sandbox.ports, [port]);

    project.setSettings({});
    await project.expect(3, 'start --pick 2');
    assert.deepEqual(
      project.calls().filter(({ ticket }) => ticket === '2'),
      [],
    );
  });

  it('runs nothing with an opening that exposes a credential, until exactly that one is accepted', async () => {
    const settings = { sandbox: { env: ['SHOP_TOKEN', 'UNSET_TOKEN'] } };
    const project = await makeShortProject({ sandbox: true, settings });
    const options = { env: { SHOP_TOKEN: 'made-up-1a2b3c4d5e' } };
    const prove = ['prove', '--base', 'HEAD', '--no-review'];
    assert.match((await project.expect(2, prove, options)).stderr, /SHOP_TOKEN[^]*tflo trust --accept/);
    const { openings } = (await project.expect(3, 'trust --json', options)).json;
    assert.deepEqual(openings, ['"SHOP_TOKEN" in "sandbox.env" holds or leads to a credential.']);

    await project.expect(0, 'trust --accept', options);
    assert.doesNotMatch((await project.run(prove, options)).all, /trust --accept/);
    project.setSettings({ sandbox: { env: ['SHOP_TOKEN'], write: ['.'] } });
    assert.match(
      (await project.expect(3, 'trust', options)).stdout,
      /decide:\n {2}"\." in "sandbox.write".*\nRun/,
    );
  });

  it('claims nothing until an opening is accepted, which a terminal asks for on the spot', async () => {
    const project = await makeShortProject({ sandbox: { env: ['SHOP_TOKEN'] } });
    const env = { ...project.env, SHOP_TOKEN: 'made-up-1a2b3c4d5e' };
    await project.expect(2, 'triage --yes', { env });
    assert.equal(project.has('tickets/1'), false);
    const { code, printed } = await runInTerminal({ ...project, env }, 'triage --yes', [
      ['Accept that', 'y'],
    ]);
    assert.equal(code, 0, printed);
    assert.match(printed, /"SHOP_TOKEN" in "sandbox.env"/);
    await project.expect(0, 'trust', { env });
  });
});
