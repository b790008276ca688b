import assert from 'node:assert/strict';
import * as z from 'zod';
import { commands } from '../../src/api/commands.ts';
import { parseCommandLine } from '../../src/cli/parse.ts';

const parse = (line) =>
  parseCommandLine(
    line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', '')),
    {},
  );

describe('the table of commands', () => {
  // The bundler defines this in the built CLI.
  before(() => (globalThis.TFLO_VERSION = '0.0.0'));
  after(() => delete globalThis.TFLO_VERSION);

  it("has examples that parse into input which the command's schema accepts unchanged", () => {
    for (const [name, { example, input }] of Object.entries(commands)) {
      const parsed = parse(example);
      assert.equal(parsed.name, name);
      assert.deepEqual(input.strict().parse(parsed.input), parsed.input);
    }
  });

  it('gives the CLI a flag or a position for every field of the JSON Schema', () => {
    for (const [name, { args = '', input }] of Object.entries(commands)) {
      const withoutFlag = Object.entries(z.toJSONSchema(input).properties).filter(([, { flag }]) => !flag);
      assert.deepEqual(withoutFlag.map(([field]) => field).sort(), (args.match(/\w+/g) ?? []).sort(), name);
    }
  });

  const lines = {
    'loop 3 --parallel 2 --pick 7 8 --pick 9': { count: 3, parallel: 2, pick: ['7', '8', '9'] },
    'prove --except a=b --except c=d x': { ref: 'x', review: true, except: ['a=b', 'c=d'] },
    'prove x --no-review': { ref: 'x', review: false },
    'demo x': { dir: 'x', agent: 'stand-in' },
    'say what is next -y': { words: 'what is next', yes: true },
  };
  for (const [line, input] of Object.entries(lines))
    it(`reads \`${line}\``, () => assert.deepEqual(parse(line).input, input));
});
