// The parsers that fuzz.test.js exercises. Each has `samples` of real input, and a `check` that must pass for
// any text at all.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readShellLine } from '../../src/support/shell.ts';
import { lastJsonObject } from '../../src/integrations/agents/last-json.ts';
import { readBody, withTicks } from '../../src/integrations/github/issues/body.ts';
import { parseTicket } from '../../src/integrations/local/ticket-file.ts';
import { readTrelloExport } from '../../src/integrations/trello/export.ts';
import { parseSettings } from '../../src/settings/parse.ts';
import { parseJournal } from '../../src/store/journal.ts';
import { mixedFormatOf } from '../../src/gate/change/mixed/formats.ts';
import { languageOf, readSource } from '../../src/gate/change/source.ts';
import { linksIn } from '../../src/gate/markdown.ts';
import { readJUnit } from '../../src/gate/results/junit.ts';
import { manifestProblems } from '../../src/gate/skill/manifest.ts';
import { parseSections } from '../../src/handoffs/format.ts';
import { failed } from '../../src/model/failure.ts';
import { routeWords } from '../../src/api/use-cases/say.ts';
import { captured, placeOf, readOutput } from '../gate/results/fixtures/read.js';

const release = readFileSync(new URL('../stored/fixtures/0.1.0.json', import.meta.url), 'utf8');
const storedFiles = Object.entries(JSON.parse(release).overnight.files);
const stored = (pattern) => storedFiles.filter(([name]) => pattern.test(name)).map(([, text]) => text);
const outputs = ['cargo', 'go', 'jest', 'linters', 'mocha', 'node', 'others', 'pytest', 'vitest'].flatMap(
  (name) => Object.values(captured(name)),
);
const markdown = ['# A\n\n- [ ] one <!-- x -->\n* [x] [two](a.md#b)\n\n```js\n- [ ] no\n```\n[c]: <d e>\n'];
const card = { id: 'c', idShort: 1, name: 'A', desc: '', idList: 'l', pos: 1, closed: false, labels: [] };
const board = { name: 'B', lists: [{ id: 'l', name: 'To-Do', pos: 1, closed: false }], cards: [card] };

function assertExplained(result) {
  if (failed(result)) assert.ok(result.cause.length > 10 && result.fix.length > 5);
}

function assertCounts({ totals = {} }) {
  for (const count of Object.values(totals))
    assert.ok(Number.isFinite(count) && count >= 0, `${count} tests`);
}

const source = (file, sample) => ({
  samples: [sample],
  check(text) {
    const shape = (each) => [each.length, each.split('\n').length];
    assert.deepEqual(shape(readSource(text, languageOf(file)).code), shape(text));
  },
});

const closesItsBrackets = (code) => code.split(/[[{]/).length === code.split(/[\]}]/).length;

const mixed = (file, sample) => ({
  samples: [sample],
  check(text) {
    const { split, graft } = mixedFormatOf(file);
    const grafted = graft(text, text, false);
    assert.doesNotThrow(() => graft(sample, text, true));
    // An unclosed bracket swallows whichever section comes after it, so such text can split differently.
    if (closesItsBrackets(readSource(text, 'python').code)) assert.deepEqual(split(grafted), split(text));
  },
});

export const parsers = {
  ticket: {
    samples: [...stored(/^tickets\//), ...markdown],
    check: (text) => assertExplained(parseTicket('tickets/1.md', text)),
  },
  'tflo.json': { samples: stored(/^tflo\.json/), check: (text) => assertExplained(parseSettings(text)) },
  'Trello export': {
    samples: [JSON.stringify(board)],
    check: (text) => assertExplained(readTrelloExport(text)),
  },
  journal: {
    samples: stored(/tickets\/5\/transitions/),
    check(text) {
      const journal = parseJournal(Buffer.from(text), 'journal');
      assertExplained(journal);
      journal.entries?.forEach(({ seq }, index) => assert.equal(seq, index + 1));
    },
  },
  handoff: {
    samples: stored(/handoffs\//),
    check(text) {
      const { sections, missing } = parseSections(text);
      assert.equal(Object.keys(sections).length + missing.length, 7);
    },
  },
  'issue body': {
    samples: markdown,
    check(text) {
      const { description, criteria } = readBody(text);
      const names = criteria.map((criterion) => criterion.text);
      assert.deepEqual(readBody(withTicks(text, names)), {
        description,
        criteria: names.map((name) => ({ text: name, done: true })),
      });
    },
  },
  'Markdown links': {
    samples: markdown,
    check(text) {
      for (const { line } of linksIn(text)) assert.ok(line >= 1 && line <= text.split(/\r\n?|\n/).length);
    },
  },
  'SKILL.md': {
    samples: ['---\nname: tidy\ndescription: Tidies. Use when asked.\nmetadata:\n  a: b\n---\n# Tidy\n'],
    check: (text) => assert.ok(Array.isArray(manifestProblems(text, 'tidy'))),
  },
  'output of a check': { samples: outputs, check: (text) => assertCounts(readOutput(text).tests) },
  'JUnit XML': {
    samples: outputs.filter((text) => text.includes('<testsuite')),
    check: (xml) => assertCounts(readJUnit([{ path: 'report.xml', xml }], placeOf([]))),
  },
  "an agent's answer": {
    samples: ['Done {so far}.\n```json\n{"status": "done", "summary": "a \\"}\\" b", "n": [{}]}\n```\n'],
    check: (text) => assert.match(JSON.stringify(lastJsonObject(text) ?? {}), /^\{/),
  },
  'shell line': {
    samples: ['A=1 git -C "a b" push 2>&1 | tee $(ls `pwd`) <<\'E\'\nx\nE'],
    check: (text) => assert.ok(readShellLine(text).commands.every((words) => words.length > 0)),
  },
  'plain words': {
    samples: ['please work on ticket 42', "don't stop the loop", 'do three cycles'],
    check: (text) => assert.ok(['command', 'question'].some((key) => key in routeWords(text))),
  },
  JavaScript: source('a.js', 'it("a", () => /[/"]/.test(`${b /* c */}`)); // d\n'),
  Python: source('a.py', 'def test_a():\n    """b"""\n    assert \'#\' # c\n'),
  Rust: source('a.rs', 'fn a<\'b>() { r#"c"#; \'"\'; } // d\n'),
  'package.json': mixed('package.json', '{"scripts": {"test": "a"}, "jest": {}, "dependencies": {"b": "1"}}'),
  'pyproject.toml': mixed(
    'pyproject.toml',
    '[project]\na = """\n[b]\n"""\n[tool.pytest.ini_options]\nc = [\n"d"]\n',
  ),
  'tox.ini': mixed('tox.ini', '[testenv]\ndeps =\n  a\ncommands = b\n'),
  "Rust's inline tests": mixed(
    'a.rs',
    'fn a() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn b() { "}"; }\n}\n',
  ),
};

/** Pieces of text that are special to at least one of the parsers. */
export const tokens = [
  ...'\n\r\t \0\uFEFF\u00A0\u2028\uD800"\'`\\/#*-_[](){}<>&|$:=,.!0a😀',
  ...['\r\n', '---\n', '```', '- [ ] ', '<!--', '-->', '"""', '/*', '\x1b[31m', '__proto__', 'constructor'],
  ...['null', '1e999', '-1', '&amp;', '<![CDATA[', '## ', '> ', '&a ', '*a', 'not ok ', '#[test]', '<<E\n'],
];
