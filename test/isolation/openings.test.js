import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { reviewSandbox } from '../../src/api/use-cases/before-work.ts';
import { proofText } from '../../src/api/views/proof-text.ts';
import { proofSummary } from '../../src/gate/proof-table.ts';
import { findDenials } from '../../src/isolation/sandbox/denials.ts';
import { resolvePorts } from '../../src/isolation/sandbox/openings.ts';
import { acceptedSandboxSetting, placesOf, unacceptedOpenings } from '../../src/runtime/openings.ts';
import { parseSettings } from '../../src/settings/parse.ts';
import { closeProjects, makeShortProject } from '../helpers/project.js';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

function projectWith(sandbox, host = {}) {
  const home = scratchFolder('home');
  const files = [
    '.ssh/id_ed25519',
    '.bashrc',
    'data/rows.csv',
    'app/.env',
    'tools/bin/x',
    'shop/.git/config',
    'shop/docs/a',
  ];
  writeFiles(home, Object.fromEntries(files.map((name) => [name, ''])));
  symlinkSync('.ssh', path.join(home, 'innocent'));
  const env = {
    HOME: home,
    PATH: path.join(home, 'tools/bin'),
    SHOP_TOKEN: 'made-up-1a2b3c4d5e',
    MODE: 'fast',
  };
  const folder = path.join(home, 'shop');
  return {
    folder,
    root: folder,
    layout: {},
    settings: parseSettings(JSON.stringify({ sandbox })),
    host: { env, ...host },
  };
}

describe('openings that expose credentials', () => {
  for (const [list, exposing, harmless] of [
    [
      'read',
      ['~', '~/.ssh/id_ed25519', '~/innocent', '~/app', '.', '/'],
      ['~/data', 'docs', '~/.bashrc', '~/tools'],
    ],
    ['write', ['docs', '..', '~/.bashrc', '~/tools', '~/tools/bin/x', '~/.local/share/tflo'], ['~/data']],
    ['sockets', ['~/docker.sock', '~/data'], ['~/db.sock']],
    ['ports', [2375, 9229], [5432]],
    ['hosts', ['169.254.169.254', '0.0.0.0', 'build.test:2375'], ['*.example.com']],
    ['env', ['SHOP_TOKEN'], ['MODE', 'UNSET_TOKEN']],
  ])
    it(`tells them from the others in "${list}", also for agents only`, async () => {
      const openings = { [list]: [...exposing, ...harmless] };
      const found = await unacceptedOpenings(projectWith({ ...openings, agent: openings }));
      assert.deepEqual(
        found.map(({ target }) => target),
        [...exposing, ...exposing].map(String),
      );
    });

  it('knows a credential by what its file holds', async () => {
    const credentials = {
      'keys/prod.pem': '-----BEGIN PRIVATE KEY-----',
      '.kaggle/kaggle.json': '{"username":"me","key":"made-up-key"}',
      '.dbt/profiles.yml': 'dev:\n  password: made-up',
      '.databrickscfg': '[DEFAULT]\ntoken = made-up',
    };
    const others = { 'keys/ca.pem': '-----BEGIN CERTIFICATE-----', '.tool/config': 'colour = always' };
    const exposing = [...Object.keys(credentials), '.dbt'].map((name) => `~/${name}`);
    const project = projectWith({ read: [...exposing, '~/keys/ca.pem', '~/.tool'] });
    writeFiles(project.host.env.HOME, { ...credentials, ...others });
    assert.deepEqual(
      (await unacceptedOpenings(project)).map(({ target }) => target),
      exposing,
    );
  });

  it('does not let a slot lead to a port that needs accepting', () => {
    assert.deepEqual(resolvePorts(['9227+slot', '5432+slot', 9229], { TFLO_SLOT: '2' }), [5434, 9229]);
  });

  it('asks on the spot until one is accepted, and again when its link leads elsewhere', async () => {
    const answers = [false, true];
    const project = projectWith({ read: ['~/innocent'] }, { confirm: async () => answers.shift() });
    await reviewSandbox(project);
    assert.match(
      (await acceptedSandboxSetting(project)).cause,
      /"~\/innocent" in "sandbox.read" \(.*\.ssh\)/,
    );
    await reviewSandbox(project);
    assert.deepEqual((await acceptedSandboxSetting(project)).read, ['~/innocent']);

    const link = path.join(project.host.env.HOME, 'innocent');
    rmSync(link);
    symlinkSync('app', link);
    assert.equal((await acceptedSandboxSetting(project)).failed, true);
  });

  it('takes new openings from tflo.json while a command runs, but never turns the sandbox off', async () => {
    const project = projectWith({ ports: [5432] });
    for (const [sandbox, ports] of [
      [{ ports: [6379] }, [5432, 6379]],
      [false, [5432]],
      ['damaged', [5432]],
    ]) {
      writeFiles(project.folder, { 'tflo.json': JSON.stringify({ sandbox }) });
      assert.deepEqual((await acceptedSandboxSetting(project)).ports, ports);
    }
  });
});

describe('the denials of a process', () => {
  it('leaves out background requests, wildcards, and variables that are only mentioned', async () => {
    const project = projectWith(true);
    const hosts = ['telemetry.nextjs.org', 'update.googleapis.com', '*.com', 'api.shop.test', 'sentry.io'];
    const denials = await findDenials({
      output: 'ENOTFOUND sentry.io\nok 1 reads OTHER_TOKEN\nSHOP_TOKEN is not set',
      policy: { env: {}, network: { openedHosts: [] }, withheld: ['SHOP_TOKEN', 'OTHER_TOKEN'] },
      places: placesOf(project),
      userEnv: project.host.env,
      refused: hosts.map((host) => ({ host })),
    });
    assert.deepEqual(
      denials.map(({ target, isCredential }) => [target, isCredential]),
      [
        ['api.shop.test', false],
        ['sentry.io', false],
        ['SHOP_TOKEN', true],
      ],
    );
  });
});

describe('with the sandbox off', () => {
  afterEach(closeProjects);

  it('says so once in the command, and in the proof wherever that is shown', async () => {
    const project = await makeShortProject({ settings: { sandbox: false } });
    const { all } = await project.expect(0, 'start');
    assert.equal(all.match(/The sandbox is off, as tflo.json says/g).length, 1);
    const { isUnsandboxed, ...sandboxed } = JSON.parse(project.stored('tickets/1/proof.json'));
    assert.match(project.stored('tickets/1/pull-request.md'), /The sandbox was off/);
    assert.match(proofText({ ...sandboxed, isUnsandboxed }), /The sandbox was off/);
    assert.doesNotMatch(
      proofText(sandboxed) + proofSummary(sandboxed, { commitUrl() {}, fileUrl() {} }),
      /sandbox was off/,
    );
  });
});
