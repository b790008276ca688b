// The parts of the Codex driver that need no Codex.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import * as z from 'zod';
import { guardCommand } from '../../../src/integrations/agents/codex/guard.ts';
import {
  reasonToGiveUp,
  classifyFailure,
  readLine,
} from '../../../src/integrations/agents/codex/transcript.ts';
import { strictSchema, withoutAddedNulls } from '../../../src/integrations/agents/codex/strict-schema.ts';
import { ticketTypes } from '../../../src/model/ticket.ts';
import { answerSchemaOf } from '../../../src/playbooks/answers.ts';
import { roleFor } from '../../../src/playbooks/roles/table.ts';
import { roleDefaults } from '../../../src/playbooks/step-defaults.ts';
import { checkStrict, strictAnswer } from '../../doubles/model-responses.js';
import { bareEnvironment, scratchFolder } from '../../helpers/scratch.js';

describe('a strict schema for Codex', () => {
  /** An answer that has the optional properties only from `depth` objects up. */
  function sample(schema, depth) {
    if (schema.anyOf) return sample(schema.anyOf.at(depth > 0 ? 0 : -1), depth);
    if (schema.enum) return schema.enum[0];
    if (schema.items) return [sample(schema.items, depth)];
    if (!schema.properties) {
      return { string: 'words', number: 1.5, integer: 1, boolean: true, null: null }[
        [schema.type].flat().at(-1)
      ];
    }
    const given = Object.entries(schema.properties).filter(([name, { type, anyOf = [] }]) => {
      const mayBeNull = [type, ...anyOf.map((each) => each.type)].flat().includes('null');
      return depth > 0 || mayBeNull || schema.required?.includes(name);
    });
    return Object.fromEntries(given.map(([name, property]) => [name, sample(property, depth - 1)]));
  }

  const own = [{ writes: true }, { writes: false, produces: 'notes.md', back: 'develop' }];
  for (const step of [...Object.keys(roleDefaults).map((role) => ({ role })), ...own]) {
    it(`carries the answers of ${step.role ?? `an own role that ${step.writes ? 'writes' : 'objects'}`}`, () => {
      const texts = ticketTypes.map((type) => JSON.stringify(answerSchemaOf(roleFor(step, type))));
      for (const schema of [...new Set(texts)].map((text) => JSON.parse(text))) {
        assert.throws(() => checkStrict(schema), /Invalid schema/);
        const strict = strictSchema(schema);
        checkStrict(strict);
        for (const answer of [0, 1, 9].map((depth) => sample(schema, depth))) {
          assert.deepEqual(withoutAddedNulls(strictAnswer(answer, strict), schema), answer);
        }
      }
    });
  }

  it('keeps the bounds that the service knows, and describes the rest', () => {
    const names = z.array(z.string().min(1).describe('A name.')).min(1).optional().describe('Who.');
    assert.deepEqual(strictSchema(z.toJSONSchema(z.object({ names }))).properties.names, {
      description: 'Who.',
      anyOf: [
        { type: 'array', minItems: 1, items: { type: 'string', description: 'A name. (minLength: 1)' } },
        { type: 'null' },
      ],
    });
  });

  it('drops a null only where the union’s own branch makes it stand for an absent field', () => {
    const shapes = z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('a'), line: z.int().optional() }),
      z.object({ kind: z.literal('b'), line: z.int().nullable() }),
    ]);
    const schema = z.toJSONSchema(z.object({ list: z.array(shapes) }));
    checkStrict(strictSchema(schema));
    const list = ['a', 'b'].map((kind) => ({ kind, line: null }));
    assert.deepEqual(withoutAddedNulls({ list }, schema), { list: [{ kind: 'a' }, list[1]] });
  });

  it('does not exist for a map, or for a value of any type', () => {
    for (const field of [z.record(z.string(), z.string()), z.unknown()]) {
      assert.equal(strictSchema(z.toJSONSchema(z.object({ field }))), undefined);
    }
  });
});

describe('the guard on Codex’s commands', () => {
  const env = bareEnvironment();

  /** The guard only judges a command. None of them is run. */
  async function check(lists, expected) {
    const guard = guardCommand(lists, path.join(scratchFolder(), 'sign'));
    const verdicts = Object.keys(expected).map(async (command) => {
      const child = execFile('sh', ['-c', guard], { env });
      child.stdin.end(JSON.stringify({ tool_input: { command } }));
      const [code] = await once(child, 'exit');
      return [command, { 0: true, 2: false }[code]];
    });
    assert.deepEqual(Object.fromEntries(await Promise.all(verdicts)), expected);
  }

  it('refuses a denied command wherever it stands, and not the mention of one', () =>
    check(
      { deny: ['git push', 'gh', 'c++', ' '] },
      {
        'cd . && git -C . push': false,
        'nice -n 5 git push': false,
        'if true; then A=1 timeout 5 /usr/bin/git push; fi': false,
        'echo "$(gh pr list)"': false,
        "bash -lc 'git push'": false,
        "# Let's go\nc++ a.cc # it's done": false,
        'git stash push && ghost': true,
        'rg "a|gh |git push" src': true,
      },
    ));

  it('passes only what is allowed or only reads, and lets a denial win', () =>
    check(
      { allow: [' npm  test', 'git'], deny: ['git tag', 'cat'] },
      {
        'npm test -- a 2>&1 | tail -5': true,
        "sed -n '1,80p' a.js; rg 'a|b' src": true,
        'npm testing': false,
        'npm test && rm a': false,
        'git branch "$(touch a)"': false,
        'sed -n 1p -i a.js': false,
        'find . -delete': false,
        'git tag a': false,
        'cat a': false,
      },
    ));
});

describe('an error from Codex', () => {
  const nowMs = Date.parse('2026-03-01T12:00:00Z');

  for (const [message, kind] of [
    ['To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/explore/plus.', 'billing'],
    ['Missing environment variable: `MY_KEY`.', 'login'],
    ['Selected model is at capacity. Please try a different model.', 'network'],
    ['Policy-restricted capacity is unavailable. Please try again later.', 'network'],
    ['Error while reading the server response: connection reset', 'network'],
    ['stream disconnected before completion: error sending request', 'network'],
    ['stream disconnected before completion: Rate limit reached for tokens.', 'rate-limit'],
    ['{"error":{"message":"The request is not valid."}}', undefined],
  ]) {
    it(`${message} is ${kind ?? 'no obstacle'}`, () =>
      assert.equal(classifyFailure(message, nowMs)?.kind, kind));
  }

  const lost = 'waiting for network (Connection failed: error sending request)';
  const limited = (wait) => `1/5 (Rate limit reached for tokens. Please try again in ${wait}.)`;
  const noSocket = '2/5 (unexpected status 403 Forbidden, url: wss://example.com/v1/responses)';
  const work = { type: 'item.completed', item: { type: 'agent_message', text: 'On it.' } };

  for (const [name, events, kind] of [
    ['a network that stays lost', [lost, lost, lost], 'network'],
    ['a network that comes and goes', [lost, lost, work, lost], undefined],
    ['a long rate limit', [limited('2m')], 'rate-limit'],
    ['a short rate limit', [limited('1.5s')], undefined],
    ['a refused WebSocket', [noSocket, noSocket], undefined],
  ]) {
    it(`${kind ? 'ends the run' : 'is waited out'} for ${name}`, () => {
      const transcript = { said: '', usage: {} };
      const retries = events
        .map((each) => (each.type ? each : { type: 'error', message: `Reconnecting... ${each}` }))
        .map((event) => readLine(transcript, JSON.stringify(event), { onActivity() {} }));
      assert.equal(reasonToGiveUp(retries.at(-1), nowMs)?.kind, kind);
    });
  }
});
