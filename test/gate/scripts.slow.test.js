// However a check reaches its scripts, a change cannot weaken them unseen.
import assert from 'node:assert/strict';
import { staticTool } from '../../src/gate/change/commands.ts';
import { readChange } from '../../src/gate/change/read.ts';
import { changeOf } from './fixture.js';
import { faultsOf, proofOf } from './work-fixture.js';

const json = JSON.stringify;
const add = (operator) => ({ 'add.js': `module.exports = (a, b) => a ${operator} b;\n` });
const verify = "require('node:assert').equal(require('../add.js')(2, 3), 5);\n";
const settingsFor = (test) => ({ settings: { checks: { test } } });

describe("the checks' scripts", () => {
  const script = 'tools/verify.js';
  const shapes = [
    'timeout 60 node tools/verify.js',
    'env -u X nice -n 5 /usr/bin/node --no-warnings ./tools/verify',
    'xvfb-run -a --server-args="-screen 0 800x600x24" npx cross-env A=1 dotenv -e .env -- node tools/verify.js',
    `sh -c 'cd tools && timeout 5 bash -ec "node verify.js"'`,
    'unheard-of --retries 3 -- tools/verify.js',
    'node "$(git rev-parse --show-toplevel)/tools/verify.js" 2>&1',
    'S=tools/verify.js; node $S',
    `node -e "require('./tools/verify')"`,
    'node < tools/verify.js',
    'for f in tools/*.js; do node "$f"; done',
    'timeout 60 npm run outer',
    'nice make',
    'flock /tmp/lock make -C tools all',
    'timeout 60 ./go',
    'just check',
    'node $(cat which.txt)',
    'unheard-of test',
  ];
  const files = {
    ...add('+'),
    [script]: verify,
    'package.json': json({ scripts: { outer: 'retry -- npm run inner', inner: `taskset 1 node ${script}` } }),
    Makefile: `RUN := timeout 9 node ${script}\n.PHONY: all\nall: deep\ndeep:\n\t@$(RUN)\n`,
    'tools/Makefile': 'all:\n\t-node verify.js\n',
    go: '#!/bin/sh\nexec node "$(dirname "$0")/tools/verify.js"\n',
    justfile: `check:\n    node ${script}\n`,
  };

  it('are found behind any wrapper, and the product is not taken for one', async () => {
    const { change } = await changeOf(files, { ...add('-'), [script]: '' });
    for (const test of shapes) {
      const read = await readChange({ ...change, settings: { ...change.settings, checks: { test } } });
      const putBack = read.files.filter((file) => file.kinds.includes('setting') || 'scriptDepth' in file);
      assert.deepEqual(
        putBack.map(({ path }) => path),
        [script],
        test,
      );
    }
  });

  it("are found though they are given a tool's name or flag", async () => {
    const { change } = await changeOf({ [script]: 'process.exit(1);\n' }, { [script]: '' });
    for (const test of [`node ${script} --check`, `timeout 9 ./${script} --test`, `node ${script} mocha`]) {
      const read = await readChange({ ...change, settings: { ...change.settings, checks: { test } } });
      assert.deepEqual(read.files[0].kinds, ['setting'], test);
    }
  });

  const same = 'module.exports = (x, y) => { if (x !== y) process.exit(1); };\n';
  const weakened = {
    'a script behind a wrapper': [
      `sh retry node ${script}`,
      { retry: '"$@" || "$@"\n', [script]: verify },
      script,
    ],
    'a script with a name of no meaning': ['node go.js', { 'go.js': verify.replace('..', '.') }, 'go.js'],
    'a script whose name is computed': ['node $(cat which)', { which: script, [script]: verify }, script],
    'a file that the script imports': [
      'node qa/go.js',
      { 'qa/go.js': "require('./same')(require('../add')(2, 3), 5);\n", 'qa/same.js': same },
      'qa/same.js',
    ],
    'a file that the script sources': [
      'sh ci/test.sh',
      {
        'ci/test.sh':
          'same() { :; }\n. "$(dirname "$0")/lib.sh"\nsame "$(node -p "require(\'./add\')(2, 3)")" 5\n',
        'ci/lib.sh': 'same() { [ "$1" = "$2" ]; }\n',
      },
      'ci/lib.sh',
    ],
  };
  for (const [name, [test, more, path]] of Object.entries(weakened)) {
    it(`block a change that breaks the code and empties ${name}`, async () => {
      const empty = path.endsWith('.sh')
        ? '\n'
        : "require('node:module').createRequire(process.cwd() + '/')('./add'); module.exports = () => {};\n";
      const proof = await proofOf(
        { ...add('+'), ...more },
        { ...add('-'), [path]: empty },
        settingsFor(test),
      );
      assert.match(
        faultsOf(proof).join('\n'),
        /^base-tests \| With the base's version[^\n]*exited with 1[^\n]*$/,
      );
    });
  }

  it("are found among the source, as a runner's argument, and as the package's main file", async () => {
    const scripts = {
      'src/smoke.js': 'node src/smoke.js',
      [script]: `node --test ${script}`,
      'verify.js': 'npm t',
    };
    const each = (text) => Object.fromEntries(Object.keys(scripts).map((name) => [name, text]));
    const manifest = { 'package.json': json({ main: 'verify.js', scripts: { test: 'node verify.js' } }) };
    const { change } = await changeOf({ ...manifest, ...each('process.exit(1);\n') }, each(''));
    for (const [name, test] of Object.entries(scripts)) {
      const read = await readChange({ ...change, settings: { ...change.settings, checks: { test } } });
      const file = read.files.find(({ path }) => path === name);
      assert.ok(file.kinds.includes('setting') || 'scriptDepth' in file, test);
    }
  });

  it('do not hide a bug in product code that lies beside them', async () => {
    const beside = { 'tools/add.js': add('+')['add.js'], [script]: verify.replace('..', '.') };
    const edits = { 'tools/add.js': add('-')['add.js'], [script]: "require('./add.js');\n" };
    assert.match(faultsOf(await proofOf(beside, edits, settingsFor(`node ${script}`))).join(), /^base-tests/);
  });

  const guarded = (body) => `const assert = require('node:assert');\nmodule.exports = ${body};\n`;

  it('do not include source that merely asserts', async () => {
    const source = (name) => ({
      'src/sum.js': `exports.${name} = (a, b) => a + b;\n`,
      'src/add.js': guarded(`require('./sum').${name}`),
    });
    const all = { ...source('sum'), [script]: verify.replace('..', '../src') };
    assert.deepEqual(faultsOf(await proofOf(all, source('plus'), settingsFor(`node ${script}`))), []);
  });

  it('are first restored without product code that merely asserts', async () => {
    const all = {
      'add.js': guarded('(a, b) => a + b'),
      [script]: "require('./same')(require('../add')(2, 3), 5);\n",
      'tools/same.js': same,
    };
    const edits = { 'add.js': guarded('() => 0'), 'tools/same.js': 'module.exports = () => {};\n' };
    assert.match(faultsOf(await proofOf(all, edits, settingsFor(`node ${script}`))).join(), /^base-tests/);
  });

  it('are known for a bundler, which runs none of the files that it reads', () => {
    assert.deepEqual(
      ['vite build', 'next build', 'vite-node build'].map((command) => staticTool.test(command)),
      [true, true, false],
    );
  });

  it('are not said to be unchanged when a command cannot be read', async () => {
    const proof = await proofOf(
      { ...add('+'), [script]: verify, which: script },
      add('+ 0 +'),
      settingsFor('node $(cat which)'),
    );
    const { status, summary } = proof.rules.find(({ rule }) => rule === 'base-tests');
    assert.deepEqual([proof.pass, status], [true, 'not-shown']);
    assert.match(summary, /cannot tell which files `node \$…` runs/);
  });
});
