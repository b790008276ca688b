import assert from 'node:assert/strict';
import { readTrelloExport } from '../../../src/integrations/trello/export.ts';

const lists = [
  { id: 'doing', name: 'Doing', closed: false, pos: 200 },
  { id: 'attic', name: 'Attic', closed: true, pos: 50 },
  { id: 'todo', name: '🧾 To Do', closed: false, pos: 100 },
];

function card(idShort, fields) {
  const nulls = { descData: null, due: null, checkItemStates: null, cardRole: null, email: null };
  return {
    id: `card${idShort}`,
    idShort,
    name: `Card ${idShort}`,
    idList: 'todo',
    pos: idShort,
    ...nulls,
    ...fields,
  };
}

const read = (board) => readTrelloExport(JSON.stringify({ name: 'Shop', lists, ...board }));
const item = (name, pos, state) => ({ id: `item${name}`, name, nameData: null, pos, state });

describe("Trello's export", () => {
  it('gives the open cards by list and position, and a reason for each of the others', () => {
    const { name, tickets, skipped } = read({
      cards: [
        card(1, { idList: 'doing' }),
        card(2, { pos: 2 ** 47 }),
        card(3, { pos: 900.5 }),
        card(4, { pos: 10_000, cardRole: 'link' }),
        card(5, { closed: true }),
        card(6, { idList: 'attic' }),
        card(7, { cardRole: 'separator', name: '---' }),
        card(8, { isTemplate: true }),
        card(9, { idList: 'unknown' }),
        card(10, { name: null }),
        card(11),
        null,
        card(3, { id: 'card99' }),
      ],
      checklists: [{ id: 'broken', idCard: 'card11', checkItems: 'none' }],
    });
    assert.equal(name, 'Shop');
    assert.deepEqual(
      tickets.map(({ id, list }) => `${id} ${list}`),
      [' 🧾 To Do', '3 🧾 To Do', '4 🧾 To Do', '2 🧾 To Do', '1 Doing', '9 Unknown list'],
    );
    assert.deepEqual(
      skipped.map(({ id, reason }) => `${id}: ${reason.split('.')[0]}`),
      [
        '5: It is archived',
        '6: Its list, "Attic", is archived',
        '7: It is a separator',
        '8: It is a template',
        '10: Its "name" is missing or malformed',
        '11: Its "checklists" is missing or malformed',
        ': It is not a card',
      ],
    );
  });

  it('keeps everything that a ticket is', () => {
    const desc = '---\nstatus: Done\n---\n## Activity';
    const comment = (id, date, text, cardId = 'card1') => ({
      id,
      type: 'commentCard',
      date,
      idMemberCreator: 'member1',
      memberCreator: { id: 'member1', username: 'owner', avatarHash: null },
      data: { text, card: { id: cardId } },
    });
    const { tickets } = read({
      cards: [
        card(1, {
          name: '请求超时',
          desc,
          shortLink: 'Ab000001',
          url: 'https://trello.com/c/Ab000001',
          idMembers: ['member1'],
          labels: [
            { color: 'red', name: 'Bug' },
            { id: 'label1', color: null, name: '' },
          ],
          attachments: [
            { id: 'file1', name: 'a.png', url: 'https://example.com/a.png', isUpload: true, bytes: 9 },
          ],
        }),
      ],
      members: [{ id: 'member1', username: 'owner', fullName: 'Owner Example' }],
      checklists: [
        { id: 'second', idCard: 'card1', pos: 2, checkItems: [item('C', 1, 'incomplete')] },
        { id: 'other', idCard: 'card2', pos: 1, checkItems: [item('X', 1, 'incomplete')] },
        {
          id: 'first',
          idCard: 'card1',
          pos: 1,
          checkItems: [item('B', 20, 'complete'), item('A', 3, 'incomplete')],
        },
      ],
      actions: [
        comment('action1', '2025-03-01T00:00:00.000Z', 'Claimed.\n\n_tflo · status_'),
        { id: 'action2', type: 'updateCard', data: { card: { id: 'card1' } } },
        comment('action3', '2025-02-01T00:00:00.000Z', 'On another card.', 'card2'),
        comment('action4', '2025-01-01T00:00:00.000Z', 'First.'),
      ],
    });
    assert.deepEqual(tickets, [
      {
        id: '1',
        key: 'card1',
        aliases: ['Ab000001'],
        title: '请求超时',
        url: 'https://trello.com/c/Ab000001',
        list: '🧾 To Do',
        listId: 'todo',
        position: 1,
        labels: ['Bug'],
        assignees: [{ id: 'member1', name: 'owner', aliases: ['Owner Example'] }],
        blockedBy: [],
        closed: false,
        description: desc,
        criteria: [
          { text: 'A', done: false },
          { text: 'B', done: true },
          { text: 'C', done: false },
        ],
        comments: [
          { author: 'owner', at: '2025-01-01T00:00:00.000Z', text: 'First.' },
          { author: 'owner', at: '2025-03-01T00:00:00.000Z', text: 'Claimed.', marker: 'status' },
        ],
        attachments: [
          { id: 'file1', name: 'a.png', url: 'https://example.com/a.png', isFile: true, bytes: 9 },
        ],
      },
    ]);
  });

  it('reads checklists that only the card names, or that are inside it', () => {
    const checklist = { id: 'list1', checkItems: [item('A', 1), item('B', 2)] };
    const checkItemStates = [{ idCheckItem: 'itemB', state: 'complete' }];
    const { tickets } = read({
      cards: [card(1, { idChecklists: ['list1'], checkItemStates }), card(2, { checklists: [checklist] })],
      checklists: [checklist],
    });
    assert.deepEqual(
      tickets.map(({ criteria }) => criteria.map(({ text, done }) => `${text} ${done}`)),
      [
        ['A false', 'B true'],
        ['A false', 'B false'],
      ],
    );
  });

  it("lets only a web address be a card's address", () => {
    const { tickets } = read({ cards: [card(1, { url: 'command:workbench.action.quit' })] });
    assert.equal(tickets[0].url, 'https://trello.com/c/card1');
  });

  const notExports = [
    [' \n', /is empty/],
    ['<!doctype html>', /a web page/],
    ['id,name\n1,Totals', /not JSON/],
    ['{"name":"Shop","cards":[', /cut short/],
    ['[]', /not an object/],
    ['null', /not an object/],
    ['{"name":"a-package"}', /"lists" is missing/],
    ['{"lists":[],"cards":{}}', /"cards" is missing or malformed/],
    [JSON.stringify(card(1)), /one card, not of a board/],
  ];
  for (const [text, cause] of notExports) {
    it(`refuses ${JSON.stringify(text.slice(0, 30))}`, () => {
      const result = readTrelloExport(text);
      assert.equal(result.kind, 'usage');
      assert.match(result.cause, cause);
      assert.match(result.fix, /Export as JSON/);
    });
  }
});
