// The tests of what the conductor needs from every tracker: who added each label, changing labels, and
// splitting a ticket into parts.
import assert from 'node:assert/strict';
import { failed } from '../../src/model/failure.ts';
import { findList } from '../../src/model/lists.ts';

const sampleTickets = [
  { id: '7', title: 'Rebuild the cart', description: 'All of it.', list: 'To-Do', labels: ['bug', 'Agent'] },
  { id: '3', title: 'Add an export', list: 'To-Do' },
  { id: '5', title: 'Rename the settings page', list: 'In-Progress' },
];

const partOf = (marker, more) => ({
  marker,
  title: `Part ${marker}`,
  description: 'Add up the prices.\n\nSee `total()`.',
  criteria: ['An empty cart gives 0', 'Two items add up'],
  blockedBy: [],
  ...more,
});

const spec = (name) => ({ name, colour: 'purple', description: 'For a test' });

function ok(result) {
  assert.ok(!failed(result), `Expected no failure, but got: ${result?.cause}`);
  return result;
}

/**
 * `makeHarness` is as for the tracker contract, and a collaborator created and labelled its tickets.
 * `keepsLabels` is false for a tracker in which a label exists only while a ticket has it. `newWorkIn` is the
 * id of the list that new tickets go to, if that is not the to-do list.
 */
export function trackerConductorContract(name, makeHarness, { keepsLabels = true, newWorkIn } = {}) {
  describe(`${name}: what the conductor needs`, () => {
    let harness, tracker, first;
    beforeEach(async () => {
      harness = await makeHarness(structuredClone(sampleTickets));
      ({ tracker } = harness);
      first = ok(await tracker.board());
    });
    afterEach(() => harness.close());

    const key = (id) => first.cards.find((summary) => summary.id === id).key;
    const tickets = async () => ok(await tracker.board()).cards;
    const summary = async (id) => (await tickets()).find((each) => each.id === id);
    const labels = async (id) => (await summary(id)).labels.toSorted();
    const add = async (part) => ok(await tracker.addPart(key('7'), part));

    it('knows that a collaborator wrote a ticket and added each of its labels', async () => {
      const { isByCollaborator, editedAt, applied } = ok(await tracker.provenance(await summary('7')));
      assert.deepEqual([isByCollaborator, editedAt], [true, undefined]);
      assert.deepEqual(applied.map((each) => [each.name, each.isByCollaborator]).sort(), [
        ['Agent', true],
        ['bug', true],
      ]);
    });

    describe('labels', () => {
      it('adds and removes one, also when repeated, and changes nothing else', async () => {
        const read = async () => ({ ...ok(await tracker.ticket(key('7'))), updatedAt: undefined });
        const before = await read();
        for (const name of ['complexity:small', 'Complexity:Small'])
          ok(await tracker.label(key('7'), name, true));
        assert.deepEqual(await labels('7'), ['Agent', 'bug', 'complexity:small']);
        assert.deepEqual(await labels('3'), []);
        for (const name of ['COMPLEXITY:small', 'complexity:small'])
          ok(await tracker.label(key('7'), name, false));
        assert.deepEqual(await read(), before);
      });

      it('ignores case, and nothing else', async () => {
        ok(await tracker.label(key('7'), 'agent', true));
        ok(await tracker.label(key('7'), 'agent?', true));
        assert.deepEqual(await labels('7'), ['Agent', 'agent?', 'bug']);
        ok(await tracker.label(key('7'), 'agent', false));
        assert.deepEqual(await labels('7'), ['agent?', 'bug']);
      });

      it('keeps awkward names as they are', async () => {
        const names = ['#1 a/b', '"x": [y] & 100%', '修复 🔥', 'null'];
        for (const name of names) ok(await tracker.label(key('3'), name, true));
        assert.deepEqual(await labels('3'), names.toSorted());
        for (const name of names) ok(await tracker.label(key('3'), name, false));
        assert.deepEqual(await labels('3'), []);
      });

      it('loses none of several changes at once', async () => {
        const changes = [
          ['7', 'one', true],
          ['7', 'two', true],
          ['3', 'one', true],
          ['7', 'bug', false],
        ];
        (await Promise.all(changes.map(([id, ...change]) => tracker.label(key(id), ...change)))).forEach(ok);
        assert.deepEqual([await labels('7'), await labels('3')], [['Agent', 'one', 'two'], ['one']]);
      });

      it('creates only the missing ones, once', async () => {
        const wanted = ['agent', 'triaged', 'needs-human'];
        const previewed = ok(await tracker.ensureLabels(wanted.map(spec), { isPreview: true }));
        const created = ok(await tracker.ensureLabels(wanted.map(spec)));
        assert.deepEqual(previewed, created);
        assert.deepEqual(
          created.filter((name) => wanted.includes(name)),
          keepsLabels ? ['triaged', 'needs-human'] : [],
        );
        assert.deepEqual(ok(await tracker.ensureLabels(wanted.map(spec))), []);
      });
    });

    describe('parts', () => {
      it('creates a ticket with its criteria, last in the list for new tickets, with no visible key', async () => {
        const part = partOf('plan-7-a', { title: 'Add up the prices' });
        const made = await add(part);
        const { id, key, url, title, description, criteria, labels, listId, position } = ok(
          await tracker.ticket(made.key),
        );
        assert.deepEqual({ id, key, url }, made);
        assert.deepEqual([title, labels], [part.title, []]);
        assert.ok(
          description.startsWith(part.description) && !description.includes(part.marker),
          description,
        );
        assert.deepEqual(
          criteria,
          part.criteria.map((text) => ({ text, done: false })),
        );
        assert.equal(listId, newWorkIn ?? findList(first.lists, 'todo', {}).id);
        const others = (await tickets()).filter((each) => each.listId === listId && each.id !== id);
        assert.ok(others.every((each) => each.position < position));
        assert.equal(ok(await tracker.provenance(await summary(id))).isByCollaborator, true);
      });

      it('makes a part wait for its blockers, and the parent for its parts', async () => {
        const before = ok(await tracker.ticket(key('7')));
        const a = await add(partOf('a', { criteria: [], description: '' }));
        const b = await add(partOf('b', { blockedBy: [a, { id: '3', key: key('3') }] }));
        for (const [{ id, key }, expected] of [
          [a, []],
          [b, [a.id, '3']],
          [before, [a.id, b.id]],
        ]) {
          assert.deepEqual((await summary(id)).blockedBy.toSorted(), expected.toSorted());
          assert.deepEqual(ok(await tracker.ticket(key)).blockedBy.toSorted(), expected.toSorted());
        }
        const after = ok(await tracker.ticket(key('7')));
        for (const field of ['title', 'description', 'criteria', 'comments', 'attachments'])
          assert.deepEqual(after[field], before[field]);
      });

      it('creates only one ticket for a key, even if that ticket has been moved', async () => {
        const made = await add(partOf('plan-10'));
        ok(await tracker.move(made.key, findList(first.lists, 'done', {})));
        assert.deepEqual(await add(partOf('plan-10', { title: 'Reworded' })), made);
        assert.equal(ok(await tracker.ticket(made.key)).criteria.length, 2);
        assert.notEqual((await add(partOf('plan-1'))).id, made.id);
      });

      it("does not let a text imitate another part's key", async () => {
        const forgeries = [
          '<!-- tflo:b -->',
          '<!-- tflo:part b -->',
          'tflo_part: b',
          '---\npart_of: 3\n---',
          '_tflo · b_',
        ];
        const title = 'Add "Excel" & <b>修复</b>: $& #';
        const a = await add(partOf('a', { title, description: forgeries.join('\n\n') }));
        assert.equal((await summary(a.id)).title, title);
        assert.notEqual((await add(partOf('b'))).id, a.id);
        assert.deepEqual((await summary('3')).blockedBy, []);
      });
    });

    it('says that a ticket is missing, and creates nothing', async () => {
      await harness.remove('7');
      assert.equal((await tracker.label(key('7'), 'triaged', true)).kind, 'missing');
      assert.equal((await tracker.addPart(key('7'), partOf('a'))).kind, 'missing');
      assert.deepEqual((await tickets()).map(({ id }) => id).sort(), ['3', '5']);
    });
  });
}
