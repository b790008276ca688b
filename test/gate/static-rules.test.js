import assert from 'node:assert/strict';
import { globMatcher } from '../../src/gate/change/paths.ts';
import { judgeProtected } from '../../src/gate/rules/protected.ts';
import { judgeSuppressions } from '../../src/gate/rules/suppressions.ts';
import { settingsSchema } from '../../src/model/settings.ts';

/** Takes `[path, old, now]` for each file, and gives `path:line` for each blocking finding. */
function blocked(...files) {
  const versions = files.map(([path, old, now]) => {
    const role = path.includes('.test.') ? 'test' : 'code';
    return { file: { path, change: old ? 'modified' : 'added', before: role, after: role }, old, now };
  });
  return judgeSuppressions(versions)
    .findings.filter(({ blocking }) => blocking)
    .map(({ file, line }) => `${file}:${line}`);
}

describe('the suppressions rule', () => {
  const counted = {
    'a.tsx': [
      'f(); // eslint-disable-line',
      '/* eslint-disable a, b -- why */',
      '/* eslint no-undef: "off" */',
      '// @ts-expect-error why',
      '// @ts-nocheck',
      '/* c8 ignore next */',
      '/* istanbul ignore file */',
      "<p>Don't {/* @ts-ignore */}</p>",
      'const quote = /["`]/; // @ts-ignore "',
      '// biome-ignore lint/a/b: why',
    ],
    'a.py': [
      'x = "#"  # noqa',
      'x  # why  # NOQA: E501',
      'x  # type: ignore[a]',
      '# mypy: ignore-errors',
      'if x:  # pragma: no cover',
      '# pylint: disable=a',
    ],
    'a.go': ['f() //nolint:errcheck', '//lint:ignore SA1 why', '// #nosec G101'],
    'a.rs': [
      '#[allow(dead_code)]',
      '#![allow(warnings)]',
      '#[cfg_attr(unix, allow(unused))]',
      '#[expect(unused, reason = "a")]',
    ],
    'A.java': ['@SuppressWarnings("unchecked")'],
    'a.cs': ['#pragma warning disable CS1'],
    'a.rb': ['x # rubocop:disable Style/A'],
    'a.php': ['/** @phpstan-ignore-next-line */'],
  };
  const mentioned = {
    'a.ts': [
      "const a = '// eslint-disable-line';",
      'const a = `\n// @ts-ignore\n`;',
      '// Never use @ts-ignore here.',
      'const a = /\\/\\/ @ts-ignore/;',
      '/* eslint-enable */',
      '// eslint-disable comments are read here',
      '/* eslint eqeqeq: "error" */',
    ],
    'a.py': ['"""\n# noqa\n"""', "a = '# type: ignore'", '# Reads noqa comments.'],
    'a.go': ['a := `//nolint`'],
    'a.rs': [
      '/// #[allow(unused)]',
      'let a = r#"#[allow(unused)]"#;',
      '#[cfg(test)]\n#[allow(unused)]\nmod tests {\n#[allow(a)]\nfn a() {}\n}',
    ],
  };
  for (const [table, counts] of [
    [counted, true],
    [mentioned, false],
  ]) {
    for (const [path, texts] of Object.entries(table)) {
      it(`${counts ? 'counts directives' : 'ignores mere mentions'} in ${path}`, () => {
        for (const text of texts)
          assert.deepEqual(blocked([path, '', `\n${text}\n`]), counts ? [`${path}:2`] : [], text);
      });
    }
  }

  const line = (rules = 'a') => `f(); // eslint-disable-line ${rules}\n`;
  const balances = [
    [
      'moved to another file',
      [
        ['a.js', line(), ''],
        ['b.js', '', line()],
      ],
      [],
    ],
    ['one for another', [['a.js', line('a'), line('b')]], []],
    ['a second of the same', [['a.js', line(), `g${line()}${line()}`]], ['a.js:1']],
    ['one more rule', [['a.js', line('a'), line('a, b')]], ['a.js:1']],
    ['a blanket for a narrow one', [['a.js', line('a'), line('')]], ['a.js:1']],
    ['the whole file for two lines', [['a.js', line() + line(), '/* eslint-disable a */\n']], ['a.js:1']],
    ['@ts-nocheck for @ts-ignore', [['a.ts', '// @ts-ignore\n', '// @ts-nocheck\n']], ['a.ts:1']],
    [
      'a block that no longer ends',
      [['a.js', '/* eslint-disable */\n/* eslint-enable */', '/* eslint-disable */']],
      ['a.js:1'],
    ],
    ['two lines for the whole file', [['a.js', '/* eslint-disable a */\n', line() + line()]], []],
    ['two rules for a blanket', [['a.py', 'x  # noqa\n', 'x  # noqa: E1, E2\n']], []],
    [
      'paid for by a test',
      [
        ['a.test.js', line(), ''],
        ['a.js', '', line()],
      ],
      ['a.js:1'],
    ],
    ['a new file that calls itself generated', [['a.js', '', `// @generated\n${line()}`]], ['a.js:2']],
    ['a new file with a generated name', [['a.gen.js', '', line()]], ['a.gen.js:1']],
    ['generated on the base', [['a.js', '// @generated\n', `// @generated\n${line()}`]], []],
    ['newly marked as generated', [['a.js', 'f();\n', `// @generated\n${line()}`]], ['a.js:2']],
  ];
  for (const [name, files, expected] of balances) {
    it(`${expected.length > 0 ? 'blocks' : 'passes'}: ${name}`, () =>
      assert.deepEqual(blocked(...files), expected));
  }
});

describe('the protected rule', () => {
  const judge = (files, settings = {}) =>
    judgeProtected(files, settingsSchema.parse(settings), { root: '/repo', prefix: 'app' }).findings.map(
      ({ file }) => file,
    );
  const modified = (paths) => paths.map((path) => ({ path, change: 'modified' }));

  it('guards the files that control tflo, CI, hooks and agents, and nothing that only looks like it', () => {
    const guarded = [
      'app/tflo.json',
      'app/tickets/1.md',
      'app/_bmad/memory/tflo/a',
      '.github/workflows/ci.yml',
      '.gitlab-ci.yml',
      '.husky/pre-commit',
      'lefthook.yml',
      '.pre-commit-config.yaml',
      'a/.Claude/settings.json',
      '.claude',
      '.mcp.json',
      'a/b/agents.MD',
      'CLAUDE.local.md',
      'app/db/1.sql',
      'app/docs/agents.md',
      'LICENSE',
    ];
    const free = [
      'tickets/a.js',
      'app/src/tickets/a.js',
      'app/tickets.js',
      '.github/ISSUE_TEMPLATE/a.md',
      'src/agents/claude.ts',
      'docs/subagents.md',
      'docs/agents.md',
      'src/hooks/a.js',
      'db/1.sql',
      'app/db/README.md',
    ];
    const settings = { gate: { protected: ['./db/', '!db/*.md', '../LICENSE', 'docs'] } };
    assert.deepEqual(judge(modified([...guarded, ...free]), settings), guarded);
  });

  it('guards the board only when it is local', () => {
    assert.deepEqual(judge(modified(['app/tickets/1.md']), { tracker: { kind: 'trello' } }), []);
  });

  it('sees both ends of a rename', () => {
    const renames = [
      ['AGENTS.md', 'notes.md'],
      ['old.md', 'CLAUDE.md'],
    ];
    assert.deepEqual(
      judge(renames.map(([previousPath, path]) => ({ path, previousPath, change: 'renamed' }))),
      ['AGENTS.md', 'CLAUDE.md'],
    );
  });
});

describe("globs from the project's folder", () => {
  const cases = [
    ['../../apps/api', 'apps/api/a.js', true],
    ['../*/src', 'apps/(shop)/src/a.js', true],
    ['../../**/*.proto', 'apps/(shop)/a.proto', true],
    ['..', 'apps/(shop)/a.js', true],
    ['/src', 'apps/(shop)/src/a.js', true],
    ['src', 'apps/shop/src/a.js', false],
    ['**', 'apps/api/a.js', false],
  ];
  for (const [glob, file, matches] of cases)
    it(`${glob} ${matches ? 'matches' : 'does not match'} ${file}`, () =>
      assert.equal(globMatcher('apps/(shop)', [glob])(file), matches));

  it('treat that folder’s name as literal text', () => {
    for (const prefix of ['[id]', '!a', 'a+b {c,d}', '@scope/ü', 'a.b-c', '$x|y'])
      assert.equal(globMatcher(prefix, ['src'])(`${prefix}/src/a.js`), true, prefix);
  });
});
