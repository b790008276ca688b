import assert from 'node:assert/strict';
import { useTrello } from '../../doubles/trello-tracker.js';

const cards = [
  { id: '7', title: 'Totals', labels: ['bug'] },
  { id: '3', title: 'Export' },
];
const partFor = (key) => ({
  marker: 'a',
  title: 'Ask @owner',
  description: 'Tell @board.',
  criteria: ['One', 'One', '@card knows'],
  blockedBy: [{ id: '3', key: key('3') }],
});

describe('Trello: labels and parts', () => {
  const open = useTrello();

  it("sees a person's label and when it came, and needs no request to trust it", async () => {
    const { trello, tracker } = await open({ cards });
    const read = async () => (await tracker.board()).cards.find(({ id }) => id === '7');
    const before = await read();
    trello.label('7', 'agent');
    trello.unlabel('7', 'bug');
    const after = await read();
    assert.ok(after.updatedAt > before.updatedAt);
    const { length } = trello.requests;
    assert.deepEqual(await tracker.provenance(after), {
      isByCollaborator: true,
      applied: [{ name: 'agent', isByCollaborator: true, isByMe: false }],
    });
    assert.equal(trello.requests.length, length);
  });

  it('finds a label beyond the first page, and gives a new one its colour', async () => {
    const many = Array.from({ length: 60 }, (_, index) => `label-${index}`);
    const { trello, tracker } = await open({ cards: [{ id: '7', labels: many }] });
    const wanted = ['LABEL-59', 'agent', 'Agent'].map((name) => ({ name, colour: 'sky', description: '' }));
    assert.deepEqual(await tracker.ensureLabels(wanted), ['agent']);
    assert.deepEqual(trello.labels().slice(60), [{ name: 'agent', color: 'sky' }]);
  });

  it('labels once when every reply is lost', async () => {
    const { trello, tracker, key } = await open({ cards });
    for (const method of ['POST', 'DELETE'])
      trello.fault({ method, answer: 'drop', applied: true, times: 9 });
    assert.equal(await tracker.label(key(), 'agent', true), undefined);
    assert.equal(await tracker.label(key(), 'bug', false), undefined);
    assert.deepEqual(
      [trello.card('7').labels, trello.labels().length, trello.writes().length],
      [['agent'], 2, 3],
    );
  });

  const writes = {
    'the card': () => /^\/cards$/,
    'its checklist': () => /\/checklists$/,
    'a criterion': () => /\/checkItems$/,
    'its blocker': () => /\/attachments$/,
    "the parent's link": (key) => `${key()}/attachments`,
  };
  for (const [what, pathOf] of Object.entries(writes)) {
    for (const [how, fault] of [
      ['its reply is lost', { answer: 'drop', applied: true }],
      ['tflo stops there', { answer: 401, applied: true }],
    ]) {
      it(`makes one whole part when it writes ${what} and ${how}`, async () => {
        const { trello, tracker, trackerWith, key } = await open({ cards });
        const spoilt = trello.fault({ method: 'POST', path: pathOf(key), ...fault });
        const first = await tracker.addPart(key(), partFor(key));
        assert.deepEqual([spoilt.hits, first.kind], [1, fault.answer === 401 ? 'login' : undefined]);
        const made = await trackerWith().addPart(key(), partFor(key));
        const { criteria, blockedBy } = await tracker.ticket(made.key);
        assert.deepEqual([criteria.map(({ text }) => text), blockedBy], [partFor(key).criteria, ['3']]);
        assert.deepEqual([(await tracker.ticket(key())).blockedBy, trello.writes().length], [['8'], 7]);
      });
    }
  }

  it('looks for a part among all the cards that are newer than its parent, and no further back', async () => {
    const filler = (from) => Array.from({ length: 1100 }, (_, index) => ({ id: from + index, closed: true }));
    const made = { id: '8', description: '_tflo · a_' };
    const { trello, tracker, key } = await open({
      cards: [...filler(1000), ...cards, made, ...filler(3000)],
    });
    assert.equal((await tracker.addPart(key(), partFor(key))).id, '8');
    assert.equal(trello.requests.filter(({ path }) => /^\/boards\/\w+\/cards$/.test(path)).length, 2);
  });

  it("pings nobody, uses the settings' list, and leaves a part that a person changed or archived", async () => {
    const { trello, trackerWith, key } = await open({ cards, lists: ['Ideas', 'Soon'] });
    assert.equal((await trackerWith().addPart(key(), partFor(key))).kind, 'settings');
    const tracker = trackerWith({ lists: { todo: 'Soon' } });
    const made = await tracker.addPart(key(), partFor(key));
    assert.equal(trello.card('8').list, 'Soon');
    assert.doesNotMatch(JSON.stringify(trello.card('8')), /@\w/);
    trello.editCard('8', { closed: true, criteria: [] });
    const { length } = trello.writes();
    assert.deepEqual(await tracker.addPart(key(), partFor(key)), made);
    assert.equal(trello.writes().length, length);
  });
});
