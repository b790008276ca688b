import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { findList } from '../../src/model/lists.ts';
import { settingsSchema } from '../../src/model/settings.ts';
import { mostSimilar } from '../../src/triage/duplicates.ts';
import { branchName } from '../../src/triage/branch-name.ts';
import { pickTicket } from '../../src/triage/pick.ts';
import { rank } from '../../src/triage/rank.ts';
import { detectType } from '../../src/triage/ticket-type.ts';
import { bareEnvironment } from '../helpers/scratch.js';

const listsOf = (...names) => names.map((name) => ({ id: name, name, archived: name === 'Old' }));
const me = { id: 'm', name: 'owner' };
const other = { id: 'o', name: 'teammate' };
const card = (id, more) => ({
  id: String(id),
  key: `key${id}`,
  aliases: [`Short${id}`],
  title: `Card ${id}`,
  url: `https://trello.com/c/Short${id}`,
  listId: 'To-Do',
  position: id,
  labels: [],
  assignees: [],
  blockedBy: [],
  ...more,
});
const boardOf = (cards, unreadable = []) => ({
  source: 's',
  name: 'Shop',
  url: '',
  me,
  lists: listsOf('To-Do', 'Doing', 'Done', 'Old'),
  cards,
  unreadable,
});
const ranked = (cards, settings = {}) => rank(boardOf(cards), settingsSchema.parse(settings));

describe('the tickets most like a ticket', () => {
  for (const [title, alike, unlike] of [
    ['ログイン画面が落ちる', 'あのログイン画面が落ちる', 'メールを送信'],
    ['CSV出力', 'Export as CSV', 'Dark mode'],
    ['Crashes on a login', 'Login crashed', 'Put it on a list'],
  ]) {
    it(`puts ${alike} first for ${title}`, () => {
      const cards = [card(2, { title: alike }), card(3, { title: unlike })];
      assert.deepEqual(mostSimilar(card(1, { title, description: '' }), cards, 1), [cards[0]]);
    });
  }
});

describe('the type of a ticket', () => {
  const byTitle = {
    bug: [
      'Bug fix: totals',
      'fix(ui): totals',
      'fix!: totals',
      '[Bug] totals',
      '[BUG]totals',
      'Bug - totals',
      '🐛 Bugfix: totals',
      'Bug：合計',
    ],
    feature: ['Add export: CSV', 'feat(api): export', '[Feature] export', 'add a button'],
    refactor: ['Refactor the cart', 'refactor(cart): split'],
    discovery: ['Research a faster parser', 'Spike: queues', 'Spike queues'],
    design: ['Design the checkout', '[UX] checkout'],
    doc: ['Docs: install', 'docs(api): paging'],
    code: [
      'Address the slow start',
      'Add-on crashes',
      'Designer crashes',
      'Fixtures: tidy',
      'Bug report form',
      'Debug: logs',
      'Docs site is slow',
      '',
    ],
  };
  for (const [type, titles] of Object.entries(byTitle)) {
    for (const title of titles)
      it(`"${title}" is ${type}`, () => assert.equal(detectType({ title, labels: [] }), type));
  }

  const cases = [
    [{ title: 'Totals', labels: ['🐞 BUG'] }, 'bug'],
    [{ title: 'Totals', labels: ['Design Team'] }, 'design'],
    [{ title: 'Totals', labels: ['UX', 'bug'] }, 'bug'],
    [{ title: 'Totals', labels: ['documentation'] }, 'doc'],
    [{ title: 'Totals', labels: ['not a bug'] }, 'code'],
    [{ title: 'Add totals', labels: ['bug'] }, 'bug'],
    [{ title: 'Add totals', labels: ['bug'], type: 'doc' }, 'doc'],
  ];
  for (const [given, type] of cases)
    it(`${JSON.stringify(given)} is ${type}`, () => assert.equal(detectType(given), type));
});

describe('lists', () => {
  const cases = [
    [['📥 To Do', 'Doing'], 'todo', {}, '📥 To Do'],
    [['1️⃣ TODO!'], 'todo', {}, '1️⃣ TODO!'],
    [['Doing', 'Review'], 'review', {}, 'Review'],
    [['Doing', 'in progress'], 'doing', {}, 'in progress'],
    [['Doing'], 'doing', { doing: 'In-Progress' }, 'Doing'],
    [['作業中 🚧', 'Doing'], 'doing', { doing: '作業中' }, '作業中 🚧'],
    [['🔥', '✅'], 'done', { done: '✅' }, '✅'],
    [['To Do', 'To-Do'], 'todo', { todo: 'To Do' }, 'To Do'],
    [['Doing', 'WIP'], 'doing', {}, /"Doing", "WIP" could each be/],
    [['Doing'], 'doing', { doing: 'Building' }, /no "Building" list\. The board's lists are "Doing"/],
    [['Old'], 'todo', { todo: 'Old' }, /lists are none/],
  ];
  for (const [names, role, settings, expected] of cases) {
    it(`${role} among ${names} with ${JSON.stringify(settings)}`, () => {
      const found = findList(listsOf(...names), role, settings);
      if (expected instanceof RegExp) assert.match(found.cause, expected);
      else assert.equal(found.name, expected);
    });
  }
});

describe('ranking', () => {
  it('gives no long fractions', () => {
    const weights = { position: 0.1, unassigned: 0.6 };
    const [{ score, parts }] = ranked(
      [1, 2, 3].map((id) => card(id)),
      { triage: { weights } },
    ).ranked;
    assert.deepEqual([parts.position, score], [0.3, 0.9]);
  });

  const ids = ({ ranked: cards }) => cards.map((each) => each.card.id).join(' ');
  const cards = [
    card(3, { labels: ['bug'] }),
    card(1),
    card(4, { labels: ['Priority: High'], assignees: [me] }),
    card(2),
  ];

  it('follows the board by default', () => assert.equal(ids(ranked(cards)), '1 2 3 4'));

  it('sums visible parts with the weights that are set', () => {
    const result = ranked(cards, {
      triage: { weights: { priority: 10, bug: 2.5, mine: 1, unassigned: 0.25 } },
    });
    assert.equal(ids(result), '4 3 1 2');
    assert.deepEqual(
      [result.ranked[0].score, result.ranked[0].parts],
      [12, { position: 1, priority: 10, bug: 0, unassigned: 0, mine: 1 }],
    );
  });

  const link = card(7, { listId: 'Doing', special: 'link' });
  const skips = [
    [{ assignees: [other] }, {}, 'it is assigned to teammate'],
    [{ assignees: [other, me] }, {}, undefined],
    [{ labels: ['⛔ Blocked'] }, {}, 'it has the "blocked" label'],
    [{ blockedBy: ['8'] }, {}, 'it is blocked by open ticket 8'],
    [{ blockedBy: ['9', '404'] }, {}, undefined],
    [{ blockedBy: ['7'] }, {}, undefined],
    [{ special: 'template' }, {}, 'it is a template card'],
    [{ listId: 'Old' }, {}, 'its list "Old" is archived'],
    [{}, { labels: ['agent'] }, 'it is outside "tracker.only"'],
    [{ labels: ['Agent'] }, { labels: ['agent'], members: ['x'] }, undefined],
    [{ assignees: [me] }, { members: ['@Owner'] }, undefined],
  ];
  for (const [more, only, reason] of skips) {
    it(`${JSON.stringify(more)} with only ${JSON.stringify(only)}: ${reason ?? 'eligible'}`, () => {
      const result = ranked(
        [card(1, more), link, card(8, { listId: 'Doing' }), card(9, { listId: 'Done' })],
        { tracker: { only } },
      );
      assert.deepEqual([ids(result), result.skipped[0]?.reason], [reason ? '' : '1', reason]);
    });
  }
});

describe('--pick', () => {
  const board = boardOf(
    [card(7), card(8, { special: 'separator' })],
    [{ id: '9', title: 'x', reason: 'Line 2 is wrong.' }],
  );
  for (const pick of ['7', '#7', ' 007 ', 'Short7', 'key7', 'https://trello.com/c/Short7/7-card-7?x=1']) {
    it(`finds "${pick}"`, () => assert.equal(pickTicket(board, pick).id, '7'));
  }
  for (const [pick, cause] of [
    ['8', /separator/],
    ['9', /Line 2/],
    ['https://trello.com/c/Nope/7', /no open ticket/],
    ['', /no open ticket/],
  ]) {
    it(`refuses "${pick}"`, () => assert.match(pickTicket(board, pick).cause, cause));
  }
});

describe('branch names', () => {
  const nameFor = (id, title, existing, pattern = '{id}-{title}') =>
    branchName(pattern, { id, title, type: 'bug' }, existing);
  const cases = [
    ['Totals ignore the discount', [], '7-totals-ignore-the-discount'],
    ["Café's naïve menu", [], '7-cafes-naive-menu'],
    ['修复登录问题', [], '7-ticket'],
    ['--force ../x.lock', [], '7-force-x-lock'],
    ['x'.repeat(90), [], `7-${'x'.repeat(58)}`],
    ['Sums', ['7-SUMS', '7-sums-2/old'], '7-sums-3'],
    ['Sums', ['fix/8-other'], 'fix/7-sums', '{conventional}/{id}-{title}'],
    ['Sums', ['bug/sums-7'], 'bug/sums-7-2', '{type}/{title}-{id}'],
    ['Sums', ['tflo'], 'tflo-7', 'tflo/{id}'],
  ];
  for (const [title, existing, name, pattern] of cases)
    it(`${title.slice(0, 30)} gives ${name}`, () =>
      assert.equal(nameFor('7', title, existing, pattern), name));

  it('are always short, new and valid to git', () => {
    const env = bareEnvironment();
    const property = fc.property(
      fc.oneof(fc.string({ unit: 'binary' }), fc.string({ size: 'large' }), fc.lorem({ maxCount: 30 })),
      (title) => {
        const first = nameFor('12', title, []);
        const second = nameFor('12', title, [first]);
        assert.ok(first !== second && first.length <= 60 && second.length <= 60 && second.startsWith('12-'));
        execFileSync('git', ['check-ref-format', `refs/heads/${first}`], { env });
      },
    );
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
