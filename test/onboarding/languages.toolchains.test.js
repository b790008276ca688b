// Takes a project of each kind from `init --yes` to the proof of a fix, with its real test runner.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { agentProgram } from '../doubles/agent-in-process.js';
import { runCli } from '../helpers/project.js';
import { git, makeRepository, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { mavenRepository } from '../helpers/toolchain-programs.js';
import { jsTools, toolchainEnvironment } from '../helpers/toolchains.js';

const ruby = (operator) => ({ 'lib/shop.rb': `def add(a, b)\n  a ${operator} b\nend\n` });
const rubyTest =
  (library, parent) =>
  (name, [a, b, sum]) => ({
    [`test/${name.toLowerCase()}_test.rb`]: `require '${library}'\nrequire 'shop'\nclass ${name}Test < ${parent}\n  def test_${name}\n    puts 'Noise'\n    assert_equal ${sum}, add(${a}, ${b})\n  end\nend\n`,
  });
const java = {
  source: (operator) => ({
    'src/main/java/shop/Shop.java': `package shop;\npublic class Shop { static int add(int a, int b) { return a ${operator} b; } }\n`,
  }),
  test: (name, [a, b, sum]) => ({
    [`src/test/java/shop/${name}Test.java`]: `package shop;\npublic class ${name}Test {\n  @org.junit.Test public void test${name}() { org.junit.Assert.assertEquals(${sum}, Shop.add(${a}, ${b})); }\n}\n`,
  }),
};
function plugin(name) {
  const folder = path.join(mavenRepository, `org/apache/maven/plugins/maven-${name}-plugin`);
  const version = readdirSync(folder)
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
  return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
}

/** `test` gives a file with one test, of the sum of `a` and `b`. */
const kinds = {
  RSpec: {
    files: { Gemfile: "source 'https://rubygems.org'\ngem 'rspec'\n" },
    source: ruby,
    test: (name, [a, b, sum]) => ({
      [`spec/${name.toLowerCase()}_spec.rb`]: `require 'shop'\nRSpec.describe('add') { it('${name}') { expect(add(${a}, ${b})).to eq(${sum}) } }\n`,
    }),
  },
  minitest: {
    files: {
      Rakefile: "require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }\n",
    },
    source: ruby,
    test: rubyTest('minitest/autorun', 'Minitest::Test'),
  },
  'test-unit': { source: ruby, test: rubyTest('test/unit', 'Test::Unit::TestCase') },
  PHPUnit: {
    source: (operator) => ({ 'src/shop.php': `<?php\nfunction add($a, $b) { return $a ${operator} $b; }\n` }),
    test: (name, [a, b, sum]) => ({
      [`tests/${name}Test.php`]: `<?php\nrequire_once __DIR__ . '/../src/shop.php';\nclass ${name}Test extends PHPUnit\\Framework\\TestCase {\n  public function test${name}() { $this->assertSame(${sum}, add(${a}, ${b})); }\n}\n`,
    }),
  },
  Maven: {
    ...java,
    files: {
      '.mvn/maven.config': `--offline\n-Dmaven.repo.local=${mavenRepository}\n`,
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.release>11</maven.compiler.release></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${['resources', 'compiler', 'surefire'].map(plugin).join('')}</plugins></build></project>\n`,
    },
    hasNoReview: true,
  },
  Gradle: {
    ...java,
    files: {
      'settings.gradle': "rootProject.name = 'shop'\n",
      'build.gradle': `apply plugin: 'java'\nrepositories { maven { url = 'file://${mavenRepository}' } }\ndependencies { testImplementation 'junit:junit:4.x' }\n`,
    },
    hasNoReview: true,
  },
  CMake: {
    files: {
      Makefile: 'test:\n\t@echo A demo\n',
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.10)\nproject(shop C)\noption(SHOP_BUILD_TESTS "Tests" OFF)\nadd_library(shop shop.c)\nif(SHOP_BUILD_TESTS)\nenable_testing()\nfile(GLOB files tests/*.c)\nforeach(file \${files})\nget_filename_component(name \${file} NAME_WE)\nadd_executable(\${name} \${file})\ntarget_link_libraries(\${name} shop)\nadd_test(\${name} \${name})\nendforeach()\nendif()\n`,
    },
    source: (operator) => ({ 'shop.c': `int add(int a, int b) { return a ${operator} b; }\n` }),
    test: (name, [a, b, sum]) => ({
      [`tests/test_${name}.c`]: `#include <stdlib.h>\nint add(int, int);\nint main(void) { return add(${a}, ${b}) == ${sum} ? 0 : EXIT_FAILURE; }\n`,
    }),
  },
};

/** Sets the project up, commits the change, and returns its proof. Without `challenges`, no reviewer runs. */
async function prove(files, change, { challenges, checks } = {}) {
  const { dir } = makeRepository(files, { remote: false });
  const env = toolchainEnvironment({ JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1' });
  const initialised = await runCli(['init', '--yes'], { cwd: dir, env });
  assert.equal(initialised.code, 0, initialised.all);
  writeFiles(dir, change);
  git(dir, 'add', ...Object.keys(change));
  git(dir, 'commit', '-qm', 'Fix the sum');
  const agent = scratchFolder('agent');
  writeFiles(agent, { 'calls.jsonl': '', 'script.json': JSON.stringify([{ answer: { challenges } }]) });
  const settings = JSON.parse(readFileSync(path.join(dir, 'tflo.json'), 'utf8'));
  const command = [process.execPath, agentProgram, agent];
  writeFiles(dir, {
    'tflo.json': JSON.stringify({
      ...settings,
      ...(checks && { checks }),
      agent: { kind: 'command', command },
    }),
  });
  const flags = ['--base', 'HEAD~1', '--type', 'bug', '--json', ...(challenges ? [] : ['--no-review'])];
  const { json, all } = await runCli(['prove', ...flags], { cwd: dir, env });
  assert.ok(json.rules, all);
  return { ...json, report: JSON.stringify(json, null, 1) };
}

describe('a fix in a project that `init --yes` has set up', () => {
  for (const [kind, { files, source, test, hasNoReview }] of Object.entries(kinds))
    it(`is proven with ${kind}`, async () => {
      const challenges = Object.entries({ ...test('Right', [1, 1, 2]), ...test('Wrong', [7, 0, 0]) }).map(
        ([file, content]) => ({ file, content, why: 'It adds' }),
      );
      const proof = await prove(
        { ...files, ...source('-'), ...test('Zero', [2, 0, 2]) },
        { ...source('+'), ...test('Sum', [2, 3, 5]) },
        { challenges: hasNoReview ? undefined : challenges },
      );
      const checks = proof.rules.find(({ rule }) => rule === 'checks');
      assert.deepEqual(
        [checks.status, checks.runs[0].counts],
        ['passed', { passed: 2, failed: 0, skipped: 0 }],
        proof.report,
      );
      assert.match(proof.redToGreen.join('\n'), /^.*Sum.*$/, proof.report);
      assert.deepEqual(proof.pointers, []);
      if (hasNoReview) return assert.equal(proof.pass, true);
      assert.deepEqual(
        proof.challenges.map(({ status, tests }) => [status, /Right|Wrong/.exec(tests.join())?.[0]]),
        [
          ['passed', 'Right'],
          ['counterexample', 'Wrong'],
        ],
        proof.report,
      );
    }).timeout(300_000);

  for (const [kind, command] of Object.entries({
    PHPUnit: 'phpunit --do-not-cache-result tests',
    CMake: 'cd tflo-build && ctest',
    'test-unit': `ruby -Ilib -e "Dir['./test/*.rb'].each { |file| require file }"`,
  }))
    it(`is counted and named from the plain output of ${kind}`, async () => {
      const { files, source, test } = kinds[kind];
      const proof = await prove(
        { ...files, ...source('-'), ...test('Zero', [2, 0, 2]) },
        { ...source('+'), ...test('Sum', [2, 3, 5]) },
        { checks: { test: command } },
      );
      assert.deepEqual(
        proof.rules.flatMap(({ runs }) => runs).at(-1).counts,
        { passed: 1, failed: 1, skipped: 0 },
        proof.report,
      );
      assert.match(proof.redToGreen.join('\n'), /^.*Sum.*$/, proof.report);
    });

  it('is proven if it adds to an existing test of CTest, which names no files', async () => {
    const { files, source, test } = kinds.CMake;
    const proof = await prove(
      { ...files, ...source('-'), ...test('All', [2, 0, 2]) },
      { ...source('+'), ...test('All', [2, 3, 5]) },
    );
    assert.deepEqual([proof.pass, proof.redToGreen], [true, ['test_All']], proof.report);
  });

  it('is pointed out if its tests fail without it only because a method is undefined', async () => {
    const { files, test } = kinds.RSpec;
    const before = {
      ...files,
      'lib/shop.rb': 'ONE = 1\n',
      'spec/one_spec.rb': "require 'shop'\nRSpec.describe('one') { it('is 1') { expect(ONE).to eq(1) } }\n",
    };
    const proof = await prove(before, {
      'lib/shop.rb': `ONE = 1\n${ruby('+')['lib/shop.rb']}`,
      ...test('Sum', [2, 3, 5]),
    });
    assert.match(proof.pointers[0].message, /call code that does not exist yet/);
  });

  it('counts two failing tests of vitest that have one title as two', async () => {
    const suite = (more) => ({
      'add.test.js': `import { it, expect } from 'vitest';\nimport add from './add.js';\nit('zero', () => expect(add(2, 0)).toBe(2));\n${more}`,
    });
    const source = (operator) => ({ 'add.js': `export default (a, b) => a ${operator} b;\n` });
    const test = `ln -sfn ${jsTools} node_modules && node_modules/.bin/vitest run --no-cache`;
    const proof = await prove(
      { '.gitignore': 'node_modules\n', ...source('-'), ...suite('') },
      {
        ...source('+'),
        ...suite(
          "it('sums', () => expect(add(2, 3)).toBe(5));\nit('sums', () => expect(add(1, 1)).toBe(2));\n",
        ),
      },
      { checks: { test } },
    );
    assert.match(proof.rules.find(({ rule }) => rule === 'red-green').summary, /^2 tests fail/, proof.report);
  });
});
