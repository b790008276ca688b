import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { readJUnit } from '../../src/gate/results/junit.ts';
import { createOutputReader } from '../../src/gate/results/output.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';
import { jsTools, toolchainEnvironment } from '../helpers/toolchains.js';
import { expectations } from './results/fixtures/expected.js';
import { commands, projects } from './results/fixtures/projects.js';

/** Every way is read from captured output in the unit tests. These are the ones run for real, to keep this quick. */
const ways = {
  node: { mixed: ['tap', 'spec', 'junit'], load: ['tap'], exit: ['tap', 'junit'], green: 'tap' },
  mocha: { mixed: ['spec', 'tap', 'junit'], load: ['spec'], exit: ['spec'], green: 'spec' },
  jest: { mixed: ['default', 'junit'], load: ['default'], exit: ['default'], green: 'junit' },
  vitest: { mixed: ['default', 'tap', 'junit'], load: ['default'], exit: ['default'], green: 'junit' },
  pytest: { mixed: ['default', 'junit'], load: ['default'], exit: ['default'], green: 'junit' },
  go: { mixed: ['default', 'verbose', 'json'], load: ['json'], exit: ['verbose'], green: 'json' },
  cargo: { mixed: ['default'], load: ['default'], exit: ['default'], green: 'default' },
};

describe('the real runners', () => {
  const done = new Map();
  let env;
  before(() => {
    env = toolchainEnvironment({ FORCE_COLOR: '1', PY_COLORS: '1', CARGO_TERM_COLOR: 'always' });
    env.PATH = [path.join(jsTools, '.bin'), env.PATH].join(path.delimiter);
  });

  async function run(runner, project, way) {
    const root = scratchFolder(runner);
    const files = projects[runner][project];
    writeFiles(root, files);
    if (files['package.json']) symlinkSync(jsTools, path.join(root, 'node_modules'));
    const place = { root, dir: root, files: new Set(Object.keys(files)) };
    const reader = createOutputReader(place);
    const child = spawn('sh', ['-c', commands[runner][way]], {
      cwd: root,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const stream of ['stdout', 'stderr']) {
      createInterface(child[stream]).on('line', (line) => reader.onLine(line, stream));
    }
    await once(child, 'close');
    if (way !== 'junit') return reader.finish().tests;
    const report = path.join(root, 'report.xml');
    return readJUnit([{ path: report, xml: existsSync(report) ? readFileSync(report, 'utf8') : '' }], place);
  }

  function resultsOf(...key) {
    if (!done.has(key.join())) done.set(key.join(), run(...key));
    return done.get(key.join());
  }

  for (const [runner, { green, ...rest }] of Object.entries(ways)) {
    for (const [project, chosen] of Object.entries(rest)) {
      for (const way of chosen) {
        it(`${runner}, ${way}: the ${project} project`, async () => {
          expectations[project](await resultsOf(runner, project, way), runner, way);
        });
      }
    }

    it(`${runner}, ${green}: a test has one name and group, failing or passing, in any folder`, async () => {
      const [before, after] = [
        await resultsOf(runner, 'mixed', green),
        await resultsOf(runner, 'green', green),
      ];
      const keys = ({ tests }) => tests.map(({ group, name }) => `${group}: ${name}`).sort();
      assert.deepEqual(keys(after), keys(before));
      assert.deepEqual(after.totals, { passed: 2 + before.totals.failed, failed: 0, skipped: 1 });
    });
  }
});
