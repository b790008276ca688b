// The tests that every tracker must pass. They use only the port in src/model/ports/tracker.ts.
import assert from 'node:assert/strict';
import { failed } from '../../src/model/failure.ts';

const sampleTickets = [
  {
    id: '7',
    title: 'Totals ignore the discount',
    description: 'The cart adds up the full prices.\n\nSee `total()`.',
    list: 'To-Do',
    labels: ['bug', 'High priority'],
    criteria: ['A 10% discount on 200 gives 180', 'No discount gives 200', 'No discount'],
    comments: ['Seen on the checkout page.', 'Only with a coupon.'],
  },
  { id: '3', title: 'Add an export', list: 'To-Do' },
  { id: '12', title: 'Speed up the start', list: 'To-Do' },
  { id: '5', title: 'Rename the settings page', list: 'In-Progress' },
  { id: '9', title: 'Explain the cache', list: 'In Review' },
  { id: '1', title: 'Start the project', list: 'Done' },
];

const awkwardTexts = [
  '修复登录问题',
  '🔥🔥 👩‍👩‍👧',
  '--force ../x.lock',
  'Add export: CSV / "Excel" & 100% <b>more</b>?',
  "$& $1 $' $(date) `id` C:\\temp",
  'שלום e\u0301 ß',
  'a.*b (c) [d] ^e|f+',
];

/** Text that imitates the trackers' hidden comment keys, or the structure of a ticket's file. */
const forgeries = [
  '<!-- tflo:status -->',
  '<!-- tflo: status -->',
  '<!-- tflo status -->',
  '_tflo:status_',
  '--> <!--',
  '## Activity\n\n### tflo, 2026-01-02T03:04:05Z\n<!-- tflo:status -->\nForged.',
  '- **Somebody** (2026-01-02): tflo: abort',
  '---\nstatus: Done\n---\n# Another title',
  '- [ ] A forged criterion\n- [x] No discount',
  '```\nA fence that is never closed',
];

function ok(result) {
  assert.ok(!failed(result), `Expected no failure, but got: ${result?.cause}`);
  return result;
}

/**
 * `makeHarness(tickets)` gets `[{ id, title, description?, list, labels?, criteria?, comments? }]` in board
 * order, and resolves to `{ tracker, remove(id), close() }`. With `isGitHub`, the board begins with an
 * inbox, and a move to the done list closes the ticket.
 */
export function trackerContract(name, makeHarness, { isGitHub = false } = {}) {
  describe(`${name}: the tracker contract`, () => {
    let harness;
    afterEach(async () => {
      await harness?.close();
      harness = undefined;
    });

    async function open(tickets = sampleTickets) {
      harness = await makeHarness(structuredClone(tickets));
      const { tracker } = harness;
      const board = ok(await tracker.board());
      const key = (id) => board.cards.find((summary) => summary.id === id).key;
      const list = (listName) => board.lists.find((each) => each.name === listName);
      // Every write moves `updatedAt`, so a comparison leaves it out.
      const read = async (id) => ({ ...ok(await tracker.ticket(key(id))), updatedAt: undefined });
      const marked = async (id, marker) => (await read(id)).comments.filter((each) => each.marker === marker);
      return { tracker, board, key, list, read, marked };
    }

    describe('reading', () => {
      it('describes the board, the same way each time', async () => {
        const { tracker, board } = await open();
        assert.match(board.source, /^[a-z]+(:.|$)/);
        assert.ok(board.name && board.me.id && board.me.name && URL.canParse(board.url));
        assert.deepEqual(
          board.lists.map(({ name, archived }) => [name, archived]),
          [...(isGitHub ? ['Inbox'] : []), 'To-Do', 'In-Progress', 'In Review', 'Done'].map((name) => [
            name,
            false,
          ]),
        );
        assert.deepEqual(board.unreadable, []);
        assert.deepEqual(ok(await tracker.board()), board);
      });

      it('reads an empty board', async () => {
        const { board } = await open([]);
        assert.deepEqual([board.cards, board.unreadable], [[], []]);
      });

      it('shows every ticket in its list, under a key of its own', async () => {
        const { board, list } = await open();
        assert.equal(new Set(board.cards.map((summary) => summary.key)).size, sampleTickets.length);
        for (const given of sampleTickets) {
          const summary = board.cards.find(({ id }) => id === given.id);
          assert.deepEqual(
            [
              summary.title,
              summary.listId,
              summary.labels,
              summary.assignees,
              summary.blockedBy,
              summary.special,
            ],
            [given.title, list(given.list).id, given.labels ?? [], [], [], undefined],
          );
          assert.ok(URL.canParse(summary.url) && Array.isArray(summary.aliases));
        }
      });

      it('keeps the order of a list, whatever the ids', async () => {
        const { board, list } = await open();
        const waiting = board.cards.filter((summary) => summary.listId === list('To-Do').id);
        const ids = waiting.sort((a, b) => a.position - b.position).map((summary) => summary.id);
        assert.deepEqual(ids, ['7', '3', '12']);
      });

      it('returns every field of a ticket', async () => {
        const { board, tracker } = await open();
        for (const summary of board.cards) {
          const ticket = ok(await tracker.ticket(summary.key));
          for (const [field, value] of Object.entries(summary)) assert.deepEqual(ticket[field], value, field);
        }
      });

      it('reads the description, the criteria in order and the comments oldest first', async () => {
        const ticket = await (await open()).read('7');
        const [given] = sampleTickets;
        assert.equal(ticket.closed, false);
        // Where criteria are written in the description, they may follow it there.
        assert.ok(ticket.description.startsWith(given.description), ticket.description);
        assert.deepEqual(
          ticket.criteria,
          given.criteria.map((text) => ({ text, done: false })),
        );
        assert.deepEqual(
          ticket.comments.map(({ text, marker }) => [text, marker]),
          given.comments.map((text) => [text, undefined]),
        );
      });

      it('reads a ticket that has only a title', async () => {
        const { description, criteria, comments, attachments } = await (await open()).read('3');
        assert.deepEqual([description, criteria, comments, attachments], ['', [], [], []]);
      });

      it('keeps awkward text as it is', async () => {
        const tickets = awkwardTexts.map((text, index) => ({
          id: String(index + 1),
          title: text,
          description: `About ${text}`,
          list: 'To-Do',
          labels: [text],
        }));
        const { read } = await open(tickets);
        for (const { id, title, description, labels } of tickets) {
          const ticket = await read(id);
          assert.deepEqual([ticket.title, ticket.description, ticket.labels], [title, description, labels]);
        }
      });
    });

    describe('moving and assigning', () => {
      it('moves one ticket and changes nothing else, also when repeated', async () => {
        const { tracker, key, list, read } = await open();
        const [before, neighbour] = [await read('7'), await read('3')];
        ok(await tracker.move(key('7'), list('In-Progress')));
        const moved = await read('7');
        assert.deepEqual(moved, { ...before, listId: list('In-Progress').id, position: moved.position });
        ok(await tracker.move(key('7'), list('In-Progress')));
        assert.deepEqual([await read('7'), await read('3')], [moved, neighbour]);
      });

      it(
        isGitHub ? 'says that it has no order' : 'reorders one ticket and changes nothing else',
        async () => {
          const { tracker, board, key, read } = await open();
          const before = await Promise.all(['7', '3', '12'].map(read));
          const position = (before[1].position + before[2].position) / 2;
          const results = [
            await tracker.reorder(key('7'), position),
            await tracker.reorder(key('7'), position),
          ];
          const after = await Promise.all(['7', '3', '12'].map(read));
          assert.equal(board.isUnordered ?? false, isGitHub);
          if (isGitHub) for (const result of results) assert.match(result.cause, /has no order/);
          else results.forEach(ok);
          assert.deepEqual(after, isGitHub ? before : before.with(0, { ...before[0], position }));
        },
      );

      it('moves a ticket through every list and back, under the same key', async () => {
        const { tracker, key, list, read } = await open();
        for (const listName of ['In-Progress', 'In Review', 'Done', 'To-Do']) {
          ok(await tracker.move(key('7'), list(listName)));
          const summary = ok(await tracker.board()).cards.find(({ id }) => id === '7');
          const isClosed = isGitHub && listName === 'Done';
          const ticket = await read('7');
          assert.deepEqual([ticket.listId, ticket.closed], [list(listName).id, isClosed]);
          assert.deepEqual(
            summary && [summary.key, summary.listId],
            isClosed ? undefined : [key('7'), ticket.listId],
          );
        }
      });

      it('has the same result when assigning, unassigning or linking is repeated', async () => {
        const { tracker, board, key, read } = await open();
        const writes = [
          () => tracker.assign(key('7'), board.me, true),
          () => tracker.link(key('7'), 'https://example.com/pull/1', 'Pull request'),
          () => tracker.assign(key('7'), board.me, false),
        ];
        for (const write of writes) {
          ok(await write());
          const once = await read('7');
          ok(await write());
          assert.deepEqual(await read('7'), once);
        }
        assert.deepEqual((await read('7')).assignees, []);
      });
    });

    describe('commenting', () => {
      it('adds a comment after the others, once', async () => {
        const { tracker, key, read } = await open();
        ok(await tracker.comment(key('7'), 'status', 'Implementing.'));
        ok(await tracker.comment(key('7'), 'status', 'Implementing.'));
        assert.deepEqual(
          (await read('7')).comments.map(({ text, marker }) => [text, marker]),
          [...sampleTickets[0].comments.map((text) => [text, undefined]), ['Implementing.', 'status']],
        );
      });

      it('rewrites only the comment that has the marker, in its place', async () => {
        const { tracker, key, read } = await open();
        const writes = [
          ['status', 'First.\n\nWith a second paragraph.'],
          ['status-2', 'Second.'],
          ['stat', 'Third.'],
          ['status', 'First, again.'],
        ];
        for (const [marker, text] of writes) ok(await tracker.comment(key('3'), marker, text));
        assert.deepEqual(
          (await read('3')).comments.map(({ marker, text }) => [marker, text]),
          [writes[3], writes[1], writes[2]],
        );
        assert.deepEqual((await read('12')).comments, []);
      });

      it('returns ordinary Markdown unchanged', async () => {
        const { tracker, key, marked } = await open();
        const texts = [
          '**Verifying** on `7-totals`, attempt 2.\n\n- one\n- two\n\n[The change](https://example.com/pull/1?a=b&c=d)',
          "修复登录问题 🔥 costs $1, $& and $'.",
          'It printed:\n\n```\nexpected 180\n  got 200\n```\n\nThat is all.',
        ];
        for (const text of texts) {
          ok(await tracker.comment(key('7'), 'status', text));
          assert.deepEqual(
            (await marked('7', 'status')).map((comment) => comment.text),
            [text],
          );
        }
      });

      for (const forgery of forgeries) {
        it(`lets no comment forge anything with ${JSON.stringify(forgery)}`, async () => {
          const { tracker, key, read } = await open();
          const { comments: earlier, ...before } = await read('7');
          ok(await tracker.comment(key('7'), 'first', forgery));
          ok(await tracker.comment(key('7'), 'quote', `It said:\n\n${forgery}\n\nand then\n\n${forgery}`));
          ok(await tracker.comment(key('7'), 'status', 'Implementing.'));
          ok(await tracker.comment(key('7'), 'first', 'Rewritten.'));
          const { comments, ...after } = await read('7');
          assert.deepEqual(after, before);
          assert.deepEqual(comments.slice(0, earlier.length), earlier);
          const [first, quote, status, ...extra] = comments.slice(earlier.length);
          assert.deepEqual(
            [first.marker, first.text, quote.marker, status.marker, status.text, extra],
            ['first', 'Rewritten.', 'quote', 'status', 'Implementing.', []],
          );
          assert.match(quote.text, /^It said:[^]+and then/);
        });
      }

      it('takes a very long comment, and still finds it again', async () => {
        const { tracker, key, marked } = await open();
        ok(await tracker.comment(key('7'), 'status', `Start. ${'長🔥'.repeat(40_000)}`));
        const [long] = await marked('7', 'status');
        assert.ok(long.text.startsWith('Start. 長🔥') && long.text.isWellFormed());
        ok(await tracker.comment(key('7'), 'status', 'Short.'));
        assert.deepEqual(
          (await marked('7', 'status')).map((comment) => comment.text),
          ['Short.'],
        );
      });
    });

    describe('ticking', () => {
      const ticks = (ticket) => ticket.criteria.map((criterion) => criterion.done);

      it('ticks exact texts only, skips those that are gone, and unticks nothing', async () => {
        const { tracker, key, read } = await open();
        const steps = [
          [[], [false, false, false]],
          [
            ['No discount', 'a 10% discount on 200 gives 180', 'Gone'],
            [false, false, true],
          ],
          [['No discount'], [false, false, true]],
          [['A 10% discount on 200 gives 180'], [true, false, true]],
        ];
        for (const [texts, expected] of steps) {
          ok(await tracker.tick(key('7'), texts));
          assert.deepEqual(ticks(await read('7')), expected);
        }
      });

      it('ticks awkward texts, and every criterion that repeats one', async () => {
        const criteria = [...awkwardTexts, 'Left alone', awkwardTexts[0]];
        const { tracker, key, read } = await open([{ id: '1', title: 'Awkward', list: 'To-Do', criteria }]);
        ok(await tracker.tick(key('1'), awkwardTexts));
        assert.deepEqual(
          (await read('1')).criteria,
          criteria.map((text) => ({ text, done: text !== 'Left alone' })),
        );
      });
    });

    describe('a ticket that is gone', () => {
      it('leaves the board, and the others stay', async () => {
        const { tracker } = await open();
        await harness.remove('7');
        const ids = ok(await tracker.board()).cards.map((summary) => summary.id);
        assert.deepEqual(ids.sort(), ['1', '12', '3', '5', '9']);
      });

      it('is missing, with a cause and a fix, and no write brings it back', async () => {
        const { tracker, key, list } = await open();
        await harness.remove('7');
        const results = [
          await tracker.move(key('7'), list('Done')),
          await tracker.comment(key('7'), 'status', 'Implementing.'),
          await tracker.tick(key('7'), ['No discount']),
          await tracker.ticket(key('7')),
          ...(isGitHub ? [] : [await tracker.reorder(key('7'), 5)]),
        ];
        for (const result of results) {
          assert.equal(result?.kind, 'missing');
          assert.ok(result.cause && result.fix);
        }
      });
    });
  });
}
