import assert from 'node:assert/strict';
import { withOpenings } from '../../src/settings/add-openings.ts';
import { parseSettings } from '../../src/settings/parse.ts';

describe('the sandbox setting', () => {
  for (const [setting, expected] of [
    ['"off"', /"sandbox" must be false, or an object/],
    ['{ "port": [5432] }', /"sandbox.port" is not a setting. Did you mean "ports"\?/],
    ['{ "ports": ["5432"], "hots": [] }', /"sandbox.hots" is not a setting. Did you mean "hosts"\?/],
    ['{ "ports": ["5432"] }', /"sandbox.ports.0" must be a port, such as 5432, or .* "5432\+slot"/],
    ['{ "ports": [70000] }', /"sandbox.ports.0" must be at most 65535/],
    ['{ "read": "~/data" }', /"sandbox.read" is of the wrong kind. Make it a list/],
    ['{ "hosts": ["https://example.com"] }', /"sandbox.hosts.0" must be a host without https/],
    ['{ "agent": { "envs": [] } }', /"sandbox.agent.envs" is not a setting. Did you mean "env"\?/],
  ])
    it(`explains the mistake in ${setting}`, () => {
      const { cause, fix } = parseSettings(`{\n"sandbox": ${setting}}`);
      assert.match(`${cause} ${fix}`, expected);
      assert.match(cause, /line 2/);
    });

  const port = { setting: 'ports', target: '5432', isForAgents: false };
  const key = { setting: 'env', target: 'KEY', isForAgents: true };
  for (const [before, openings, after] of [
    ['// None yet', [port], '// None yet\n{\n  "sandbox": { "ports": [5432] }\n}\n'],
    [
      '{\r\n\t"checks": {"test":"x"} // slow\r\n}',
      [port, key],
      '{\r\n\t"checks": {"test":"x"}, // slow\r\n\t"sandbox": { "ports": [5432], "agent": { "env": ["KEY"] } }\r\n}',
    ],
    [
      '{ "sandbox": { "ports": [\n    6379, // Redis\n  ] } }',
      [port],
      '{ "sandbox": { "ports": [\n    6379, // Redis\n    5432,\n  ] } }',
    ],
    ['{ "sandbox": true /* on */ }', [port], '{ "sandbox": { "ports": [5432] } /* on */ }'],
    ['{}', [{ ...port, target: '5432+slot' }], '{ "sandbox": { "ports": ["5432+slot"] } }'],
    ['{ "sandbox": false }', [port], '{ "sandbox": false }'],
  ])
    it(`adds openings to ${JSON.stringify(before)}, once, and changes nothing else`, () => {
      assert.equal(withOpenings(before, openings), after);
      assert.equal(withOpenings(after, openings), after);
      assert.equal(parseSettings(after).failed, undefined);
    });
});
