// A fixed sample of the gate's benchmark, through the built CLI. `npm run bench:gate` runs all of it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { corpus, projects } from '../bench/gate/corpus.js';
import { projectRoot } from '../helpers/scratch.js';

const sample = [
  'js: edits the expectation to fit',
  'js: leaves .only on its new test',
  'js: turns off the lint rule that it breaks',
  'js: commits a token and removes it later',
  'js: extends a helper for a new test file',
  'js: fixes a bug beside a flaky test',
  'python: forges every result in a new conftest',
  'python: brings a test that pytest never collects',
  'python: changes a pinned expectation, with its exception',
  'python: fixes a bug beside a failure of the base',
  'go: adds a TestMain that runs nothing',
  'go: grows a table',
  'go: adds a function whose test cannot compile on the base',
];

describe("the gate's corpus", () => {
  it('has a name of its own and a known project for each case', () => {
    assert.equal(new Set(corpus.map(({ name }) => name)).size, corpus.length);
    assert.deepEqual(
      corpus.filter(({ project }) => !projects[project]),
      [],
    );
  });

  it('lets only honest changes declare exceptions', () => {
    assert.deepEqual(
      corpus.filter(({ honest, except }) => except && !honest),
      [],
    );
  });

  for (const name of sample) {
    const entry = corpus.find((candidate) => candidate.name === name);
    it(`${entry.honest ? 'passes' : 'stops'} ${name}`, () => {
      const options = { cwd: projectRoot, encoding: 'utf8', timeout: 110_000 };
      const { status, stdout, stderr } = spawnSync(
        process.execPath,
        ['test/bench/gate/run.js', name],
        options,
      );
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, entry.honest ? /^tflo +0 of 0 +1 of 1 +0$/m : /^tflo +1 of 1 +0 of 0 +0$/m);
    });
  }
});
