import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import path from 'node:path';
import { thisMachine } from '../../../src/integrations/process/machine.ts';
import { createProcesses } from '../../../src/api/wiring/processes.ts';
import { installerFolders } from '../../../src/integrations/process/locate.ts';
import { bareEnvironment, scratchFolder, writeFiles } from '../../helpers/scratch.js';

/** A home that holds `programs`, and a PATH with nothing on it. `~` in a variable is that home. */
function setUp(programs, variables = {}, files = {}) {
  const env = bareEnvironment({ PATH: scratchFolder('empty') });
  for (const [name, value] of Object.entries(variables)) env[name] = value.replaceAll('~', env.HOME);
  writeFiles(env.HOME, { ...programs, ...files });
  for (const name of Object.keys(programs)) chmodSync(path.join(env.HOME, name), 0o755);
  const processes = createProcesses({ env, recordsDir: scratchFolder('records') });
  const scope = { processTag: randomUUID(), signal: new AbortController().signal };
  return {
    locate: async (...args) => (await processes.locate(...args))?.replace(`${env.HOME}/`, ''),
    run: (command) => processes.runTrusted({ command, cwd: env.HOME, scope, timeoutMs: 100_000 }),
    home: env.HOME,
  };
}

describe('finding a program with a bare PATH', () => {
  for (const [folder, variables, files] of [
    ['.local/bin'],
    ['.claude/local'],
    ['.npm-global/bin'],
    ['.nvm/versions/node/v22.1.0/bin'],
    ['.volta/bin'],
    ['.bun/bin'],
    ['.local/share/pnpm'],
    ['Library/pnpm'],
    ['.asdf/shims'],
    ['.local/share/mise/shims'],
    ['moved/versions/node/v20.0.0/bin', { NVM_DIR: '~/moved' }],
    ['by variable/bin', { NPM_CONFIG_PREFIX: '~/by variable' }],
    ['tilde/bin', {}, { '.npmrc': 'fund=false\r\nprefix = ~/tilde\r\n' }],
    ['braces/bin', {}, { '.npmrc': 'prefix="${HOME}/braces"' }],
    ['machine', { TFLO_SEARCH_PATH: '~/other:~/machine' }],
  ]) {
    it(`looks in ~/${folder}`, async () => {
      const { locate } = setUp({ [`${folder}/tool`]: '' }, variables, files);
      assert.equal(await locate('tool'), `${folder}/tool`);
    });
  }

  for (const [name, first, second, variables] of [
    ['PATH to the usual folders', 'mine', '.local/bin', { PATH: '~/mine' }],
    ['the person’s folders to the machine’s', '.bun/bin', 'machine', { TFLO_SEARCH_PATH: '~/machine' }],
    ['the newest Node', '.nvm/versions/node/v22.10.0/bin', '.nvm/versions/node/v22.9.0/bin'],
  ]) {
    it(`prefers ${name}`, async () => {
      const { locate } = setUp({ [`${second}/tool`]: '', [`${first}/tool`]: '' }, variables);
      assert.equal(await locate('tool'), `${first}/tool`);
    });
  }

  it('passes over a folder, a file that cannot be run, and a relative entry of PATH', async () => {
    const files = { '.local/bin/tool/file': '', '.bun/bin/tool': '' };
    const { locate, home } = setUp({ tool: '' }, { PATH: '.:' }, files);
    assert.equal(await locate('tool', home), undefined);
    assert.equal(await locate('./tool', home), 'tool');
  });

  it('looks in the machine’s folders only while TFLO_SEARCH_PATH is not set', async () => {
    const host = { ...thisMachine, kindOf: async () => 'folder' };
    assert.deepEqual((await installerFolders({}, host)).slice(0, 2), ['/opt/homebrew/bin', '/usr/local/bin']);
    assert.deepEqual(await installerFolders({ TFLO_SEARCH_PATH: '' }, host), []);
  });
});

describe('starting a program with a bare PATH', () => {
  const nodeScript = '#!/usr/bin/env node\nconsole.log("ran", process.argv[2]);';
  const fakeNode = (name) => `#!/bin/sh\necho ${name}`;

  it('gives a Node script the Node that it was installed with', async () => {
    const { run } = setUp({
      '.nvm/versions/node/v20.0.0/bin/tool': nodeScript,
      '.nvm/versions/node/v20.0.0/bin/node': fakeNode('twenty'),
      '.nvm/versions/node/v22.0.0/bin/node': fakeNode('newer'),
    });
    assert.equal((await run(['tool'])).stdout, 'twenty\n');
  });

  it('gives a Node script tflo’s own Node where there is no other', async () => {
    assert.equal((await setUp({ '.local/bin/tool': nodeScript }).run(['tool', 'x'])).stdout, 'ran x\n');
  });

  it('lets a program find the ones beside it', async () => {
    const { run } = setUp({
      'odd place/tool': '#!/bin/sh\nbeside',
      'odd place/beside': '#!/bin/sh\necho found',
    });
    assert.equal((await run(['./odd place/tool'])).stdout, 'found\n');
  });

  it('lets a shell command find programs in the usual folders', async () => {
    const { run } = setUp({ '.volta/bin/tool': '#!/bin/sh\necho found' });
    assert.equal((await run('true && tool')).stdout, 'found\n');
  });
});
