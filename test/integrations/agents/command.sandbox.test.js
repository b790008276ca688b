// What any agent gets in the sandbox, shown with a `command` agent.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { agentFor } from '../../../src/api/wiring/agents.ts';
import { makeTask } from '../../contracts/agent.js';
import { makeSandbox } from '../../helpers/sandbox.js';
import { scratchFolder, writeFiles } from '../../helpers/scratch.js';

async function run({ env, checkout, worktree, open }, command, changes) {
  const agent = await agentFor({ folder: checkout, host: { env } }, { kind: 'command', command }, open());
  return agent.run(makeTask({ worktree, cwd: worktree, ...changes }));
}

/** A script that answers with the names of those shell commands that succeed. */
const trying = (commands) =>
  `${Object.entries(commands)
    .map(([name, command]) => `(${command}) >/dev/null 2>&1 && worked="$worked ${name}"`)
    .join('\n')}\necho "{\\"worked\\":\\"$worked\\"}"`;

describe('a command agent in the sandbox', () => {
  for (const writes of [true, false]) {
    it(`reads its ticket’s files, and writes ${writes ? 'its worktree and scratch folder' : 'nothing'}`, async () => {
      const sandbox = makeSandbox();
      const data = path.join(sandbox.checkout, '.git/tflo/data');
      const shown = path.join(sandbox.checkout, 'memory');
      writeFiles(data, { 'tickets/1/plan.md': '', 'tickets/2/plan.md': '' });
      symlinkSync(data, shown);
      // The wiring loads an agent with `import()`, and mocha keeps those modules apart from the static ones.
      (await import('../../../src/support/shown-paths.ts')).showPathAs(data, shown);
      const scratch = scratchFolder();
      const script = trying({
        schema: 'cat "$TFLO_SCHEMA"',
        artifact: `cat ${data}/tickets/1/plan.md`,
        shown: `cat ${shown}/tickets/1/plan.md`,
        other: `cat ${shown}/tickets/2/plan.md`,
        rewrite: `touch ${data}/tickets/1/plan.md`,
        worktree: 'touch made',
      });
      const task = { writes, scratch, artifacts: path.join(data, 'tickets/1') };
      const { answer } = await run(sandbox, ['sh', '-c', `touch ${scratch}/made\n${script}`], task);
      assert.equal(answer.worked, ` schema artifact shown${writes ? ' worktree' : ''}`);
      assert.equal(existsSync(path.join(scratch, 'made')), writes);
    });
  }

  it('runs a script with its package, and shows no credential or folder that an argument names', async () => {
    const sandbox = makeSandbox();
    const installed = path.join(sandbox.home, 'my-agent');
    writeFiles(sandbox.home, {
      'my-agent/package.json': '{}',
      'my-agent/.env': '',
      'my-agent/node_modules/words/index.js': 'module.exports = "hello"',
      'my-agent/dist/agent.cjs': `console.log(JSON.stringify({
        word: require('words'), seen: process.argv.slice(2).map(require('fs').existsSync) }))`,
      'notes/agent.conf': '',
      'notes/private/diary': '',
    });
    const named = ['notes/agent.conf', 'notes/private', 'my-agent/.env'].map((name) =>
      path.join(sandbox.home, name),
    );
    const { answer } = await run(sandbox, ['node', path.join(installed, 'dist/agent.cjs'), ...named]);
    assert.deepEqual(answer, { word: 'hello', seen: [true, false, false] });
  });

  it('runs a script in the checkout, and is denied the rest of it', async () => {
    const sandbox = makeSandbox();
    const source = path.join(sandbox.checkout, 'README.md');
    mkdirSync(path.join(sandbox.checkout, 'tools'));
    writeFiles(sandbox.checkout, {
      'tools/agent.sh': `#!/bin/sh\ncat ${source}\n${trying({ ran: 'true' })}`,
    });
    chmodSync(path.join(sandbox.checkout, 'tools/agent.sh'), 0o755);
    const { answer, denials } = await run(sandbox, ['./tools/agent.sh']);
    assert.equal(answer.worked, ' ran');
    assert.deepEqual(denials, [{ setting: 'read', target: source, isCredential: false }]);
  });

  it('does not let a process choose what the next one sees, by a link named .git', async () => {
    const { home, run: runCommand } = makeSandbox();
    writeFiles(home, { 'notes/diary': '' });
    const folder = scratchFolder('skill');
    const options = { kind: 'skill-test', worktree: folder, cwd: folder };
    assert.equal((await runCommand(`ln -s ${home}/notes .git`, options)).exitCode, 0);
    assert.match((await runCommand('cat .git/diary', options)).output, /No such file/);
  });
});
