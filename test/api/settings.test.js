import assert from 'node:assert/strict';
import Ajv from 'ajv';
import fc from 'fast-check';
import { settingsJsonSchema } from '../../src/settings/json-schema.ts';
import { parseSettings } from '../../src/settings/parse.ts';
import { tfloHome } from '../../src/support/paths.ts';
import { decodeText, encodeText } from '../../src/support/text-file.ts';

describe('tflo.json', () => {
  for (const text of ['', '// Nothing yet\n', '{}', '{ "$schema": "x", /* c */ "copy": [], }']) {
    it(`${JSON.stringify(text)} gives the defaults`, () => {
      const { tracker, agent, memory, checks } = parseSettings(text);
      assert.deepEqual(
        [tracker.kind, agent.kind, memory.dir, checks],
        ['local', 'manual', '_bmad/memory/tflo', {}],
      );
    });
  }

  const refusals = [
    ['{\n"agnet": {}}', 'line 2: "agnet" is not a setting.', /^Did you mean "agent"\?/],
    [
      '{"tracker": {\r\n"lists": {\r\n"Todo": "x"}}}',
      'line 3: "tracker.lists.Todo" is not a setting.',
      /^Did you mean "todo"\?/,
    ],
    [
      '{"agent": {"kind": "command",\n"comand": ["x"]}}',
      'line 2: "agent.comand" is not a setting.',
      /^Did you mean "command"\?/,
    ],
    [
      '{"agent": {\n"kind": "cluade"}}',
      'line 2: "agent.kind" cannot be "cluade".',
      /^Did you mean "claude"\? It must be one of manual, claude, codex/,
    ],
    [
      '{"tracker": {"kind": "Trello"}}',
      'line 1: "tracker.kind" cannot be "Trello".',
      /^Did you mean "trello"/,
    ],
    [
      '{"tracker": {"kind": "trello "}}',
      'line 1: "tracker.kind" cannot be "trello ".',
      /^Did you mean "trello"/,
    ],
    [
      '{"tracker": {"kind": "ｔｒｅｌｌｏ"}}',
      'line 1: "tracker.kind" cannot be "ｔｒｅｌｌｏ".',
      /^Did you mean "trello"/,
    ],
    [
      '{"checks": {"test": null}}',
      'line 1: "checks.test" must be a command, or an object with "run".',
      /Correct/,
    ],
    ['{"setup": "make\\u0000"}', 'line 1: "setup" cannot hold a zero byte.', /Correct/],
    ['{\n"agent": {}}', 'line 2: "agent.kind" is missing.', /one of manual/],
    ['{"agent": "claude"}', 'line 1: "agent" is of the wrong kind.', /an object/],
    ['{\n"agent": {"kind": "command"}}', 'line 2: "agent.command" is missing.', /a list/],
    ['{"copy": [".env",\n7]}', 'line 2: "copy.1" is of the wrong kind.', /text/],
    ['{"checks": {"test": " "}}', 'line 1: "checks.test" cannot be empty.', /Correct/],
    [
      '{"checks": {"../x": "y"}}',
      'line 1: "checks.../x" must be a name made of letters, digits and hyphens.',
      /Correct/,
    ],
    ['{"limits": {"repeats": 1}}', 'line 1: "limits.repeats" must be at least 2.', /Correct/],
    ['{"limits": {"stepMinutes": 0}}', 'line 1: "limits.stepMinutes" must be more than 0.', /Correct/],
    ['{"forge": {"repo": "shop"}}', 'line 1: "forge.repo" must look like "owner/name".', /Correct/],
    [
      '{"titles": {"commit": "{name}"}}',
      'line 1: "titles.commit" may use only {id}, {summary}, {title}, {type} and {conventional}.',
      /Correct/,
    ],
    [
      '{"tracker": {"token": "very-secret"}}',
      'line 1: "tracker.token" is not a setting.',
      /never read from tflo\.json/,
    ],
    [
      '{"forge": {"apiUrl": "http://x"}}',
      'line 1: "forge.apiUrl" is not a setting.',
      /never read from tflo\.json/,
    ],
    ['{"base": "a",\n"base": "b"}', 'line 2: "base" is given twice.', /Keep one/],
    ['{\n“base”: "a"}', 'line 2: this is not valid JSON (invalid symbol).', /straight double quotes/],
    ['[]', 'line 1: the file is of the wrong kind.', /an object/],
  ];
  for (const [text, cause, fix] of refusals) {
    it(cause, () => {
      const problem = parseSettings(text);
      assert.deepEqual([problem.kind, problem.cause], ['settings', `tflo.json, ${cause}`]);
      assert.match(problem.fix, fix);
    });
  }

  it('is refused, and does not overflow the stack, when it is nested without end', () => {
    assert.match(parseSettings('['.repeat(100_000)).cause, /nested/);
  });

  it('agrees with its JSON Schema, and never throws', () => {
    const validate = new Ajv({ strict: false }).compile(settingsJsonSchema());
    const key = fc.constantFrom(
      'tracker',
      'agent',
      'kind',
      'lists',
      'todo',
      'checks',
      'test',
      'copy',
      'command',
      'base',
      'x',
    );
    const leaf = fc.constantFrom('local', 'claude', 'command', 'x', 1, true, null, ['x'], []);
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, leaf, fc.dictionary(key, tie('value'), { maxKeys: 2 })),
    }));
    fc.assert(
      fc.property(value, (given) =>
        assert.equal(!parseSettings(JSON.stringify(given)).failed, validate(given)),
      ),
      { seed: 2, numRuns: 1000 },
    );
  });
});

describe('files as people save them', () => {
  const text = '{ "base": "“é” €" }\r\n';
  const forms = {
    'UTF-8': Buffer.from(text),
    'UTF-8 with a mark': Buffer.from(`\uFEFF${text}`),
    'UTF-16': Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'UTF-16 without a mark': Buffer.from(text, 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
    'Windows-1252': Buffer.from('{ "base": "\x93\xE9\x94 \x80" }\r\n', 'latin1'),
  };
  for (const [name, bytes] of Object.entries(forms)) {
    it(`${name} is read, and written back byte for byte`, () => {
      const decoded = decodeText(bytes);
      assert.deepEqual([decoded.text, Buffer.from(encodeText(decoded.text, decoded.format))], [text, bytes]);
    });
  }
});

describe('the folder for worktrees', () => {
  const cases = [
    [{ HOME: '/h', TFLO_HOME: '/t' }, 'linux', '/t'],
    [{ HOME: '/h' }, 'linux', '/h/.local/share/tflo'],
    [{ HOME: '/h', XDG_DATA_HOME: '/x' }, 'linux', '/x/tflo'],
    [{ HOME: '/h' }, 'darwin', '/h/.local/share/tflo'],
    [{ LOCALAPPDATA: '/l' }, 'win32', '/l/tflo'],
  ];
  for (const [env, platform, home] of cases)
    it(`${platform}: ${home}`, () => assert.equal(tfloHome(env, platform), home));
});
