// The tree views' rows, and where a moved ticket goes.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { ticketView } from '../../src/runtime/ticket-view.ts';
import { oldSettingsNote, describeSettings } from '../../src/editor/conductor-wording.ts';
import { boardNotes, boardRows } from '../../src/editor/views/board-rows.ts';
import { ticketRow } from '../../src/editor/views/ticket-rows.ts';
import { layoutOf } from '../../src/store/layout.ts';
import { failure } from '../../src/model/failure.ts';
import { byPosition } from '../../src/model/ticket.ts';
import { computePositions } from '../../src/triage/positions.ts';
import { at, claim, run } from '../helpers/state-machine.js';

const words = ({ label, description }) => [label, description].filter(Boolean).join(', ');
const everyRow = (rows = []) => rows.flatMap((row) => [row, ...everyRow(row.children)]);
const working = run(claim()).find(({ state }) => state.worktree !== undefined);
const claimed = ticketView(layoutOf('/shop'), [working], true);

describe("the Board's rows", () => {
  const card = (id, more) => ({ id, title: 'T', url: 'https://x.test', type: 'bug', labels: [], ...more });
  const boardOf = (cards, more) => ({
    ...{ name: 'Shop', url: 'https://x.test', readAt: at, isStale: false, unreadable: [] },
    lists: [{ id: 'a', name: 'To-Do', role: 'todo', cards }],
    ...more,
  });
  const rowsOf = (board, tickets = [], pages = 1) =>
    boardRows('/shop', board, tickets, () => pages)[0].children;

  it('explain a score by its parts, and a skip by its reason', () => {
    const rank = { place: 1, score: -0.7, parts: { position: 0.3, bug: 0, mine: -1 } };
    const rows = rowsOf(
      boardOf([card('1', { rank, labels: ['Bug', 'ui'] }), card('2', { skipReason: 'it is blocked' })]),
    );
    assert.deepEqual(rows.map(words), ['1. #1 T, bug · ui', '#2 T, skipped · bug']);
    assert.match(
      rows[0].tooltip.join('|'),
      /score of -0\.7:\|\s*\+0\.3 for its place[^|]*\|\s*-1 for being assigned/,
    );
    assert.ok(rows[1].tooltip.includes('Skipped: it is blocked'));
  });

  it('offer no start for a ticket that is being worked on, and no order where the tracker keeps none', () => {
    const rows = rowsOf(boardOf([card('7'), card('8')], { isUnordered: true }), [claimed]);
    assert.deepEqual(
      rows.map(({ tags }) => tags.join(' ')),
      ['openCard moveToList', 'openCard moveToList startCard'],
    );
  });

  it('come a page at a time, each with a key of its own', () => {
    const board = boardOf(Array.from({ length: 450 }, (_, index) => card(String(index % 300))));
    assert.deepEqual(
      [1, 2, 3].map((pages) => rowsOf(board, [], pages)).map((rows) => [rows.length, words(rows.at(-1))]),
      [
        [201, 'Show 200 more, 250 not shown'],
        [401, 'Show 50 more, 50 not shown'],
        [450, '#149 T, bug'],
      ],
    );
    assert.equal(new Set(rowsOf(board, [], 3).map(({ key }) => key)).size, 450);
  });

  it('have a note above them only when the board may be out of date', () => {
    const problem = (kind) => ({ isStale: true, problem: failure(kind, 'Cause.', 'Fix.') });
    const notes = [{}, { isStale: true }, problem('login'), problem('network')].map((more) =>
      boardNotes(boardOf([card('1')], more))
        .join(' ')
        .replace(/: this.*?\d\./, ''),
    );
    assert.deepEqual(notes, ['', 'Stale', 'Stale Cause. Fix.', 'Offline Cause. Fix.']);
  });
});

describe("a ticket's rows", () => {
  const target = { folder: '/shop', id: '7' };
  const step = (id, usd) => ({
    ...{ id, label: id, phase: 'implementing', status: 'done', summary: null, artifact: null },
    ...{ spentMs: 2000, usage: { usd } },
  });
  const gateRuns = [1, 2].map((number) => ({ run: number, commit: 'c', pass: false, findings: ['No.'] }));
  const findings = [{ rule: 'review', blocking: true, message: 'Wrong.', file: 'a.js', line: 3 }];
  const ticket = {
    ...claimed,
    ...{ phase: 'implementing', attempt: 3, worktree: '/w', gateRuns },
    // An earlier claim's cost is in these, and in no step.
    ...{ spentMs: 9000, usage: { usd: 1.25 } },
    steps: [step('Plan', 0.25), step('Build', undefined)],
  };
  const rowsOf = (change) =>
    everyRow([ticketRow({ ticket, target }, () => ({ spentMs: 500, findings }), change)]);

  it('give each step its time and any cost that was reported, and the ticket its whole cost', () => {
    const all = rowsOf().map(words);
    assert.deepEqual(all.slice(1, 4), [
      'Implement, running · attempt 3/3 · 4.0 s · $0.25',
      'Plan, 2.0 s · $0.25',
      'Build, 2.0 s',
    ]);
    assert.ok(rowsOf()[0].tooltip.includes('Spent: 9.0 s · $1.25'));
  });

  it('expand the current phase and the gate runs, and nothing once the ticket has ended', () => {
    const changes = [{ gateRuns: [] }, {}, { phase: 'verifying' }, { phase: 'idle', condition: 'ended' }];
    const open = changes.map((change) =>
      ticketRow({ ticket: { ...ticket, ...change }, target }, () => undefined)
        .children.filter(({ isCollapsed }) => !isCollapsed)
        .map(({ label }) => label),
    );
    assert.deepEqual(open, [['Implement'], ['Implement', 'Verify'], ['Verify'], []]);
  });

  it("open only the last gate run's findings, whose line numbers are still right", () => {
    const found = rowsOf().filter(({ label }) => label === 'Wrong.');
    assert.deepEqual(
      found.map(({ clickOptions }) => clickOptions),
      [undefined, { file: 'a.js', line: '3' }],
    );
  });

  it('say how each file changed, and have no key twice', () => {
    const files = [
      { path: 'src/a.js', change: 'modified', added: 2, removed: 1 },
      { path: 'b.js', previousPath: 'c.js', change: 'renamed', added: 0, removed: 0 },
      { path: 'd.png', change: 'added', added: 0, removed: 0, isBinary: true },
    ];
    const rows = rowsOf({ files });
    assert.deepEqual(rows.slice(-4).map(words), [
      'Changed files, 3 · +2 −1',
      'a.js, src · +2 −1',
      'b.js, renamed from c.js',
      'd.png, added · binary',
    ]);
    assert.equal(new Set(rows.map(({ key }) => key)).size, rows.length);
  });
});

describe("a running conductor's switches", () => {
  const settingsWith = (merge) => ({ conductor: { dispatch: false, merge, passMinutes: 5 } });
  const cases = [
    { began: true, now: true, merges: true, isOld: false },
    { began: true, now: false, merges: false, isOld: false },
    { began: false, now: true, merges: false, isOld: true },
  ];
  for (const { began, now, merges, isOld } of cases) {
    it(`show merging as ${merges} when it began as ${began} and is now ${now}`, () => {
      const folder = {
        conductor: { own: { settings: settingsWith(began) } },
        project: { settings: settingsWith(now) },
      };
      assert.deepEqual(
        [/merges what/.test(describeSettings(folder)), oldSettingsNote(folder) !== undefined],
        [merges, isOld],
      );
    });
  }
});

describe('placing tickets', () => {
  it('puts them where they were dropped, however crowded the list is', () => {
    const position = fc.oneof(
      fc.integer({ min: -3, max: 6 }),
      fc.nat(5).map((each) => 1 + each * 1e-5),
    );
    const property = fc.property(fc.array(fc.tuple(position, fc.boolean())), fc.nat(), (seeds, drop) => {
      const cards = seeds.map(([place, isMoved], id) => ({ id: String(id), position: place, isMoved }));
      const others = cards.filter(({ isMoved }) => !isMoved).sort(byPosition);
      const moved = cards.filter(({ isMoved }) => isMoved);
      const index = drop % (others.length + 1);
      const placed = new Map(computePositions(others, index, moved).map((card) => [card.id, card]));
      const after = cards.map((card) => placed.get(card.id) ?? card).sort(byPosition);
      const ids = (all) => all.map(({ id }) => id);
      assert.deepEqual(ids(after), ids(others.toSpliced(index, 0, ...moved)));
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });
});
