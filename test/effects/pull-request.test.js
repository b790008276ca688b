import assert from 'node:assert/strict';
import { pullRequestBody } from '../../src/effects/pull-request/body.ts';
import { fillTemplate } from '../../src/effects/pull-request/template.ts';
import { titleFor } from '../../src/effects/pull-request/titles.ts';
import { code, fenced, inline, prose } from '../../src/support/markdown.ts';
import { assertGolden } from '../helpers/golden.js';
import { claim, sampleRun } from '../helpers/state-machine.js';

const counts = { passed: 4, failed: 0, skipped: 0 };
const rule = (name, status, summary, more) => ({
  rule: name,
  status,
  summary,
  runs: [],
  findings: [],
  ...more,
});
const input = {
  state: claim().state,
  title: 'tflo(7): apply the discount',
  objective: 'Customers pay what they were promised.',
  changeDescription: {
    summary: 'apply the discount',
    details: 'Root cause: `total()` never read it.\n\n- It does now.',
    howToCheck: ['Add a voucher.'],
    risk: 'Carts get cheaper.',
  },
  files: [
    { path: 'src/cart.js', change: 'modified', added: 3, removed: 1 },
    { path: 'test/b.js', previousPath: 'test/a.js', change: 'renamed', added: 0, removed: 0 },
  ],
  proof: {
    pass: true,
    commit: 'c'.repeat(40),
    base: sampleRun.baseCommit,
    results: 'tap',
    rules: [
      rule('checks', 'passed', '1 of 1 check passed', {
        runs: [
          {
            name: 'test',
            command: 'npm test | cat',
            on: 'the commit',
            exitCode: 0,
            durationMs: 1200,
            counts,
          },
        ],
      }),
      rule('base-tests', 'excepted', "With the base's tests put back, something fails"),
      rule('review', 'passed', '0 serious findings, and 1 lesser one', {
        isJudged: true,
        findings: [{ rule: 'review', blocking: false, message: 'low: A name is vague.' }],
      }),
    ],
    redToGreen: ['a 10% discount'],
    flaky: ['the clock'],
    alreadyRed: ['an old one'],
    pointers: [{ message: 'An existing test was changed.', file: 'test/b.js', line: 3 }],
    exceptions: [
      {
        number: 1,
        rule: 'base-tests',
        file: 'test/b.js',
        reason: 'It pinned the bug.',
        by: 'developer',
        status: 'accepted',
      },
    ],
    criteria: [
      {
        number: 1,
        text: '10% off 200 is 180',
        isProven: true,
        file: 'test/b.js',
        line: 7,
        evidence: { kind: 'line' },
      },
    ],
  },
  assumptions: ['Discounts are rounded.'],
  links: {
    commitUrl: (commit) => `https://example.com/commit/${commit.slice(0, 7)}`,
    fileUrl: (_commit, file, line) => `https://example.com/${file}#L${line}`,
  },
};

describe('the pull request', () => {
  it('reads as its golden copy does', () => assertGolden('pull-request.md', pullRequestBody(input)));

  for (const [type, lead] of Object.entries({
    refactor: 'What is preserved',
    discovery: 'Findings',
    design: 'Decisions',
    doc: 'Audience',
  })) {
    it(`leads a ${type} with "${lead}"`, () =>
      assert.ok(pullRequestBody({ ...input, state: claim({ type }).state }).includes(`\n\n**${lead}.** `)));
  }

  it('asks for a check by hand when no test shows the change', () => {
    const proof = {
      ...input.proof,
      exceptions: [{ rule: 'red-green', reason: 'A colour.', by: 'person', status: 'accepted' }],
    };
    assert.match(pullRequestBody({ ...input, proof }), /^> \*\*Exceptions[^#]*check it by hand/);
  });

  for (const details of [
    'Root cause: x',
    '**Root cause.** x',
    '## Root cause\nx',
    'Root cause — x',
    'The root cause is x',
  ])
    it(`names the root cause once for ${JSON.stringify(details)}`, () =>
      assert.equal(
        pullRequestBody({ ...input, changeDescription: { details } }).match(/root cause/gi).length,
        1,
      ));

  it("fills a template's headings by their meaning", () => {
    const expected = {
      Description: /never read it/,
      Motivation: /were promised/,
      'Type of change': /^$/,
      'Related issues': /^\[?Ticket 7/,
      Validation: /^\*\*Proof\*\* of/,
      'Is this a breaking change?': /^Carts get cheaper/,
      'How can I test this?': /^- Add a voucher/,
    };
    const template = Object.keys(expected)
      .map((heading) => `## ${heading}\n`)
      .join('\n');
    const [, ...parts] = pullRequestBody({ ...input, template })
      .split('<details>')[0]
      .split(/^## .*\n/m);
    for (const [index, pattern] of Object.values(expected).entries())
      assert.match(parts[index].trim(), pattern);
  });

  const sections = [
    { topic: 'summary', body: 'S' },
    { topic: 'proof', body: 'P' },
  ];
  const templates = [
    ['\uFEFF### What?\r\n<!--\r\n## Tests\r\n-->\r\n', '### What?\n\nS\n\n<!--\n## Tests\n-->\n\nP'],
    ['Thanks!\n\n**Tests:**\n- [ ] I ran them', 'S\n\nThanks!\n\n**Tests:**\n\nP\n\n- [ ] I ran them'],
    ...[
      '~~~sh\n# run the tests\n~~~',
      'Run:\n  ```sh\n# run the tests\n  ```',
      '````\n```\n# run the tests\n```\n````',
      '## Test checklist\n- [ ] Done',
    ].map((block) => [block, `S\n\nP\n\n${block}`]),
    ['<!--\n~~~\n-->\n## Tests', 'S\n\n<!--\n~~~\n-->\n\n## Tests\n\nP'],
    ['## Motivation', '## Motivation\n\nS\n\nP'],
  ];
  for (const [template, body] of templates)
    it(`fits the template ${JSON.stringify(template)}`, () =>
      assert.equal(fillTemplate(sections, template).text, body));

  const titles = [
    ['change: {summary}', `Add ${'x'.repeat(90)}`, `change: add ${'x'.repeat(59)}…`],
    ['{conventional}({id}): {summary}', 'API calls add up', 'fix(7): api calls add up'],
    ['tflo({id}): {summary}', 'Fix it.\nAnd more', 'tflo(7): Fix it'],
    ['{type}: {title}', 'x', 'bug: Sums are wrong'],
    ['{summary}', undefined, 'Sums are wrong'],
    ['{summary}', '$& {id}', '$& {id}'],
    ['{summary}', 'x'.repeat(300), `${'x'.repeat(99)}…`],
  ];
  for (const [pattern, summary, title] of titles)
    it(`is titled ${title.slice(0, 30)}`, () => assert.equal(titleFor(pattern, sampleRun, summary), title));
});

describe('quoted text', () => {
  const shown = (text) => text.replaceAll('\u200B', '·');
  const cases = [
    [inline, '<img src=x> [a](b) *c* | d', '\\<img src=x\\> \\[a\\](b) \\*c\\* \\| d'],
    [inline, 'use `<T>` and `@types/node` in snake_case', 'use `<T>` and `@types/node` in snake_case'],
    [inline, '``<b>` <i> ``', '\\`\\`\\<b\\>\\` \\<i\\> \\`\\`'],
    [inline, '\\`<b>` x', '\\\\`<b>` x'],
    [inline, '` @team', '\\` @·team'],
    [inline, '`@team', '\\`@·team'],
    [inline, 'Fixes #12 for @team, mail a@b.c', 'Fi·xes #·12 for @·team, mail a@b.c'],
    [inline, 'closes: https://github.com/a/b/issues/1', 'clos·es: https://github.com/a/b/issues/1'],
    [inline, '# Title', '\\# Title'],
    [inline, '&#64;team', '&#·64;team'],
    [prose, '## Proof\n- [x] passed\n    code', '\\## Proof\n- \\[x\\] passed\ncode'],
    [code, 'a`b', '`` a`b ``'],
    [fenced, '```\nresolves #3', '````text\n```\nresolv·es #3\n````'],
  ];
  for (const [quote, text, expected] of cases)
    it(`${quote.name}(${JSON.stringify(text)})`, () => assert.equal(shown(quote(text)), expected));
});
