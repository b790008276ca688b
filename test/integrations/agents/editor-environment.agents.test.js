import assert from 'node:assert/strict';
import { setUp } from './process-fixture.js';

describe('the environment of a command', () => {
  const users = { ELECTRON_MIRROR: 'https://mirror.example.com/', SNAPSHOT_DIR: 'snapshots' };
  const editors = { VSCODE_PID: '1', VSCODE_NLS_CONFIG: '{}', SNAP_NAME: 'code', GDK_PIXBUF_MODULEDIR: '/x' };

  async function seenWith(env) {
    const { stdout } = await setUp(env).run('env');
    const names = /^(ELECTRON|VSCODE|SNAP|GDK|NODE_OPTIONS)/;
    const lines = stdout.split('\n').filter((line) => names.test(line));
    return Object.fromEntries(lines.map((line) => /^(\w+)=(.*)/.exec(line).slice(1)));
  }

  for (const [where, marker] of [
    ['desktop VS Code', { ELECTRON_RUN_AS_NODE: '1', ELECTRON_NO_ATTACH_CONSOLE: '1' }],
    ['a remote window', { VSCODE_ESM_ENTRYPOINT: 'vs/workbench/api/node/extensionHostProcess' }],
  ]) {
    it(`is a terminal's when tflo runs in ${where}`, async () => {
      const seen = await seenWith({ ...marker, ...editors, ...users, VSCODE_NODE_OPTIONS: '--no-warnings' });
      assert.deepEqual(seen, { ...users, NODE_OPTIONS: '--no-warnings' });
    });
  }

  it('is left alone when tflo runs in a terminal', async () => {
    assert.deepEqual(await seenWith({ ...editors, ...users }), { ...editors, ...users });
  });
});
