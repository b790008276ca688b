import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { createLocalTracker } from '../../../src/integrations/local/tracker.ts';
import { encodeText } from '../../../src/support/text-file.ts';
import { scratchFolder, writeFiles } from '../../helpers/scratch.js';

function openBoard(files, lists = {}) {
  const [dir, lockDir] = [scratchFolder('tickets'), scratchFolder('lock')];
  writeFiles(dir, files);
  const another = () => createLocalTracker({ dir, lists, me: { id: 'me', name: 'me' }, lockDir });
  return { tracker: another(), another, dir, bytes: () => readFileSync(path.join(dir, '1.md')) };
}

const front = (yaml) => `---\n${yaml}\n---\n# Café\n\nlabels: [agent]\n`;
const part = { marker: 'a', title: 'A part', description: 'Text', criteria: ['Works'], blockedBy: [] };

describe("The local board's labels and parts", () => {
  describe('labels', () => {
    /** Without the label, with it, and without it again where that differs. */
    const forms = [
      ['labels: [bug] # why\norder: 2', 'labels: [bug, agent] # why\norder: 2'],
      ['Labels:   [ "a, b" ,c, ]', 'Labels:   [ "a, b" ,c, agent, ]'],
      ['labels: [\n  bug # why\n ]', 'labels: [\n  bug, agent # why\n ]'],
      ['labels: []', 'labels: [agent]'],
      ['labels:\n  - bug # why\n\norder: 2', 'labels:\n  - bug # why\n  - agent\n\norder: 2'],
      ['labels:\n-   "bug"', 'labels:\n-   "bug"\n-   agent'],
      ['labels:\n\t- bug', 'labels:\n\t- bug\n\t- agent'],
      ['label: bug, High priority # why', 'label: bug, High priority, agent # why'],
      ["labels: 'bug'", "labels: 'bug, agent'"],
      ['{labels: [bug], order: 2}', '{labels: [bug, agent], order: 2}'],
      ['{labels: bug}', '{labels: [bug, agent]}', '{labels: [bug]}'],
      ['labels: # none\norder: 2', 'labels: [agent] # none\norder: 2', 'labels: [] # none\norder: 2'],
      ['labels: ~', 'labels: agent', 'labels: '],
      ['order: 2', 'order: 2\nlabels: [agent]', 'order: 2\nlabels: []'],
      ['mine: &a [x]\nlabels: *a', 'mine: &a [x]\nlabels: [x, agent]', 'mine: &a [x]\nlabels: [x]'],
      ['labels: >\n  a, b\norder: 2', 'labels: a, b, agent\norder: 2', 'labels: a, b\norder: 2'],
    ].map((texts) => texts.map(front));
    forms.push(['# Café\n', '---\nlabels: [agent]\n---\n# Café\n', '---\nlabels: []\n---\n# Café\n']);

    const savings = [
      (text) => text,
      (text) => encodeText(text.replaceAll('\n', '\r\n'), { encoding: 'utf-16le', hasBom: true }),
      (text) => encodeText(text.replaceAll('\n', '\r'), { encoding: 'windows-1252', hasBom: false }),
    ].map((save) => (text) => Buffer.from(save(text)));

    for (const [before, labelled, after = before] of forms) {
      it(`changes only them in ${JSON.stringify(before)}, however it is saved`, async () => {
        for (const saved of savings) {
          const { tracker, bytes } = openBoard({ '1.md': saved(before) });
          for (const [isOn, expected] of [
            [true, labelled],
            [false, after],
          ]) {
            assert.equal(await tracker.label('1', 'agent', isOn), undefined);
            assert.equal(bytes().toString('latin1'), saved(expected).toString('latin1'));
          }
        }
      });
    }

    for (const [before, after] of [
      ['labels: [Agent, bug, "agent"]', 'labels: [bug]'],
      ['labels: [agent, # why\n  bug]', 'labels: [ # why\n  bug]'],
      ['labels:\n- agent\n# why\n- bug', 'labels:\n# why\n- bug'],
      ['labels:\n  - agent\norder: 2', 'labels:\norder: 2'],
      ['labels: agent, bug', 'labels: bug'],
    ]) {
      it(`takes one out of ${JSON.stringify(before)}`, async () => {
        const { tracker, bytes } = openBoard({ '1.md': front(before) });
        assert.equal(await tracker.label('1', 'agent', false), undefined);
        assert.equal(bytes().toString(), front(after));
      });
    }

    it('refuses a change that would change another setting too', async () => {
      const text = front('labels: &a [me]\nassignee: *a');
      const { tracker, bytes } = openBoard({ '1.md': text });
      assert.equal((await tracker.label('1', 'agent', true)).kind, 'refused');
      assert.equal(bytes().toString(), text);
    });
  });

  describe('parts', () => {
    it("writes one file below the others, and leaves the parent's alone", async () => {
      const parent = front('status: Backlog\norder: 500');
      const { another, dir, bytes } = openBoard({ '1.md': parent, '8.md': '---\n' }, { todo: 'Backlog' });
      const [a, b] = await Promise.all([another().addPart('1', part), another().addPart('1', part)]);
      assert.deepEqual([a, bytes().toString()], [b, parent]);
      assert.deepEqual(readdirSync(dir), ['1.md', '8.md', '9-a-part.md']);
      assert.equal(
        readFileSync(fileURLToPath(a.url), 'utf8'),
        '---\nstatus: Backlog\norder: 501\npart_of: 1\ntflo_part: a\n---\n# A part\n\nText\n\n- [ ] Works\n',
      );
    });

    it('numbers a part although another ticket depends on a package', async () => {
      const { tracker } = openBoard({ '1.md': '', '2.md': front('dependencies: [left-pad, 7]') });
      assert.equal((await tracker.addPart('1', part)).id, '8');
    });

    it('does not make a damaged part again', async () => {
      const { tracker } = openBoard({ '1.md': '' });
      const made = await tracker.addPart('1', part);
      const file = fileURLToPath(made.url);
      writeFileSync(
        file,
        readFileSync(file, 'utf8').replace('order: 2', 'order: [').replaceAll('\n', '\r\n'),
      );
      assert.deepEqual(await tracker.addPart('1', part), made);
    });

    it("reads a person's part_of, where it is a ticket's number", async () => {
      const { tracker } = openBoard({
        '1.md': front('Part-Of: #02'),
        '2.md': '',
        '3.md': front('part_of: Billing'),
      });
      const { cards, unreadable } = await tracker.board();
      assert.deepEqual([cards.map(({ blockedBy }) => blockedBy), unreadable], [[[], ['1'], []], []]);
      assert.deepEqual((await tracker.ticket('2')).blockedBy, ['1']);
    });
  });
});
