// Challenges that hang or are flaky, and runners that name no test.
import assert from 'node:assert/strict';
import path from 'node:path';
import { closeProjects, makeShortProject, sumTests } from '../helpers/project.js';
import { scratchFolder } from '../helpers/scratch.js';

async function outcomesOf(challenges, { files, write, ...settings }) {
  const answer = {
    challenges: Object.entries(challenges).map(([file, content]) => ({ file, content, why: 'It must' })),
  };
  const script = [
    { role: 'developer', attempt: 2, answer: { status: 'impossible' } },
    { role: 'developer', write },
    { role: 'reviewer', call: 1, answer: { findings: 'unreadable' } },
    { role: 'reviewer', call: 2, answer },
  ];
  const project = await makeShortProject({ files, settings, script });
  await project.run('start');
  const proof = JSON.parse(project.stored('tickets/1/gate/1/proof.json'));
  return { pass: proof.pass, outcomes: proof.challenges.map(({ status, reason }) => reason ?? status) };
}

describe('a challenge', () => {
  afterEach(closeProjects);

  it('that hangs, is flaky or skips its test shows nothing, and costs no attempt', async () => {
    const mark = JSON.stringify(path.join(scratchFolder(), 'runs'));
    const test = (body) =>
      `const fs = require('node:fs');\nrequire('node:test')('own', (t) => { ${body} });\n`;
    const settings = {
      checks: { test: { run: 'node --test', files: 'node --test {files}' } },
      limits: { checkMinutes: 0.1 },
    };
    const flaky = test(
      `const isFirst = !fs.existsSync(${mark}); fs.writeFileSync(${mark}, ''); if (isFirst) throw 1;`,
    );
    for (const [content, reason] of [
      [test('for (;;);'), /^timed out/],
      [flaky, /^is flaky/],
      [test('t.skip();'), /^is not run by the test check, or skips its tests/],
    ]) {
      const { pass, outcomes } = await outcomesOf({ 'own.test.js': content }, settings);
      assert.match(outcomes[0], reason);
      assert.equal(pass, true);
    }
  });

  it('that passes on the base is a regression if the change makes it hang or fail to load', async () => {
    const checks = { test: { run: 'node --test', files: 'node --test {files}' } };
    const files = { 'old.js': 'exports.old = 1;\n' };
    const write = {
      'add.js': 'module.exports = (a, b) => { while (a === 7); return a + b; };\n',
      'old.js': "require('./gone.js');\n",
    };
    const { outcomes } = await outcomesOf(
      {
        'hangs.test.js': sumTests([7, 0, 7]),
        'loads.test.js': `require('./old.js');\n${sumTests([1, 0, 1])}`,
      },
      { files, write, checks, limits: { checkMinutes: 0.1 } },
    );
    assert.deepEqual(outcomes, ['regression', 'regression']);
  });

  it('that the test command never loads is not counted as passed', async () => {
    const { outcomes } = await outcomesOf({ 'own.test.js': sumTests([1, 1, 3]) }, {});
    assert.deepEqual(outcomes, ['is not run by the test check, or skips its tests']);
  });

  it('is judged by the exit code if the runner names no test', async () => {
    const sum = (a, b, expected) =>
      `require('node:assert').equal(require('../add.js')(${a}, ${b}), ${expected});\n`;
    const { outcomes } = await outcomesOf(
      {
        'tests/right.test.js': sum(1, 1, 2),
        'tests/wrong.test.js': sum(1, 1, 3),
        'tests/bad.test.js': ')',
        'tests/deep/unseen.test.js': sum(1, 1, 3),
      },
      {
        files: { 'test.js': null, 'tests/zero.test.js': sum(2, 0, 2) },
        write: { 'add.js': 'module.exports = (a, b) => a + b;\n' },
        checks: { test: 'for file in tests/*.js; do node $file || exit 1; done' },
      },
    );
    assert.deepEqual(outcomes, [
      'passed',
      'counterexample',
      'does not load or compile',
      'is not run by the test check, or skips its tests',
    ]);
  });
});
