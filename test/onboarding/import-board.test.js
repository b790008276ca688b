import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createLocalTracker } from '../../src/integrations/local/tracker.ts';
import { importBoard } from '../../src/onboarding/import-board.ts';
import { criteriaOf } from '../../src/playbooks/story.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const card = (idShort, name, more) => ({
  id: `id-${name}`,
  idShort,
  name,
  idList: 'todo',
  pos: 16384,
  ...more,
});
const blockedBy = (...ids) => ({
  attachments: ids.map((id) => ({
    id: `link${id}`,
    name: `Blocked by #${id}`,
    url: 'https://trello.com/c/a',
  })),
});

function openProject(files = {}) {
  const folder = scratchFolder('project');
  const dir = path.join(folder, 'tickets');
  writeFiles(dir, files);
  return {
    dir,
    files: () => readdirSync(dir).sort(),
    ticket: (id) => createLocalTracker({ dir, lists: {}, me: { id: 'me', name: 'me' } }).ticket(id),
    async import(cards, id = 'shop') {
      writeFiles(folder, {
        'board.json': JSON.stringify({ id, lists: [{ id: 'todo', name: 'To Do' }], cards }),
      });
      const project = {
        folder,
        settings: { tracker: { kind: 'local' } },
        createAdapters: () => ({ git() {} }),
      };
      const result = await importBoard(project, path.join(folder, 'board.json'));
      assert.deepEqual(result.skipped, [], result.cause);
      return result;
    },
  };
}

describe('Importing a board', () => {
  it('renumbers a card whose number is taken, and the links to it', async () => {
    const project = openProject({ '1-mine.md': '# Mine', '9-other.md': '# Other' });
    const cards = [card(1, 'Tax'), card(2, 'Cart', blockedBy(1, 9))];
    const { written } = await project.import(cards);
    assert.deepEqual(
      written.map(({ id, cardNumber }) => [id, cardNumber]),
      [
        ['10', '1'],
        ['2', undefined],
      ],
    );
    assert.deepEqual((await project.ticket('2')).blockedBy, ['10']);
    assert.equal(readFileSync(path.join(project.dir, '1-mine.md'), 'utf8'), '# Mine');

    cards[0].name = 'Renamed in Trello';
    assert.deepEqual(
      (await project.import(cards)).kept.map(({ id }) => id),
      ['10', '2'],
    );
    assert.equal(project.files().length, 4);
  });

  it('works beside a ticket whose dependency is no ticket', async () => {
    const project = openProject({ '1-mine.md': '---\ndependencies: [lodash]\n---\n# Mine' });
    await project.import([card(1, 'Tax')]);
    assert.deepEqual(project.files(), ['1-mine.md', '2-tax.md']);
  });

  it('does not take a ticket for the card because it has the same number and name', async () => {
    const project = openProject({ '1-fix-login.md': '# Fix login\n\nOn phones.', '2.md': '# Mine' });
    await project.import([card(1, 'Fix login', { desc: 'With SSO.' }), card(2, '🔥', { id: 'fire' })]);
    assert.deepEqual(project.files(), ['1-fix-login.md', '2.md', '3-fix-login.md', '4.md']);
  });

  it('numbers the cards that have no number, or the same one, and only once', async () => {
    const project = openProject();
    const cards = [
      card(undefined, 'A'),
      card(null, 'B', { url: 'https://trello.com/c/Ab12/7-b' }),
      card(undefined, 'C', { id: undefined }),
      card(3, 'D'),
      card(3, 'E'),
    ];
    await project.import(cards);
    await project.import(cards.toReversed());
    assert.deepEqual(project.files(), ['10-e.md', '3-d.md', '7-b.md', '8-a.md', '9-c.md']);
  });

  it('keeps two boards apart, even cards with the same number and title', async () => {
    const project = openProject();
    for (const board of ['shop', 'blog', 'shop', 'blog'])
      await project.import([card(1, 'CI', { id: board })], board);
    assert.deepEqual(project.files(), ['1-ci.md', '2-ci.md']);
  });

  it('recognizes files that do not say which card they came from', async () => {
    const file = (title, text = '') => `---\nstatus: Done\norder: 16384\n---\n# ${title}\n\n${text}`;
    const project = openProject({
      '1-tax.md': file('Retitled here'),
      '2-old-name.md': file('Old name', 'The same text.'),
      '30-moved.md': file('Moved'),
      '4-unrelated.md': file('Unrelated'),
    });
    const cards = [
      card(1, 'Tax'),
      card(2, 'New', { desc: 'The same text.' }),
      card(3, 'Moved'),
      card(4, 'Cart'),
    ];
    assert.deepEqual(
      (await project.import(cards)).written.map(({ title }) => title),
      ['Cart'],
    );
  });

  it("keeps a card's criteria apart from its other checklists, and its list from its text", async () => {
    const project = openProject();
    const list = (name, item) => ({ id: item, name, checkItems: [{ id: item, name: item }] });
    const checklists = [list('Tasks', 'B'), list('Acceptance criteria', 'A')];
    await project.import([card(1, 'Tax', { checklists, desc: 'Status: done' })]);
    const ticket = await project.ticket('1');
    assert.deepEqual([criteriaOf(ticket), ticket.criteria.length, ticket.listId], [['A'], 2, 'todo']);
  });
});
