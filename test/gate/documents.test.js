import assert from 'node:assert/strict';
import { isDocumentType, ticketTypes } from '../../src/model/ticket.ts';
import { blockingFindings } from '../../src/model/proof.ts';
import { faultsOf, proofOf, statuses } from './work-fixture.js';

const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');
const picture = Buffer.of(0x89, 0, 1);
const files = {
  'README.md': '# Shop\n\n[gone](old.md)\n',
  Makefile: lines(3),
  'bin/node': lines(1),
  'src/cart.ts': lines(20),
  'src/a/index.ts': lines(5),
  'src/b/index.ts': lines(6),
  'src/__init__.py': lines(2),
  'src/my notes.ts': lines(4),
  'src/(shop)/[id]/page.tsx': lines(4),
  'src/logo.png': picture,
  'test/fixtures/page.md': 'expected\n',
  'docs/old/study.md': '# Study\n\nSee src/gone.ts:3.\n',
  'docs/old/my page (1).md': '# Odd\n',
  'docs/old/linked.md': `[cart](../../src/cart.ts)\n${lines(20)}`,
};

/** Each row is a paragraph, and what is wrong with it. One page holds them all. */
async function checkRows(type, rows, page = 'docs/area/new.md') {
  const text = rows.map(([paragraph]) => `${paragraph}\n\n`).join('');
  const findings = blockingFindings(await proofOf(files, { [page]: text }, { type }));
  let first = 1;
  for (const [paragraph, expected] of rows) {
    const next = first + paragraph.split('\n').length + 1;
    const found = findings.filter(({ line }) => line >= first && line < next).map(({ message }) => message);
    assert.equal(found.length, expected ? 1 : 0, `${paragraph}\n${found.join('\n')}`);
    if (expected) assert.match(found[0], expected);
    first = next;
  }
  assert.deepEqual(
    findings.map(({ file }) => file),
    rows.filter(([, expected]) => expected).map(() => page),
  );
}

describe('gate: citations', () => {
  it('passes those that exist, and what only looks like one', () =>
    checkRows(
      'discovery',
      [
        'See src/cart.ts:20, `src/cart.ts:1-20`, (./src/cart.ts:3:80) and **cart.ts:4–6**.',
        '`a/index.ts:5`, Makefile:3, _src/cart.ts:2_, src/\\_\\_init\\_\\_.py:2 and src\\cart.ts:2',
        '`src/my notes.ts:4` and (src/(shop)/[id]/page.tsx:4) and .../b/index.ts:6',
        '[index.ts:6](../../src/b/index.ts#L6), [it](src/cart.ts#L2-L4), [it](/src/my%20notes.ts#L4)',
        '| `src/cart.ts:2,4-5` | src/logo.png:1 |',
        'At 10:30 on 2024-01-02T10:30:00Z, a ratio of 16:9, 4.5:1 or 1/2:3.',
        'localhost:3000, 127.0.0.1:80, db.internal:5432, example.com:8080, docs.rs:443, cache.prod:6379',
        'https://example.com/src/gone.ts:12, <http://a.io/b.js#L9>, [lib/x.js:7](https://a.io/lib/x.js#L7)',
        'node:20, Node.js:22, python:3.12, ghcr.io/acme/shop:3, library/redis:7, v1.2.3:4, z-index:10',
        '```\nsrc/gone.ts:1\n~~~\nsrc/gone.ts:1\n```',
        '````md\n```\nsrc/gone.ts:1\n```\n````',
        '    at src/gone.ts:1',
        '<!-- src/gone.ts:1\n\n-->',
        '1. Step\n\n   ```\n   src/gone.ts:1\n   ```',
      ].map((paragraph) => [paragraph]),
    ));

  it('names each that does not', () =>
    checkRows('design', [
      ['See src/gone.ts:1.', /cites "src\/gone.ts:1" at line 1, but the commit has no such file/],
      ['`gone.py:1`', /no such file/],
      ['(lib/cart.ts:1)', /"lib\/cart.ts:1".*no such file/],
      ['Dockerfile:2', /no such file/],
      ['/home/me/src/cart.ts:1', /no such file/],
      ['`src/cart.ts:21`', /src\/cart.ts has only 20 lines/],
      ['cart.ts:15-25', /only 20 lines/],
      ['src/cart.ts:2,40', /only 20 lines/],
      ['src/cart.ts#L21', /only 20 lines/],
      ['`src/my notes.ts:5`', /only 4 lines/],
      ['Makefile:4', /only 3 lines/],
      ['src/cart.ts:0', /count from 1/],
      ['src/cart.ts:9-3', /must not end before/],
      ['index.ts:1', /any of "src\/a\/index.ts", "src\/b\/index.ts"/],
      ['[cart.ts:21](../../src/cart.ts#L21)', /only 20 lines/],
      ['[cart.ts:22](../../src/cart.ts)', /only 20 lines/],
      ['[it](../../src/gone.ts#L1)', /no such file/],
      ['[it][r]\n\n[r]: ../../src/cart.ts#L3-L30', /only 20 lines/],
      ['```a``` is a span, so src/gone.ts:1 counts', /no such file/],
      ['- An item\n\n    goes on with src/gone.ts:1', /no such file/],
    ]));
});

describe('gate: links in a doc', () => {
  it('passes those that resolve, and what only looks like one', () =>
    checkRows(
      'doc',
      [
        '[a](../old/study.md#top "Title") [b](../../README.md?plain=1) [c](../old/) [d](../..) [e](#top)',
        '[a](../old/my%20page%20(1).md) [b](<../old/my page (1).md>) [![c](../../src/logo.png)](./new.md)',
        '[a](https://example.com/x.md) [b](mailto:a@example.com) [c](//example.com) [d](/site/page)',
        '`[a](gone.md)`, ``a ` [b](gone.md)``, \\[c](gone.md), `d[0]\n(x) [e](gone.md)` and m[i][j]',
        '~~~\n[a](gone.md)\n~~~',
        '> ```\n> [a](gone.md)\n> ```',
        '[a][Study] and a note[^1]\n\n[study]: ../old/study.md\n[^1]: gone.md\n[TODO]: later',
        'A doc may say src/gone.ts:1.',
      ].map((paragraph) => [paragraph]),
    ));

  it('names each that does not', () =>
    checkRows('doc', [
      ['[a](gone.md)', /links at line 1 to "gone.md", which leads to docs\/area\/gone.md/],
      ['![a](img/gone.png "Title")', /docs\/area\/img\/gone.png/],
      ['[`a`\nb](src/cart.ts)', /docs\/area\/src\/cart.ts/],
      ['[![a](../../src/logo.png)](gone.md#top)', /docs\/area\/gone.md,/],
      ['[a](../old/Study.md)', /no such file/],
      ['[a](100%.md)', /100%.md/],
      ['[a](../../../README.md)', /out of the repository/],
      ['[a][r]\n\n[r]: <gone.md> "Title"', /gone.md/],
      ['<img width="9" src="gone.png">', /gone.png/],
      ['- a stray `\n- [a](gone.md) and `b`', /gone.md/],
    ]));
});

describe('gate: documents', () => {
  const page = { 'docs/area/new.md': '# New\n' };
  const readme = { 'README.md': `${files['README.md']}More.\n` };
  const study = (more) => ({ 'docs/old/study.md': files['docs/old/study.md'] + more });
  const cases = [
    [
      'a page with its pictures, an index and a line in the README',
      { type: 'doc', document: './docs/area/new.md' },
      {
        'docs/area/new.md': '![a](../../media/a.png)\n',
        'media/a.png': picture,
        'docs/area/flow.mmd': 'graph\n',
        'docs/README.md': '# Index\n',
        ...readme,
      },
    ],
    ['an old page as the document, with its old broken link', { type: 'doc', document: 'README.md' }, readme],
    ['an old study with a stale citation', { type: 'discovery' }, study('And src/cart.ts:2.\n')],
    [
      'a bad citation added to it',
      { type: 'discovery' },
      study('And src/cart.ts:99.\n'),
      /study.md:4 \| .*only 20/,
    ],
    [
      'a bad citation beside the declared document',
      { type: 'design', document: 'docs/area/new.md' },
      { ...page, 'docs/more.md': '\uFEFF# More\r\n\r\ngone.ts:1\r\n' },
      /docs\/more.md:3 /,
    ],
    [
      'a move that breaks a link',
      { type: 'doc' },
      { 'docs/old/linked.md': null, 'docs/linked.md': files['docs/old/linked.md'] },
      /docs\/linked.md:1 .*out of the repository/,
    ],
    [
      'code, wherever it lies',
      { type: 'doc' },
      {
        ...page,
        'docs/conf.py': 'a = 1\n',
        'docs/requirements.txt': 'a\n',
        'src/a/index.ts': null,
        'src/logo.png': Buffer.of(0),
        'test/fixtures/page.md': 'other\n',
      },
      /docs\/conf.py was added/,
      /requirements.txt was added/,
      /index.ts was deleted/,
      /logo.png was modified/,
      /page.md was modified/,
    ],
    [
      'code renamed to prose',
      { type: 'design' },
      { 'src/cart.ts': null, 'docs/cart.md': files['src/cart.ts'] },
      /src\/cart.ts was renamed to docs\/cart.md/,
    ],
    [
      'a doc with no area',
      { type: 'doc' },
      { 'docs/new.md': '# New\n', ...readme },
      /docs\/new.md must lie at docs\/AREA\/TITLE.md/,
    ],
    [
      'stray notes beside a doc',
      { type: 'doc', document: 'docs/area/new.md' },
      { ...page, 'NOTES.md': 'a\n' },
      /NOTES.md must lie/,
    ],
    ['a discovery outside docs', { type: 'discovery' }, readme, /README.md must lie under docs\//],
    ['only a picture', { type: 'design' }, { 'docs/a.png': picture }, /no document/],
    ['an empty document', { type: 'design' }, { 'docs/a.md': '\n' }, /docs\/a.md is empty/],
    [
      'a declared document that was not written',
      { type: 'doc', document: 'docs/old/study.md' },
      page,
      /said to be "docs\/old\/study.md"/,
    ],
    [
      'a project in a subfolder',
      { type: 'discovery', subfolder: 'src', document: 'docs/a.md' },
      { 'src/docs/a.md': 'a/index.ts:5, src/cart.ts:1 and README.md:3\n' },
    ],
    [
      "the repository's docs, for a project in a subfolder",
      { type: 'doc', subfolder: 'src' },
      page,
      /must lie at src\/docs\/AREA/,
    ],
    [
      'a check that the page breaks',
      { type: 'doc', settings: { checks: { lint: 'test ! -e docs/area' } } },
      page,
      /^checks .*"lint"/,
    ],
  ];
  for (const [name, candidate, edits, ...expected] of cases)
    it(`${expected.length > 0 ? 'stops' : 'passes'} ${name}`, async () => {
      const faults = faultsOf(await proofOf(files, edits, candidate));
      assert.equal(faults.length, expected.length, faults.join('\n'));
      expected.forEach((pattern, index) => assert.match(faults[index], pattern));
    });

  it('has its own rules, and leaves those for code as they are', async () => {
    assert.deepEqual(ticketTypes.filter(isDocumentType), ['discovery', 'design', 'doc']);
    assert.equal(
      statuses(await proofOf(files, page, { type: 'doc' })).join(', '),
      'changes passed, secrets passed, protected passed, documents passed, checks not-shown, criteria not-shown, review not-shown',
    );
    const { rules } = await proofOf(files, page, { settings: { checks: { test: 'true' } } });
    assert.equal(
      rules.map(({ rule }) => rule).join(' '),
      'changes secrets protected suppressions checks tests-kept base-tests red-green challenges criteria review',
    );
  });

  for (const [what, text, problem] of [
    [
      'nested list markers',
      `# A\n\n${'- 1. > '.repeat(20_000)}a\n`,
      /nests lists or quotes more than 100 deep at line 3/,
    ],
    [
      'nested brackets',
      `# A\n${'!['.repeat(50_000)}${'](a)'.repeat(50_000)}\n`,
      /nests brackets more than 100 deep at line 2/,
    ],
    [
      'a paragraph of links',
      '[a](b ('.repeat(50_000),
      /has over 2000 links in the paragraph or table at line 1/,
    ],
    ['too much text', 'A line of text.\n'.repeat(70_000), /has over a million characters/],
  ]) {
    it(`refuses a page with ${what}, but not the change that repairs it`, async () => {
      const page = 'docs/area/a.md';
      for (const type of ['doc', 'discovery']) {
        const faults = faultsOf(await proofOf(files, { [page]: text }, { type }));
        assert.equal(faults.length, 1);
        assert.match(faults[0], problem);
      }
      const repair = await proofOf({ ...files, [page]: text }, { [page]: '# A\n' }, { type: 'doc' });
      assert.deepEqual(faultsOf(repair), []);
    });
  }

  it('still checks a page that is nested to the limit', () =>
    checkRows('doc', [
      ['- [a](#a)\n'.repeat(2100).trim()],
      [`${'- '.repeat(100)}[a](gone.md)`, /no such file/],
      [`${'['.repeat(100)}a${']'.repeat(100)} ${'[b] '.repeat(500)}[a](lost.md)`, /no such file/],
    ]));

  it('bounds its findings, and its time on a huge odd page', async () => {
    const odd = ['[', '](', '`` ` ', 'a', '<!-- ', '<a ', ' ', '- ', 'a:1'].map(
      (part) => `x${part.repeat(20_000)}`,
    );
    const text = `${'gone.ts:1\n'.repeat(100)}\n${odd.join('\n\n')}\n`;
    const faults = faultsOf(await proofOf(files, { 'docs/a.md': text }, { type: 'discovery' }));
    assert.deepEqual(
      [faults.length, faults.at(-1)],
      [31, 'documents | The list leaves out 70 more faults of this sort.'],
    );
  });
});

describe("gate: a document's review hints", () => {
  it('name a page that the diff leaves out as generated', async () => {
    const page = 'docs/area/new.md';
    const { pointers } = await proofOf(files, { [page]: '<!-- @generated -->\n# New\n' }, { type: 'doc' });
    assert.deepEqual(pointers, [{ message: `${page} is new, and calls itself generated.`, file: page }]);
  });
});
