import assert from 'node:assert/strict';
import { createMeter } from '../../src/effects/budget/meter.ts';
import { watchRepeats } from '../../src/effects/steps/repeats.ts';
import { createHindsight } from '../../src/integrations/hindsight.ts';
import { awakeCommand } from '../../src/integrations/process/keep-awake.ts';
import { afterTicket, nextTimeOfDay, findReachedLimit } from '../../src/loop/rules.ts';
import { newLearnings, relevantLearnings } from '../../src/memory/notebook.ts';
import { costText } from '../../src/model/budget.ts';
import { findAnswer } from '../../src/triage/comments.ts';
import { describeChanges, digestFields } from '../../src/triage/drift.ts';

describe('a change to a ticket', () => {
  const me = { id: 'm', name: 'me' };
  const card = {
    title: 'A',
    description: 'b c',
    criteria: [{ text: 'd' }],
    labels: ['x', 'y'],
    assignees: [me],
    listId: 'doing',
  };
  const changes = [
    [{ title: 'B' }, 'card-edited'],
    [{ description: 'b d' }, 'card-edited'],
    [{ criteria: [] }, 'card-edited'],
    [{ labels: ['x'] }, 'card-edited'],
    [{ assignees: [] }, 'card-moved'],
    [{ assignees: [me, { id: 'o', name: 'other' }] }, 'card-moved'],
    [{ listId: 'todo' }, 'card-moved'],
    [{ closed: true }, 'card-moved'],
    [
      {
        description: 'b\r\nc\n',
        labels: ['y', 'x'],
        criteria: [{ text: 'd', done: true }],
        comments: [{ text: 'Hi' }],
      },
      undefined,
    ],
  ];
  for (const [change, reason] of changes)
    it(`${JSON.stringify(change)} is ${reason ?? 'none'}`, () =>
      assert.equal(
        describeChanges(digestFields(card, me), digestFields({ ...card, ...change }, me))?.reason,
        reason,
      ));
});

describe('an answer on the ticket', () => {
  const question = { marker: 'escalation-a', text: 'tflo: abort' };
  const comments = [
    ['tflo: retry use the v2 endpoint', ['retry', 'use the v2 endpoint']],
    ['`TFLO : Take over`', ['take-over', '']],
    ['**tflo:** retry, with\ntwo lines', ['retry', 'with\ntwo lines']],
    ['I would say tflo: abort', undefined],
    ['> tflo: abort', undefined],
  ];
  for (const [text, expected] of comments) {
    it(`${JSON.stringify(text)} is ${expected?.[0] ?? 'none'}`, () => {
      const found = findAnswer([{ text: 'tflo: draft' }, question, { text }]);
      assert.deepEqual(found && [found.option, found.note], expected);
    });
  }
});

describe('a command that keeps failing', () => {
  const runs = [
    ['a a a', 1],
    ['a a', 0],
    ['a a ok a', 0],
    ['a a b a', 0],
    ['a a edit a', 0],
    ['a a other a', 0],
  ];
  for (const [steps, times] of runs) {
    it(`${steps} is reported ${times} times`, () => {
      const stuck = [];
      const { onCommand, onEdit } = watchRepeats(3, (ran) => stuck.push(ran));
      for (const [index, step] of steps.split(' ').entries()) {
        if (step === 'edit') onEdit();
        else
          onCommand({
            command: step === 'other' ? 'a' : step,
            hasFailed: step !== 'ok',
            output: `${step} in ${index}.5ms`,
          });
      }
      assert.equal(stuck.length, times);
    });
  }
});

describe('the spending meter', () => {
  const state = (id, tokens) => ({ work: { id }, steps: { a: { usage: { tokens } } } });

  it('counts what agents that run side by side are spending, for their ticket and for the run', () => {
    const meter = createMeter({ tokens: 100, ticket: { tokens: 70 } });
    const [a, b, c] = [state('1', 30), state('1', 30), state('2', 0)].map((each) =>
      meter.begin(each, { isAgent: true }),
    );
    const gate = meter.begin(state('2', 0), { isAgent: false });
    const causes = () => [a, c, gate].map((reading) => reading.overrun()?.cause);
    a.onUsage({ tokens: 20 });
    b.onUsage({ tokens: 20 });
    assert.deepEqual(causes(), ["The ticket's budget is spent: 70 of 70 tokens.", undefined, undefined]);
    b.end({ tokens: 25 });
    c.onUsage({ tokens: 55 });
    assert.deepEqual(causes().slice(1), ["This command's budget is spent: 100 of 100 tokens.", undefined]);
    for (const reading of [a, c, gate]) reading.end();
  });

  it('never shows the unknown as zero', () => {
    assert.deepEqual(
      [costText({}), costText({ tokens: 5 }), costText({ tokens: 5, usd: 1 }, ['usd'])],
      ['unknown', '5 tokens, dollars unknown', '5 tokens, at least $1.00'],
    );
  });
});

describe("a loop's rules", () => {
  it('read --until as the next such time', () => {
    const now = new Date(2030, 0, 31, 23, 10, 30);
    assert.deepEqual(
      ['6:30', '23:45', '23:10', '23:09'].map((text) => nextTimeOfDay(text, now)),
      [
        new Date(2030, 1, 1, 6, 30),
        new Date(2030, 0, 31, 23, 45),
        new Date(2030, 0, 31, 23, 10),
        new Date(2030, 1, 1, 23, 9),
      ],
    );
    const record = { count: 2, tickets: [], until: new Date(5000).toISOString() };
    assert.deepEqual(
      [4999, 5000].map((nowMs) => findReachedLimit(record, nowMs)?.kind),
      [undefined, 'until'],
    );
  });

  for (const [ends, stops] of [
    ['a a a', true],
    ['a b a a', false],
    ['a a pull-request a', false],
    ['a a given-back a', true],
  ]) {
    it(`${stops ? 'stop' : 'go on'} after ${ends}`, () => {
      const viewOf = (end) =>
        end.length > 1 ? { condition: 'ended', outcome: { kind: end } } : { escalation: { reason: end } };
      const record = ends
        .split(' ')
        .reduce((sofar, end) => ({ ...sofar, ...afterTicket(sofar, '1', viewOf(end)) }), { keepGoing: true });
      assert.equal(record.stop !== undefined, stops);
    });
  }

  it('keep the machine awake no longer than the process lives', () => {
    const [mac, linux, windows] = ['darwin', 'linux', 'win32'].map((platform) => awakeCommand(platform, 42));
    assert.deepEqual([mac.slice(-2), linux.includes('--pid=42')], [['-w', '42'], true]);
    assert.match(Buffer.from(windows.at(-1), 'base64').toString('utf16le'), /Wait-Process -Id 42$/);
  });
});

describe('learnings', () => {
  const file =
    '# Ours\n\n- Tests run with mocha. (ticket 1)\n* Prices are in\n  cents.\n\nThe cart rounds down.\n';

  it('are added unless only their wording is new', () => {
    const found = [
      'The tests RUN with `mocha`',
      'prices are in cents',
      'Prices are not in cents.',
      'prices are NOT in cents',
      ' ',
    ];
    assert.deepEqual(newLearnings(file, found, '2'), ['- Prices are not in cents. (ticket 2)']);
  });

  it('reach a prompt by relevance, within the limit', () => {
    assert.deepEqual(relevantLearnings(file, 'Show each unitPrice', 55), [
      'Prices are in cents.',
      'The cart rounds down.',
    ]);
  });
});

describe('Hindsight', () => {
  const troubles = [
    [{ ended: 'timeout' }, /no answer within 15 seconds/],
    [{ ended: 'exited', exitCode: 1, output: 'No such bank' }, /failed: No such bank/],
    [{ ended: 'exited', exitCode: 0, stdout: '<html>' }, /other than its JSON/],
  ];
  for (const [result, cause] of troubles) {
    it(`gives a warning: ${cause.source}`, async () => {
      const bank = createHindsight({ processes: { runTrusted: async () => result }, bank: 'b', cwd: '.' });
      assert.match((await bank.recall('sums')).cause, cause);
    });
  }
});
