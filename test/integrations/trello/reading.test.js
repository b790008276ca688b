import assert from 'node:assert/strict';
import { listTrelloBoards } from '../../../src/integrations/trello/reads.ts';
import { useTrello } from '../../doubles/trello-tracker.js';

const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

describe('Trello: reading', () => {
  const open = useTrello();

  it('knows a board by its full id, however it is named', async () => {
    const { trello, trackerWith } = await open();
    const { boardId, shortLink } = trello;
    const spellings = [
      boardId,
      ` ${shortLink}\n`,
      `https://trello.com/b/${shortLink}`,
      `https://trello.com/b/${shortLink}/sample-board?filter=label:bug`,
      `trello.com/b/${shortLink}.json`,
    ];
    for (const board of spellings) {
      const read = await trackerWith({ board, apiUrl: `${trello.url}/` }).board();
      assert.equal(read.source, `trello:${boardId}`, board);
    }
  });

  it('maps a card, its people and its attachments', async () => {
    const attachments = [
      { name: 'log.txt', content: 'four' },
      { name: 'Design', url: 'https://example.com/design' },
    ];
    const { trello, tracker, key } = await open({
      cards: [{ id: '7', title: 'Totals', labels: ['', 'bug'], members: ['teammate', 'owner'], attachments }],
    });
    const { me, cards } = await tracker.board();
    const { assignees, position, listId, updatedAt, ...card } = cards[0];
    assert.ok(Date.parse(updatedAt) < Date.now());
    assert.deepEqual(me, { id: trello.me.id, name: 'owner', aliases: ['Owner Example'] });
    assert.deepEqual([assignees[0].name, assignees[1]], ['teammate', me]);
    assert.deepEqual(card, {
      id: '7',
      key: key(),
      aliases: ['Cd000007'],
      title: 'Totals',
      url: 'https://trello.com/c/Cd000007/7-totals',
      labels: ['bug'],
      blockedBy: [],
    });
    const ticket = await tracker.ticket(key());
    assert.deepEqual([ticket.assignees, ticket.position, ticket.listId], [assignees, position, listId]);
    assert.deepEqual(
      ticket.attachments.map(({ name, isFile, bytes }) => [name, isFile, bytes]),
      [
        ['log.txt', true, 4],
        ['Design', false, undefined],
      ],
    );
  });

  it('shows archived lists with their open cards, and an archived card only as a ticket', async () => {
    const { tracker, key } = await open({
      lists: ['To-Do', { name: 'Old ideas', archived: true }],
      cards: [
        { id: '1', title: 'Forgotten', list: 'Old ideas' },
        { id: '2', title: 'Archived', closed: true },
      ],
    });
    const { lists, cards } = await tracker.board();
    assert.deepEqual([lists[0].archived, lists[1].archived], [false, true]);
    assert.deepEqual(
      cards.map((card) => [card.id, card.listId]),
      [['1', lists[1].id]],
    );
    assert.equal((await tracker.ticket(key('2'))).closed, true);
  });

  const oddCards = [
    [{ cardRole: 'separator' }, { special: 'separator' }],
    [{ cardRole: 'link' }, { special: 'link' }],
    [{ cardRole: 'board' }, { special: 'link' }],
    [{ cardRole: 'mirror' }, { special: 'link' }],
    [{ cardRole: 'something-new' }, { special: undefined }],
    [{ isTemplate: true }, { special: 'template' }],
    [{ cardRole: undefined, isTemplate: undefined }, { special: undefined }],
    [{ labels: [{ color: 'red', name: 'Bug' }, { color: null }, { name: null }] }, { labels: ['Bug'] }],
    [
      { labels: null, idMembers: null, desc: null, shortLink: null },
      { labels: [], assignees: [], aliases: [] },
    ],
    [{ idMembers: ['gone'] }, { assignees: [{ id: 'gone', name: 'gone' }] }],
    [{ pos: '65535.5' }, { position: 65535.5 }],
    [{ pos: null }, { position: Number.MAX_SAFE_INTEGER }],
  ];
  for (const [raw, expected] of oddCards) {
    it(`reads a card with ${JSON.stringify(raw)}`, async () => {
      const { tracker, key } = await open({ cards: [{ id: '7', title: 'Odd', raw }] });
      for (const card of [(await tracker.board()).cards[0], await tracker.ticket(key())]) {
        assert.equal(card.title, 'Odd');
        for (const [field, value] of Object.entries(expected)) assert.deepEqual(card[field], value);
      }
    });
  }

  it('sets malformed cards aside, and hides no other', async () => {
    const { tracker, key } = await open({
      cards: [
        { id: '1', title: 'Sound' },
        { id: '2', title: 'Bad labels', raw: { labels: 'bug' } },
        { id: '3', title: 'Bad number', raw: { idShort: '../3' } },
        { id: '4', title: 'Repeats a number', raw: { idShort: 1 } },
        { id: '5', title: 'Sound too' },
      ],
    });
    const { cards, unreadable } = await tracker.board();
    assert.deepEqual(
      cards.map((card) => card.title),
      ['Sound', 'Sound too'],
    );
    assert.deepEqual(
      unreadable.map(({ id, title, reason }) => [
        id,
        title,
        /"labels"|"idShort"|same number/.exec(reason)?.[0],
      ]),
      [
        ['2', 'Bad labels', '"labels"'],
        [key('3'), 'Bad number', '"idShort"'],
        ['1', 'Repeats a number', 'same number'],
      ],
    );
    assert.equal((await tracker.ticket(key('2'))).kind, 'damaged');
  });

  it('orders criteria by checklist, then by item', async () => {
    const { tracker, key } = await open({ cards: [{ id: '7', checklists: [['A', 'B'], [], ['C']] }] });
    assert.deepEqual(
      (await tracker.ticket(key())).criteria.map((criterion) => criterion.text),
      ['A', 'B', 'C'],
    );
  });

  for (const count of [1000, 2300]) {
    it(`reads each of ${count} cards once`, async () => {
      const ids = numbered(count, String);
      const { tracker } = await open({ cards: ids.map((id) => ({ id, title: id })) });
      const { cards, unreadable } = await tracker.board();
      assert.deepEqual([cards.map((card) => card.id).sort(), unreadable], [ids.sort(), []]);
    });
  }

  it('reads comments past the first page, and finds its own among the oldest', async () => {
    const texts = numbered(1200, (number) => `Comment ${number}`);
    const own = { text: 'Claimed.\n\n_tflo · status_', author: 'owner' };
    const { tracker, key } = await open({ cards: [{ id: '7', comments: [own, ...texts] }] });
    assert.equal(await tracker.comment(key(), 'status', 'Verifying.'), undefined);
    assert.deepEqual(
      (await tracker.ticket(key())).comments.map((comment) => comment.text),
      ['Verifying.', ...texts],
    );
  });

  it('asks who it is once, and reads a ticket in two requests', async () => {
    const { trello, tracker, key } = await open();
    await Promise.all([tracker.board(), tracker.ticket(key()), tracker.comment(key(), 'status', 'Claimed.')]);
    const before = trello.requests.length;
    await tracker.ticket(key());
    assert.equal(trello.requests.length - before, 2);
    assert.equal(trello.requests.filter(({ path }) => path.startsWith('/members')).length, 1);
  });

  it('lists the open boards, for set-up', async () => {
    const { trello, login } = await open();
    assert.deepEqual(await listTrelloBoards(login), [
      { id: trello.boardId, board: trello.shortLink, name: 'Sample board' },
    ]);
    trello.closeBoard();
    assert.deepEqual(await listTrelloBoards(login), []);
    assert.equal((await listTrelloBoards({ ...login, token: 'not-the-token' })).kind, 'login');
    assert.equal((await listTrelloBoards({ ...login, key: '' })).kind, 'login');
  });
});
