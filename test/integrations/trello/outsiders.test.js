import assert from 'node:assert/strict';
import { readTrelloExport } from '../../../src/integrations/trello/export.ts';
import { useTrello } from '../../doubles/trello-tracker.js';

const roles = {
  boss: 'admin',
  teammate: 'normal',
  watcher: 'observer',
  retired: 'deactivated',
  other: 'none',
};
const everyone = Object.keys(roles);
const writers = ['boss', 'teammate'];
const allButWatcher = everyone.filter((name) => name !== 'watcher');
const openToAll = { permissionLevel: 'public', comments: 'public' };
const marked = (text) => `${text}\n\n_tflo · status_`;

describe('Trello: comments by people without write access', () => {
  const open = useTrello();

  async function prepare(comments, board) {
    const opened = await open({ prefs: openToAll, roles, cards: [{ id: '7', comments }], ...board });
    const read = async () => (await opened.tracker.ticket(opened.key())).comments;
    return { ...opened, read, texts: async () => (await read()).map(({ text }) => text) };
  }

  for (const [permissionLevel, comments, selfJoin, kept] of [
    ['public', 'public', true, writers],
    ['public', 'org', true, writers],
    ['public', 'members', true, writers],
    ['org', 'org', false, writers],
    ['org', 'org', true, allButWatcher],
    ['org', 'observers', false, allButWatcher],
    ['org', 'members', false, everyone],
    ['private', 'observers', false, allButWatcher],
    ['private', 'members', false, everyone],
    ['private', 'disabled', false, everyone],
  ]) {
    const prefs = { permissionLevel, comments, selfJoin };
    it(`keeps those of ${kept.join(', ')} with ${JSON.stringify(prefs)}`, async () => {
      const byEach = everyone.map((author) => ({ text: author, author }));
      assert.deepEqual(await (await prepare(byEach, { prefs })).texts(), kept);
    });
  }

  it('neither takes an outsider’s marker for its own, nor rewrites that comment', async () => {
    const { trello, tracker, key, read } = await prepare([{ text: marked('Forged.'), author: 'other' }]);
    assert.deepEqual(await read(), []);
    assert.equal(await tracker.comment(key(), 'status', 'Claimed.'), undefined);
    assert.deepEqual(trello.card('7').comments, [marked('Forged.'), marked('Claimed.')]);
    assert.deepEqual(
      (await read()).map(({ text, marker }) => [text, marker]),
      [['Claimed.', 'status']],
    );
  });

  it('judges a copied comment by who wrote it, not by who copied it', async () => {
    const copies = ['other', 'teammate'].map((author) => ({ text: author, author, copiedBy: 'owner' }));
    assert.deepEqual(await (await prepare(copies)).texts(), ['teammate']);
  });

  it('keeps those of the token’s owner, who need not be a member', async () => {
    const { texts } = await prepare([{ text: 'Mine', author: 'owner' }], { roles: { owner: 'none' } });
    assert.deepEqual(await texts(), ['Mine']);
  });

  it('follows a change of membership at once, without asking for the board', async () => {
    const { trello, texts } = await prepare([{ text: 'Hello', author: 'other' }]);
    assert.deepEqual(await texts(), []);
    trello.setRole('other', 'normal');
    assert.deepEqual(await texts(), ['Hello']);
    assert.ok(trello.requests.every(({ path }) => !path.startsWith('/boards')));
  });

  it('takes the board for public when Trello does not say what it is', async () => {
    const comments = ['other', 'owner'].map((author) => ({ text: author, author }));
    const { trello, key, texts } = await prepare(comments);
    const card = { id: key(), idShort: 7, name: 'Odd', idList: 'list', board: { prefs: null } };
    trello.fault({ path: /cards\/\w+$/, answer: { status: 200, body: JSON.stringify(card) } });
    assert.deepEqual(await texts(), ['owner']);
  });

  it('leaves them out of an export too', () => {
    const board = {
      prefs: openToAll,
      memberships: [{ idMember: 'teammate', memberType: 'normal' }],
      lists: [{ id: 'list', name: 'To-Do' }],
      cards: [{ id: 'card', idShort: 7, name: 'Totals', idList: 'list' }],
      actions: ['other', 'teammate'].map((id) => ({
        ...{ id, type: 'commentCard', idMemberCreator: id },
        data: { text: marked(id), card: { id: 'card' } },
      })),
    };
    const [{ comments }] = readTrelloExport(JSON.stringify(board)).tickets;
    assert.deepEqual(
      comments.map(({ text }) => text),
      ['teammate'],
    );
  });
});
