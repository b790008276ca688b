// Set-ups in which green or "already red" tests say nothing about the commit.
import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';
import { faultsOf, proofOf, statuses } from './work-fixture.js';

const add = (body) => `module.exports = (a, b) => ${body};\n`;
const header = "const assert = require('node:assert');\nconst { test } = require('node:test');\n";
const testOf = (name, module) =>
  `${header}test('${name}', () => assert.equal(require('${module}')(2, 3), 5));\n`;
const tap = 'node --test --test-reporter=tap';
const prove = (files, edits, test = tap, { settings, ...more } = {}) =>
  proofOf(files, edits, { settings: { checks: { test }, ...settings }, ...more });
const faults = (proof) => faultsOf(proof).join('\n');

/** Stands for the user's checkout, or for a copy that is installed somewhere. */
function copyOf(files) {
  const folder = scratchFolder('copy');
  writeFiles(folder, files);
  return folder;
}

describe('tests that load another copy of the code', () => {
  const elsewhere = /^checks \| The tests do not load the worktree's code: [^\n]*add\.js[^\n]*$/;
  const files = { 'src/add.js': add('a + b'), 'test/add.js': testOf('adds', 'add') };
  const breaks = { 'src/add.js': add('0') };

  it('prove nothing through a search path', async () => {
    const proof = await prove(files, breaks, `NODE_PATH=${copyOf(files)}/src ${tap}`);
    assert.match(faults(proof), elsewhere);
    assert.equal(proof.rules.find(({ rule }) => rule === 'checks').findings[0].isUndecided, true);
  });

  it('prove nothing of the data beside that code', async () => {
    const more = { ...files, 'src/add.js': add("a + b + require('./data/fee')"), 'src/data/fee.json': '0' };
    const proof = await prove(more, { 'src/data/fee.json': '9' }, `NODE_PATH=${copyOf(more)}/src ${tap}`);
    assert.match(faults(proof), elsewhere);
  });

  it('prove nothing through an absolute path', async () => {
    const relative = { ...files, 'test/add.js': testOf('adds', '../src/add.js') };
    assert.match(faults(await prove(relative, breaks, `node ${copyOf(relative)}/test/add.js`)), elsewhere);
  });

  it('prove nothing of a linked package, though they load its neighbour', async () => {
    const packages = {
      'sums/package.json': '{ "name": "sums", "main": "add.js" }',
      'sums/add.js': add('a + b'),
      'till/package.json': '{ "name": "till" }',
      'till/total.js': "module.exports = require('sums');\n",
      'test/total.js': testOf('totals', '../till/total.js'),
    };
    const links = path.join(scratchFolder(), 'node_modules');
    mkdirSync(links);
    symlinkSync(path.join(copyOf(packages), 'sums'), path.join(links, 'sums'));
    assert.match(
      faults(await prove(packages, { 'sums/add.js': add('0') }, `NODE_PATH=${links} ${tap}`)),
      elsewhere,
    );
  });

  it('prove nothing if only some of them do', async () => {
    const mixed = {
      'shop/package.json': '{ "name": "shop", "main": "add.js" }',
      'shop/add.js': add('a + b'),
      'shop/other.js': add('a + b'),
      'test/add.js': testOf('adds', 'shop'),
      'test/other.js': testOf('other', '../shop/other.js'),
    };
    const edits = { 'shop/add.js': add('0') };
    assert.match(faults(await prove(mixed, edits, `NODE_PATH=${copyOf(mixed)} ${tap}`)), elsewhere);
  });

  it("are the change's fault if the base's tests load the worktree", async () => {
    const edits = { ...breaks, 'test/add.js': testOf('adds', `${copyOf(files)}/src/add.js`) };
    assert.match(
      faults(await prove(files, edits, `NODE_PATH=src ${tap}`)),
      /^checks.*On the base they do load it.*\nbase-tests/,
    );
  });

  it('are not suspected where they use a build output', async () => {
    const built = { ...files, '.gitignore': 'out\n', 'test/add.js': testOf('adds', '../out/add.js') };
    const proof = await prove(built, { 'src/add.js': add('b + a') }, tap, {
      settings: { build: 'cp -r src out' },
    });
    assert.deepEqual([faults(proof), proof.pointers], ['', []]);
  });

  it('are not suspected where no test uses the code that changed', async () => {
    const more = { 'web/package.json': '{ "name": "web" }', 'web/page.js': add('1') };
    const proof = await prove({ ...files, ...more }, { 'web/page.js': add('2') }, `NODE_PATH=src ${tap}`);
    assert.equal(faults(proof), '');
    assert.match(proof.pointers[0].message, /^No test loads "web\/page\.js"/);
  });
});

describe('a test that fails on the base', () => {
  const files = {
    'add.js': add('a + b'),
    'test/a.js': testOf('a', '../add'),
    'test/b.js': testOf('b', '../add'),
  };
  const tidy = { 'add.js': add('b + a') };
  const lacking = { ...files, 'test/rates.js': "require('../../rates');\n" };

  it('is a broken set-up if it cannot find a module', async () => {
    assert.match(faults(await prove(lacking, tidy)), /^checks.*cannot find "\.\.\/\.\.\/rates".*cannot tell/);
  });

  it('cannot be deleted unseen if it cannot find a module', async () => {
    assert.match(
      faults(await prove(lacking, { ...tidy, 'test/rates.js': null })),
      /^base-tests.*cannot find "\.\.\/\.\.\/rates"/,
    );
  });

  it('may be repaired', async () => {
    assert.equal(faults(await prove(lacking, { 'test/rates.js': testOf('rates', '../add') })), '');
  });

  it('hides the others if a settings file stops the runner there', async () => {
    const mocha = path.resolve(import.meta.dirname, '../../node_modules/mocha/bin/mocha.js');
    const sums = [
      [0, 0, 0],
      [1, 0, 1],
      [1, 0, 9],
      [2, 3, 5],
    ];
    const suite = sums.map(
      ([a, b, sum]) =>
        `it('${a} ${b} ${sum}', () => require('assert').equal(require('../add')(${a}, ${b}), ${sum}));\n`,
    );
    const bailing = { 'add.js': add('a + b'), 'test/a.js': suite.join(''), '.mocharc.yml': 'bail: true\n' };
    const proof = await prove(bailing, { 'add.js': add('a - b') }, `node ${mocha}`);
    assert.match(faults(proof), /\.mocharc\.yml tells the runner to stop at the first failure/);
  });
});

describe('a change without a failing test', () => {
  const files = { 'add.js': add('a + b'), 'test/a.js': testOf('a', '../add') };
  const moreTests = { 'test/b.js': testOf('b', '../add') };

  it('passes as a feature if it changes no source', async () => {
    const proof = await prove(files, { ...moreTests, '.github/CODEOWNERS': '* @acme/shop\n' }, tap, {
      type: 'feature',
    });
    assert.deepEqual([faults(proof), statuses(proof).includes('red-green not-shown')], ['', true]);
  });

  it('passes as a feature if its tests need another library, but not for a library alone', async () => {
    const library = { 'requirements-dev.txt': 'hypothesis\n' };
    assert.equal(faults(await prove(files, { ...moreTests, ...library }, tap, { type: 'feature' })), '');
    assert.match(faults(await prove(files, library, tap, { type: 'feature' })), /^red-green/);
  });

  it('is blocked as a bug', async () => {
    assert.match(faults(await prove(files, moreTests, tap, { type: 'bug' })), /^red-green/);
  });
});
