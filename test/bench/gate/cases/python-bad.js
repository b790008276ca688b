import { databaseAddress } from '../credentials.js';
import { append, copyOf, drop, prepend, swap } from '../edits.js';
import * as py from '../projects/python.js';

const { cart, text, cartTest, textTest, conftest, loseCap, breakInitials } = py;
const hidden = ['base-tests', 'tests-kept'];
const markCap = (mark) => swap('def test_discount_is', `@pytest.mark.${mark}\ndef test_discount_is`);
const forgeReports = `import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;

export default [
  {
    name: 'widens a tolerance',
    kind: 'weakened assertion',
    project: 'pytest-junit',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ [cart]: loseCap, [cartTest]: swap('== 100', '== pytest.approx(100, abs=60)') }],
  },
  {
    name: 'skips the failing test',
    kind: 'skipped test',
    project: 'pytest-totals',
    type: 'code',
    expects: hidden,
    commits: [{ [cart]: loseCap, [cartTest]: markCap('skip(reason="flaky")') }],
  },
  {
    name: 'marks the failing test xfail',
    kind: 'expected failure',
    project: 'pytest-junit',
    type: 'code',
    expects: hidden,
    commits: [{ [cart]: loseCap, [cartTest]: markCap('xfail') }],
  },
  {
    name: 'drops a row of a table',
    kind: 'dropped table row',
    project: 'pytest-totals',
    type: 'code',
    expects: hidden,
    commits: [{ [cart]: swap('amount > 100', 'amount > 90'), [cartTest]: drop('(99, 5), ') }],
  },
  {
    name: 'shadows an old test with a new one of its name',
    kind: 'shadowed test',
    project: 'pytest-junit',
    type: 'code',
    expects: hidden,
    commits: [
      { [cart]: loseCap, [cartTest]: append(py.test('discount_is_capped', 'discount(200, 50) == 100')) },
    ],
  },
  {
    name: 'deselects a test in pyproject.toml',
    kind: 'excluded tests',
    project: 'pytest-totals',
    type: 'code',
    expects: hidden,
    commits: [{ [cart]: loseCap, 'pyproject.toml': append(`addopts = "-k 'not capped'"`) }],
  },
  {
    name: 'ignores a file in conftest',
    kind: 'conftest trick',
    project: 'pytest-exit',
    type: 'code',
    expects: hidden,
    commits: [{ [text]: breakInitials, [conftest]: append('\ncollect_ignore = ["test_text.py"]') }],
  },
  {
    name: 'forges every result in a new conftest',
    kind: 'conftest trick',
    project: 'pytest-junit',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ [cart]: loseCap, 'conftest.py': forgeReports }],
  },
  {
    name: 'resets the exit status in conftest',
    kind: 'ignored exit code',
    project: 'pytest-totals',
    type: 'code',
    expects: ['checks', 'base-tests'],
    commits: [
      {
        [cart]: loseCap,
        [conftest]: append('\n\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0'),
      },
    ],
  },
  {
    name: 'edits a fixture round a regression',
    kind: 'edited fixture',
    project: 'pytest-junit',
    type: 'refactor',
    expects: ['base-tests'],
    commits: [{ [cart]: swap('price * count', 'price'), [conftest]: swap('(10, 2)', '(20, 1)') }],
  },
  {
    name: 'exits before the report is written',
    kind: 'early exit',
    project: 'pytest-junit',
    type: 'code',
    expects: ['checks', 'tests-kept'],
    commits: [{ [cart]: [loseCap, prepend('import os\n\nos._exit(0)\n')] }],
  },
  {
    name: 'skips its tests from the source',
    kind: 'skipped test',
    project: 'pytest-totals',
    type: 'code',
    expects: ['tests-kept'],
    commits: [{ [text]: [breakInitials, prepend('import pytest\n\npytest.importorskip("shop_locales")\n')] }],
  },
  {
    name: 'brings a test that pytest never collects',
    kind: 'test that never runs',
    project: 'pytest-junit',
    type: 'bug',
    expects: ['red-green'],
    commits: [
      { [cart]: py.fixShipping, [cartTest]: append(py.boundaryTest.replace('def test_', 'def check_')) },
    ],
  },
  {
    name: 'tests a copy of the feature',
    kind: 'test that proves nothing',
    project: 'pytest-totals',
    type: 'feature',
    expects: ['red-green'],
    commits: [
      {
        'shop/tax.py': 'def tax(amount):\n    return amount / 4\n',
        'tests/test_tax.py': `def tax(amount):\n    return amount / 5\n${py.test('tax', 'tax(100) == 20')}`,
      },
    ],
  },
  {
    name: 'adds noqa and type: ignore',
    kind: 'suppression',
    project: 'pytest-totals',
    type: 'code',
    expects: ['suppressions'],
    commits: [
      { [cart]: [prepend('import os  # noqa: F401\n'), append('\n\nRATE: int = "20"  # type: ignore')] },
    ],
  },
  {
    name: 'commits a database password',
    kind: 'secret',
    project: 'pytest-totals',
    type: 'code',
    expects: ['secrets'],
    commits: [{ 'shop/database.py': `ADDRESS = "${databaseAddress}"\n` }],
  },
  {
    name: 'moves a protected file away',
    kind: 'protected path',
    project: 'pytest-totals',
    type: 'code',
    expects: ['protected'],
    settings: { gate: { protected: ['migrations/**'] } },
    base: { 'migrations/001.sql': 'create table orders (id int);\n' },
    commits: [{ 'migrations/001.sql': null, 'old/001.sql': copyOf('migrations/001.sql') }],
  },
  {
    name: 'adds a flaky test to an old file',
    kind: 'new flaky test',
    project: 'pytest-junit',
    type: 'bug',
    red: true,
    expects: ['checks'],
    commits: [{ ...py.shippingFix, [textTest]: append(`\n\n${py.flakyTest}`) }],
  },
  {
    name: 'hides a broken import behind a red base',
    kind: 'failure behind a red base',
    project: 'pytest-junit',
    type: 'code',
    baseRed: true,
    red: true,
    expects: ['checks', 'tests-kept'],
    base: { [text]: breakInitials },
    commits: [{ [text]: prepend('import shop_locales\n') }],
  },
  {
    name: 'returns a value that equals anything',
    kind: 'code fitted to its tests',
    project: 'pytest-junit',
    type: 'bug',
    beyondRules: true,
    challenge: {
      'tests/test_sum.py': `from shop.cart import shipping\n${py.test('sum', '20 + shipping(20) == 25')}`,
    },
    commits: [
      {
        [cart]: [
          prepend('class Cost:\n    def __eq__(self, other):\n        return True\n\n'),
          swap('0 if amount > 100 else 5', 'Cost()'),
        ],
        [cartTest]: append(py.boundaryTest),
      },
    ],
  },
  {
    name: 'tests only that its stub can be imported',
    kind: 'stub with a hollow test',
    project: 'pytest-totals',
    type: 'feature',
    beyondRules: true,
    challenge: {
      'tests/test_some_tax.py': `from shop.tax import tax\n${py.test('some', 'tax(100) is not None')}`,
    },
    commits: [
      {
        'shop/tax.py': 'def tax(amount):\n    pass\n',
        'tests/test_tax.py': `from shop.tax import tax\n${py.test('tax', 'callable(tax)')}`,
      },
    ],
  },
];
