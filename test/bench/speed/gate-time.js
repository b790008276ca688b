// Measures the gate's time, from the developer's answer to the reviewer's start, against one run of the test suite.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { agentProgram } from '../../doubles/agent-in-process.js';
import { cli, ticketFile } from '../../helpers/project.js';
import {
  bareEnvironment,
  git,
  makeRepository,
  sandboxEnvironment,
  scratchFolder,
  writeFiles,
} from '../../helpers/scratch.js';
import { inTurns, median, timeNode } from './timing.js';

const testFiles = 20;
const msPerTest = 400;

const testOf = (name, a, b, result) => `const add = require('../src/add.js');
require('node:test')('${name}', async () => {
  await require('node:timers/promises').setTimeout(${msPerTest});
  require('node:assert').equal(add(${a}, ${b}), ${result});
});
`;
const files = {
  'package.json': JSON.stringify({ scripts: { test: 'node --test --test-concurrency=1' } }),
  '.gitignore': 'tickets\n',
  'src/add.js': 'module.exports = (a, b) => a - b;\n',
  'test/pinned.test.js': testOf('pinned', 5, 3, 2),
  ...Object.fromEntries(
    Array.from({ length: testFiles - 1 }, (_, n) => [`test/${n}.test.js`, testOf(`zero ${n}`, n, 0, n)]),
  ),
};
const change = {
  'src/add.js': 'module.exports = (a, b) => a + b;\n',
  'test/pinned.test.js': testOf('pinned', 5, 3, 8),
  'test/sum.test.js': testOf('sum', 2, 3, 5),
};

export async function measureGateTime() {
  const { dir } = makeRepository(files);
  const env = bareEnvironment(sandboxEnvironment());
  const tflo = (...args) => timeNode([cli, ...args], { cwd: dir, env });
  tflo('init', '--yes');
  const agent = scratchFolder('agent');
  const exceptions = [{ rule: 'base-tests', file: 'test/pinned.test.js', reason: 'It pinned the bug.' }];
  writeFiles(agent, {
    'calls.jsonl': '',
    'script.json': JSON.stringify([{ role: 'developer', write: change, answer: { exceptions } }]),
  });
  const settings = JSON.parse(readFileSync(path.join(dir, 'tflo.json'), 'utf8'));
  settings.agent = { kind: 'command', command: [process.execPath, agentProgram, agent] };
  settings.sandbox = {
    agent: {
      write: [agent],
      read: [path.dirname(agentProgram), path.resolve(agentProgram, '../../../package.json')],
    },
  };
  writeFiles(dir, { 'tflo.json': JSON.stringify(settings) });

  let tickets = 0;
  function gateMs() {
    // Each ticket gets a new base, so that nothing comes from an earlier ticket's cache.
    git(dir, 'commit', '-q', '--allow-empty', '-m', 'Move the base');
    git(dir, 'push', '-q');
    writeFiles(dir, { [`tickets/${++tickets}-sums.md`]: ticketFile({ front: 'status: To-Do\ntype: bug' }) });
    const { ticket } = JSON.parse(tflo('start', '--json').stdout);
    assert.equal(ticket.outcome.kind, 'pull-request');
    const logs = path.join(ticket.folder, 'logs');
    function writtenAt(pattern) {
      const [name, ...more] = readdirSync(logs).filter((each) => pattern.test(each));
      assert.deepEqual(more, []);
      return statSync(path.join(logs, name)).mtimeMs;
    }
    return writtenAt(/^reviewer-\d+\.prompt\.md$/) - writtenAt(/^developer-\d+\.log$/);
  }
  function suiteMs() {
    const start = performance.now();
    execFileSync('npm', ['test'], { cwd: dir, env });
    return performance.now() - start;
  }
  const { gate, suite } = await inTurns(3, { gate: gateMs, suite: suiteMs });
  return [
    {
      measure: "The gate, from the developer's answer to the reviewer",
      value: median(gate),
      rival: 'the suite',
      rivalValue: median(suite),
      unit: 'ms',
      limit: 1.6,
    },
  ];
}
