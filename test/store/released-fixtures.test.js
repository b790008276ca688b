// What each release stored must open whole. Never edit a fixture: a new format brings a migration.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { ledgerSchema } from '../../src/conductor/decide/ledger.ts';
import { fixtures } from '../stored/placeholders.js';
import { restore } from '../stored/restore.js';
import { closeProjects } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';

async function assertWholeLog(project, id) {
  const stored = project
    .journal(id)
    .map(({ seq, at, event, from, to, step, message }) => ({ seq, at, event, from, to, step, message }));
  assert.deepEqual((await project.expect(0, ['log', '--json', id])).json.transitions, stored);
}

for (const name of readdirSync(fixtures)) {
  describe(`what release ${path.parse(name).name} stored`, () => {
    const { overnight, conducted } = JSON.parse(readFileSync(path.join(fixtures, name), 'utf8'));
    afterEach(closeProjects);

    it('shows every line of each journal, the open question and a handoff', async () => {
      const project = await restore(overnight);
      for (const id of '12345') await assertWholeLog(project, id);
      const { tickets } = (await project.expect(0, 'status --json')).json;
      assert.deepEqual(Object.fromEntries(tickets.map(({ id, phase }) => [id, phase])), {
        3: 'escalated',
        4: 'pr-ready',
        5: 'implementing',
      });
      const { role, warnings, ticket } = (await project.expect(0, 'handoff-receive owner --json')).json;
      assert.deepEqual([role, warnings, ticket.escalation.options[0].id], ['owner', [], 'retry']);
    });

    it('finishes each ticket from where it stood, and only adds to its journal', async () => {
      const project = await restore(overnight);
      const journalOf = (id) => project.stored(`tickets/${id}/transitions.jsonl`);
      const before = [...'12345'].map((id) => [id, journalOf(id)]);
      for (const command of ['answer retry 3', 'resume 4', 'resume 5']) await project.expect(0, command);
      assert.deepEqual(
        project.calls().map(({ ticket, role }) => `${ticket} ${role}`),
        ['3 developer', '3 reviewer', '5 architect', '5 developer', '5 reviewer'],
      );
      for (const branch of ['3-escalated', '4-proven', '5-killed'])
        assert.match(git(project.bare, 'show', `${branch}:add.js`), /a \+ b/);
      for (const [id, text] of before) assert.ok(journalOf(id).startsWith(text), id);
    });

    it("opens a reworked ticket's journal and the conductor's ledger", async () => {
      const project = await restore(conducted);
      await assertWholeLog(project, '1');
      const ledger = JSON.parse(project.stored('conductor/ledger.json'));
      assert.deepEqual(ledgerSchema.parse(ledger), ledger);
    });
  });
}
