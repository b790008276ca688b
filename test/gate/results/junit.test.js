import assert from 'node:assert/strict';
import { readJUnit } from '../../../src/gate/results/junit.ts';
import { placeOf } from './fixtures/read.js';

const files = [
  'sum/sum_test.go',
  'a/package.json',
  'a/test/it.test.js',
  'b/package.json',
  'b/test/it.test.js',
];
const read = (xml, path = 'out/report.xml') => readJUnit([{ path, xml }], placeOf(files));
const suite = (cases, name = 's') =>
  `<testsuites><testsuite name="${name}" tests="99">${cases}</testsuite></testsuites>`;

describe('a JUnit report', () => {
  for (const [title, xml] of [
    ['empty', ''],
    ['cut off between cases', '<testsuites><testsuite><testcase name="a"/>'],
    ['cut off in a tag', '<testsuites><testcase na'],
    ['badly nested', '<testsuite><testcase name="a"></testsuite></testcase>'],
    ['not XML', '{ "tests": 3 }'],
    ['other XML', '<coverage><testcase name="a"/></coverage>'],
    ['nested without end', `${'<testsuite>'.repeat(20_000)}${'</testsuite>'.repeat(20_000)}`],
  ]) {
    it(`is a problem when ${title}`, () =>
      assert.match(read(xml, '/repo/out/report.xml').problem, /report out\/report\.xml/));
  }

  it('expands no entity of its own', () => {
    const xml = `<!DOCTYPE t [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>${suite('<testcase name="&b; &lt;&#x41;&amp;lt;"/>')}`;
    assert.equal(read(xml).tests[0].name, '&b; <A&lt;');
  });

  it('is counted by its cases, with those of other reports', () => {
    const xml = suite('<testcase name="a"/><testcase name="a"><error/></testcase><testcase time="0"/>');
    const results = readJUnit(
      [
        { path: 'a.xml', xml },
        { path: 'b.xml', xml },
      ],
      placeOf([]),
    );
    assert.deepEqual(results.totals, { passed: 2, failed: 2, skipped: 0 });
  });

  const go = 'example.com/sample/sum';
  for (const [title, xml, expected, path] of [
    [
      "gotestsum's failure through a subtest",
      suite(
        `<testcase classname="${go}" name="TestSum"><failure message="Failed"/></testcase>
         <testcase classname="${go}" name="TestSum/a"><failure message="Failed"><![CDATA[  sum_test.go:9: no]]></failure></testcase>`,
        go,
      ),
      { name: 'TestSum', group: go, file: 'sum/sum_test.go', status: 'failed' },
    ],
    [
      "gotestsum's build failure",
      suite(
        `<testcase classname="" name="TestMain"><failure>FAIL ${go} [build failed]</failure></testcase>`,
        go,
      ),
      { group: go, isLoadFailure: true },
    ],
    [
      "go-junit-report's build failure",
      suite(
        `<testcase classname="${go}" name="[build failed]"><error message="Build error"/></testcase>`,
        go,
      ),
      { group: go, isLoadFailure: true },
    ],
    [
      "nextest's pass on a retry",
      suite('<testcase classname="sample::sum" name="adds"><flakyFailure/></testcase>', 'sample::sum'),
      { name: 'adds', group: 'sample::sum', status: 'passed' },
    ],
    [
      "node:test's to-do that fails",
      suite('<testcase classname="test" name="a"><skipped type="todo"/><failure/></testcase>'),
      { name: 's > a', status: 'skipped' },
    ],
    [
      'a path from the package that holds the report',
      suite('<testcase classname="test/it.test.js" name="a"/>', 'test/it.test.js'),
      { name: 'a', file: 'b/test/it.test.js' },
      '/repo/b/reports/junit.xml',
    ],
    [
      'a path that could be in either package',
      suite('<testcase classname="test/it.test.js" name="a"/>', 'test/it.test.js'),
      { group: 'test/it.test.js', file: undefined },
    ],
  ]) {
    it(`gives ${title}`, () => {
      const [test] = read(xml, path).tests;
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, test[key]])), expected);
    });
  }
});

describe('a TRX report', () => {
  // This is cut down from what `dotnet test` 10 wrote for an adapter made for the purpose.
  const result = (name, outcome, inner = '') =>
    `<UnitTestResult testId="${name}" testName="Shop.CartTests.${name}" outcome="${outcome}">${inner}</UnitTestResult>`;
  const error = `<Output><ErrorInfo><Message>Expected &lt;5&gt;</Message><StackTrace>   at Shop.CartTests.Breaks() in /repo/Shop.Tests/CartTests.cs:line 4</StackTrace></ErrorInfo></Output>`;
  const definitions = ['Breaks', 'Holds', 'Later'].map(
    (name) => `<UnitTest id="${name}"><TestMethod className="Shop.CartTests" name="${name}" /></UnitTest>`,
  );
  const xml = `\uFEFF<?xml version="1.0" encoding="utf-8"?><TestRun><Results>${result('Breaks', 'Failed', error)}${result('Holds', 'Passed')}${result('Later', 'NotExecuted')}</Results><TestDefinitions>${definitions.join('')}</TestDefinitions></TestRun>`;

  it('names each test with its file, and places a failure', () => {
    const { tests } = readJUnit([{ path: 'a.trx', xml }], placeOf(['Shop.Tests/CartTests.cs']));
    assert.deepEqual(
      tests.map(({ name, status, file, line }) => [name, status, file, line]),
      [
        ['Shop.CartTests.Breaks', 'failed', 'Shop.Tests/CartTests.cs', 4],
        ['Shop.CartTests.Holds', 'passed', 'Shop.Tests/CartTests.cs', undefined],
        ['Shop.CartTests.Later', 'skipped', 'Shop.Tests/CartTests.cs', undefined],
      ],
    );
    assert.match(tests[0].message, /^Expected <5>/);
  });
});
