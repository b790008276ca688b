import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { addTickets } from '../../../src/integrations/local/add-tickets.ts';
import { createLocalTracker } from '../../../src/integrations/local/tracker.ts';
import { scratchFolder, writeFiles } from '../../helpers/scratch.js';

const blank = { id: '7', title: 'Title', list: 'To-Do', position: 1, description: '' };
const ticket = (fields) => ({ ...blank, labels: [], blockedBy: [], criteria: [], comments: [], ...fields });
const newFolder = () => path.join(scratchFolder('project'), 'tickets');

async function assertRoundTrip(given) {
  const dir = newFolder();
  const result = await addTickets(dir, [given]);
  assert.deepEqual(
    result.map?.(({ file }) => path.dirname(file)),
    [dir],
    result.cause,
  );
  const tracker = createLocalTracker({
    dir,
    lists: {},
    me: { id: 'me', name: 'me' },
    lockDir: `${dir}.lock`,
  });
  const read = await tracker.ticket(given.id);
  const list = (await tracker.board()).lists.find(({ id }) => id === read.listId).name;
  const kept = Object.fromEntries(Object.keys(given).map((key) => [key, { ...read, list }[key]]));
  assert.deepEqual(kept, structuredClone(given));
}

describe('Adding tickets to the local board', () => {
  it('writes an ordinary ticket as a person would', async () => {
    const dir = newFolder();
    const title = 'Add export: CSV / "Excel"';
    const criteria = [{ text: 'It has a header', done: true }];
    const result = await addTickets(dir, [
      ticket({ title, labels: ['bug', 'a, b'], description: 'Text.', criteria }),
    ]);
    const file = path.join(dir, '7-add-export-csv-excel.md');
    assert.deepEqual(result, [{ id: '7', title, file }]);
    assert.equal(
      readFileSync(file, 'utf8'),
      `---\nstatus: To-Do\norder: 1\nlabels: [bug, "a, b"]\n---\n# ${title}\n\nText.\n\n- [x] It has a header\n`,
    );
  });

  it('never overwrites, nor gives one number to two files', async () => {
    const dir = newFolder();
    writeFiles(dir, { '007-mine.md': '---\nbroken' });
    assert.match((await addTickets(dir, [ticket()])).cause, /007-mine.md already has/);
    const twins = [ticket({ id: '8' }), ticket({ id: '8', title: 'Twin' })];
    assert.match((await addTickets(dir, twins)).cause, /8-title.md already has/);
    assert.equal(readFileSync(path.join(dir, '007-mine.md'), 'utf8'), '---\nbroken');
    assert.equal(readdirSync(dir).length, 1);
  });

  for (const [fields, cause] of [
    [{ id: '../9' }, /no number/],
    [{ position: NaN }, /position/],
    [{ description: 'x'.repeat(2 * 1024 * 1024) }, /2 MB/],
  ]) {
    it(`writes nothing when one ticket is refused for ${cause}`, async () => {
      const dir = newFolder();
      assert.match((await addTickets(dir, [ticket({ id: '1' }), ticket(fields)])).cause, cause);
      assert.deepEqual(readdirSync(path.dirname(dir)), []);
    });
  }

  it('reports a folder that cannot be made', async () => {
    const dir = newFolder();
    writeFiles(path.dirname(dir), { tickets: 'A file' });
    assert.equal((await addTickets(dir, [ticket()])).kind, 'disk');
  });

  const criteria = [{ text: 'Real', done: false }];
  const cases = {
    'front matter': { description: '---\nstatus: Done\n---\nText' },
    'an Activity heading': { description: 'Text\n\n## Activity\n\nMore', criteria },
    'a task list': { description: '- [ ] Real', criteria },
    'an open fence': { description: '```js\ncode', criteria },
    'a Japanese title': { title: 'ログイン画面を修正する'.repeat(40), list: '📥 To Do' },
    'a path for a title': { title: '../../x\\CON.md' },
    'no letters in its title': { title: '🔥🔥' },
    'a huge position': { position: 1.5e300 },
    'a fractional position': { position: 65535.000000001 },
    'a type and blockers': { type: 'bug', blockedBy: ['3', '12'] },
  };
  for (const [name, fields] of Object.entries(cases)) {
    it(`reads back a ticket with ${name}`, () => assertRoundTrip(ticket(fields)));
  }

  it('reads back any ticket', async () => {
    const syntax = [
      '\n',
      '\n',
      '\n\n',
      '\r\n',
      ' ',
      '\t',
      '---',
      '===',
      '# ',
      '#',
      '## Activity',
      '- [ ] ',
      '```',
      '> ',
      '**',
      ')',
    ];
    const own = [
      '<!--',
      '-->',
      '<!-- tflo:comment status -->',
      '<!-- tflo:description -->',
      '<!-- tflo:escaped -->',
      '&#10;',
    ];
    const oddities = ['\0', '\u0085', '\u00A0', '\u2028', '\uFEFF', '\uD800', 'null', ': ', ',', '"', '\\'];
    const piece = fc.oneof(
      { weight: 3, arbitrary: fc.constantFrom(...syntax, ...own, ...oddities) },
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.string({ maxLength: 4 }),
    );
    const text = fc.array(piece).map((pieces) => pieces.join(''));
    const name = text.map((value) => value.trim()).filter(Boolean);
    const few = (item) => fc.array(item, { maxLength: 3 });
    const anyTicket = fc.record({
      id: fc.nat().map(String),
      title: text,
      list: name,
      position: fc.double({ noNaN: true, noDefaultInfinity: true }).map((position) => position + 0),
      description: text,
      labels: few(name),
      criteria: few(fc.record({ text, done: fc.boolean() })),
      comments: few(fc.record({ author: text, at: text, text })),
    });
    await fc.assert(
      fc.asyncProperty(anyTicket, (fields) => assertRoundTrip(ticket(fields))),
      { seed: 20_260_101, numRuns: 300 },
    );
  });
});
