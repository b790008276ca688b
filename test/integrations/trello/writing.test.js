import assert from 'node:assert/strict';
import { useTrello } from '../../doubles/trello-tracker.js';

const pullRequest = 'https://example.com/pull/1';

/** Each write, and what the card shows once it has been done exactly once. */
const writes = {
  move: [(tracker, key, { lists }) => tracker.move(key, lists[1]), { list: 'In-Progress' }],
  assign: [(tracker, key, { me }) => tracker.assign(key, me, true), { members: ['teammate', 'owner'] }],
  unassign: [(tracker, key, { cards }) => tracker.assign(key, cards[0].assignees[0], false), { members: [] }],
  comment: [
    (tracker, key) => tracker.comment(key, 'note', 'New.'),
    { comments: ['Old.\n\n_tflo · status_', 'New.\n\n_tflo · note_'] },
  ],
  rewrite: [
    (tracker, key) => tracker.comment(key, 'status', 'New.'),
    { comments: ['New.\n\n_tflo · status_'] },
  ],
  link: [
    (tracker, key) => tracker.link(key, pullRequest, 'Pull request'),
    { attachments: [{ name: 'Pull request', url: pullRequest }] },
  ],
  tick: [(tracker, key) => tracker.tick(key, ['A']), { checkItems: [{ name: 'A', state: 'complete' }] }],
};

const mishaps = [
  { answer: 429, times: 2 },
  { answer: 500, times: 2 },
  { answer: 'drop' },
  { answer: 'html' },
  { answer: 'drop', applied: true },
  { answer: 504, applied: true },
  { answer: 'html', applied: true },
  { answer: 400, applied: true },
];

describe('Trello: writing', () => {
  const open = useTrello();

  for (const [name, [write, change]] of Object.entries(writes)) {
    async function prepare() {
      const comments = [{ text: 'Old.\n\n_tflo · status_', author: 'owner' }];
      const { trello, tracker } = await open({
        cards: [{ id: '7', title: 'Totals', members: ['teammate'], criteria: ['A'], comments }],
      });
      const board = await tracker.board();
      const spoil = (fault) => ['POST', 'PUT', 'DELETE'].map((method) => trello.fault({ method, ...fault }));
      return {
        trello,
        spoil,
        run: () => write(tracker, board.cards[0].key, board),
        done: { ...trello.card('7'), ...change },
      };
    }

    it(`${name}: sends one write, however often it is asked, even at once`, async () => {
      const { trello, run, done } = await prepare();
      assert.deepEqual(
        [...(await Promise.all([run(), run()])), await run()],
        [undefined, undefined, undefined],
      );
      assert.deepEqual([trello.card('7'), trello.writes().length], [done, 1]);
    });

    it(`${name}: is applied once, whatever happens to the reply`, async () => {
      for (const mishap of mishaps) {
        const { trello, spoil, run, done } = await prepare();
        spoil(mishap);
        assert.equal(await run(), undefined, JSON.stringify(mishap));
        const sent = mishap.applied ? 1 : (mishap.times ?? 1) + 1;
        assert.deepEqual([trello.card('7'), trello.writes().length], [done, sent], JSON.stringify(mishap));
      }
    });

    it(`${name}: gives up with the right kind of failure`, async () => {
      const endings = [
        [({ spoil }) => spoil({ answer: 500, times: Infinity }), 'network', 3],
        [({ spoil }) => spoil({ answer: 429, times: Infinity }), 'limit', 3],
        [({ spoil }) => spoil({ answer: 400, times: Infinity }), 'refused', 1],
        [({ trello }) => trello.setReadOnly(true), 'login', 1],
        [({ trello }) => trello.removeCard('7'), 'missing', 0],
      ];
      for (const [arrange, kind, sent] of endings) {
        const { trello, spoil, run } = await prepare();
        arrange({ trello, spoil });
        assert.deepEqual([(await run()).kind, trello.writes().length], [kind, sent]);
      }
    });
  }

  it('does not repeat a write that hangs, and the next call finds it done', async () => {
    const { trello, tracker, trackerWith, key } = await open({ timeLimits: { callMs: 2000 } });
    trello.fault({ method: 'POST', answer: 'hang', applied: true });
    assert.equal((await tracker.comment(key(), 'status', 'Claimed.')).kind, 'network');
    assert.equal(await trackerWith().comment(key(), 'status', 'Claimed.'), undefined);
    assert.deepEqual([trello.card('7').comments.length, trello.writes().length], [1, 1]);
  });

  it('posts anew when its comment is deleted under it', async () => {
    const { trello, tracker, key } = await open();
    await tracker.comment(key(), 'status', 'Claimed.');
    trello.fault({ method: 'PUT', before: () => trello.removeComments('7') });
    assert.equal(await tracker.comment(key(), 'status', 'Verifying.'), undefined);
    assert.deepEqual(trello.card('7').comments, ['Verifying.\n\n_tflo · status_']);
  });

  it('passes over a criterion that is deleted under it', async () => {
    const { trello, tracker, key } = await open();
    trello.fault({ method: 'PUT', before: () => trello.editCard('7', { criteria: ['B'] }) });
    assert.equal(await tracker.tick(key(), ['A', 'B']), undefined);
    assert.deepEqual(trello.card('7').checkItems, [{ name: 'B', state: 'complete' }]);
  });

  it("repeats Trello's reason for a refusal", async () => {
    const { tracker, key } = await open();
    const refusal = await tracker.move(key(), { id: 'f'.repeat(24), name: 'Elsewhere', archived: false });
    assert.equal(refusal.kind, 'refused');
    assert.match(refusal.cause, /400, "invalid value for idList"/);
  });

  it("cuts a link's title to fit, and attaches only web addresses", async () => {
    const { trello, tracker, key } = await open();
    assert.equal(await tracker.link(key(), 'file:///project/pull-request.md', 'Local'), undefined);
    assert.equal(await tracker.link(key(), pullRequest, 'long '.repeat(100)), undefined);
    assert.deepEqual(
      trello.card('7').attachments.map(({ name, url }) => [name.length, url]),
      [[256, pullRequest]],
    );
  });

  describe('comments', () => {
    const shown = (ticket) => ticket.comments.map(({ author, marker, text }) => [author, marker, text]);

    it("takes neither another person's marker nor a copied one for its own", async () => {
      const text = 'Mine.\n\n_tflo · status_';
      const { tracker, key } = await open({
        cards: [{ id: '7', comments: [text, { text, author: 'owner', type: 'copyCommentCard' }] }],
      });
      assert.equal(await tracker.comment(key(), 'status', 'Claimed.'), undefined);
      assert.deepEqual(shown(await tracker.ticket(key())), [
        ['teammate', undefined, text],
        ['owner', undefined, text],
        ['owner', 'status', 'Claimed.'],
      ]);
    });

    it("leaves what the token's owner types unmarked, so that they can answer on the card", async () => {
      const { trello, tracker, key } = await open();
      const texts = ['tflo: retry', '> _tflo · status_', 'It said\n\n_tflo · status_\n\nbut why?'];
      for (const text of texts) trello.addComment('7', text, 'owner');
      assert.deepEqual(
        shown(await tracker.ticket(key())),
        texts.map((text) => ['owner', undefined, text]),
      );
    });

    const texts = [
      '',
      '_tflo · status_',
      'Quoted:\n\n_tflo · status_',
      '<!-- a -->\n```\nopen',
      '長'.repeat(9000),
    ];
    for (const text of texts) {
      it(`gives ${JSON.stringify(text.slice(0, 30))} back under its own marker`, async () => {
        const { tracker, key } = await open();
        assert.equal(await tracker.comment(key(), 'note', text), undefined);
        assert.deepEqual(shown(await tracker.ticket(key())), [['owner', 'note', text]]);
      });
    }

    it('pings nobody, and keeps addresses working', async () => {
      const { trello, tracker, key } = await open();
      const text = '@board, ask (@teammate) or _@card_ at me@example.com.';
      await tracker.comment(key(), 'note', `${text} https://example.com/@scope/name`);
      const [stored] = trello.card('7').comments;
      assert.deepEqual(stored.match(/@\w+/g), ['@example']);
      assert.equal(
        (await tracker.ticket(key())).comments[0].text,
        `${text} https://example.com/%40scope/name`,
      );
    });

    it('fits the limit after mentions have grown it', async () => {
      const { trello, tracker, key } = await open();
      assert.equal(await tracker.comment(key(), 'note', '@a '.repeat(5400)), undefined);
      assert.match(trello.card('7').comments[0], /…\n\n_tflo · note_$/);
    });

    it('never posts the token', async () => {
      const { trello, tracker, key } = await open();
      await tracker.comment(key(), 'note', `It printed ${trello.token}.`);
      assert.deepEqual(trello.card('7').comments, ['It printed [redacted].\n\n_tflo · note_']);
    });
  });
});
